"""An answer about many runs, ready to be drawn: on a screen, by a command, or in a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from slowtui.store.output.blocks import Axis as Axis
from slowtui.store.output.blocks import Cell as Cell
from slowtui.store.output.blocks import Column as Column
from slowtui.store.output.blocks import Grid as Grid
from slowtui.store.output.blocks import Interval as Interval
from slowtui.store.output.blocks import Plot as Plot
from slowtui.store.output.blocks import Point as Point
from slowtui.store.output.blocks import Row as Row
from slowtui.store.output.blocks import Tone as Tone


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
