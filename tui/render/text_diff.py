"""Two free texts as one, with what was dropped and added marked as `git diff --word-diff` does."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.word_diff import Piece
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Legend, Part, line, wrap

WORD_DIFF_LEGEND: Legend = {
    "[-old-]{+new+}": "In a diff: words that were dropped, and words that were added",
    "+120 −35 words": "How many were added and dropped",
}
_MARKS = {
    "dropped": ("[-", "-]", styles.BAD),
    "added": ("{+", "+}", styles.GOOD),
}


def marked_text(pieces: Sequence[Piece], width: int) -> Iterator[Text]:
    row: list[Part] = []
    for change, text in pieces:
        opening, closing, style = _MARKS.get(change, ("", "", ""))
        for number, part in enumerate(text.replace("\r\n", "\n").split("\n")):
            if number:
                yield from wrap(line(*row), width)
                row = []
            if part.strip():
                row += [(opening, f"dim {style}"), (part, style), (closing, f"dim {style}")]
            elif change != "dropped":
                row.append(part)
    yield from wrap(line(*row), width)
