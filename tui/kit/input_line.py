"""The line at the bottom in which the user types a filter, a phrase or a path."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input

from slowtui.store.base.text import one_line
from slowtui.tui.kit import styles
from slowtui.tui.kit.lines import Lines
from slowtui.tui.kit.text import line

_EDITING = {
    binding.key: f"action_{binding.action}"
    for binding in Binding.make_bindings(Input.BINDINGS)
    if binding.action.startswith(("cursor_", "delete_", "home", "end"))
    and "(" not in binding.action
} | {
    "alt+b": "action_cursor_left_word",
    "alt+f": "action_cursor_right_word",
    "alt+d": "action_delete_right_word",
    "alt+backspace": "action_delete_left_word",
}
ACCEPT, CANCEL = "Enter", "Esc"
"""How messages name the prompt's keys, which are a text box's whatever else they are bound to."""


@dataclass(frozen=True)
class InputRequest:
    label: str
    on_enter: Callable[[str], None]
    value: str = ""
    on_change: Callable[[str], None] = lambda text: None
    on_cancel: Callable[[], None] = lambda: None
    hint: str = ""
    history: str = ""
    """The name of the list that keeps the answer, for Up to recall. Without one, it is not kept."""


class InputLine(Horizontal):
    """Keys are applied here and now, not queued, so none can overtake Enter or Esc."""

    def __init__(self) -> None:
        super().__init__()
        self.question: InputRequest | None = None
        self.display = False
        self.histories: defaultdict[str, list[str]] = defaultdict(list)
        """The oldest answer first. They may quote a trace, so they are never written to disk."""
        self._earlier: list[str] = []
        self._later: list[str] = []
        """What Down comes back to after Up, with what was being typed at the bottom."""
        self._label = Lines()
        self._input = Input(select_on_focus=False, compact=True)
        self._input.cursor_blink = False

    def ask(self, question: InputRequest) -> None:
        if not self.children:  # mounted on first use, which spares the first paint
            self.mount(self._label, self._input)
        label = line((f" {question.label} ", f"bold {styles.ACCENT}"))
        self._label.styles.width = label.cell_len
        self._label.show([label])
        self.question, self.display = question, True
        self._earlier = [old for old in self.histories[question.history] if old != question.value]
        self._later = []
        self._input.placeholder = question.hint
        self._fill(question.value)
        self._input.focus()

    def close(self) -> None:
        self.question, self.display = None, False

    def remember(self, history: str, answer: str) -> None:
        if history and answer.strip():
            others = [old for old in self.histories[history] if old != answer]
            self.histories[history] = [*others, answer]

    def recall(self, *, earlier: bool) -> bool:
        """Returns whether there was an answer to show, in that direction."""
        source, passed = (self._earlier, self._later) if earlier else (self._later, self._earlier)
        if self.question is None or not source:
            return False
        passed.append(self._input.value)
        self._fill(source.pop())
        self.question.on_change(self._input.value)
        return True

    def press(self, key: str, text: str = "") -> None:
        """`text` is what was typed or pasted, if anything."""
        if (question := self.question) is None:
            return
        before = self._input.value
        if key == "enter":
            self.close()
            self.remember(question.history, before)
            question.on_enter(before)
        elif key == "escape" or (key == "backspace" and not before):
            self.close()
            question.on_cancel()
        elif text:
            self._input.insert_text_at_cursor(one_line(" ".join(text.splitlines())))
        elif key in _EDITING:
            getattr(self._input, _EDITING[key])()
        if self.question is question and self._input.value != before:
            question.on_change(self._input.value)

    def _fill(self, text: str) -> None:
        self._input.value = text
        self._input.cursor_position = len(text)
