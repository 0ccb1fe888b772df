"""Means with their 95% intervals and p values. SciPy is imported only when there is one to give."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

SIGNIFICANT = 0.05
FEWEST_UNITS = 3
"""With two values, an interval rests on a single difference between them."""


class Estimate(NamedTuple):
    """The interval and p are None where the values are too few, or all the same."""

    mean: float
    units: int
    """How many independent values it rests on: prompts, or runs."""
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Of a two-sided t test against zero."""

    def shifted(self, by: float) -> "Estimate":
        if self.low is None or self.high is None:
            return self._replace(mean=self.mean + by)
        return self._replace(mean=self.mean + by, low=self.low + by, high=self.high + by)

    def within(self, lowest: float, highest: float) -> "Estimate":
        """With the interval cut to what the figure can be, such as 0 to 1 for a rate."""
        if self.low is None or self.high is None:
            return self
        return self._replace(low=max(self.low, lowest), high=min(self.high, highest))


def estimate(values: Sequence[float], *, scale: float = 0) -> Estimate:
    """The mean of independent values, of which there must be at least one.

    For differences, `scale` is the size of what was subtracted. It tells a real spread from the
    rounding that makes 7.3 - 6.8 differ from 5.6 - 5.1.
    """
    mean = fmean(values)
    alike = math.isclose(min(values), max(values), rel_tol=1e-9, abs_tol=scale * 1e-12)
    if len(values) < FEWEST_UNITS or alike:
        return Estimate(mean, len(values))

    from scipy.stats import ttest_1samp

    test = ttest_1samp(values, 0)
    low, high = test.confidence_interval(1 - SIGNIFICANT)
    return Estimate(mean, len(values), float(low), float(high), float(test.pvalue))


def pooled(totals: Sequence[float], sizes: Sequence[int]) -> Estimate:
    """The sum of `totals` over the sum of `sizes`, where only whole clusters are independent.

    Each cluster becomes one value that says how far it pulls the ratio. Their mean is the ratio,
    and their t interval is the usual cluster-robust one.
    """
    ratio, usual_size = sum(totals) / sum(sizes), fmean(sizes)
    pulls = ((total - ratio * size) / usual_size for total, size in zip(totals, sizes, strict=True))
    return estimate([ratio + pull for pull in pulls], scale=1)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Each p value, adjusted for there being several. None is for a test that was not made."""
    made = sorted((p, number) for number, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, number) in enumerate(made):
        adjusted[number] = floor = max(floor, min(p * (len(made) - rank), 1))
    return adjusted


def is_significant(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANT
