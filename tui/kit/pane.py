"""A pane: a titled, framed region that scrolls and can be searched. A `Board` lays them out.

Panes are plain objects, not Textual widgets. Nothing is mounted when a tab changes, and each
key has taken full effect before the next is read, however fast they arrive.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part

Title = Part | Callable[[int], Part]
"""A title with names in it is made to measure, from the room that there is."""


class ScrollPosition(NamedTuple):
    """How far a pane has scrolled, for its frame to show."""

    label: str = ""
    """What is out of sight."""
    start: float = 0
    end: float = 1
    """The part that is in sight, as shares of the whole."""
    cursor: str = ""


def more_text(*, above: bool, below: bool) -> str:
    """The label for text, whose rows are not counted until they are read."""
    arrows = ("↑" if above else "") + ("↓" if below else "")
    return f"more {arrows}" if arrows else ""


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
    def position(self) -> ScrollPosition: ...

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

    def prepare_finding(self) -> None:
        """Do what does not depend on the phrase. It runs in a thread while that is typed."""
        return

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


def share(total: int, wishes: Sequence[tuple[int | None, float]]) -> list[int]:
    """Divide rows among panes. A wish is the rows wanted (None for any number) and a weight.

    A pane that wants less than its share gets what it wants. What is left over goes to the last.
    """
    wanted = [rows for rows, _ in wishes]
    weights = [weight for _, weight in wishes]
    sizes: dict[int, int] = {}
    while unsized := [number for number in range(len(wishes)) if number not in sizes]:
        room = total - sum(sizes.values())
        all_weight = sum(weights[number] for number in unsized)
        fair = {number: int(room * weights[number] / all_weight) for number in unsized}
        modest = {n: rows for n in unsized if (rows := wanted[n]) is not None and rows <= fair[n]}
        sizes |= modest or fair
    if sizes:
        sizes[len(wishes) - 1] += total - sum(sizes.values())
    return [sizes[number] for number in range(len(wishes))]
