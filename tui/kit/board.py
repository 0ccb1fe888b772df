"""The body of the screen: panes stacked, or in two columns when there is room, under any menu."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import split_graphemes
from rich.text import Text
from textual.geometry import Offset, Region, Size
from textual.strip import Strip

from slowtui.tui.kit import styles
from slowtui.tui.kit.lines import Lines
from slowtui.tui.kit.menu import Menu
from slowtui.tui.kit.pane import Pane, framed, margins, share
from slowtui.tui.kit.text import BLANK, line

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


class Board(Lines):
    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection | None = None
        self._places: dict[Pane, Region] = {}
        self._area = Size(0, 0)
        self._boxed = False
        self._popup: tuple[Region, list[Text]] | None = None

    def place(self, panes: Sequence[Pane], active: Pane, area: Size, side_width: int) -> None:
        """Give each pane its size. A `side_width` of 0 stacks them all."""
        self._area, self._boxed = area, area.width >= 100 and area.height >= 26
        side = [pane for pane in panes if pane.side and side_width]
        main = [pane for pane in panes if pane not in side]
        split = area.width - side_width if main and side else area.width
        self._places = {}
        self._stack(main or side, active, 0, split)
        if main and side:
            self._stack(side, active, split, area.width - split)

    def draw(self, active: Pane, menu: Menu | None) -> None:
        columns: dict[int, list[Text]] = {}
        for pane, region in self._places.items():
            if region.height:
                lines = _framed(pane, region.size, self._boxed, pane is active and menu is None)
                columns.setdefault(region.x, []).extend(lines[: region.height])
        rows = [line(*parts) for parts in zip_longest(*columns.values(), fillvalue=BLANK)]
        self.show(self.selection.highlighted(rows) if self.selection else rows)
        popup = self._lay_out(menu) if menu else None
        if popup != self._popup:
            self.refresh(*(shown[0] for shown in (popup, self._popup) if shown))
            self._popup = popup

    def locate(self, point: Offset, menu: Menu | None) -> tuple[Pane, Offset] | None:
        """The pane under a point, and the point within its content."""
        places = {menu: self._popup[0]} if menu and self._popup else self._places
        for pane, region in places.items():
            if region.contains_point(point):
                return pane, point - region.offset - (2 if self._boxed or menu else 1, 1)
        return None

    def content_near(self, point: Offset) -> Region | None:
        """Where the content is of the pane under a point."""
        if (found := self.locate(point, None)) is None:
            return None
        pane, inside = found
        return Region(*(point - inside), pane.width, pane.height).intersection(self._places[pane])

    def selected_text(self) -> str:
        return self.selection.text(self.rows) if self.selection else ""

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if self._popup is None or not self._popup[0].y <= y < self._popup[0].bottom:
            return strip
        region, rows = self._popup
        over = Strip(rows[y - region.y].render(self.app.console)).apply_style(self.rich_style)
        return Strip.join([strip.crop(0, region.x), over, strip.crop(region.right)])

    def _stack(self, panes: Sequence[Pane], active: Pane, x: int, width: int) -> None:
        columns, rows = margins(self._boxed)
        wishes = []
        for pane in panes:
            pane.width = max(width - columns, 8)
            wanted = pane.wanted_height()
            # On a small screen the pane in use gets more, as in lazygit.
            weight = pane.weight * (2 if pane is active and not self._boxed else 1)
            wishes.append((None if wanted is None else wanted + rows, weight))
        y = 0
        for pane, height in zip(panes, share(self._area.height, wishes), strict=True):
            pane.height = max(height - rows, 1)
            self._places[pane] = Region(x, y, width, height)
            y += height

    def _lay_out(self, menu: Menu) -> tuple[Region, list[Text]]:
        columns, rows = margins(True)
        menu.width = max(min(menu.natural_width, self._area.width - columns), 8)
        tallest = max(min(len(menu.choices), self._area.height - rows - 2), 1)
        menu.height = max(min(len(menu.items), tallest), 1)
        size = Size(menu.width + columns, menu.height + rows)
        x, y = (self._area.width - size.width) // 2, (self._area.height - tallest - rows) // 2
        return Region(max(x, 0), max(y, 0), *size), _framed(menu, size, True, True)


def _framed(pane: Pane, size: Size, boxed: bool, active: bool) -> list[Text]:
    rows = pane.rows(active)
    return list(framed(rows, pane.title, pane.position(), size, boxed=boxed, active=active))
