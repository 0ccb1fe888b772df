"""What differs between two plans, step by step, or two texts, word by word."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.derive.compare import Change
from slowtui.store.derive.steps.diff import Diff, StepChange
from slowtui.store.derive.word_diff import Piece
from slowtui.store.model.records import Step
from slowtui.store.output import units
from slowtui.store.output.changes import (
    STEP_MARKS,
    changed_words,
    how_changed,
    step_counts,
    word_counts,
)
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import literal
from slowtui.tui.kit.shorten import Names, side_by_side
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import (
    BLANK,
    Legend,
    Part,
    clip,
    facts,
    indented,
    line,
    styled,
    wrap,
)
from slowtui.tui.render.phrases import TONE_STYLES, phrase_line

DIFF_LEGEND: Legend = {
    "+ − ~": "A step was added, dropped or changed. Words that differ are underlined",
    "+2 −1 ~3": "How many steps were added, dropped and changed",
    "rewired": "It needs other steps than it did",
    "uncertain": "The two may be different steps",
}
WORD_DIFF_LEGEND: Legend = {
    "[-old-]{+new+}": "In a diff: words that were dropped, and words that were added",
    "+120 −35 words": "How many were added and dropped",
}
_WORD_MARKS = {
    "dropped": ("[-", "-]", styles.BAD),
    "added": ("{+", "+}", styles.GOOD),
}
_SIDE_BY_SIDE = 88
_MARKS: dict[str, tuple[str, str]] = {
    fate: (mark.text, TONE_STYLES[mark.tone]) for fate, mark in STEP_MARKS.items()
}


def change_lines(change: Change, before: Part, after: Part, width: int) -> Iterator[Text]:
    """Every difference, for a reader who has no cursor."""
    yield change_title(change, before, after, width)
    if not isinstance(change, Diff):
        yield from marked_text(change, width)
        return
    drawing = diff_rows(change, (before, after), width)
    for step in change.changes:
        yield drawing.row(step)
        if step.change == "changed":
            yield from indented(change_details(change, step, width - 6), " " * 6)


def change_title(change: Change, before: Part, after: Part, width: int) -> Text:
    """The names give way, and the counts do not."""
    if isinstance(change, Diff):
        counts = line(phrase_line(step_counts(change)), (" (estimated)", "dim"))
    else:
        counts = phrase_line(word_counts(change))
    both = Names([line(before).plain, line(after).plain])
    room = width - counts.cell_len - len(" →   ")
    one, other = side_by_side([(before, both), (after, both)], room)
    return line(one, " → ", other, "  ", counts)


def diff_rows(diff: Diff, names: tuple[Part, Part], width: int) -> Drawing[StepChange]:
    def side(change: StepChange, which: int) -> Text:
        steps, number = diff.steps_of(change), (change.before, change.after)[which]
        if number is None:
            return BLANK
        titles = [clip(step.title) for step in steps if step]
        style = _MARKS[change.change][1]
        if change.change == "changed":
            return line(
                (f"{number + 1:>2} ", "dim"),
                phrase_line(changed_words(titles[0], titles[1])[which]),
            )
        return line((f"{number + 1:>2} ", "dim"), (titles[0], style))

    columns: list[Column[StepChange]] = [Column("", lambda change: _MARKS[change.change])]
    if width >= _SIDE_BY_SIDE:
        both = Names([line(name).plain for name in names])
        columns += [
            Column(line(name), partial(side, which=which), min_width=20, names=both)
            for which, name in enumerate(names)
        ]
    else:
        columns.append(Column("", lambda change: side(change, 1) or side(change, 0), min_width=20))
    columns.append(
        Column("", lambda change: (_ways(change), _MARKS[change.change][1]), min_width=14)
    )
    return table(columns, diff.changes, width)


def change_details(diff: Diff, change: StepChange, width: int) -> Iterator[Text]:
    old, new = diff.steps_of(change)
    if old and new and change.before is not None and change.after is not None:
        yield from rewording(old, new, width)
        pairs = []
        if "moved" in change.ways:
            pairs.append(("moved", f"step {change.before + 1} → {change.after + 1}"))
        if "rewired" in change.ways:
            pairs.append(("needed", _titles(diff.before, diff.needs[0][change.before])))
            pairs.append(("now needs", _titles(diff.after, diff.needs[1][change.after])))
        if "reworded" in change.ways:
            caveat = "uncertain: they may be different steps" if change.uncertain else "estimated"
            pairs.append(("likeness", f"{units.percent(change.score or 0)} ({caveat})"))
        yield from facts(pairs, width)
    elif step := old or new:
        glyph, style = _MARKS[change.change]
        yield from wrap((step.title, f"bold {style}"), width, (f"{glyph} ", style))
        yield from indented(literal(step.description, width - 2), "  ")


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
            yield from wrap(
                styled(phrase_line(text), style or "none"), width, (f"{glyph} ", colour)
            )


def marked_text(pieces: Sequence[Piece], width: int) -> Iterator[Text]:
    """Two texts as one, marked as `git diff --word-diff` does."""
    row: list[Part] = []
    for change, text in pieces:
        opening, closing, style = _WORD_MARKS.get(change, ("", "", ""))
        for number, part in enumerate(text.replace("\r\n", "\n").split("\n")):
            if number:
                yield from wrap(line(*row), width)
                row = []
            if part.strip():
                row += [(opening, f"dim {style}"), (part, style), (closing, f"dim {style}")]
            elif change != "dropped":
                row.append(part)
    yield from wrap(line(*row), width)


def _ways(change: StepChange) -> str:
    return "uncertain" if change.uncertain else how_changed(change)


def _titles(steps: Sequence[Step], positions: Sequence[int]) -> str:
    return "; ".join(clip(steps[position].title) for position in positions) or "nothing"
