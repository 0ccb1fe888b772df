"""Names that are shortened where they are alike, so that what tells them apart stays."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.text import common_start, one_line
from slowtui.tui.kit.pane import share
from slowtui.tui.kit.text import Part, clip, figure_start, fit, line

_WORD = re.compile(r"[^\s_/,:+-]+")
_SHORTEST_PIECE = 3
_LAST_CHARACTER = chr(0x10FFFF)

Piece = tuple[int, int]
"""The start and end of a part of a name that is kept."""


class Names:
    """Names that have to be told apart. They are first looked at when one does not fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = names
        self._kept: dict[tuple[str, int], list[Piece]] = {}

    def fit(self, name: Part, width: int) -> Text:
        """Exactly `width` cells, with … for what is left out."""
        return fit(self.shorten(name, width), width)

    def shorten(self, name: Part, width: int) -> Text:
        """The name in at most `width` cells."""
        text = line(clip(name) if isinstance(name, str) else name)
        if text.cell_len <= width:
            return text
        plain, parts, shown = text.plain, [], 0
        if (plain, width) not in self._kept:
            self._kept[plain, width] = _pieces(plain, self._differences(plain), width)
        for start, end in self._kept[plain, width]:
            parts += ["…" if start > shown else "", text[start:end]]
            shown = end
        short = line(*parts, "…" if shown < len(plain) else "")
        return short if short.cell_len <= width else fit(short, width)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(one_line(clip(name)) for name in set(self._names))

    def _differences(self, name: str) -> list[int]:
        """Each position at which the name parts from others that were like it until there.

        Names with one start stand together when sorted, and the two outermost part first.
        """
        names, found = self._sorted, []
        low, high = 0, len(names)
        while low < high and not names[low] == name == names[high - 1]:
            found.append(min(common_start(name, names[low]), common_start(name, names[high - 1])))
            if found[-1] == len(name):
                break
            start = name[: found[-1] + 1]
            low = bisect_left(names, start, low, high)
            high = bisect_left(names, start + _LAST_CHARACTER, low, high)
        return found


def side_by_side(names: Sequence[tuple[Part, Names]], width: int) -> list[Text]:
    """Names of several kinds, each with the others of its kind, in `width` cells together."""
    sizes = share(max(width, 0), [(line(name).cell_len, 1) for name, _ in names])
    return [among.shorten(name, size) for (name, among), size in zip(names, sizes, strict=True)]


def _pieces(name: str, differences: Sequence[int], width: int) -> list[Piece]:
    """The most of the telling words that there is room for, and then what stands around them."""
    telling = _telling_words(name, differences)
    pieces: list[Piece] = []
    for choice in _choices(name, telling, width):
        pieces = _merged(choice)
        if _size(name, pieces) <= width:
            break
    for number in reversed(range(len(pieces))):
        pieces[number] = _lengthened(name, pieces, number, width)
    if pieces[0][0]:
        opening = _lengthened(name, [(0, 0), *pieces], 0, width)
        if opening[1] >= _SHORTEST_PIECE:
            pieces.insert(0, opening)
    return _merged(pieces)


def _telling_words(name: str, differences: Sequence[int]) -> list[tuple[Piece, int]]:
    """For each difference, the word that it is in or comes before, and its position there."""
    words = [found.span() for found in _WORD.finditer(name)] or [(0, len(name))]
    ends, telling = [end for _, end in words], []
    for position in differences or [0]:
        start, end = word = words[min(bisect_left(ends, position + 1), len(words) - 1)]
        telling.append((word, min(max(position, start), end - 1)))
    return telling


def _choices(name: str, telling: list[tuple[Piece, int]], width: int) -> Iterator[list[Piece]]:
    """What might be kept, from the most readable to the least."""
    words = [word for word, _ in telling]
    yield [(0, words[-1][1])]
    yield [_telling_words(name, [0])[0][0], *words]
    longest = min(max(end - start for start, end in words), width)
    # The last difference sets it apart from its nearest neighbour, so its word is spared longest.
    reaches = range(longest, _SHORTEST_PIECE - 1, -1)
    for reach in reaches:
        yield [*(_around(name, word, position, reach) for word, position in telling), words[-1]]
    least = [_around(name, word, position, _SHORTEST_PIECE) for word, position in telling]
    for reach in reaches:
        yield [*least, _around(name, *telling[-1], reach)]
    for count in reversed(range(len(least))):
        yield [*least[:count], least[-1]]
    yield [(telling[-1][1], telling[-1][1] + 1)]


def _around(name: str, word: Piece, position: int, reach: int) -> Piece:
    """About `reach` characters of a word: its start, or else from just before the difference."""
    start, end = word
    if position - start >= reach:
        start = max(figure_start(name, position - 1), position - reach + 1)
    return start, min(end, start + reach)


def _lengthened(name: str, pieces: list[Piece], number: int, width: int) -> Piece:
    """One of the pieces, with as much of what follows it as there is room for."""
    start, end = pieces[number]
    limit = pieces[number + 1][0] if number + 1 < len(pieces) else len(name)
    room, shortest = width - _size(name, _merged(pieces)), end
    if cell_len(name[end:limit]) <= room + 1:  # and the ellipsis goes
        return start, limit
    while end < limit and (room := room - cell_len(name[end])) >= 0:
        end += 1
    end = len(name[: figure_start(name, end)].rstrip(" _/,:+-"))
    return start, max(end, shortest)


def _merged(pieces: Iterable[Piece]) -> list[Piece]:
    """One character is not worth an ellipsis."""
    merged: list[Piece] = []
    for start, end in sorted(pieces):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _size(name: str, pieces: list[Piece]) -> int:
    """The cells that the pieces take, with an ellipsis for each gap."""
    size = shown = 0
    for start, end in pieces:
        size += cell_len(name[start:end]) + (start > shown)
        shown = end
    return size + (shown < len(name))
