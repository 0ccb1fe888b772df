"""Two tasks in two columns."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rich.text import Text

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.compare import Comparison
from slowtui.store.model.run import Run
from slowtui.store.model.totals import Totals
from slowtui.store.reports import units
from slowtui.store.reviews.blind import HIDDEN
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import Legend, Part, beside, joined, line, section, wrap
from slowtui.tui.render.diff import changed_words

Row = tuple[str, Part, Part]
Stage = tuple[str, tuple[Totals | None, Totals | None]]

# A title, the figure and its words, and the count of the calls that it lacks.
_STAGE_FIGURES = (
    ("cost", "cost", units.short_cost, "unpriced"),
    ("tokens", "tokens", units.short_tokens, "unreported"),
    ("time, summed", "summed_seconds", units.summed_time, "untimed"),
)
COMPARISON_LEGEND: Legend = {
    "20 → 52": "The first task's figure, and then the second's",
    "×2.6 ÷1.5": "How many times as large, or as small, the second is",
    "≥": "A total that lacks some calls, and so has no ratio",
}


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
    blind = comparison.before.format.blind
    usage: list[Row] = [(name, say(before), say(after)) for name, say in words.items() if not blind]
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
    if any(run.failure for run in tasks):
        yield from drawn([("failed", _cause(tasks[0]), _cause(tasks[1]))])
    yield from drawn(
        [("prompt", tasks[0].head.title, tasks[1].head.title), *outcome[:1], *usage, *outcome[1:]]
    )
    same = "Nothing: the same configuration, prompt and versions."
    nothing = [line((HIDDEN if blind else same, "dim"))]
    yield from section("Set differently", drawn(setup) if setup else nothing)
    yield from section("By stage", _stage_lines(comparison, width))
    verdicts: list[Row] = [
        (field or "analysis", _value(old), _value(new)) for field, old, new in comparison.verdicts
    ]
    yield from section("The analysts' verdicts", drawn(verdicts))


def _stage_lines(comparison: Comparison, width: int) -> Iterator[Text]:
    """Each figure goes from the first task's to the second's."""
    columns: list[Column[Stage]] = [Column("stage", lambda stage: stage[0])]
    for priority, (title, figure, in_words, lacking) in enumerate(_STAGE_FIGURES):
        columns += [
            Column(title, partial(_from_to, in_words), priority=priority),
            Column("", partial(_factor, figure, lacking), right=True, priority=priority),
        ]
    stages = list(comparison.stages.items())
    return table_lines(columns, stages, width) if stages else iter(())


def _from_to(in_words: Callable[[Totals], str], stage: Stage) -> Part:
    before, after = (in_words(totals) if totals else "none" for totals in stage[1])
    return line(before, (" → ", "dim"), after)


def _factor(figure: str, lacking: str, stage: Stage) -> Part:
    """Only whole totals have a ratio."""
    before, after = (
        getattr(totals, figure) if totals and not getattr(totals, lacking) else None
        for totals in stage[1]
    )
    if not (before and after):
        return ""
    ratio = after / before
    stands_out = max(ratio, 1 / ratio) >= 2
    return (
        f"×{ratio:.1f}" if ratio >= 1 else f"÷{1 / ratio:.1f}",
        f"bold {styles.WARNING}" if stands_out else "dim",
    )


def _cause(run: Run) -> Part:
    return run.failure[:400], styles.BAD


def _value(value: Any) -> str:
    return units.UNKNOWN if value is None else as_text(value)
