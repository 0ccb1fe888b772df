"""Means with their 95% intervals and p values. SciPy is imported only when there is one to give."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist, fmean, pvariance
from typing import NamedTuple

SIGNIFICANT = 0.05
FEWEST_UNITS = 3
"""With two values, an interval rests on a single difference between them."""
_POWER = 0.8
_ROUNDING = 1e-12
_NO_SPAN = 1e-9
_Z = NormalDist().inv_cdf(1 - SIGNIFICANT / 2)

Repeats = Sequence[float]
"""The values of one prompt's tasks in one group. There is at least one."""


class Pair(NamedTuple):
    """Like tasks of a group and of the baseline. The gaps of one prompt's pairs are averaged."""

    prompt: str
    own: Repeats
    base: Repeats


class Estimate(NamedTuple):
    """The interval and p are None where the values are too few, or all the same."""

    mean: float
    units: int
    """How many independent values it rests on: prompts, or tasks."""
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

    def with_second_test(self, p_value: float) -> "Estimate":
        """The larger of two p values. If the second is not significant, the interval reaches 0."""
        if self.low is None or self.high is None:
            return self
        ends = [self.low, self.mean, self.high, *(() if is_significant(p_value) else (0,))]
        return self._replace(low=min(ends), high=max(ends), p_value=max(self.p_value or 0, p_value))


def estimate(values: Sequence[float], *, scale: float = 0) -> Estimate:
    """The mean of independent values, at least one, with a t test against zero.

    For differences, `scale` is the size of what was subtracted. It tells a real spread from the
    rounding that makes 7.3 - 6.8 differ from 5.6 - 5.1.
    """
    mean = _mean(values, scale)
    alike = math.isclose(min(values), max(values), rel_tol=1e-9, abs_tol=scale * _ROUNDING)
    if len(values) < FEWEST_UNITS or alike:
        return Estimate(mean, len(values))

    return _t_test(mean, _standard_error(values), len(values))


def rate_estimate(prompts: Sequence[Repeats]) -> Estimate:
    """The mean over prompts of a metric of 0 and 1, with Wilson's interval and no p.

    Repeats add to the count of prompts only as far as they behave like independent tasks.
    """
    means = [fmean(repeats) for repeats in prompts]
    rate, count = fmean(means), float(len(means))
    if_independent = count**2 / sum(1 / len(repeats) for repeats in prompts)
    if if_independent > count >= FEWEST_UNITS and 0 < rate < 1:
        # Korn and Graubard's effective count. `spread` is 1 where a prompt's repeats always agree.
        # A sample easily lacks the rare prompt that always fails, so one such prompt is added.
        spread = (sum((mean - rate) ** 2 for mean in means) / (rate * (1 - rate)) + 1) / count
        effective = count / spread * (_Z / _critical_t(len(means))) ** 2
        count = max(count, min(effective, if_independent))

    centre = (rate * count + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(rate * (1 - rate) * count + _Z**2 / 4) / (count + _Z**2)
    low, high = centre - half if rate > 0 else 0, centre + half if rate < 1 else 1
    return Estimate(rate, len(means), low, high)


def pooled_rate(counts: Iterable[tuple[str, float, int]]) -> Estimate:
    """All changes over all chances, with Korn and Graubard's interval. A count is a prompt, some
    of its changes and some of its chances.

    The agents of one debate move together, so chances count only as far as prompts show them to
    be independent. A sample easily lacks the rare prompt on which all move, so one is added
    that goes wholly one way or the other, as a coin does.
    """
    changes: dict[str, float] = defaultdict(float)
    chances = Counter[str]()
    for prompt, part, count in counts:
        changes[prompt] += part
        chances[prompt] += count
    total = chances.total()
    rate = min(sum(changes.values()) / total, 1)
    if len(chances) < FEWEST_UNITS:
        return Estimate(rate, len(chances))

    from scipy.special import betaincinv

    squares = sum(count**2 for count in chances.values())
    effective = total**2 / squares  # if a prompt's chances always ended alike
    if 0 < rate < 1:
        misses = sum((changes[prompt] - rate * count) ** 2 for prompt, count in chances.items())
        spread = (misses + squares / len(chances) / 4) / (rate * (1 - rate))
        effective = max(effective, min(total**2 / spread, total))
    yes, no = rate * effective, (1 - rate) * effective
    low = float(betaincinv(yes, no + 1, SIGNIFICANT / 2)) if yes else 0
    high = float(betaincinv(yes + 1, no, 1 - SIGNIFICANT / 2)) if no else 1
    return Estimate(rate, len(chances), low, high)


def mean_gap(pairs: Sequence[Pair]) -> Estimate:
    """The mean over prompts of a group's lead on the baseline, with a paired t test.

    Where all gaps are the same, p is the sign test's and there is no interval.
    """
    gaps = _gaps(pairs)
    scale = _largest(pairs)
    found = estimate(gaps, scale=scale)
    moved = sum(abs(gap) > scale * _ROUNDING for gap in gaps)
    all_one_way = min(2 * 0.5**moved, 1)
    if found.p_value is None:
        return found._replace(p_value=all_one_way) if moved >= FEWEST_UNITS else found
    error = max(_standard_error(gaps), _error_of_unequal_repeats(pairs, found.mean))
    found = _t_test(found.mean, error, len(gaps))
    # Ties show a coarse metric, such as a rating. Four changed ones are four tosses of a coin.
    return found.with_second_test(all_one_way) if moved < len(gaps) else found


def rate_gap(pairs: Sequence[Pair]) -> Estimate:
    """A group's lead in a metric of 0 and 1. The interval leaves out 0 just if p is significant.

    With one task a side, p is that of McNemar's exact test. The exact test takes repeats for
    independent, so where there are any, p is the larger of its own and the t test's.
    """
    gaps = _gaps(pairs)
    gap = _mean(gaps, scale=1)
    if len(gaps) < FEWEST_UNITS:
        return Estimate(gap, len(gaps))

    # A few changed answers understate the spread, so one prompt is added that is gained and one
    # that is lost, as Bonett and Price do. With repeats, they move by as much as prompts do.
    moved = [each**2 for each in gaps if each] or [1]
    one_run = fmean(1 / min(len(own), len(base)) for _, own, base in pairs) * len(gaps) / len(pairs)
    step = max(math.sqrt(fmean(moved)), one_run)
    padded = [*gaps, gap * (1 - step) + step, gap * (1 - step) - step]
    found = estimate(padded).within(-1, 1)._replace(mean=gap, units=len(gaps))
    if sum(len(own) + len(base) for _, own, base in pairs) == 2 * len(gaps):
        found = found._replace(p_value=None)  # with no repeats, the exact test stands alone
    return found.with_second_test(_exact_p(pairs, upwards=gap > 0) if gap else 1.0)


def moved_prompts(pairs: Sequence[Pair]) -> tuple[list[str], list[str]]:
    """The prompts on which the group is higher than the baseline, and those where it is lower."""
    gaps, rounding = _gaps_by_prompt(pairs), _largest(pairs) * _ROUNDING
    higher = [prompt for prompt, gap in gaps.items() if gap > rounding]
    return higher, [prompt for prompt, gap in gaps.items() if gap < -rounding]


def smallest_detectable(pairs: Sequence[Pair]) -> float | None:
    """The true gap that a paired t test on such prompts finds four times in five.

    It is None where the gaps are too few, or all the same, since their spread is then unknown.
    """
    gaps = _gaps(pairs)
    if estimate(gaps, scale=_largest(pairs)).p_value is None:
        return None

    from scipy.special import stdtrit

    return (_critical_t(len(gaps)) + float(stdtrit(len(gaps) - 1, _POWER))) * _standard_error(gaps)


def bounded_mean(
    values: Sequence[float], lowest: float, highest: float, *, against: float
) -> Estimate:
    """The mean of values that lie between two bounds, by Gaffke's test.

    Where voters agree, a prompt's rate is near 0 or 1. A few prompts may then all look alike by
    chance, and a t test takes that for certainty. So each end of this interval allows for one
    more value, at that end's bound. On values of 0 and 1 it is the exact binomial interval.
    """
    low, p_above = _lower_limit(values, lowest, against)
    mirrored, p_below = _lower_limit([-value for value in values], -highest, -against)
    return Estimate(fmean(values), len(values), low, -mirrored, min(2 * p_above, 2 * p_below, 1))


def _lower_limit(values: Sequence[float], lowest: float, against: float) -> tuple[float, float]:
    """The interval's lower end, and the one-sided p for a mean above `against`.

    Both come from the mean of the values and `lowest` under random (Dirichlet) weights, for which
    the beta distribution with the same range, mean and variance stands in.
    """
    from scipy.special import betainc, betaincinv

    span = max(values) - lowest
    if span < _NO_SPAN:
        return lowest, 1
    scaled = [0, *((value - lowest) / span for value in values)]
    mean, variance = fmean(scaled), pvariance(scaled) / (len(scaled) + 1)
    size = mean * (1 - mean) / variance - 1
    shape = mean * size, (1 - mean) * size
    limit = lowest + span * float(betaincinv(*shape, SIGNIFICANT / 2))
    return limit, float(betainc(*shape, min(max((against - lowest) / span, 0), 1)))


def _gaps(pairs: Sequence[Pair]) -> list[float]:
    """One for each prompt."""
    return list(_gaps_by_prompt(pairs).values())


def _gaps_by_prompt(pairs: Sequence[Pair]) -> dict[str, float]:
    by_prompt = defaultdict(list)
    for prompt, own, base in pairs:
        by_prompt[prompt].append(fmean(own) - fmean(base))
    return {prompt: fmean(gaps) for prompt, gaps in by_prompt.items()}


def _largest(pairs: Sequence[Pair]) -> float:
    return max(abs(value) for _, own, base in pairs for value in (*own, *base))


def _exact_p(pairs: Sequence[Pair], *, upwards: bool) -> float:
    """Twice the chance of so high (or low) a total, were each prompt's ones dealt at random.

    The group's share of a prompt's ones is then hypergeometric, and its total is their sum.
    """
    import numpy

    chances, observed = numpy.ones(1), 0
    for _, own, base in pairs:
        ones = round(sum(own) + sum(base))
        fewest, most = max(ones - len(base), 0), min(ones, len(own))
        if fewest < most:
            deals = math.comb(len(own) + len(base), ones)
            shares = [
                math.comb(len(own), share) * math.comb(len(base), ones - share) / deals
                for share in range(fewest, most + 1)
            ]
            chances = numpy.convolve(chances, shares)
            observed += round(sum(own)) - fewest
    tail = chances[observed:] if upwards else chances[: observed + 1]
    return min(2 * float(tail.sum()), 1.0)


def _error_of_unequal_repeats(pairs: Sequence[Pair], gap: float) -> float:
    """The standard error that the tasks' own noise gives the mean gap, on lopsided pairs.

    A skewed metric, such as cost, has rare large values. A side with one task a prompt often has
    none, and then looks steadily lower than a side with ten. Those ten show how far tasks vary.
    Up to two tasks against one, the plain t test holds.
    """
    sharing = Counter(pair.prompt for pair in pairs)
    errors = [
        _standard_error([*(value - gap for value in own), *base])
        * (len(own) + len(base))
        / (math.sqrt(len(own) * len(base)) * sharing[prompt])
        for prompt, own, base in pairs
        if len(own) > 2 * len(base) or len(base) > 2 * len(own)
    ]
    return math.hypot(*errors) / len(sharing)


def _mean(values: Sequence[float], scale: float) -> float:
    """It is 0 where only rounding says otherwise."""
    mean = fmean(values)
    return mean if abs(mean) > scale * _ROUNDING else 0.0


def _standard_error(values: Sequence[float]) -> float:
    mean, count = fmean(values), len(values)
    return math.hypot(*(value - mean for value in values)) / math.sqrt(count * (count - 1))


def _t_test(mean: float, error: float, count: int) -> Estimate:
    from scipy.special import stdtr

    margin = _critical_t(count) * error
    p_value = float(2 * stdtr(count - 1, -abs(mean / error)))
    return Estimate(mean, count, mean - margin, mean + margin, p_value)


def _critical_t(count: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 1 - SIGNIFICANT / 2))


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
