"""Where a row of text may end: by the cells that it takes, and never within a character.

A character here is what a reader sees as one: a letter with its accents, a Hindi conjunct, a
flag, or emoji that are joined.
"""

from bisect import bisect_right
from functools import lru_cache
from unicodedata import category, combining

from rich.cells import cell_len

from slowtui.store.base.text import one_line

MOST_PER_CELL = 8  # code points; only a pile of accents has more
_LONGEST_CHARACTER = 32
_JOINER = "\u200d"
_VIRAMA = 9  # the combining class of the sign that joins two Indic consonants


def row_end(text: str, start: int, width: int) -> int:
    """Where the wrapped row that begins at `start` ends, counting its line break or space."""
    piece, newline, _ = text[start : start + MOST_PER_CELL * (width + 2)].partition("\n")
    shown = piece.removesuffix("\r") if newline else piece
    fits = fitting(shown, width)
    if fits == len(shown):
        return start + len(piece) + len(newline)
    if (space := shown.rfind(" ", width // 3, fits + 1)) > 0:
        return start + space + 1
    return start + (character_start(shown, fits) or max(fits, 1))


def fitting(text: str, width: int) -> int:
    """How many code points from the start of a line take at most `width` cells."""
    head = text[: width + 1]
    if head.isascii() and head.isprintable():
        return min(len(text), width)
    return _fitting(head if _cells(head) > width else text, width)


@lru_cache(1024)
def _fitting(text: str, width: int) -> int:
    if _cells(text) <= width:
        return len(text)
    return bisect_right(range(1, len(text) + 1), width, key=lambda length: _cells(text[:length]))


def _cells(text: str) -> int:
    return cell_len(one_line(text))


def character_start(text: str, offset: int) -> int:
    """The start of the character that the code point at `offset` belongs to."""
    earliest = max(offset - _LONGEST_CHARACTER, 0)
    while earliest < offset < len(text) and _continues(text, offset):
        offset -= 1
    return offset


def _continues(text: str, offset: int) -> bool:
    before, this = text[offset - 1], text[offset]
    if _is_half_a_flag(this):
        first = offset
        while first and _is_half_a_flag(text[first - 1]):
            first -= 1
        return (offset - first) % 2 == 1
    is_attached = category(this).startswith("M") or (cell_len(this) == 0 and not this.isascii())
    is_conjunct = combining(before) == _VIRAMA and this.isalpha()
    return is_attached or is_conjunct or before == _JOINER


def _is_half_a_flag(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"
