"""Two tasks compared: what came of each, what was set differently, and how their results differ."""

from collections.abc import Iterator
from typing import Any

from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.compare import Comparison
from slowtui.store.derive.steps.diff import Diff
from slowtui.store.derive.tally import with_names
from slowtui.store.model.call import Totals
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Changes,
    Folded,
    Paragraph,
    Phrase,
    StepGraph,
    Title,
    Toned,
    Written,
    quiet,
    section,
    table,
)
from slowtui.store.output.changes import changed_words

_SHORT_VALUE = 30  # characters
_CALL_COUNTS = ("input", "output", "reasoning")
_USAGE = {"tokens": units.tokens_in_words, "cost": units.cost_in_words, "time": units.time_in_words}
# A title, the figure and its words, and the count of the calls that it lacks.
_STAGE_FIGURES = (
    ("cost", "cost", units.short_cost, "unpriced"),
    ("tokens", "tokens", units.short_tokens, "unreported"),
    ("time, summed", "summed_seconds", units.summed_time, "untimed"),
)


def comparison_blocks(
    comparison: Comparison, *, graphs: bool = False, masked: bool = False
) -> list[Block]:
    """`masked` tells that credentials were masked, which makes two different ones look alike."""
    runs = comparison.before, comparison.after
    names = task_name(runs[0]), task_name(runs[1])
    titles = dict.fromkeys(run.head.title or run.task_id for run in runs)
    folded = [
        Folded(f"The dependencies of {name}", [StepGraph(run.outcome.steps)])
        for name, run in zip(names, runs, strict=True)
        if graphs and run.outcome.steps
    ]
    return [
        Title(" → ".join(titles), " → ".join(names)),
        *difference_blocks(comparison, masked=masked),
        *section(
            "Plans" if isinstance(comparison.results, Diff) else "Final answers",
            [Changes(comparison.results, names), *folded],
        ),
    ]


def difference_blocks(comparison: Comparison, *, masked: bool = False) -> list[Block]:
    """All but the plans or final answers, which the browser gives a pane of their own."""
    before, after = comparison.before, comparison.after
    names = [task_name(before), task_name(after)]
    verdicts: list[list[Phrase]] = [
        [quiet(field or "analysis"), _verdict(before, old), _verdict(after, new)]
        for field, old, new in comparison.verdicts
    ]
    spent, result = _outcomes(comparison)
    setup = section("Set differently", _setup(comparison, names, masked))
    stages = [
        *section("The calls that differ most", _far_calls(comparison)),
        *section("By stage", _stages(comparison)),
    ]
    # Between repeats little was set differently, and the question is where the money went.
    heads = before.head, after.head
    are_repeats = len({(head.prompt_key, head.configuration_key) for head in heads}) == 1
    first, second = (stages, setup) if are_repeats else (setup, stages)
    return [
        *_beside(names, spent),
        *first,
        *second,
        *section("Result", _beside(names, result)),
        *section("The analysts' verdicts", _beside(names, verdicts)),
    ]


def task_name(run: Run) -> str:
    return f"{run.head.label or run.head.title} {run.task_id[:8]}".strip()


def _beside(names: list[str], rows: list[list[Phrase]]) -> list[Block]:
    return table(["", *names], rows, "beside")


def _outcomes(comparison: Comparison) -> tuple[list[list[Phrase]], list[list[Phrase]]]:
    """The rows on how each task went and what it spent, and the rows on its result."""
    runs = comparison.before, comparison.after
    one, other = comparison.outcomes
    facts: list[list[Phrase]] = [
        [quiet(name.replace("_", " ")), _text(one.get(name)), _text(other.get(name))]
        for name in one | other
    ]
    status, *rest = facts
    rows: list[list[Phrase]] = []
    if any(run.failure for run in runs):
        rows.append([quiet("failed"), *(Toned(run.failure[:400], "bad") for run in runs)])
    rows += [[quiet("prompt"), *(run.head.title for run in runs)], status]
    if not comparison.before.format.blind:
        rows += [[quiet(name), *map(say, comparison.totals)] for name, say in _USAGE.items()]
    return rows, rest


def _setup(comparison: Comparison, names: list[str], masked: bool) -> Iterator[Block]:
    rows: list[list[Phrase]] = [
        [quiet(field), *_differing(_text(old), _text(new))] for field, old, new in comparison.setup
    ]
    yield from _beside(names, rows)
    if comparison.before.format.blind:
        yield Paragraph(quiet("Hidden in blind mode."))
    elif masked:
        yield Paragraph(quiet("Credentials are masked, so a difference in them does not show."))
    elif not rows:
        yield Paragraph(quiet("Nothing: the same configuration, prompt and versions."))


def _differing(before: str, after: str) -> tuple[Phrase, Phrase]:
    """Marks help to find the difference in a long text, and would only clutter a short value."""
    is_long = min(len(before), len(after)) > _SHORT_VALUE
    return changed_words(before, after) if is_long else (before, after)


def _stages(comparison: Comparison) -> list[Block]:
    """Each figure goes from the first task's to the second's."""
    rows = []
    for stage, sides in comparison.stages.items():
        row: list[Phrase] = [stage]
        for _, figure, in_words, lacking in _STAGE_FIGURES:
            before, after = (in_words(totals) if totals else "none" for totals in sides)
            row.append([before, quiet(" → "), after, _factor(figure, lacking, sides)])
        rows.append(row)
    return table(["stage", *(title for title, *_ in _STAGE_FIGURES)], rows)


def _far_calls(comparison: Comparison) -> list[Block]:
    rows: list[list[Phrase]] = []
    for old, new in comparison.calls:
        row: list[Phrase] = [f"{new.caller}, {new.stage}", new.model or units.UNKNOWN]
        for count in _CALL_COUNTS:
            before, after = (units.short_count(getattr(call, count)) for call in (old, new))
            row.append([before, quiet(" → "), after])
        rows.append(row)
    return table(["call", "model", *_CALL_COUNTS], rows)


def _factor(figure: str, lacking: str, sides: tuple[Totals | None, Totals | None]) -> Phrase:
    """Only whole totals have a ratio."""
    before, after = (
        getattr(totals, figure) if totals and not getattr(totals, lacking) else None
        for totals in sides
    )
    if not (before and after):
        return ""
    ratio = after / before
    stands_out = max(ratio, 1 / ratio) >= 2
    words = f" ×{ratio:.1f}" if ratio >= 1 else f" ÷{1 / ratio:.1f}"
    return Toned(words, "warning" if stands_out else "quiet")


def _verdict(run: Run, value: Any) -> Phrase:
    return Written(with_names(run, _text(value)))


def _text(value: Any) -> str:
    return units.UNKNOWN if value is None else as_text(value)
