"""From a key to whoever acts on it: the prompt, a menu, or the first to have `do_<action>`."""

from collections.abc import Callable
from functools import partial

from slowtui.tui.keys import ACTIONS, GROUPS, KEYS
from slowtui.tui.kit.menu import Choice, Menu
from slowtui.tui.kit.prompt import Question
from slowtui.tui.kit.view import Screen
from slowtui.tui.kit.window import Window
from slowtui.tui.screens.common.sharing import Sharing, Terminal

_NEVER_HELD = {"quit", "back", "help", "reload", "suspend", "theme"}
_OPEN_A_PROMPT = {"find", "search", "palette"}
_MOVES = {key.action for key in GROUPS["Move"]}
_MOVES_WHILE_TYPING = {"up", "down", "pageup", "pagedown"}


class Keyboard:
    def __init__(self, app: Terminal, window: Window, top: Callable[[], Screen]) -> None:
        self._app, self._window, self._top = app, window, top
        self._held: list[tuple[str, str]] = []

    def press(self, key: str, text: str = "") -> None:
        """`text` is what the key types, if it types anything."""
        self.release()
        action = _action(key, text)
        # Behind a held `/`, a `q` is a letter of the phrase.
        typing = text and any(_action(*held) in _OPEN_A_PROMPT for held in self._held)
        if key == "ctrl+c":
            self.do("quit")
        elif typing or (action not in _NEVER_HELD and (self._held or not self._ready(action))):
            self._held.append((key, text))
        else:
            if action == "back":
                self._held.clear()
            self._deliver(key, text)

    def release(self) -> None:
        """Play the keys that were typed ahead of a screen's content."""
        while self._held and self._ready(_action(*self._held[0])):
            self._deliver(*self._held.pop(0))

    def do(self, action: str) -> None:
        if handler := self._handler(action):
            handler()
        elif action not in _MOVES:
            self._app.say(f"{KEYS[action].shown.split()[0]} does nothing here. ? lists the keys.")

    def do_palette(self) -> None:
        usable = (k for k in KEYS.values() if k.action not in (*_MOVES, "palette"))
        menu = self._window.menu = Menu(
            "Commands",
            [
                Choice(
                    key.help.partition(": then")[0], partial(self.do, key.action), note=key.shown
                )
                for key in usable
                if self._handler(key.action)
            ],
        )
        choose, cancel = lambda _: self._close(menu.selected), partial(self._close, None)
        self._app.ask(Question(":", choose, on_change=menu.narrow, on_cancel=cancel))

    def _ready(self, action: str) -> bool:
        return bool(self._window.prompt.question or self._window.menu) or self._top().is_ready_for(
            action
        )

    def _deliver(self, key: str, text: str) -> None:
        action = _action(key, text)
        if self._window.prompt.question:
            if key in _MOVES_WHILE_TYPING:
                getattr(self._window.menu or self._window.settle().active, f"do_{action}")()
            else:
                self._window.prompt.press(key, text)
        elif menu := self._window.menu:
            self._press_in_menu(menu, text, action)
        elif action:
            self.do(action)

    def _handler(self, action: str) -> Callable[[], None] | None:
        controls, screen = self._window.settle(), self._top()
        item = screen.front.item()
        sharing = Sharing(self._app, item) if item else None
        owners = (controls.active, screen.front, screen, controls, sharing, self, self._app)
        return next(filter(None, (getattr(owner, f"do_{action}", None) for owner in owners)), None)

    def _press_in_menu(self, menu: Menu, text: str, action: str) -> None:
        if text and (choice := menu.by_key(text)):
            self._close(choice)
        elif action == "open":
            self._close(menu.selected)
        elif action == "quit":
            self.do(action)
        elif action in _MOVES:
            getattr(menu, f"do_{action}", lambda: None)()
        else:
            self._close(None)
            if text:
                self._app.say(f"“{text}” is not one of the choices here, so nothing was done.")

    def _close(self, chosen: Choice | None) -> None:
        self._window.menu = None
        if chosen:
            chosen.run()


def _action(key: str, text: str) -> str:
    return ACTIONS.get(key) or ACTIONS.get(text, "")
