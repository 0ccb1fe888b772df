"""What a key event means, in terminals old and new."""

from string import ascii_letters, digits, punctuation
from typing import Any, NamedTuple, cast

from textual import events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._keyboard_protocol import MODIFIER_FUNCTIONAL_KEYS

_TYPE_NOTHING = {*MODIFIER_FUNCTIONAL_KEYS, "caps_lock", "num_lock", "scroll_lock"}
_BEGIN_A_SEQUENCE = "[O"


class Keystroke(NamedTuple):
    key: str
    text: str
    """What the key types, if it types anything."""


class _KeyName(NamedTuple):
    """As much of a `textual.keys.Keys` as the parser looks at."""

    value: str


def report_alt_keys() -> None:
    """Have Textual read Esc and a character that arrive together as Alt and that character.

    Left alone, it does so only for most letters. It drops the Esc before punctuation and Enter,
    and turns Esc 3 into the £ of a Mac's keyboard. Its table of sequences is the only way in.
    """
    characters = set(ascii_letters + digits + punctuation) - set(_BEGIN_A_SEQUENCE)
    names = {character: character for character in characters} | {"\r": "enter", " ": "space"}
    table = cast(dict[str, Any], ANSI_SEQUENCES_KEYS)
    for character, name in names.items():
        table[f"\x1b{character}"] = (_KeyName(f"alt+{name}"),)


def keystroke(event: events.Key) -> Keystroke | None:
    """None for Shift and its like alone, which the kitty keyboard protocol reports as keys."""
    if event.key.rpartition("+")[2] in _TYPE_NOTHING:
        return None
    is_typed = event.is_printable and not event.key.startswith("alt+")
    return Keystroke(event.key, event.character or "" if is_typed else "")
