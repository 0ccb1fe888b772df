"""Means with their 95% intervals and p values. SciPy is imported only when there is one to give."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

SIGNIFICANT = 0.05
FEWEST_UNITS = 3
"""With two values, an interval rests on a single difference between them."""
FEWEST_CLUSTERS = 5
"""A cluster of a few trials has a coarse rate, so it takes more of them."""


class Estimate(NamedTuple):
    """The interval and p are None where the values are too few, or all the same."""

    mean: float
    units: int
    """How many independent values it rests on: prompts, or runs."""
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Two-sided."""

    def converted(self, convert: Callable[[float], float]) -> "Estimate":
        """The estimate on another scale. `convert` must keep the order of values."""
        if self.low is None or self.high is None:
            return self._replace(mean=convert(self.mean))
        return self._replace(
            mean=convert(self.mean), low=convert(self.low), high=convert(self.high)
        )

    def within(self, lowest: float, highest: float) -> "Estimate":
        """The estimate with its interval cut to what is possible, such as 0 to 1 for a rate."""
        if self.low is None or self.high is None:
            return self
        return self._replace(low=max(self.low, lowest), high=min(self.high, highest))


def estimate(values: Sequence[float], *, scale: float = 0) -> Estimate:
    """The mean of independent values, at least one, with a t test against zero.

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


class Cluster(NamedTuple):
    """Trials that are not independent of each other, such as the ballots of one run."""

    trials: int
    observed: float
    expected: float


def clustered_rate(clusters: Sequence[Cluster], *, expected_is_exact: bool) -> Estimate:
    """The rate over all trials, tested against the expected one with each cluster as one unit.

    A rate near 0 or 1 is skewed, and a plain t interval then claims too much, so it is worked out
    in log odds. Where the expected rate is itself measured, the gap between the two is not skewed.
    """
    trials, observed, expected = map(sum, zip(*clusters, strict=True))
    rate, baseline = observed / trials, expected / trials
    if len(clusters) < FEWEST_CLUSTERS:
        return Estimate(rate, len(clusters))
    if rate in (0, 1):
        return _unanimous(int(rate), len(clusters), baseline)

    # The jackknife: how far the gap moves when each cluster in turn is left out.
    gap = rate - baseline
    without = [
        (observed - expected - (each.observed - each.expected)) / (trials - each.trials)
        for each in clusters
    ]
    centre = fmean(without)
    pulls = [(len(clusters) - 1) * (centre - each) for each in without]
    if expected_is_exact:
        from scipy.special import expit, logit

        log_gap, slope = logit(rate) - logit(baseline), rate * (1 - rate)
        found = estimate([log_gap + pull / slope for pull in pulls], scale=len(clusters))
        found = found.converted(lambda value: float(expit(value + logit(baseline))))
    else:
        found = estimate([gap + pull for pull in pulls], scale=len(clusters))
        found = found.converted(lambda value: value + baseline).within(0, 1)
    return found._replace(mean=rate)


def _unanimous(rate: int, clusters: int, baseline: float) -> Estimate:
    """Every trial went one way, so each cluster counts as a single trial in an exact test."""
    from scipy.stats import binomtest

    test = binomtest(rate * clusters, clusters, min(baseline, 1))
    low, high = test.proportion_ci(1 - SIGNIFICANT)
    return Estimate(rate, clusters, float(low), float(high), float(test.pvalue))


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
