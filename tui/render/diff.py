"""Aligned steps: one row a change, and one change word by word."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.diff import Diff, StepChange, diff_words
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.formats.slow_thinker.models import Step
from slowtui.tui.kit.prose import literal
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import BLANK, Part, clip, facts, joined, line, styled, wrap
from slowtui.tui.render import palette

_SIDE_BY_SIDE = 88
_MARKS = {
    "same": (" ", "dim"),
    "changed": ("~", palette.WARNING),
    "added": ("+", palette.GOOD),
    "dropped": ("−", palette.BAD),
}


def diff_counts(diff: Diff) -> Text:
    """As in `+2 −1 ~3`."""
    counts = [(change, diff.count(change)) for change in ("added", "dropped", "changed")]
    parts = [(f"{_MARKS[change][0]}{n}", _MARKS[change][1]) for change, n in counts if n]
    return joined(parts, " ") or line(("same", "dim"))


def diff_rows(diff: Diff, names: tuple[Part, Part], width: int) -> Drawing[StepChange]:
    def side(change: StepChange, which: int) -> Text:
        steps, number = diff.steps_of(change), (change.before, change.after)[which]
        if number is None:
            return BLANK
        titles = [clip(step.title) for step in steps if step]
        mark = _MARKS[change.change][1]
        if change.change == "changed":
            return line((f"{number + 1:>2} ", "dim"), changed_words(titles[0], titles[1])[which])
        return line((f"{number + 1:>2} ", "dim"), (titles[0], mark))

    columns: list[Column[StepChange]] = [Column("", lambda change: _MARKS[change.change])]
    if width >= _SIDE_BY_SIDE:
        columns.append(Column(line(names[0]), lambda change: side(change, 0), least=20))
        columns.append(Column(line(names[1]), lambda change: side(change, 1), least=20))
    else:
        columns.append(Column("", lambda change: side(change, 1) or side(change, 0), least=20))
    columns.append(Column("", lambda change: (_ways(change), _MARKS[change.change][1]), least=14))
    return table(columns, diff.changes, width)


def change_details(diff: Diff, change: StepChange, width: int) -> Iterator[Text]:
    old, new = diff.steps_of(change)
    if old and new and change.before is not None and change.after is not None:
        yield from rewording(old, new, width)
        needs = _needs(diff.before, change.before), _needs(diff.after, change.after)
        reworded, rewired = "reworded" in change.ways, "rewired" in change.ways
        pairs = [
            ("moved", f"step {change.before + 1} → {change.after + 1}" * ("moved" in change.ways)),
            ("needed", needs[0] * rewired),
            ("now needs", needs[1] * rewired),
            ("likeness", f"{change.score or 0:.0%} (estimated)" * reworded),
        ]
        yield from facts(pairs, width)
    elif step := old or new:
        glyph, style = _MARKS[change.change]
        yield from wrap((step.title, f"bold {style}"), width, (f"{glyph} ", style))
        yield from (line("  ", row) for row in literal(step.description, width - 2))


def rewording(old: Step, new: Step, width: int) -> Iterator[Text]:
    for before, after, style in (
        (old.title, new.title, "bold"),
        (old.description, new.description, ""),
    ):
        if before == after:
            yield from wrap((after, style), width, "  ")
            continue
        for text, change in zip(changed_words(before, after), ("dropped", "added"), strict=True):
            glyph, colour = _MARKS[change]
            yield from wrap(styled(text, style or "none"), width, (f"{glyph} ", colour))


def changed_words(before: str, after: str) -> tuple[Text, Text]:
    """Both texts, each with the words that the other lacks underlined."""
    pieces = list(diff_words(before, after))

    def side(own: str) -> Text:
        style = f"underline {_MARKS[own][1]}"
        return line(
            *((text, style * (kind == own)) for kind, text in pieces if kind in ("same", own))
        )

    return side("dropped"), side("added")


def _ways(change: StepChange) -> str:
    return ", ".join(change.ways) or ("" if change.change == "same" else change.change)


def _needs(steps: Sequence[Step], number: int) -> str:
    return (
        "; ".join(clip(steps[needed].title) for needed in dependencies(steps)[number]) or "nothing"
    )
