"""Writing a metric and the gaps in it, so that a small gap never reads as none."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from slowtui.store.catalog.fields import Field
from slowtui.store.output import units
from slowtui.store.questions import cells
from slowtui.store.questions.cells import Unit
from slowtui.store.questions.pairing import GroupComparison

_UNITS: dict[str, tuple[Unit, str]] = {
    "cost": (units.dollars, "${}"),
    "tokens": (units.short_count, "{}"),
    "duration": (units.duration, "{}s"),
}
"""Each with the form of a gap that is too small for it."""
_MOST_DECIMALS = 8


class MetricUnits(NamedTuple):
    """How to write a metric, and a difference in it. Between rates, that is in points."""

    value: Unit
    gap: Unit
    in_points: bool = False

    @staticmethod
    def of(metric: Field, comparison: GroupComparison) -> "MetricUnits":
        if comparison.scale.is_rate:
            points = _never_zero("{:.0f}".format)
            return MetricUnits(cells.percent, lambda gap: points(100 * gap), in_points=True)
        if metric.name in _UNITS:
            unit, form = _UNITS[metric.name]
            return MetricUnits(unit, _never_zero(unit, form))
        means = [mean for each in comparison.contrasts for mean in each.arm.means.values()]
        claimed = [each.difference for each in comparison.contrasts if each.is_claimed]
        unit = _plain_unit(means, [found.mean for found in claimed if found])
        return MetricUnits(unit, _never_zero(unit))

    def signed(self, gap: float) -> str:
        return cells.signed(gap, self.gap)

    def with_noun(self, gap: str) -> str:
        """A gap that has been written, as it stands in a sentence."""
        if not self.in_points:
            return gap
        return f"{gap} point" if gap.lstrip("+−") == "1" else f"{gap} points"

    def negative_or_not(self, value: float) -> str:
        return f"−{self.value(-value)}" if value < 0 else self.value(value)


def _plain_unit(means: Sequence[float], gaps: Sequence[float]) -> Unit:
    """For figures of unknown kind: three digits of the largest mean, and one of every gap."""
    largest = max(map(abs, means), default=0) or 1
    decimals = max(_decimals_for(largest) + 2, 0, *map(_decimals_for, gaps))
    if decimals > _MOST_DECIMALS or largest >= 1e15:
        return "{:.3g}".format
    return f"{{:,.{decimals}f}}".format


def _never_zero(unit: Unit, form: str = "{}") -> Unit:
    """The unit, except that a gap which it would round to nothing gets its first digit."""

    def written(size: float) -> str:
        text = unit(size)
        if not size or ("<" not in text and any(digit in text for digit in "123456789")):
            return text
        decimals = _decimals_for(size)
        return form.format(f"{size:.{decimals}f}" if decimals <= _MOST_DECIMALS else f"{size:.1g}")

    return written


def _decimals_for(number: float) -> int:
    """How many show its first digit."""
    return -math.floor(math.log10(abs(number)))
