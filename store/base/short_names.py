"""Names that are shortened where they are alike, so that what tells them apart stays."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from string import digits

from slowtui.store.base.text import Span, common_start

FIGURE = re.compile(r"[≥<×÷+−~]?\$?\d+(?:[-.,:/–hm]\d+)*[%kMms×]?")
"""A number with its sign and unit, which would read as another if part of it were missing."""
_LONGEST_FIGURE = 24
_WORD = re.compile(r"[^\s_/,:+…-]+")
_LABEL_WORD = re.compile(r"(?<![^_/,])[^_/,+]+")  # of a list a+b+c, the first stands for all
_MOST_LABELS = 1000  # comparing more, word by word, takes longer than a frame
_SHORTEST_PIECE = 3
_LAST_CHARACTER = chr(0x10FFFF)


class ShortNames:
    """Names that have to be told apart. They are first looked at when one does not fit.

    In a label such as `gsm_o3_shy+bold_agents5_rounds3`, a word with a figure that other labels
    lack is a setting of the experiment. Its settings outlast its other words.
    """

    def __init__(self, names: Iterable[str], width_of: Callable[[str], int] = len) -> None:
        self._names, self._width_of = names, width_of

    def shorten(self, name: str, width: int) -> str:
        if self._width_of(name) <= width:
            return name
        if not (pieces := self._label_pieces(name)):
            return self._around_differences(name, width)
        if self._size(name, pieces) > width:
            short = _spelled(name, pieces)
            last = max(short.rfind(digit) for digit in digits)
            return re.sub("…+", "…", self._reduced._around_differences(short, width, last))
        for word in _LABEL_WORD.finditer(name):
            if self._size(name, more := _merged([*pieces, word.span()])) > width:
                break
            pieces = more
        return _spelled(name, pieces)

    def _around_differences(self, name: str, width: int, *wanted: int) -> str:
        """The most of the telling words that there is room for, and what stands around them.

        The words at the `wanted` positions count as telling too.
        """
        positions = sorted({*_differences(name, self._sorted), *wanted})
        for choice in _choices(name, _telling_words(name, positions), width):
            if self._size(name, pieces := _merged(choice)) <= width:
                break
        for number in reversed(range(len(pieces))):
            pieces[number] = self._lengthened(name, pieces, number, width)
        if pieces[0][0]:
            opening = self._lengthened(name, [(0, 0), *pieces], 0, width)
            if opening[1] >= _SHORTEST_PIECE:
                pieces.insert(0, opening)
        return _spelled(name, _merged(pieces))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(set(self._names))

    @cached_property
    def _shared_words(self) -> set[str]:
        words = [set(_LABEL_WORD.findall(name)) for name in self._sorted if " " not in name]
        return set.intersection(*words) if words else set()

    @cached_property
    def _by_settings(self) -> dict[tuple[str, ...], list[str]]:
        alike = defaultdict(list)
        for name in self._sorted:
            alike[tuple(word[0] for word in self._settings(name))].append(name)
        return alike

    @cached_property
    def _reduced(self) -> "ShortNames":
        """The same names, with the labels down to their pieces."""
        names = (_spelled(n, self._label_pieces(n) or [(0, len(n))]) for n in self._sorted)
        return ShortNames(names, self._width_of)

    def _settings(self, name: str) -> list[re.Match[str]]:
        """A name with spaces is a sentence, and has none. Nor has one of only a word or two."""
        words = [] if " " in name else list(_LABEL_WORD.finditer(name))
        figures = (word for word in words if len(words) > 2 and re.search("[0-9]", word[0]))
        return [word for word in figures if word[0] not in self._shared_words]

    def _label_pieces(self, name: str) -> list[Span]:
        """Its settings, and the words that tell it from other labels with the same ones."""
        if len(self._sorted) > _MOST_LABELS or not (settings := self._settings(name)):
            return []
        alike = self._by_settings.get(tuple(word[0] for word in settings), [])
        differences = _differences(name, alike)
        telling = _telling_words(name, differences) if differences else []
        return _merged([*(word.span() for word in settings), *(word for word, _ in telling)])

    def _lengthened(self, name: str, pieces: list[Span], number: int, width: int) -> Span:
        """One of the pieces, with as much of what follows it as there is room for."""
        start, end = pieces[number]
        limit = pieces[number + 1][0] if number + 1 < len(pieces) else len(name)
        room, shortest = width - self._size(name, _merged(pieces)), end
        if self._width_of(name[end:limit]) <= room + 1:  # and the ellipsis goes
            return start, limit
        while end < limit and (room := room - self._width_of(name[end])) >= 0:
            end += 1
        end = len(name[: figure_start(name, end)].rstrip(" _/,:+-"))
        return start, max(end, shortest)

    def _size(self, name: str, pieces: list[Span]) -> int:
        return self._width_of(_spelled(name, pieces))


def figure_start(text: str, position: int) -> int:
    """Where the figure that holds a position begins. Outside any figure, the position itself."""
    near = FIGURE.finditer(text, max(position - _LONGEST_FIGURE, 0), position + _LONGEST_FIGURE)
    return next(
        (found.start() for found in near if found.start() < position < found.end()), position
    )


def _spelled(name: str, pieces: Sequence[Span]) -> str:
    """The pieces, with an ellipsis for each gap."""
    before, after = "…" if pieces[0][0] else "", "…" if pieces[-1][1] < len(name) else ""
    return before + "…".join(name[start:end] for start, end in pieces) + after


def _differences(name: str, names: Sequence[str]) -> list[int]:
    """Each position at which the name parts from others that were like it until there.

    `names` are sorted, so those with one start stand together, and the two outermost part first.
    """
    found = []
    low, high = 0, len(names)
    while low < high and not names[low] == name == names[high - 1]:
        found.append(min(common_start(name, names[low]), common_start(name, names[high - 1])))
        if found[-1] == len(name):
            break
        start = name[: found[-1] + 1]
        low = bisect_left(names, start, low, high)
        high = bisect_left(names, start + _LAST_CHARACTER, low, high)
    return found


def _telling_words(name: str, differences: Sequence[int]) -> list[tuple[Span, int]]:
    """For each difference, the word that it is in or comes before, and its position there."""
    words = [found.span() for found in _WORD.finditer(name)] or [(0, len(name))]
    ends, telling = [end for _, end in words], []
    for position in differences or [0]:
        start, end = word = words[min(bisect_left(ends, position + 1), len(words) - 1)]
        telling.append((word, min(max(position, start), end - 1)))
    return telling


def _choices(name: str, telling: list[tuple[Span, int]], width: int) -> Iterator[list[Span]]:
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
    yield [_around(name, word, position, _SHORTEST_PIECE - 1) for word, position in telling]
    for count in reversed(range(len(least))):
        yield [*least[:count], least[-1]]
    yield [(telling[-1][1], telling[-1][1] + 1)]


def _around(name: str, word: Span, position: int, reach: int) -> Span:
    """About `reach` characters of a word: its start, or else from just before the difference."""
    start, end = word
    if position - start >= reach:
        start = max(figure_start(name, position - 1), position - reach + 1)
    return start, min(end, start + reach)


def _merged(pieces: Iterable[Span]) -> list[Span]:
    """One character is not worth an ellipsis."""
    merged: list[Span] = []
    for start, end in sorted(pieces):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
