"""From a click, a drag or a turn of the wheel to what it does."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import split_graphemes
from rich.text import Text
from textual import events
from textual.geometry import Offset, Region

from slowtui.tui.kit import styles
from slowtui.tui.kit.dispatch import Dispatcher
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.view import Host
from slowtui.tui.kit.window import Window

_LEFT_BUTTON = 1
_WHEEL_ROWS = 3
_DOUBLE_CLICK_SECONDS = 0.5
_EDGE = re.compile(r" *([▎▏])[ ↳]")
"""The bar that is drawn down the side of a justification or of code."""


@dataclass(frozen=True)
class Selection:
    """The text that a drag has covered, within one pane."""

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


class Mouse:
    """Events take effect here and now, as keys do, so neither can overtake the other."""

    def __init__(self, host: Host, window: Window, dispatcher: Dispatcher) -> None:
        self._host, self._window, self._dispatcher = host, window, dispatcher
        self._board = window.board
        self._pressed_at: Offset | None = None
        self._last_click = Offset(), -math.inf

    @property
    def is_pressed(self) -> bool:
        return self._pressed_at is not None

    def handle(self, event: events.MouseEvent) -> None:
        point = event.screen_offset
        if isinstance(event, events.MouseScrollDown):
            self._scroll(point, _WHEEL_ROWS)
        elif isinstance(event, events.MouseScrollUp):
            self._scroll(point, -_WHEEL_ROWS)
        elif event.button != _LEFT_BUTTON:
            return
        elif isinstance(event, events.MouseDown):
            self._pressed_at, self._board.selection = point, None
        elif self._pressed_at is not None:
            self._drag(self._pressed_at, point)
            if isinstance(event, events.MouseUp):
                self._release(self._pressed_at, point, event.time)
        self._host.redraw()

    def _scroll(self, point: Offset, rows: int) -> None:
        self._pressed_at = self._board.selection = None
        self._window.settle()
        if found := self._board.locate(point, self._window.menu):
            found[0].scroll(rows)

    def _drag(self, start: Offset, point: Offset) -> None:
        """A drag that comes back to where it began is a click again."""
        area = None if self._window.menu or point == start else self._board.content_near(start)
        self._board.selection = Selection(area, start, point) if area else None

    def _release(self, start: Offset, point: Offset, time: float) -> None:
        self._pressed_at = None
        if text := self._board.selected_text():
            self._host.copy("the selection", text)
        elif point.y == start.y:
            last_point, last_time = self._last_click
            is_double = point == last_point and time - last_time < _DOUBLE_CLICK_SECONDS
            self._last_click = point, -math.inf if is_double else time
            self._board.selection = None
            self._click(start, is_double=is_double)

    def _click(self, point: Offset, *, is_double: bool) -> None:
        window = self._window
        if window.input_line.request and not window.menu:
            return
        # What was clicked is looked up before anything moves, as a message does when it goes.
        action, crumb = window.action_at(point), window.crumb_at(point)
        found = self._board.locate(point, window.menu)
        self._host.say("")
        if window.menu:
            if found and found[0].click(*found[1]):
                self._dispatcher.trigger(Basic.OPEN)
            elif not found:
                self._dispatcher.trigger(action or Basic.BACK)
        elif action:
            self._dispatcher.trigger(action)
        elif crumb is not None:
            self._host.follow_crumb(crumb)
        elif found:
            pane, inside = found
            window.top().front.active = pane
            if pane.click(*inside) and is_double:
                self._dispatcher.trigger(Basic.OPEN)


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
