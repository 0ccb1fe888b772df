"""Scrolling text that is laid out only as far as it is read."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import accumulate, dropwhile, islice

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.tui.kit.frame import Position
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Heading, Part, line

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
        self._rows: list[Text] = []
        self._pending: Iterator[Text] = iter(())
        self._found: tuple[str, Matches, list[int]] | None = None
        self._pinned = 0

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
            self.top = self._pinned = 0
        if turned or version != self._version or self._laid_out_at is None:
            self._source, self._version, self._laid_out_at = lines, version, None

    @property
    def heading(self) -> int:
        """How many headings stand at or above the top row."""
        return sum(isinstance(row, Heading) for row in self._reach(self.top + 1)[: self.top + 1])

    def go_to_heading(self, number: int) -> None:
        """From 1, or 0 for the top. It goes to the top row even at the end of the document."""
        rows = (y for y, row in enumerate(self._reach(None)) if isinstance(row, Heading))
        self.top = self._pinned = next(islice(rows, number - 1, None), 0) if number else 0

    def wanted_height(self) -> int | None:
        return len(self._reach(_LOOK_AHEAD)) if self._fitted else None

    def rows(self, active: bool) -> list[Text]:
        self.move(0)
        rows = self._rows[self.top : self.top + self.height]
        if self.phrase:
            matches, starts = self._matches()
            rows = [
                self._highlight(row, matches, starts[y]) for y, row in enumerate(rows, self.top)
            ]
        return [line(" ", row) for row in rows]

    def position(self) -> Position:
        total = max(len(self._reach(self.top + self.height + _LOOK_AHEAD)), 1)
        end = min((self.top + self.height) / total, 1)
        return Position("more ↓" if end < 1 else "", self.top / total, end)

    def move(self, rows: int) -> None:
        top = max(self.top + rows, 0)
        total = len(self._reach(top + self.height))
        self.top = max(min(top, max(total - self.height, min(self._pinned, total - 1))), 0)

    def do_top(self) -> None:
        self.top = 0

    def do_bottom(self) -> None:
        self.move(len(self._reach(None)))

    def count_matches(self) -> int:
        return len(self._matches()[0])

    def nearest_match(self) -> int:
        matches, starts = self._matches()
        return matches.first_after(starts[min(self.top, len(starts) - 1)])

    def reveal_match(self, number: int) -> None:
        matches, starts = self._matches()
        row = bisect_right(starts, matches[number][0]) - 1
        if not self.top <= row < self.top + self.height:
            self.move(row - self.height // 3 - self.top)

    def _matches(self) -> tuple[Matches, list[int]]:
        """Rows are searched as one text, so that a phrase is found across a wrap."""
        rows = self._reach(None)
        if self._found is None or self._found[0] != self.phrase:
            starts = [0, *accumulate(len(row) + 1 for row in rows)]
            matches = Matches("\n".join(row.plain for row in rows), self.phrase)
            self._found = self.phrase, matches, starts
        return self._found[1:]

    def _reach(self, count: int | None) -> list[Text]:
        if self._laid_out_at != self.width:
            self._laid_out_at, self._rows, self._found = self.width, [], None
            self._pending = dropwhile(lambda row: not row, self._source(self.width))
        self._rows += islice(self._pending, count and max(count - len(self._rows), 0))
        return self._rows
