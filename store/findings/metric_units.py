"""How the figures of a metric are written."""

from collections.abc import Sequence
from typing import NamedTuple

from slowtui.store.catalog.fields import Field
from slowtui.store.experiment.compare import (
    is_rate,
)
from slowtui.store.experiment.estimates import Estimate
from slowtui.store.findings import cells
from slowtui.store.findings.cells import Unit
from slowtui.store.reports import units
from slowtui.store.reports.sheet import (
    Cell,
)

_UNITS: dict[str, Unit] = {
    "cost": units.dollars,
    "tokens": units.short_count,
    "duration": units.duration,
}


class MetricUnits(NamedTuple):
    """How to write a metric, and a difference in it. Between rates, that is in points."""

    value: Unit
    gap: Unit
    gap_noun: str = ""

    @staticmethod
    def of(metric: Field, means: Sequence[float]) -> "MetricUnits":
        if is_rate(metric):
            return MetricUnits(cells.percent, lambda gap: f"{100 * gap:.0f}", " points")
        unit = _UNITS.get(metric.name) or cells.plain_unit(means)
        return MetricUnits(unit, unit)

    def span(self, found: Estimate | None, unit: Unit) -> Cell:
        if found is None or found.low is None or found.high is None:
            return cells.UNKNOWN
        return Cell(f"{unit(found.low)} to {unit(found.high)}", found.low, "quiet")

    def signed(self, gap: float) -> str:
        return cells.signed(gap, self.gap)

    def negative_or_not(self, value: float) -> str:
        return f"−{self.value(-value)}" if value < 0 else self.value(value)
