"""A pane: a titled, scrollable, searchable region that a `Board` lays out and draws.

Panes are plain objects, not Textual widgets. Nothing is mounted when a tab changes, and each
key has taken full effect before the next is read, however fast they arrive.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.tui.kit import styles
from slowtui.tui.kit.frame import Position, Title


class Pane(ABC):
    def __init__(self, title: Title = "", *, weight: float = 1, side: bool = False) -> None:
        """`side` panes go to the right of the others when the screen is wide."""
        self.title, self.weight, self.side = title, weight, side
        self.width, self.height = 78, 20
        self.phrase = ""
        self.match: int | None = None
        self._subject: Hashable = None

    def wanted_height(self) -> int | None:
        """None for as much as there is."""
        return None

    @abstractmethod
    def rows(self, active: bool) -> list[Text]:
        """The visible rows, each after one column of gutter."""

    @abstractmethod
    def position(self) -> Position: ...

    @abstractmethod
    def move(self, rows: int) -> None: ...

    @abstractmethod
    def do_top(self) -> None: ...

    @abstractmethod
    def do_bottom(self) -> None: ...

    @abstractmethod
    def count_matches(self) -> int:
        """How many matches `phrase` has in this pane."""

    @abstractmethod
    def nearest_match(self) -> int:
        """The number of the first match from where the pane stands."""

    @abstractmethod
    def reveal_match(self, number: int) -> None: ...

    def click(self, x: int, y: int) -> bool:
        """Returns whether it was on something that can be opened."""
        return False

    def scroll(self, rows: int) -> None:
        """What the mouse's wheel does."""
        self.move(rows)

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_page_down(self) -> None:
        self.move(max(self.height - 1, 1))

    def do_page_up(self) -> None:
        self.move(-max(self.height - 1, 1))

    def do_half_down(self) -> None:
        self.move(max(self.height // 2, 1))

    def do_half_up(self) -> None:
        self.move(-max(self.height // 2, 1))

    def _turn_to(self, subject: Hashable) -> bool:
        """Whether the pane now shows something else, and so should start from the top."""
        changed, self._subject = subject != self._subject, subject
        if changed:
            self.match = None
        return changed

    def _highlight(self, row: Text, matches: Matches, offset: int = 0) -> Text:
        """`offset` is where the row begins in the text that `matches` was made from."""
        row = row.copy()
        for number, (start, end) in matches.within(offset, offset + len(row)):
            row.stylize(self._match_style(number), max(start - offset, 0), end - offset)
        return row

    def _match_style(self, number: int) -> str:
        return styles.CURRENT_MATCH if number == self.match else styles.MATCH
