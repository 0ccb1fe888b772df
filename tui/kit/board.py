"""The screen's rows: between the bars, panes stacked or in two columns, under any menu."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from rich.text import Text
from textual.geometry import Offset, Region, Size
from textual.strip import Strip

from slowtui.tui.kit import styles
from slowtui.tui.kit.lines import Lines
from slowtui.tui.kit.pane import Pane, ScrollPosition, Title, share
from slowtui.tui.kit.text import BLANK, Part, fit, line, styled

if TYPE_CHECKING:
    from slowtui.tui.kit.menu import Menu
    from slowtui.tui.kit.mouse import Selection

_AROUND_TITLE = 9  # the corners, and the rules and spaces beside the title and the label


class Board(Lines):
    """It gives each pane its place, draws them all as one widget, and tells what is where.

    The bars are rows of it too, so that Textual lays nothing out when one comes or goes.
    """

    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection | None = None
        self._places: dict[Pane, Region] = {}
        self._area = Region()
        self._boxed = False
        self._popup: tuple[Region, list[Text]] | None = None

    def place(self, panes: Sequence[Pane], active: Pane, area: Region, side_width: int) -> None:
        """Give each pane its size. A `side_width` of 0 stacks them all."""
        self._area, self._boxed = area, area.width >= 100 and area.height >= 26
        side = [pane for pane in panes if pane.side and side_width]
        main = [pane for pane in panes if pane not in side]
        split = area.width - side_width if main and side else area.width
        self._places = {}
        self._stack(main or side, active, 0, split)
        if main and side:
            self._stack(side, active, split, area.width - split)

    def draw(
        self, above: Sequence[Text], active: Pane, menu: Menu | None, below: Sequence[Text]
    ) -> None:
        columns: dict[int, list[Sequence[Part]]] = {}
        for pane, region in self._places.items():
            if region.height:
                lines = _framed(pane, region.size, self._boxed, pane is active and menu is None)
                columns.setdefault(region.x, []).extend(islice(lines, region.height))
        body = (line(*chain(*parts)) for parts in zip_longest(*columns.values(), fillvalue=()))
        rows = [*above, *body, *below]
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
        over = self._strip(rows[y - region.y])
        return Strip.join([strip.crop(0, region.x), over, strip.crop(region.right)])

    def _stack(self, panes: Sequence[Pane], active: Pane, x: int, width: int) -> None:
        columns, rows = _margins(self._boxed)
        wishes = []
        for pane in panes:
            pane.width = max(width - columns, 8)
            wanted = pane.wanted_height()
            # On a small screen the pane in use gets more, as in lazygit.
            weight = pane.weight * (2 if pane is active and not self._boxed else 1)
            wishes.append((None if wanted is None else wanted + rows, weight))
        y = self._area.y
        for pane, height in zip(panes, share(self._area.height, wishes), strict=True):
            pane.height = max(height - rows, 1)
            self._places[pane] = Region(x, y, width, height)
            y += height

    def _lay_out(self, menu: Menu) -> tuple[Region, list[Text]]:
        columns, rows = _margins(True)
        menu.width = max(min(menu.natural_width, self._area.width - columns), 8)
        tallest = max(min(len(menu.choices), self._area.height - rows - 2), 1)
        menu.height = max(min(len(menu.items), tallest), 1)
        size = Size(menu.width + columns, menu.height + rows)
        x, y = (self._area.width - size.width) // 2, (self._area.height - tallest - rows) // 2
        region = Region(max(x, 0), self._area.y + max(y, 0), *size).intersection(self._area)
        return region, [line(*parts) for parts in _framed(menu, size, True, True)]


def _margins(boxed: bool) -> tuple[int, int]:
    """The columns and rows that a frame takes, with the gutter for the cursor."""
    return (4, 2) if boxed else (2, 1)


def _framed(pane: Pane, size: Size, boxed: bool, active: bool) -> Iterator[Sequence[Part]]:
    """A pane's rows under its title, beside its scroll bar, and in a box if there is room.

    Each is left in parts, since every `Text` that is made of them costs a copy.
    """
    rows, title, position = pane.rows(active), pane.title, pane.position()
    width, height = size
    style = styles.ACCENT if active else "dim"
    inner = max(height - _margins(boxed)[1], 0)
    thumb = range(0)
    if position.end - position.start < 1:
        length = max(round((position.end - position.start) * inner), 1)
        first = inner - length if position.end >= 1 else int(position.start * inner)
        thumb = range(first := min(first, inner - length), first + length)

    yield [_top_edge(title, position, width, "╭╮" if boxed else "──", style, active)]
    side = "│" if boxed else ""
    room = width - len(side) - 1
    for y in range(inner):
        edge = "┃" if y in thumb else side or " "
        row = rows[y] if y < len(rows) else BLANK
        spare = room - row.cell_len
        yield (side, style), row if spare >= 0 else fit(row, room), " " * spare, (edge, style)
    if boxed:
        yield [(f"╰{'─' * (width - 2)}╯", style)]


def _top_edge(
    title: Title, position: ScrollPosition, width: int, corners: str, style: str, active: bool
) -> Text:
    def named(room: int) -> Text:
        return line(title(room) if callable(title) else title)

    label = " · ".join(filter(None, [position.label, position.cursor]))
    if named(width).cell_len + len(label) + _AROUND_TITLE > width:
        label = position.label  # the cursor can be seen anyway
    right = f" {label} ─" if label and width > len(label) + 18 else ""
    room = width - len(right) - 6
    name = styled(named(room), f"bold {style}" if active else "none")
    name = fit(name, min(name.cell_len, room))
    rule = "━" if active and corners == "──" else "─"
    rest = f" {'─' * (width - name.cell_len - len(right) - 5)}{right}{corners[1]}"
    return line(
        (f"{corners[0]}─ ".replace("─", rule), style), name, (rest.replace("─", rule), style)
    )
