"""What differs between two plans or two texts, as plain blocks for a page or a file."""

from slowtui.store.derive.steps.diff import Diff, StepChange, StepFate
from slowtui.store.derive.word_diff import diff_words
from slowtui.store.model.records import Step
from slowtui.store.output.blocks import (
    Block,
    Changes,
    Paragraph,
    Phrase,
    Table,
    Toned,
    joined,
    quiet,
)

_MARKS: dict[StepFate, Toned] = {
    "added": Toned("+", "good"),
    "dropped": Toned("−", "bad"),
    "changed": Toned("~", "warning"),
}


def step_counts(diff: Diff) -> Phrase:
    """The steps added, dropped and changed, as in `+2 −1 ~3`."""
    counts = [
        Toned(f"{mark.text}{count}", mark.tone)
        for fate, mark in _MARKS.items()
        if (count := diff.count(fate))
    ]
    return joined(counts, " ") if counts else quiet("same")


def changed_words(before: str, after: str) -> tuple[Phrase, Phrase]:
    """Both texts, each with the words that the other lacks marked."""
    pieces = list(diff_words(before, after))
    return (
        [_marked(*piece) for piece in pieces if piece.change != "added"],
        [_marked(*piece) for piece in pieces if piece.change != "dropped"],
    )


def spelled_out(block: Changes) -> list[Block]:
    depth, change, (before, after) = block.depth, block.change, block.names
    if not isinstance(change, Diff):
        key: Phrase = [
            *(Toned("Words like these", "dropped"), quiet(f" are only in {before}, and ")),
            *(Toned("words like these", "added"), quiet(f" only in {after}.")),
        ]
        is_same = all(piece.change == "same" for piece in change)
        return [
            Paragraph(depth, quiet("Both have the same text.") if is_same else key),
            Paragraph(depth, [_marked(*piece) for piece in change]),
        ]
    if not change.changes:
        return [Paragraph(depth, quiet("Neither has any steps."))]
    caveat = quiet("Which steps correspond is an estimate, made by matching their text.")
    rows = [_row(change, each) for each in change.changes]
    return [
        Paragraph(depth, joined([step_counts(change), caveat])),
        Table(depth, ["Change", before, after], rows, is_beside=True),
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
    mark = _MARKS[change.change]
    words = f"{mark.text}\u00a0{', '.join(change.ways) or change.change}"
    return [Toned(words, mark.tone), quiet("\nuncertain" if change.uncertain else "")]
