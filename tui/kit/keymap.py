"""Keys as data. An action `x` is done by the first object in line that has a method `do_x`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class Move(StrEnum):
    """These say nothing when there is nowhere to go."""

    DOWN = auto()
    UP = auto()
    LEFT = auto()
    RIGHT = auto()
    TOP = auto()
    BOTTOM = auto()
    PAGE_DOWN = auto()
    PAGE_UP = auto()
    HALF_DOWN = auto()
    HALF_UP = auto()


class Basic(StrEnum):
    """The other actions that the toolkit knows. An app adds an enumeration of its own."""

    OPEN = auto()
    BACK = auto()
    NEXT_PANE = auto()
    PREVIOUS_PANE = auto()
    ZOOM = auto()
    FIND = auto()
    FIND_NEXT = auto()
    FIND_PREVIOUS = auto()
    SEARCH = auto()
    COMMANDS = auto()
    HELP = auto()
    RELOAD = auto()
    THEME = auto()
    SUSPEND = auto()
    QUIT = auto()


class TabKey(StrEnum):
    """These show a screen's tabs, whichever they are. No method is named after them."""

    TAB_1 = auto()
    TAB_2 = auto()
    TAB_3 = auto()
    TAB_4 = auto()
    TAB_5 = auto()
    TAB_6 = auto()


_KEY_NAMES = {
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
    "home": "Home",
    "end": "End",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "enter": "Enter",
    "escape": "Esc",
    "backspace": "Backspace",
    "tab": "Tab",
    "shift+tab": "Shift+Tab",
    "space": "Space",
}


class Binding(NamedTuple):
    action: StrEnum
    keys: str
    """As Textual names them, with spaces between."""
    help: str
    hint_covers: Sequence[StrEnum] = ()
    """The actions whose keys stand together in this one's hint, as `[ ]` do."""
    asks: bool = False
    """Whether it opens the prompt, so that the keys after it are text."""

    @property
    def shown(self) -> str:
        return " ".join(_KEY_NAMES.get(key, key) for key in self.keys.split())


class Keymap:
    def __init__(self, groups: Mapping[str, Sequence[Binding]]) -> None:
        self.groups = groups
        self.bindings = {binding.action: binding for group in groups.values() for binding in group}
        self.actions = {
            key: action for action, binding in self.bindings.items() for key in binding.keys.split()
        }

    def asks(self, action: StrEnum | None) -> bool:
        return action is not None and self.bindings[action].asks

    def key(self, action: StrEnum) -> str:
        """An action's first key, as a message should name it."""
        return self.bindings[action].shown.split()[0]

    def hint_key(self, action: StrEnum, tab_count: int = 0) -> str:
        """The shortest way to write an action's key, for the footer."""
        covers = self.bindings[action].hint_covers
        if isinstance(action, TabKey):
            covers = list(TabKey)[:tab_count]
        keys = [self.key(covered) for covered in covers or [action]]
        together = f"{keys[0]}-{keys[-1]}" if len(keys) > 2 else " ".join(keys)
        return together.replace("ctrl+", "^")
