"""The actions that keys stand for, and the map from one to the other.

An action `x` is done by a method `do_x`. `dispatch` finds the object that has it.
"""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

INTERRUPT = "ctrl+c"
"""It quits whatever is bound, even in the input line."""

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
    "delete": "Del",
    "insert": "Ins",
    **{f"f{number}": f"F{number}" for number in range(1, 13)},
}
_SPELLINGS = {" ": "space"} | {
    spelling.lower(): key for key, shown in _KEY_NAMES.items() for spelling in (key, shown)
}
_CHORD = re.compile(
    r"ctrl\+[a-z]|alt\+[a-z0-9]|(ctrl|shift)\+(up|down|left|right|home|end|pageup|pagedown)"
)
_SENT_AS = {"ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter"}
_NEIGHBOURING_DIGITS = {f"{digit} {digit + 1}" for digit in range(9)}

# Each layout's characters, over those of the same keys on a US keyboard.
_LAYOUTS = {
    "Russian": (
        "йцукенгшщзхъфывапролджэячсмитьбюЙЦУКЕНГШЩЗФЫВАПРОЛДЖЯЧСМИТЬ",
        "qwertyuiop[]asdfghjkl;'zxcvbnm,.QWERTYUIOPASDFGHJKL:ZXCVBNM",
    ),
    "Ukrainian, where it differs": ("іїєІ", "s]'S"),
    "Greek": (
        "ςερτυθιοπασδφγηξκλζχψωβνμΕΡΤΥΘΙΟΠΑΣΔΦΓΗΞΚΛΖΧΨΩΒΝΜ",
        "wertyuiopasdfghjklzxcvbnmERTYUIOPASDFGHJKLZXCVBNM",
    ),
    "Hebrew": ("קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."),
}
_LATIN = str.maketrans(*map("".join, zip(*_LAYOUTS.values(), strict=True)))


class Move(StrEnum):
    """Moves of the cursor. Unlike other actions, they give no message where they do nothing."""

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
    TAB_7 = auto()
    TAB_8 = auto()
    TAB_9 = auto()


class Binding(NamedTuple):
    action: StrEnum
    keys: str
    """The keys as Textual names them, with spaces between. Empty if it is unbound."""
    help: str
    hint_covers: Sequence[StrEnum] = ()
    """The actions whose keys stand together in this one's hint, as `[ ]` do."""
    asks: bool = False
    """Whether it opens the input line, so that the keys after it are text."""
    gives_way: bool = False
    """Whether a user may take its only key unasked. A new action's does, so it breaks no config."""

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

    def action(self, key: str, text: str) -> StrEnum | None:
        """`text` is what the key types: Textual's name for `/` is "slash"."""
        names = (key, text, in_latin(key), in_latin(text))
        return next((self.actions[name] for name in names if name in self.actions), None)

    def asks(self, action: StrEnum | None) -> bool:
        return action is not None and self.bindings[action].asks

    def is_bound(self, action: StrEnum) -> bool:
        return bool(self.bindings[action].keys)

    def key(self, action: StrEnum) -> str:
        """What a message tells the user to type: the first key, or else a command, as `:sort`."""
        if self.is_bound(action):
            return self.bindings[action].shown.split()[0]
        commands = self.bindings[Basic.COMMANDS].shown.partition(" ")[0]
        return f"{commands} {action}" if commands[1:] or commands.isalnum() else commands + action

    def hint_keys(self, action: StrEnum, tabs: Sequence[TabKey]) -> list[tuple[str, StrEnum]]:
        """The shortest way to write an action's key, for the footer: pieces, and their actions.

        A hint for one tab stands for all of `tabs`, the ones that the screen offers, as in
        `1-4 6`. Unbound actions are left out.
        """
        covered: Sequence[StrEnum] = self.bindings[action].hint_covers or [action]
        if isinstance(action, TabKey):
            covered = tabs
        runs: list[list[tuple[str, StrEnum]]] = []
        for each in filter(self.is_bound, covered):
            key = self.key(each).replace("ctrl+", "^")
            if not (runs and f"{runs[-1][-1][0]} {key}" in _NEIGHBOURING_DIGITS):
                runs.append([])
            runs[-1].append((key, each))
        pieces: list[tuple[str, StrEnum]] = []
        for (first, owner), *rest in runs:
            pieces.append((f" {first}" if pieces else first, owner))
            between, shown = ("-", rest[-1:]) if len(rest) > 1 else (" ", rest)
            pieces += [(between + key, each) for key, each in shown]
        return pieces


def in_latin(key: str) -> str:
    """The name of the key in the same place on a US keyboard. Any other name stays as it is."""
    return key.translate(_LATIN)


def key_named(word: str) -> str:
    """Textual's name for a key, from that name or from the way that help shows it.

    Raises ValueError, with the reason, if the word names no key that can be bound.
    """
    name = word.lower()
    if name in _SPELLINGS:
        return _SPELLINGS[name]
    if len(word) == 1 and word.isprintable():
        return word
    if re.fullmatch(r"shift\+[a-z]", name):
        return name[-1].upper()
    if name in _SENT_AS:
        raise ValueError(f"a terminal sends {word} as {_SENT_AS[name]}.")
    if not _CHORD.fullmatch(name):
        examples = "one character, a name such as enter, space or f5, or a chord such as ctrl+x"
        raise ValueError(f"“{word}” is no key. Write {examples}.")
    return name
