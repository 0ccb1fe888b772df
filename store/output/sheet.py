"""An answer about many runs, ready to be drawn: on a screen, by a command, or in a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.model.summary import Summary

Tone = Literal["plain", "strong", "quiet", "warning"]


class Interval(NamedTuple):
    """A figure with its 95% interval, if it has one, and what it is held against."""

    value: float
    low: float | None
    high: float | None
    reference: float = 0


class Cell(NamedTuple):
    text: str = ""
    order: Any = None
    """What it sorts by. None is unknown."""
    tone: Tone = "plain"
    share: float | None = None
    """A number from 0 to 1, to be drawn as a bar beside the text."""
    interval: Interval | None = None
    """It is drawn in place of the text, on an axis that its column shares."""


class Column(NamedTuple):
    title: str
    is_name: bool = False
    """A name stands to the left and may be shortened. A figure never is."""
    priority: int = 0
    """1 is the highest. Where room is short the lowest are dropped, and 0 never is."""


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    cells: Sequence[Cell]
    tasks: Sequence[Summary] = ()
    """The runs behind it."""
    records: Sequence[Json] = ()
    """What it is in JSON and CSV. A row of a matrix is several records."""
    detail: "Grid | None" = None


class Point(NamedTuple):
    label: str
    """A letter, which the grid's rows explain."""
    x: float
    y: float


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    low_text: str
    high_text: str

    def share(self, value: float) -> float:
        """How far along it a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5


class Plot(NamedTuple):
    x: Axis
    y: Axis
    points: Sequence[Point]


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    """One word, by which a command's `--view` asks for it."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    keys: Sequence[str] = ()
    """Those of its rows' records."""
    axis: Axis | None = None
    """The scale of its column of intervals."""
    plot: Plot | None = None
    note: str = ""
    """How to read it."""
    is_matrix: bool = False
    """Whether its last columns are one for each of its rows, and all hold one kind of figure."""

    @property
    def records(self) -> list[Json]:
        return [record for row in self.rows for record in row.records]

    @property
    def filled_columns(self) -> list[int]:
        """The positions of the columns that have something in them. The others give way."""
        return [
            number
            for number in range(len(self.columns))
            if any(row.cells[number].order is not None for row in self.rows)
        ]


class Finding(NamedTuple):
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, eq=False)
class Sheet:
    title: str
    findings: Sequence[Finding]
    """The answer in sentences."""
    grids: Sequence[Grid]
    """The main one comes first."""
    pending: str = ""
    """What is still being worked out, if a fuller sheet is to follow."""
    about: str = ""
    """Which runs it is of, for a reader who was not there."""
    unread: Sequence[str] = ()
    """Sentences on the files and runs that could not be read, and so take no part."""

    @property
    def all_findings(self) -> list[Finding]:
        return [*self.findings, *(Finding(text, "warning") for text in self.unread)]

    @property
    def all_grids(self) -> list[Grid]:
        """The grids of a report, which has no cursor. Many rows' details would bury the answer."""
        only_rows = [grid.rows[0] for grid in self.grids if len(grid.rows) == 1]
        return [*self.grids, *(row.detail for row in only_rows if row.detail)]

    def grid_named(self, name: str | None) -> Grid:
        """The main grid if there is no name. A name that no grid has is that of the details."""
        main = self.grids[0]
        for grid in self.grids:
            if name in (None, grid.name):
                return grid
        details = [row.detail for row in main.rows if row.detail]
        rows = [row for detail in details for row in detail.rows]
        if len(details) > 1:
            return replace(details[0], title=details[0].name.capitalize(), rows=rows)
        return details[0] if details else replace(main, rows=[])
