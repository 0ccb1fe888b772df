"""The one Textual screen. It draws whichever of our screens is on top, and takes the mouse."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.geometry import Offset, Size
from textual.screen import Screen as TextualScreen

from slowtui.tui.kit.bars import hint_bar, notice_rows, title_bar
from slowtui.tui.kit.board import Board
from slowtui.tui.kit.controls import PaneControls
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.lines import Lines
from slowtui.tui.kit.menu import Menu
from slowtui.tui.kit.prompt import Prompt
from slowtui.tui.kit.view import Host, Screen

_WHEEL_ROWS = 3


class Window(TextualScreen[None]):
    AUTO_FOCUS = ""

    def __init__(
        self, host: Host, top: Callable[[], Screen[Host]], press: Callable[[str], None]
    ) -> None:
        super().__init__()
        self.prompt = Prompt()
        self.menu: Menu | None = None
        self.notices: list[tuple[str, str]] = []
        self._host, self._top, self._press = host, top, press
        self._header, self._board, self._footer = Lines(), Board(), Lines()

    def compose(self) -> ComposeResult:
        yield from (self._header, self._board, self._footer, self.prompt)

    def settle(self) -> PaneControls:
        """Bring the panes and their sizes up to date, without drawing."""
        screen, (width, height) = self._top(), self.app.size
        screen.arrange()
        view = screen.front
        controls = PaneControls(self._host, view)
        above = 1 + (screen.tab_bar(width) is not None)
        below = 1 + sum(len(notice_rows(*notice, width)) for notice in self.notices)
        area = Size(width, max(height - above - below, 1))
        self._board.place(
            controls.shown, controls.active, area, view.side_width(width) if view.wide else 0
        )
        return controls

    def draw(self) -> None:
        controls, screen, width = self.settle(), self._top(), self.app.size.width
        title = title_bar([self._host.heading, *screen.crumbs()], screen.status(), width)
        self._header.show_fitted([title, *filter(None, [screen.tab_bar(width)])])
        self._board.draw(controls.active, self.menu)
        footer = [row for notice in self.notices for row in notice_rows(*notice, width)]
        if self.menu and not self.prompt.question:
            footer.append(hint_bar([("Enter", "choose")], [("Esc", "cancel")], width))
        elif not self.prompt.question:
            hints, hint_key = screen.front.hints(), self._host.keymap.hint_key
            if screen.front.zoomed:
                hints = [(Basic.ZOOM, "unzoom"), *hints]
            keyed = [(hint_key(action, screen.tab_count), label) for action, label in hints]
            footer.append(hint_bar(keyed, [(hint_key(Basic.HELP), "help")], width))
        self._footer.show_fitted(footer)

    def on_mount(self) -> None:
        self.draw()

    def on_resize(self) -> None:
        self._host.redraw()

    def on_click(self, event: events.Click) -> None:
        self.settle()
        if self.prompt.question and not self.menu:
            return
        found = self._board.locate(self._on_board(event), self.menu)
        if found:
            pane, point = found
            if not self.menu:
                self._top().front.active = pane
            pane.click(*point)
            if self.menu or event.chain == 2:
                self._press("enter")
        elif self.menu:
            self._press("escape")
        elif event.screen_y == 1:
            self._top().click_tab_bar(event.screen_x)
        self._host.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, _WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -_WHEEL_ROWS)

    def _wheel(self, event: events.MouseEvent, rows: int) -> None:
        if found := self._board.locate(self._on_board(event), self.menu):
            found[0].move(rows)
            self._host.redraw()

    def _on_board(self, event: events.MouseEvent) -> Offset:
        return event.screen_offset - self._board.region.offset
