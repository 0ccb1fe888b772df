"""How the grid's width is divided, and which rounds are in sight."""

from collections.abc import Sequence
from typing import NamedTuple

_NARROWEST_NAME = 15


class Widths(NamedTuple):
    """The widths that a column can do with, its gaps included."""

    least: int
    most: int


class Needs(NamedTuple):
    name: int
    cell: Widths
    score: int


class Geometry(NamedTuple):
    name_width: int
    cell_width: int
    rounds: Sequence[int]
    """Those that fit. They scroll with the cursor."""

    def round_at(self, column: int) -> int | None:
        if column < self.name_width:
            return None
        return self.rounds[min((column - self.name_width) // self.cell_width, len(self.rounds) - 1)]


def geometry(needs: Needs, rounds: Sequence[int], current: int, width: int) -> Geometry:
    """As many rounds as possible come first, then whole names, and then roomier cells."""
    room = width - needs.score
    count = max((room - min(needs.name, _NARROWEST_NAME)) // needs.cell.least, 1)
    first = max(rounds.index(current) + 1 - count, 0) if current in rounds else 0
    shown = rounds[first : first + count]
    name = max(min(needs.name, room - needs.cell.least * len(shown)), 4)
    cell = min((room - name) // max(len(shown), 1), needs.cell.most)
    return Geometry(name, max(cell, needs.cell.least), shown)
