"""The rows of a document at one width, made as they are needed.

A place in it is counted in letters and digits, of which every width has about the same number.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, islice
from typing import NamedTuple

from rich.text import Text

from slowtui.tui.kit.text import Deferred, in_full

_NOT_LETTERS = re.compile(r"[\W_]+")
_REMEMBERED = 40  # letters
_SEARCHED_ROWS = (100, 2_000)  # on each side of where a bookmark is expected


class Bookmark(NamedTuple):
    passages: int
    """How many deferred passages start at or before it. That is the same at any width."""
    offset: int
    """From the start of the last of those."""
    letters: str
    """Those that follow. They correct `offset`, which a table or a cut name throws off."""


class Layout:
    def __init__(self, rows: Iterable[Text]) -> None:
        self.rows: list[Text] = []
        """Among them are the deferred passages that nobody has stepped through."""
        self.laid_out = 0
        """How many deferred passages have become rows."""
        self._pending = iter(rows)
        self._places = [0]
        """Where each row starts, and then where the last one ends."""
        self._passages = [0]
        """Where the document starts, and then each deferred passage."""

    def reach(self, count: int | None) -> list[Text]:
        """The rows, of which there are now `count`, or all."""
        for row in islice(self._pending, count and max(count - len(self.rows), 0)):
            self.rows.append(row)
            if isinstance(row, Deferred):
                self._passages.append(self._places[-1])
            size = len(row.source) if isinstance(row, Deferred) else len(_letters(row))
            self._places.append(self._places[-1] + size)
        return self.rows

    def step(self, start: int, count: int) -> int:
        """The row that is `count` on or back, or else the end. Those passed are laid out."""
        row = min(start, len(self.reach(start)))
        for _ in range(count):
            if row >= len(self.reach(row + 1)):
                break
            self._lay_out(row)
            row += 1
        for _ in range(-count):
            if row == 0:
                break
            row += self._lay_out(row - 1) - 2
        return row

    def share_before(self, row: int) -> float:
        """Of all that has been reached, with a row counted as one letter more than it has."""
        row = min(row, len(self.rows))
        return (self._places[row] + row) / max(self._places[-1] + len(self.rows), 1)

    def bookmark(self, row: int) -> Bookmark:
        row = min(row, len(self.rows))
        letters = "".join(map(_letters, self.rows[row : row + _REMEMBERED]))
        passages = bisect_right(self._passages, self._places[row]) - 1
        offset = self._places[row] - self._passages[passages]
        return Bookmark(passages, offset, letters[:_REMEMBERED])

    def find(self, bookmark: Bookmark) -> int:
        """The row that holds a place which was marked in another layout."""
        place = self._expected_place(bookmark)
        if not self.rows:
            return 0
        self._lay_out(self._row_at(place))
        guess = self._row_at(place)
        for distance in _SEARCHED_ROWS if bookmark.letters else ():
            first, last = max(guess - distance, 0), guess + distance
            nearby = list(map(_letters, self.reach(last)[first:last]))
            starts = [0, *accumulate(map(len, nearby))]
            found = re.finditer(re.escape(bookmark.letters), "".join(nearby))
            if rows := [first + bisect_right(starts, each.start()) - 1 for each in found]:
                return min(rows, key=lambda row: abs(row - guess))
        return guess

    def _expected_place(self, bookmark: Bookmark) -> int:
        passages, number = self._passages, bookmark.passages
        while len(passages) <= number or self._places[-1] <= passages[number] + bookmark.offset:
            if len(self.rows) == len(self.reach(len(self.rows) + 1)):
                break
        place = passages[min(number, len(passages) - 1)] + bookmark.offset
        return max(min(place, passages[number + 1] - 1), 0) if number + 1 < len(passages) else place

    def _row_at(self, place: int) -> int:
        return min(bisect_right(self._places, place), len(self.rows)) - 1

    def _lay_out(self, row: int) -> int:
        """Replace a deferred passage by its rows. Returns how many now stand in the row's place."""
        if not isinstance(passage := self.rows[row], Deferred):
            return 1
        rows = list(in_full([passage])) or [Text()]
        start, end = self._places[row : row + 2]
        places = accumulate((len(_letters(each)) for each in rows[:-1]), initial=start)
        self.rows[row : row + 1] = rows
        self._places[row : row + 1] = [min(place, end) for place in places]
        self.laid_out += 1
        return len(rows)


def _letters(row: Text) -> str:
    return _NOT_LETTERS.sub("", row.plain)
