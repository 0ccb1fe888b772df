"""Text that the mouse has been dragged over. It keeps within the content of one pane."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import split_graphemes
from rich.text import Text
from textual.geometry import Offset, Region

from slowtui.tui.kit import styles

_EDGE = re.compile(r" *([▎▏])[ ↳]")
"""The bar that is drawn down the side of a justification or of code."""


@dataclass(frozen=True)
class Selection:
    area: Region
    """The pane's content, without its frame and gutter."""
    anchor: Offset
    pointer: Offset

    def highlighted(self, rows: Sequence[Text]) -> list[Text]:
        marked = list(rows)
        for y, start, end in self._stretches(rows):
            marked[y] = rows[y].copy()
            marked[y].stylize(styles.SELECTED, start, end)
        return marked

    def text(self, rows: Sequence[Text]) -> str:
        lines = (rows[y].plain[start:end].rstrip() for y, start, end in self._stretches(rows))
        return "\n".join(lines).strip("\n")

    def _stretches(self, rows: Sequence[Text]) -> Iterator[tuple[int, int, int]]:
        """Each selected row, with the offsets in its text where the selection starts and ends."""
        area = self.area
        (top, first), (bottom, last) = sorted((y, x) for x, y in (self.anchor, self.pointer))
        for y in range(max(top, area.y), min(bottom + 1, area.bottom, len(rows))):
            left = max(first, area.x) if y == top else area.x
            right = min(last + 1, area.right) if y == bottom else area.right
            start, end = _characters_in(rows[y].plain, left, right)
            yield y, min(_after_edge(rows[y], start), end), end


def _after_edge(row: Text, start: int) -> int:
    """A bar that we drew has a style of its own, which the same character in a trace has not."""
    while (edge := _EDGE.match(row.plain, start)) and any(
        span.start == edge.start(1) and span.end <= edge.end() for span in row.spans
    ):
        start = edge.end()
    return start


def _characters_in(text: str, left: int, right: int) -> tuple[int, int]:
    """The offsets around the characters that reach into those cells. None is cut in half."""
    touched, x = [], 0
    for start, end, cells in split_graphemes(text)[0]:
        if left < x + cells and x < right:
            touched += [start, end]
        x += cells
    return (touched[0], touched[-1]) if touched else (0, 0)
