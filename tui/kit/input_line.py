"""The line at the bottom in which the user types a filter, a phrase or a path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from textual.binding import Binding
from textual.widget import Widget

from slowtui.store.base.text import one_line
from slowtui.tui.kit import styles
from slowtui.tui.kit.lines import Lines
from slowtui.tui.kit.text import line

if TYPE_CHECKING:
    from textual.widgets import Input

_MORE_EDITING = {
    "alt+b": "action_cursor_left_word",
    "alt+f": "action_cursor_right_word",
    "alt+d": "action_delete_right_word",
    "alt+backspace": "action_delete_left_word",
}
ACCEPT, CANCEL = "Enter", "Esc"
"""How messages name the input line's keys, which are a text box's however keys are bound."""


class InputRequest(NamedTuple):
    """What the input line asks for, and what is to be done with the answer."""

    label: str
    on_enter: Callable[[str], None]
    value: str = ""
    on_change: Callable[[str], None] = lambda text: None
    on_cancel: Callable[[], None] = lambda: None
    hint: str = ""
    history: str = ""
    """The name of the list that keeps the answer, for Up to recall. Without one, it is not kept."""


class InputLine(Widget):
    """Keys are applied here and now, not queued, so none can overtake Enter or Esc."""

    def __init__(self) -> None:
        super().__init__()
        self.request: InputRequest | None = None
        self.display = False
        self.histories: defaultdict[str, list[str]] = defaultdict(list)
        """The oldest answer first. They may quote a trace, so they are never written to disk."""
        self._earlier: list[str] = []
        self._later: list[str] = []
        """What Down comes back to after Up, with what was being typed at the bottom."""
        self._label = Lines()

    def ask(self, request: InputRequest) -> None:
        if not self.children:  # mounted on first use, which spares the first paint
            self.mount(self._label, self._input)
        label = line((f" {request.label} ", f"bold {styles.ACCENT}"))
        self._label.styles.width = label.cell_len
        self._label.show([label])
        self.request, self.display = request, True
        self._earlier = [old for old in self.histories[request.history] if old != request.value]
        self._later = []
        self._input.placeholder = request.hint
        self._fill(request.value)
        self._input.focus()

    def close(self) -> None:
        self.request, self.display = None, False

    def remember(self, history: str, answer: str) -> None:
        if history and answer.strip():
            others = [old for old in self.histories[history] if old != answer]
            self.histories[history] = [*others, answer]

    def recall(self, *, earlier: bool) -> bool:
        """Returns whether there was an answer to show, in that direction."""
        source, passed = (self._earlier, self._later) if earlier else (self._later, self._earlier)
        if self.request is None or not source:
            return False
        passed.append(self._input.value)
        self._fill(source.pop())
        self.request.on_change(self._input.value)
        return True

    def press(self, key: str, text: str = "") -> None:
        """`text` is what was typed or pasted, if anything."""
        if (request := self.request) is None:
            return
        before = self._input.value
        if key == "enter":
            self.close()
            self.remember(request.history, before)
            request.on_enter(before)
        elif key == "escape" or (key == "backspace" and not before):
            self.close()
            request.on_cancel()
        elif text:
            self._input.insert_text_at_cursor(one_line(" ".join(text.splitlines())))
        elif key in self._editing:
            getattr(self._input, self._editing[key])()
        if self.request is request and self._input.value != before:
            request.on_change(self._input.value)

    @cached_property
    def _input(self) -> Input:
        from textual.widgets import Input  # 4 ms that the first paint does without

        box = Input(select_on_focus=False, compact=True)
        box.cursor_blink = False
        return box

    @cached_property
    def _editing(self) -> dict[str, str]:
        """The text box's method for each key that moves in it or deletes."""
        own = {
            binding.key: f"action_{binding.action}"
            for binding in Binding.make_bindings(self._input.BINDINGS)
            if binding.action.startswith(("cursor_", "delete_", "home", "end"))
            and "(" not in binding.action
        }
        return own | _MORE_EDITING

    def _fill(self, text: str) -> None:
        self._input.value = text
        self._input.cursor_position = len(text)
