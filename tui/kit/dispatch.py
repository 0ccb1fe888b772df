"""From a key to what acts on it: the input line, a menu, or the first to have `do_<action>`."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from slowtui.tui.kit.finding import Finding
from slowtui.tui.kit.input_line import CANCEL, InputRequest
from slowtui.tui.kit.keymap import INTERRUPT, Basic, Move, TabKey, in_latin
from slowtui.tui.kit.menu import Menu
from slowtui.tui.kit.view import Choice, Host
from slowtui.tui.kit.window import Window

_NEVER_HELD = {Basic.QUIT, Basic.BACK, Basic.HELP, Basic.RELOAD, Basic.SUSPEND, Basic.THEME}
_MOVES_WHILE_TYPING = {
    "up": Move.UP,
    "down": Move.DOWN,
    "pageup": Move.PAGE_UP,
    "pagedown": Move.PAGE_DOWN,
}
_MOVES_IN_A_MENU = set(Move) - {Move.LEFT, Move.RIGHT}
_INPUT_KEYS: dict[StrEnum, str] = {Basic.OPEN: "enter", Basic.BACK: "escape"}
_PASTE = "paste"


class _Press(NamedTuple):
    key: str
    text: str
    """What the key types, if it types anything."""
    action: StrEnum | None


class Dispatcher:
    def __init__(self, host: Host, window: Window) -> None:
        self._host, self._window = host, window
        self._held: list[_Press] = []
        self._menu_is_due = False
        self._moved_under: InputRequest | None = None
        """The request under which Down has gone into the list, so that Up comes back in it."""

    def press(self, key: str, text: str = "") -> None:
        self.release()
        action = self._host.keymap.action(key, text)
        typing = self._window.input_line.request or self._is_typing_ahead()
        if in_latin(key) == INTERRUPT:
            self.do(Basic.QUIT)
        elif action is None and not typing and (second := _after_escape(key)):
            self.press("escape")
            self.press(second, second if len(second) == 1 else "")
        else:
            self._accept(_Press(key, text, action))

    def paste(self, text: str) -> None:
        """Pasted text is for the input line, and is never taken as keys."""
        self.release()
        self._accept(_Press(_PASTE, text, None))

    def trigger(self, action: StrEnum) -> None:
        """Act as if the action's key had been pressed."""
        self.release()
        self._accept(_Press(_INPUT_KEYS.get(action, ""), "", action))

    def release(self) -> None:
        """Play the keys that were typed ahead of a screen's content."""
        while self._held and self._is_ready_for(self._held[0].action):
            self._deliver(self._held.pop(0))

    def do(self, action: StrEnum) -> None:
        if handler := self._handler(action, self._owners()):
            handler()
        elif not isinstance(action, Move):
            key, help_key = map(self._host.keymap.key, (action, Basic.HELP))
            self._host.say(f"{key} does nothing here. {help_key} lists the keys.")

    def do_commands(self) -> None:
        """A menu of all that can be done here. Moves are listed only if they have no key."""
        keymap = self._host.keymap
        tabs: dict[StrEnum, str] = dict(zip(TabKey, self._window.top().tab_titles(), strict=False))
        choices, owners = [], self._owners()
        for action, binding in keymap.bindings.items():
            is_left_out = action is Basic.COMMANDS or (isinstance(action, Move) and binding.keys)
            if not is_left_out and self._handler(action, owners):
                label = f"{tabs[action]} tab" if action in tabs else binding.help
                label = label.partition(": then")[0]
                run = partial(self.do, action)
                choices.append(Choice(label, run, note=binding.shown, name=action))
        self.pick("Commands", choices)

    def choose(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        self._window.input_line.close()
        self._window.menu = Menu(title, choices)
        self._window.menu.move(selected)

    def pick(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        menu = self._window.menu = Menu(title, choices)
        menu.move(selected)
        self._narrow_by_typing(menu)

    def expect_menu(self, *, is_due: bool) -> None:
        self._menu_is_due = is_due

    def _narrow_by_typing(self, menu: Menu) -> None:
        request = InputRequest(
            label="›",
            on_enter=lambda _: self._close(menu.selected),
            on_change=menu.narrow,
            on_cancel=partial(self._close, None),
            hint="type to narrow",
        )
        self._host.ask(request)

    def _is_ready_for(self, action: StrEnum | None) -> bool:
        asking = self._window.input_line.request or self._window.menu
        return bool(asking) or (not self._menu_is_due and self._window.top().is_ready_for(action))

    def _is_typing_ahead(self) -> bool:
        """Behind a held `/`, a `q` is a letter of the phrase, and Backspace takes one back."""
        return self._menu_is_due or any(self._host.keymap.asks(held.action) for held in self._held)

    def _accept(self, press: _Press) -> None:
        typing = press.key != "escape" and self._is_typing_ahead()
        must_wait = self._held or not self._is_ready_for(press.action)
        if typing or (must_wait and press.action not in _NEVER_HELD):
            self._held.append(press)
        else:
            if press.action is Basic.BACK or press.key == "escape":
                self._held.clear()
                self._menu_is_due = False
            self._deliver(press)

    def _deliver(self, press: _Press) -> None:
        if request := self._window.input_line.request:
            self._press_in_input_line(request, press)
        elif press.key == _PASTE:
            key = self._host.keymap.key(Basic.FIND)
            self._host.say(f"There is nowhere to paste. Press {key} first to look for it.")
        elif menu := self._window.menu:
            self._press_in_menu(menu, press)
        elif press.action:
            self.do(press.action)
        elif press.text.isalpha() and not press.text.isascii():
            self._host.say(f"“{press.text}” does nothing here. Try a Latin keyboard layout.")

    def _press_in_input_line(self, request: InputRequest, press: _Press) -> None:
        input_line, move = self._window.input_line, _MOVES_WHILE_TYPING.get(press.key)
        if move is None:
            self._moved_under = None
            input_line.press(press.key, press.text)
            return
        if request.history and self._moved_under is not request:
            if move is Move.UP:
                input_line.recall(earlier=True)
                return
            if move is Move.DOWN and input_line.recall(earlier=False):
                return
        self._moved_under = request
        getattr(self._window.menu or self._window.settle().active, f"do_{move}")()

    def _handler(self, action: StrEnum, owners: Sequence[object]) -> Callable[[], None] | None:
        if isinstance(action, TabKey):
            screen, number = self._window.top(), list(TabKey).index(action)
            return partial(screen.turn_to_tab, number) if action in screen.tab_keys() else None
        return next(filter(None, (getattr(owner, f"do_{action}", None) for owner in owners)), None)

    def _owners(self) -> Sequence[object]:
        """Those that may do an action, in the order in which they are asked."""
        controls, screen = self._window.settle(), self._window.top()
        return (
            controls.active,
            screen.front,
            screen,
            controls,
            Finding(screen.front, controls),
            *screen.delegates(),
            self,
            self._host,
        )

    def _press_in_menu(self, menu: Menu, press: _Press) -> None:
        """A menu keeps every key, so that the rest of a typed word is never taken as commands."""
        if press.text and (choice := menu.by_key(in_latin(press.text))):
            self._close(choice)
        elif press.action in _MOVES_IN_A_MENU:
            getattr(menu, f"do_{press.action}")()
        elif press.action is Basic.BACK or press.key == "escape":
            self._close(None)
        elif press.action is Basic.OPEN or press.key == "enter":
            self._close(menu.selected)
        elif press.text and menu.has_keys:
            self._host.say(f"“{press.text}” is not one of the choices here. {CANCEL} cancels.")
        elif press.text:
            self._narrow_by_typing(menu)
            self._window.input_line.press(press.key, press.text)

    def _close(self, chosen: Choice | None) -> None:
        self._window.menu = None
        if chosen:
            chosen.run()


def _after_escape(key: str) -> str | None:
    """Esc and a key that arrive together, as they may over SSH, look like Alt and that key."""
    chord, _, second = key.partition("+")
    return second if chord == "alt" and (len(second) == 1 or second in ("enter", "space")) else None
