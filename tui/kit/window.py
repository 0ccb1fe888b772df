"""The one Textual screen. It draws whichever of our screens is on top."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.geometry import Offset, Region
from textual.screen import Screen as TextualScreen

from slowtui.tui.kit.bars import (
    ClickableLine,
    hint,
    hint_bar,
    notice_rows,
    room_beside_tabs,
    tab_bar,
    title_bar,
)
from slowtui.tui.kit.board import Board
from slowtui.tui.kit.controls import PaneControls
from slowtui.tui.kit.input_line import InputLine
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.text import BLANK
from slowtui.tui.kit.view import Hint, Host, Screen

if TYPE_CHECKING:
    from slowtui.tui.kit.menu import Menu


class Window(TextualScreen[None]):
    AUTO_FOCUS = ""

    def __init__(self, host: Host, top: Callable[[], Screen[Host]]) -> None:
        super().__init__()
        self.top = top
        self.board, self.input_line = Board(), InputLine()
        self.menu: Menu | None = None
        self.notices: list[tuple[str, str]] = []
        self._host = host
        self._title_bar = ClickableLine[int](BLANK)
        self._tab_bar: ClickableLine[StrEnum] | None = None
        self._hint_bar: ClickableLine[StrEnum] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.board, self.input_line)

    def settle(self) -> PaneControls:
        """Bring the panes and their sizes up to date, without drawing."""
        screen, (width, height) = self.top(), self.app.size
        screen.arrange()
        view = screen.front
        controls = PaneControls(view)
        above = 1 + bool(screen.tab_titles())
        below = 1 + sum(len(notice_rows(*notice, width)) for notice in self.notices)
        area = Region(0, above, width, max(height - above - below, 1))
        self.board.place(
            controls.shown, controls.active, area, view.side_width(width) if view.wide else 0
        )
        return controls

    def draw(self) -> None:
        controls, screen, width = self.settle(), self.top(), self.app.size.width
        self._title_bar = title_bar([self._host.heading, *screen.crumbs()], screen.status(), width)
        self._tab_bar = self._tabs(screen, width)
        header = [bar.text for bar in (self._title_bar, self._tab_bar) if bar]
        footer = [row for notice in self.notices for row in notice_rows(*notice, width)]
        self._hint_bar = None
        if not self.input_line.request:
            hints = [hint(self._host.keymap, *each, screen.tab_keys()) for each in self._hints()]
            self._hint_bar = hint_bar(hints, width)
            footer.append(self._hint_bar.text)
        self.board.draw(header, controls.active, self.menu, footer)

    def crumb_at(self, point: Offset) -> int | None:
        return self._title_bar.at(point.x) if point.y == 0 else None

    def action_at(self, point: Offset) -> StrEnum | None:
        """The action of the tab or the hint under a point."""
        bar = {1: self._tab_bar, self.app.size.height - 1: self._hint_bar}.get(point.y)
        return bar.at(point.x) if bar else None

    def on_resize(self) -> None:
        self.board.selection = None
        self._host.redraw()

    def _tabs(self, screen: Screen[Host], width: int) -> ClickableLine[StrEnum] | None:
        keymap, titles = self._host.keymap, screen.tab_titles()
        if not titles:
            return None
        note = screen.tab_note(room_beside_tabs(keymap, titles, width))
        return tab_bar(keymap, titles, screen.current_tab(), note, width)

    def _hints(self) -> list[Hint]:
        if self.menu:
            return [(Basic.OPEN, "choose"), (Basic.BACK, "cancel")]
        view = self.top().front
        unzoom: list[Hint] = [(Basic.ZOOM, "unzoom")] if view.zoomed else []
        return [*unzoom, *view.hints(), (Basic.HELP, "help")]
