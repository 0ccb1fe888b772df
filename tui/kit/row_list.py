"""A list with a cursor. Only the visible rows are ever drawn."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.text import Text

from slowtui.store.base.text import Matches, fold
from slowtui.tui.kit import styles
from slowtui.tui.kit.pane import Pane, ScrollPosition
from slowtui.tui.kit.table import Drawing
from slowtui.tui.kit.text import BLANK, Part, fit, indented, line, styled, wrap

T = TypeVar("T")


class RowList(Pane, Generic[T]):
    """The cursor follows its item, by `identity`, when the items change around it."""

    highlights_row = True

    def __init__(
        self,
        title: Part = "",
        *,
        identity: Callable[[T], Hashable] = lambda item: item,
        text: Callable[[T], str] | None = None,
        weight: float = 1,
        fitted: bool = False,
    ) -> None:
        """`text` is what finding looks through, if not the row. `fitted` takes no spare height."""
        super().__init__(title, weight=weight)
        self.items: Sequence[T] = ()
        self.cursor = self.top = 0
        self.placeholder: Part = ""
        self._identity, self._text, self._fitted = identity, text, fitted
        self._draw: Callable[[int], Drawing[T]] = lambda width: Drawing(lambda item: BLANK)
        self._version: object = None
        self._drawn: tuple[int, Drawing[T]] | None = None
        self._found: tuple[str, list[int]] | None = None
        self._scrolls = 0
        """How many times its columns have been scrolled to the right."""

    def show(
        self,
        items: Sequence[T],
        draw: Callable[[int], Drawing[T]],
        *,
        subject: Hashable = None,
        version: object = None,
    ) -> None:
        """`draw` is asked again only for other items, another `version` or another width."""
        turned = self._turn_to(subject)
        if turned or items is not self.items or version != self._version:
            self._draw, self._version, self._drawn, self._found = draw, version, None, None
        if turned:
            self.items, self.cursor, self.top, self._scrolls = items, 0, 0, 0
        elif items is not self.items:
            selected, row = self.selected, self.cursor - self.top
            self.items = items
            if selected is None or not self.select(self._identity(selected)):
                self.move(0)
            if self.top:
                self.top = max(self.cursor - row, 0)

    @property
    def selected(self) -> T | None:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    def select(self, identity: Hashable) -> bool:
        for number, item in enumerate(self.items):
            if self._identity(item) == identity:
                self.cursor = number
                return True
        return False

    @property
    def visible(self) -> Sequence[T]:
        room = self._room()
        self.top = max(
            min(self.top, self.cursor, len(self.items) - room), self.cursor - room + 1, 0
        )
        return self.items[self.top : self.top + room]

    def wanted_height(self) -> int | None:
        if not self._fitted:
            return None
        if not self.items:
            return len(list(wrap(self.placeholder, self.width)))
        drawing = self._drawing()
        return len(drawing.head) + len(self.items) + len(drawing.foot)

    def rows(self, active: bool) -> list[Text]:
        if not self.items:
            return list(indented(wrap(styled(line(self.placeholder), "dim"), self.width), " "))
        drawing = self._drawing()
        rows = list(indented(drawing.head[: self._head()], " "))
        for number, item in enumerate(self.visible, self.top):
            row = drawing.row(item)
            if self.phrase:
                row = self._highlight(row, Matches(row.plain, self.phrase))
            if number == self.cursor and self.highlights_row:
                marked = line(("▌", styles.ACCENT if active else "dim"), fit(row, self.width))
                rows.append(styled(marked, styles.cursor(active=active)))
            else:
                rows.append(line(" ", row))
        return rows + list(indented(drawing.foot, " "))

    def position(self) -> ScrollPosition:
        total = len(self.items)
        if not total:
            return ScrollPosition()
        shown, drawing = len(self.visible), self._drawing()
        foot_shown = max(self.height - self._head() - shown, 0)
        below = total - self.top - shown + max(len(drawing.foot) - foot_shown, 0)
        counts = [f"{arrow}{rows:,}" for arrow, rows in (("↑", self.top), ("↓", below)) if rows]
        labels = [
            f"← {drawing.passed}" if drawing.passed else "",
            f"{drawing.hidden} →" if drawing.hidden else "",
            f"{' '.join(counts)} more" if counts else "",
        ]
        label = " · ".join(filter(None, labels))
        cursor = f"{self.cursor + 1:,} of {total:,}" if self.highlights_row else ""
        return ScrollPosition(label, self.top / total, (self.top + shown) / total, cursor)

    def move(self, rows: int) -> None:
        self.cursor = max(min(self.cursor + rows, len(self.items) - 1), 0)

    def do_top(self) -> None:
        self.cursor = 0

    def do_bottom(self) -> None:
        self.move(len(self.items))

    def do_left(self) -> None:
        self.scroll_columns(max(self._scrolls - 1, 0))

    def do_right(self) -> None:
        if self.items and self._drawing().scrolled:
            self.scroll_columns(self._scrolls + 1)

    @property
    def is_scrolled(self) -> bool:
        return self._scrolls > 0

    def scroll_columns(self, times: int) -> None:
        """Show the columns that are so many presses of Right from the first."""
        self._scrolls, self._drawn, self._found = times, None, None

    def click(self, x: int, y: int) -> bool:
        if 0 <= y < self._head():
            for cells, sort in self._drawing().sorts:
                if x in cells:
                    sort()
        elif 0 <= (row := y - self._head()) < len(self.visible):
            self.cursor = self.top + row
            return True
        return False

    def scroll(self, rows: int) -> None:
        """The cursor keeps to its item while that is in sight. At either end it moves instead."""
        shown, before = len(self.visible), self.top
        self.top = max(min(self.top + rows, len(self.items) - shown), 0)
        if self.top == before:
            self.move(1 if rows > 0 else -1)
        else:
            self.move(max(min(self.cursor, self.top + shown - 1), self.top) - self.cursor)

    def count_matches(self) -> int:
        return len(self._matching())

    def nearest_match(self) -> int:
        return bisect_left(self._matching(), self.cursor)

    def reveal_match(self, number: int) -> None:
        self.cursor = self._matching()[number]

    def _match_style(self, number: int) -> str:
        return styles.MATCH

    def _matching(self) -> list[int]:
        if self._found is None or self._found[0] != self.phrase:
            text = self._text or (lambda item: self._drawing().row(item).plain)
            wanted = " ".join(fold(self.phrase).split())
            texts = (" ".join(fold(text(item)).split()) for item in self.items)
            self._found = self.phrase, [n for n, found in enumerate(texts) if wanted in found]
        return self._found[1]

    def _drawing(self) -> Drawing[T]:
        if self._drawn is None or self._drawn[0] != self.width:
            drawing, scrolls = self._draw(self.width), 0
            while scrolls < self._scrolls and drawing.scrolled:
                drawing, scrolls = drawing.scrolled(), scrolls + 1
            self._drawn, self._scrolls = (self.width, drawing), scrolls
        return self._drawn[1]

    def _head(self) -> int:
        return max(min(len(self._drawing().head), self.height - 1), 0) if self.items else 0

    def _room(self) -> int:
        """The foot gives way before the last few rows do."""
        room = max(self.height - self._head(), 1)
        return max(room - len(self._drawing().foot), min(room, 3)) if self.items else room
