"""Literal text of any size. Its position is an offset into the string, so nothing is prepared."""

from collections.abc import Iterable
from itertools import groupby

from rich.text import Text

from slowtui.store.base.text import FoldedText, Matches, folded_forms, plural
from slowtui.tui.kit.pane import Pane, ScrollPosition
from slowtui.tui.kit.text import MOST_PER_CELL, Part, character_start, line, row_end

_SIDESTEP = 16
_MOST_REWRAPPED = 4_000  # characters looked back over, within one very long line


class RawText(Pane):
    def __init__(self, title: Part = "", *, side: bool = False) -> None:
        super().__init__(title, side=side)
        self.text = ""
        self.placeholder = ""
        self.wrapped = True
        self.hanging = False
        """Whether the later rows of a wrapped line keep its indentation."""
        self._top = self._left = 0
        self._line_count, self._size = 1, 0
        self._found: tuple[str, Matches] | None = None
        self._forms: tuple[str, list[FoldedText]] | None = None

    def show(self, text: str) -> None:
        if self._turn_to(id(text)):
            self._left, self._size = 0, len(text)
            self._replace_text(text, 0)

    def set_wrapped(self, wrapped: bool) -> None:
        self.wrapped, self._left = wrapped, 0
        self._top = self.text.rfind("\n", 0, self._top) + 1

    def wanted_height(self) -> int | None:
        return len(self._starts(0, 100)) or 1

    def rows(self, active: bool) -> list[Text]:
        if not self.text:
            return [line(" ", (self.placeholder, "dim"))]
        self.move(0)
        return [self._row(start) for start in self._starts(self._top, self.height)]

    def position(self) -> ScrollPosition:
        if not self.text:
            return ScrollPosition()
        size, end = len(self.text), self._bottom()
        first = self.text.count("\n", 0, self._top) + 1
        label = f"{plural(self._size, 'char')} · line {first:,} of {self._line_count:,}"
        return ScrollPosition(label, self._top / size, end / size)

    def move(self, rows: int) -> None:
        if rows < 0:
            self._top = self._before(self._top, -rows)
        elif starts := self._starts(self._top, rows + self.height):
            short = len(starts) < self.height
            self._top = self._before(len(self.text), self.height) if short else starts[-self.height]

    def do_top(self) -> None:
        self._top = self._left = 0

    def do_bottom(self) -> None:
        self._top = self._before(len(self.text), self.height)
        self.move(2)  # within a very long line, looking back may stop a row short

    def do_left(self) -> None:
        self._left = max(self._left - _SIDESTEP, 0)

    def do_right(self) -> None:
        lengths = (self._after(start) - start for start in self._starts(self._top, self.height))
        if not self.wrapped and max(lengths, default=0) > self._left + self.width // 2:
            self._left += _SIDESTEP

    def prepare_finding(self) -> None:
        self._folded_forms()

    def count_matches(self) -> int:
        return len(self._matches())

    def nearest_match(self) -> int:
        return self._matches().first_after(self._top)

    def reveal_match(self, number: int) -> None:
        offset = self._matches()[number][0]
        if not self._top <= offset < self._bottom():
            self._top = self._before(offset + 1, self.height // 3 + 1)
        if not self.wrapped:
            self._left = max(offset - self.text.rfind("\n", 0, offset) - self.width // 3, 0)

    def _replace_text(self, text: str, top: int) -> None:
        """The row that holds the offset `top` becomes the first in sight."""
        self.text, self._found = text, None
        self._line_count = text.count("\n") + (not text.endswith("\n"))
        self._top = self._before(min(top + 1, len(text)), 1)

    def _styles(self, start: int, end: int) -> Iterable[tuple[int, int, str]]:
        """The styled stretches that reach into a row. A later one covers an earlier."""
        for number, (first, last) in self._matches().within(start, end) if self.phrase else ():
            yield first, last, self._match_style(number)

    def _row(self, start: int) -> Text:
        end = self._after(start)
        end -= 2 if self.text.endswith("\r\n", start, end) else self.text.endswith("\n", start, end)
        if not self.wrapped:
            start = character_start(self.text, start + self._left) if self._left else start
            start = min(start, end)
            end = min(end, start + MOST_PER_CELL * self.width)
        elif self.text.endswith(" ", start, end):
            end -= 1
        styles = [""] * (end - start)
        for first, last, style in self._styles(start, end):
            first, last = max(first, start), min(last, end)
            if first < last:
                styles[first - start : last - start] = [style] * (last - first)
        parts: list[Part] = [" " * (1 + self._hang(start))]
        for style, run in groupby(styles):
            length = len(list(run))
            parts.append((self.text[start : start + length], style))
            start += length
        return line(*parts)

    def _bottom(self) -> int:
        """Where the last row in sight ends."""
        return self._after(max(self._starts(self._top, self.height), default=self._top))

    def _after(self, start: int) -> int:
        if self.wrapped:
            return row_end(self.text, start, max(self.width - self._hang(start), 1))
        return self.text.find("\n", start) + 1 or len(self.text)

    def _hang(self, start: int) -> int:
        """The spaces before the row that begins at `start`."""
        if not (self.hanging and self.wrapped):
            return 0
        line_start = self.text.rfind("\n", max(start - _MOST_REWRAPPED, 0), start) + 1
        if line_start in (0, start):
            return 0
        head = self.text[line_start : line_start + self.width // 3]
        indent = len(head) - len(head.lstrip(" "))
        return indent and indent + 2

    def _starts(self, start: int, count: int) -> list[int]:
        starts: list[int] = []
        while start < len(self.text) and len(starts) < max(count, 1):
            starts.append(start)
            start = self._after(start)
        return starts

    def _before(self, offset: int, count: int) -> int:
        """The start of the `count`th row that begins before `offset`."""
        while offset > 0 and count > 0:
            start = self.text.rfind("\n", 0, offset - 1) + 1
            if self.wrapped:
                start = max(start, offset - _MOST_REWRAPPED)
            starts = []
            while start < offset:
                starts.append(start)
                start = self._after(start)
            offset = starts[max(len(starts) - count, 0)]
            count -= len(starts)
        return offset

    def _matches(self) -> Matches:
        if self._found is None or self._found[0] != self.phrase:
            self._found = self.phrase, Matches(self._folded_forms(), self.phrase)
        return self._found[1]

    def _folded_forms(self) -> list[FoldedText]:
        text, known = self.text, self._forms
        if known is None or known[0] != text:
            known = self._forms = text, folded_forms(text, escapes=True)
        return known[1]
