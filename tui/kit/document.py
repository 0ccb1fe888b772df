"""Scrolling text that is laid out only as far as it is read, and only where it is read."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from itertools import accumulate, dropwhile, islice
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.tui.kit.pane import Pane, ScrollPosition, more_text
from slowtui.tui.kit.text import Deferred, HeadingLine, Part, in_full, line

_NOT_LETTERS = re.compile(r"[\W_]+")
_REMEMBERED = 40  # letters
_SEARCHED_ROWS = (100, 2_000)  # on each side of where a bookmark is expected
_LOOK_AHEAD = 80  # rows that are made beyond those in sight


class Document(Pane):
    """A pane of text, which it asks for as rows of its width. `fitted` takes no spare height."""

    def __init__(
        self, title: Part = "", *, weight: float = 1, side: bool = False, fitted: bool = False
    ) -> None:
        super().__init__(title, weight=weight, side=side)
        self.top = 0
        self._fitted = fitted
        self._source: Callable[[int], Iterable[Text]] = lambda width: ()
        self._version: object = None
        self._laid_out_at: int | None = None
        self._layout = DocumentRows(())
        self._found: tuple[object, Matches, list[int]] | None = None
        self._pinned = 0
        self._kept: tuple[int, Bookmark] | None = None
        """The row that a bookmark led to. It is used again, so that resizing never drifts."""

    def show(
        self,
        lines: Callable[[int], Iterable[Text]],
        *,
        subject: Hashable = None,
        version: object = None,
    ) -> None:
        """Another `subject` starts from the top. Another `version` of the same one stays put."""
        turned = self._turn_to(subject)
        if turned:
            self.top, self._pinned, self._kept = 0, 0, None
        if turned or version != self._version or self._laid_out_at is None:
            self._source, self._version, self._laid_out_at = lines, version, None

    @property
    def heading(self) -> int:
        """How many headings stand at or above the top row."""
        rows = self._current().reach(self.top + 1)
        return sum(isinstance(row, HeadingLine) for row in rows[: self.top + 1])

    def go_to_heading(self, number: int) -> None:
        """Put a heading on the top row, even near the end. They count from 1, and 0 is the top."""
        rows = (
            y for y, row in enumerate(self._current().reach(None)) if isinstance(row, HeadingLine)
        )
        self.top = self._pinned = next(islice(rows, number - 1, None), 0) if number else 0

    def wanted_height(self) -> int | None:
        return len(self._current().reach(_LOOK_AHEAD)) if self._fitted else None

    def rows(self, active: bool) -> list[Text]:
        self.move(0)
        rows = self._layout.rows[self.top : self.top + self.height]
        if self.phrase:
            matches, starts = self._matches()
            rows = [
                self._highlight(row, matches, starts[y]) for y, row in enumerate(rows, self.top)
            ]
        return [line(" ", row) for row in rows]

    def position(self) -> ScrollPosition:
        layout = self._current()
        total = len(layout.reach(self.top + self.height + _LOOK_AHEAD))
        bottom = self.top + self.height
        start = layout.share_before(self.top)
        if bottom >= total:
            return ScrollPosition(more_text(above=self.top > 0, below=False), start, 1)
        label = more_text(above=self.top > 0, below=True)
        return ScrollPosition(label, start, layout.share_before(bottom))

    def move(self, rows: int) -> None:
        layout = self._current()
        self.top = layout.step(self.top, rows)
        bottom = layout.step(self.top, self.height)
        if bottom - self.top < self.height and not self.top <= self._pinned < bottom:
            self.top = max(layout.step(bottom, -self.height), min(self._pinned, bottom - 1))

    def do_top(self) -> None:
        self.top = 0

    def do_bottom(self) -> None:
        layout = self._current()
        self.top = layout.step(len(layout.reach(None)), -self.height)

    def count_matches(self) -> int:
        return len(self._matches()[0])

    def nearest_match(self) -> int:
        matches, starts = self._matches()
        return matches.first_after(starts[min(self.top, len(starts) - 1)])

    def reveal_match(self, number: int) -> None:
        while number < self.count_matches():
            matches, starts = self._matches()
            row = bisect_right(starts, matches[number][0]) - 1
            if isinstance(self._layout.rows[row], Deferred):
                self.top = row
                self._layout.step(row, 1)
                continue
            if not self.top <= row < self.top + self.height:
                self.top = row
                self.move(-(self.height // 3))
            return

    def _matches(self) -> tuple[Matches, list[int]]:
        """Rows are searched as one text, so that a phrase is found across a wrap."""
        layout = self._current()
        rows = layout.reach(None)
        state = self.phrase, layout, layout.laid_out
        if self._found is None or self._found[0] != state:
            texts = [row.words if isinstance(row, Deferred) else row.plain for row in rows]
            starts = [0, *accumulate(len(text) + 1 for text in texts)]
            self._found = state, Matches("\n".join(texts), self.phrase), starts
        return self._found[1:]

    def _current(self) -> DocumentRows:
        """The rows at this width. When they are made anew, the same words stay at the top."""
        if self._laid_out_at != self.width:
            old, self._laid_out_at = self._layout, self.width
            self._layout = DocumentRows(dropwhile(lambda row: not row, self._source(self.width)))
            if self.top:
                was_pinned = self.top == self._pinned
                unmoved = self._kept and self._kept[0] == self.top
                bookmark = self._kept[1] if self._kept and unmoved else old.bookmark(self.top)
                self.top = self._layout.find(bookmark)
                self._kept = self.top, bookmark
                self._pinned = self.top if was_pinned else 0
        return self._layout


class Bookmark(NamedTuple):
    """A place in a document, in letters and digits, of which each width has about as many."""

    passages: int
    """How many deferred passages start at or before it. That is the same at any width."""
    offset: int
    """From the start of the last of those."""
    letters: str
    """Those that follow. They correct `offset`, which a table or a cut name throws off."""


class DocumentRows:
    """The rows of a document at one width, made as they are needed."""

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
