"""What differs between two plans or two texts, in words."""

from collections.abc import Sequence

from slowtui.store.derive.steps.diff import Diff, StepChange, StepFate
from slowtui.store.derive.word_diff import Piece, diff_words
from slowtui.store.model.records import Step
from slowtui.store.output.blocks import (
    Block,
    Changes,
    Paragraph,
    Phrase,
    Toned,
    joined,
    quiet,
    table,
)

NO_STEPS = "Neither has any steps."
STEP_MARKS: dict[StepFate, Toned] = {
    "same": quiet(" "),
    "added": Toned("+", "good"),
    "dropped": Toned("−", "bad"),
    "changed": Toned("~", "warning"),
}


def step_counts(diff: Diff) -> Phrase:
    """The steps added, dropped and changed, as in `+2 −1 ~3`."""
    counts = [
        Toned(f"{mark.text}{count}", mark.tone)
        for fate, mark in STEP_MARKS.items()
        if fate != "same" and (count := diff.count(fate))
    ]
    return joined(counts, " ") if counts else quiet("same")


def word_counts(pieces: Sequence[Piece]) -> Phrase:
    """The words added and dropped, as in `+120 −35 words`."""
    if all(piece.change == "same" for piece in pieces):
        return quiet("the same text")
    added, dropped = (
        sum(len(piece.text.split()) for piece in pieces if piece.change == change)
        for change in ("added", "dropped")
    )
    return [Toned(f"+{added:,}", "good"), Toned(f" −{dropped:,}", "bad"), quiet(" words")]


def how_changed(change: StepChange) -> str:
    return ", ".join(change.ways) or ("" if change.change == "same" else change.change)


def changed_words(before: str, after: str) -> tuple[Phrase, Phrase]:
    """Both texts, each with the words that the other lacks marked."""
    pieces = list(diff_words(before, after))
    return (
        [_marked(*piece) for piece in pieces if piece.change != "added"],
        [_marked(*piece) for piece in pieces if piece.change != "dropped"],
    )


def spelled_out(block: Changes) -> list[Block]:
    """For a page or a file, which have no cursor to show one step at a time."""
    change, (before, after) = block.change, block.names
    if not isinstance(change, Diff):
        key: Phrase = [
            *(Toned("Words like these", "dropped"), quiet(f" are only in {before}, and ")),
            *(Toned("words like these", "added"), quiet(f" only in {after}.")),
        ]
        is_same = all(piece.change == "same" for piece in change)
        return [
            Paragraph(joined([word_counts(change), "" if is_same else key])),
            Paragraph([_marked(*piece) for piece in change]),
        ]
    if not change.changes:
        return [Paragraph(quiet(NO_STEPS))]
    caveat = quiet("Which steps correspond is an estimate, made by matching their text.")
    rows = [_row(change, each) for each in change.changes]
    return [
        Paragraph(joined([step_counts(change), caveat])),
        *table(["change", before, after], rows, "beside"),
    ]


def _marked(change: str, text: str) -> Toned:
    return Toned(text, "plain" if change == "same" else "added" if change == "added" else "dropped")


def _row(diff: Diff, change: StepChange) -> list[Phrase]:
    old, new = diff.steps_of(change)
    texts: tuple[Phrase, Phrase] = _whole(old), _whole(new)
    if old and new and "reworded" in change.ways:
        titles = changed_words(old.title, new.title)
        descriptions = changed_words(old.description, new.description)
        texts = [titles[0], "\n", descriptions[0]], [titles[1], "\n", descriptions[1]]
    elif old and new:
        texts = old.title, new.title

    def side(which: int, number: int | None) -> Phrase:
        if number is None:
            return quiet("none")
        needs = ", ".join(str(needed + 1) for needed in diff.needs[which][number])
        after = f"\nafter {needs or 'no other step'}" if "rewired" in change.ways else ""
        return [quiet(f"{number + 1}. "), texts[which], quiet(after)]

    return [_fate(change), side(0, change.before), side(1, change.after)]


def _whole(step: Step | None) -> Phrase:
    return [step.title, quiet(f"\n{step.description}")] if step else ""


def _fate(change: StepChange) -> Phrase:
    if change.change == "same":
        return quiet("same")
    mark = STEP_MARKS[change.change]
    words = f"{mark.text}\u00a0{how_changed(change)}"
    return [Toned(words, mark.tone), quiet("\nuncertain" if change.uncertain else "")]
