"""Two tasks in two columns."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.compare import Comparison
from slowtui.store.model.run import Run
from slowtui.store.reports import units
from slowtui.tui.kit.text import Part, beside, joined, line, section, wrap
from slowtui.tui.render.diff import changed_words

Row = tuple[str, Part, Part]


def task_name(run: Run) -> Text:
    return joined([run.head.label or run.head.title, (run.task_id[:8], "dim")], " ")


def comparison_lines(comparison: Comparison, width: int) -> Iterator[Text]:
    one, other = comparison.outcomes
    outcome: list[Row] = [
        (name.replace("_", " "), _value(one.get(name)), _value(other.get(name)))
        for name in one | other
    ]
    words = {
        "tokens": units.tokens_in_words,
        "cost": units.cost_in_words,
        "time": units.time_in_words,
    }
    before, after = comparison.totals
    usage: list[Row] = [(name, word(before), word(after)) for name, word in words.items()]
    setup: list[Row] = [
        (field, *changed_words(_value(old), _value(new))) for field, old, new in comparison.setup
    ]
    names = min(max(len(row[0]) for row in outcome + setup), max(width // 3 - 12, 13))
    sizes = names, (width - names - 4) // 2, (width - names - 4) // 2

    def drawn(rows: list[Row]) -> Iterator[Text]:
        for name, *values in rows:
            yield from wrap((name, "dim"), width) if len(name) > names else ()
            beside_it = (name if len(name) <= names else "", "dim")
            yield from beside(map(wrap, (beside_it, *values), sizes), sizes)

    tasks = comparison.before, comparison.after
    yield from drawn([("", task_name(tasks[0]), task_name(tasks[1]))])
    yield from drawn(
        [("prompt", tasks[0].head.title, tasks[1].head.title), *outcome[:1], *usage, *outcome[1:]]
    )
    nothing = [line(("Nothing: the same configuration, prompt and versions.", "dim"))]
    yield from section("Set differently", drawn(setup) if setup else nothing)


def _value(value: Any) -> str:
    return units.UNKNOWN if value is None else as_text(value)
