"""Scrolling text that is laid out only as far as it is read, and only where it is read."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from itertools import accumulate, dropwhile, islice

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.tui.kit.frame import Position, more_text
from slowtui.tui.kit.layout import Bookmark, Layout
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Deferred, Heading, Part, line

_LOOK_AHEAD = 80


class Document(Pane):
    def __init__(
        self, title: Part = "", *, weight: float = 1, side: bool = False, fitted: bool = False
    ) -> None:
        super().__init__(title, weight=weight, side=side)
        self.top = 0
        self._fitted = fitted
        self._source: Callable[[int], Iterable[Text]] = lambda width: ()
        self._version: object = None
        self._laid_out_at: int | None = None
        self._layout = Layout(())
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
        return sum(isinstance(row, Heading) for row in rows[: self.top + 1])

    def go_to_heading(self, number: int) -> None:
        """Put a heading on the top row, even near the end. They count from 1, and 0 is the top."""
        rows = (y for y, row in enumerate(self._current().reach(None)) if isinstance(row, Heading))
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

    def position(self) -> Position:
        layout = self._current()
        total = len(layout.reach(self.top + self.height + _LOOK_AHEAD))
        bottom = self.top + self.height
        start = layout.share_before(self.top)
        if bottom >= total:
            return Position(more_text(above=self.top > 0, below=False), start, 1)
        label = more_text(above=self.top > 0, below=True)
        return Position(label, start, layout.share_before(bottom))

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

    def _current(self) -> Layout:
        """The rows at this width. When they are made anew, the same words stay at the top."""
        if self._laid_out_at != self.width:
            old, self._laid_out_at = self._layout, self.width
            self._layout = Layout(dropwhile(lambda row: not row, self._source(self.width)))
            if self.top:
                was_pinned = self.top == self._pinned
                unmoved = self._kept and self._kept[0] == self.top
                bookmark = self._kept[1] if self._kept and unmoved else old.bookmark(self.top)
                self.top = self._layout.find(bookmark)
                self._kept = self.top, bookmark
                self._pinned = self.top if was_pinned else 0
        return self._layout
