"""Spearman's correlation and Cohen's kappa, with 95% intervals that allow for repeats.

Both take two values for each task, and each task's prompt. Each side must vary. The spread comes
from a jackknife: the figure is worked out again without each prompt in turn.
"""

import math
from collections.abc import Callable, Sequence

import numpy
from numpy.typing import NDArray
from scipy.special import stdtrit

from slowtui.store.questions.estimates import SIGNIFICANT, Estimate

FEWEST_PROMPTS = 4
_MOST_BATCHES = 200
"""More prompts than this are left out in batches, so that the time grows only with the tasks."""
_ROUNDING = 1e-12

Codes = NDArray[numpy.intp]
"""Each value's place among the distinct values, in their order."""


def spearman(first: Sequence[float], second: Sequence[float], prompts: Sequence[str]) -> Estimate:
    """The interval is on Fisher's scale, on which a perfect correlation has none."""
    x, y, units = _codes(first), _codes(second), len(set(prompts))
    rho = _rank_correlation(x, y)
    if abs(rho) > 1 - _ROUNDING:
        return Estimate(round(rho), units)
    error = _jackknife_error(_rank_correlation, x, y, prompts)
    if error is None:
        return Estimate(rho, units)

    # A small sample may look steady by chance, so Bonett and Wright's error is the least allowed.
    if_independent = math.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    margin = _critical_t(units) * max(error / (1 - rho**2), if_independent)
    centre = math.atanh(rho)
    return Estimate(rho, units, math.tanh(centre - margin), math.tanh(centre + margin))


def kappa(
    first: Sequence[float] | Sequence[str],
    second: Sequence[float] | Sequence[str],
    prompts: Sequence[str],
    *,
    is_weighted: bool,
) -> Estimate:
    """One less the ratio of the disagreement seen to that of chance. Weights are quadratic.

    The interval is Wilson's for the disagreement seen, so it has a width even if none was seen.
    """
    levels, codes = numpy.unique([*first, *second], return_inverse=True)
    x, y = numpy.split(codes, 2)
    units = len(set(prompts))

    def misses(x: Codes, y: Codes) -> NDArray[numpy.float64]:
        """How far apart each task's values are, from 0 to 1."""
        apart = ((levels[x] - levels[y]) / numpy.ptp(levels)) ** 2 if is_weighted else x != y
        return numpy.asarray(apart, float)

    def by_chance(x: Codes, y: Codes) -> float:
        """The mean miss, were the tasks paired at random."""
        if is_weighted:
            a, b = levels[x] / numpy.ptp(levels), levels[y] / numpy.ptp(levels)
            return float(a.var() + b.var() + (a.mean() - b.mean()) ** 2)
        a, b = (numpy.bincount(side, minlength=len(levels)) for side in (x, y))
        return 1 - float(a @ b) / len(x) ** 2

    def coefficient(x: Codes, y: Codes) -> float:
        return 1 - float(misses(x, y).mean()) / by_chance(x, y)

    value, error = coefficient(x, y), _jackknife_error(coefficient, x, y, prompts)
    if error is None:
        return Estimate(value, units)

    seen, chance = float(misses(x, y).mean()), by_chance(x, y)
    variance = max((error * chance) ** 2, float(misses(x, y).var()) / len(x))
    count = seen * (1 - seen) / variance if variance > _ROUNDING else units
    t = _critical_t(units)
    centre = (seen * count + t**2 / 2) / (count + t**2)
    half = t * math.sqrt(seen * (1 - seen) * count + t**2 / 4) / (count + t**2)
    low, high = 1 - (centre + half) / chance, 1 - (centre - half) / chance
    return Estimate(value, units, min(low, value), max(high, value)).within(-1, 1)


def percentiles(values: Sequence[float]) -> list[float]:
    """The share of the values that lie below each one, with equal ones counted as half."""
    return [float(rank) / len(values) for rank in _ranks(_codes(values))]


def _codes(values: Sequence[float] | Sequence[str]) -> Codes:
    return numpy.unique(values, return_inverse=True)[1]


def _ranks(codes: Codes) -> NDArray[numpy.float64]:
    counts = numpy.bincount(codes)
    return numpy.asarray((counts.cumsum() - counts / 2)[codes], float)


def _rank_correlation(x: Codes, y: Codes) -> float:
    a, b = _ranks(x) - len(x) / 2, _ranks(y) - len(y) / 2
    return float(a @ b) / math.sqrt(float(a @ a) * float(b @ b))


def _jackknife_error(
    coefficient: Callable[[Codes, Codes], float], x: Codes, y: Codes, prompts: Sequence[str]
) -> float | None:
    """None with too few prompts, or if a side would not vary without one of them."""
    batches = _codes(prompts) % _MOST_BATCHES
    count = int(batches.max()) + 1
    if count < FEWEST_PROMPTS:
        return None
    without = []
    for batch in range(count):
        a, b = x[batches != batch], y[batches != batch]
        if a.min() == a.max() or b.min() == b.max():
            return None
        without.append(coefficient(a, b))
    return math.sqrt((count - 1) * float(numpy.var(without)))


def _critical_t(prompts: int) -> float:
    return float(stdtrit(min(prompts, _MOST_BATCHES) - 1, 1 - SIGNIFICANT / 2))
