"""Means with their 95% intervals and p values. SciPy is imported only when there is one to give."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

SIGNIFICANT = 0.05
FEWEST_UNITS = 3
"""With two values, an interval rests on a single difference between them."""
FEWEST_CLUSTERS = 5
"""A cluster of a few trials has a coarse rate, so it takes more of them."""
_ROUNDING = 1e-12
_Z = NormalDist().inv_cdf(1 - SIGNIFICANT / 2)

Repeats = Sequence[float]
"""The values of one prompt's runs in one group. There is at least one."""


class Pair(NamedTuple):
    """Like runs of a group and of the baseline. The gaps of one prompt's pairs are averaged."""

    prompt: str
    own: Repeats
    base: Repeats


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

    def with_second_test(self, p_value: float, ends: Sequence[float] = ()) -> "Estimate":
        """The larger of the two p values, and an interval that covers both tests' own.

        If the second test finds nothing, the interval reaches to 0, so it never contradicts p.
        """
        if self.low is None or self.high is None:
            return self
        ends = [self.low, self.high, *ends, *(() if is_significant(p_value) else (0,))]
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

    error, critical = _standard_error(values), _critical_t(len(values))
    low, high = mean - critical * error, mean + critical * error
    return Estimate(mean, len(values), low, high, _p_of_t(mean / error, len(values)))


def rate_estimate(prompts: Sequence[Repeats]) -> Estimate:
    """The mean over prompts of a metric of 0 and 1, with Wilson's interval and no p.

    Repeats add to the count of prompts only as far as they behave like independent runs.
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


def mean_gap(pairs: Sequence[Pair]) -> Estimate:
    """The mean over prompts of a group's lead on the baseline, with a paired t test.

    Where all gaps are the same, p is the sign test's and there is no interval.
    """
    gaps = _gaps(pairs)
    scale = max(abs(value) for _, own, base in pairs for value in (*own, *base))
    found = estimate(gaps, scale=scale)
    moved = sum(abs(gap) > scale * _ROUNDING for gap in gaps)
    all_one_way = min(2 * 0.5**moved, 1)
    if found.p_value is None:
        return found._replace(p_value=all_one_way) if moved >= FEWEST_UNITS else found
    found = _allowing_for_skew(found, _standard_error(gaps), _skew_by_chance(pairs, scale))
    # Ties show a coarse metric, such as a rating. Four changed ones are four tosses of a coin.
    return found.with_second_test(all_one_way) if moved < len(gaps) else found


def rate_gap(pairs: Sequence[Pair]) -> Estimate:
    """The same for a metric of 0 and 1. The interval leaves out 0 just when p is significant.

    With one run a side, p is that of McNemar's exact test. The exact test takes repeats for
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
    centre, error = fmean(padded), _standard_error(padded)
    margin = _critical_t(len(padded)) * error
    low, high = min(centre - margin, gap), max(centre + margin, gap)

    has_repeats = sum(len(own) + len(base) for _, own, base in pairs) > 2 * len(gaps)
    p_value = _p_of_t(centre / error, len(padded)) if has_repeats else 0
    found = Estimate(gap, len(gaps), low, high, p_value).within(-1, 1)
    return found.with_second_test(_exact_p(pairs, upwards=gap > 0) if gap else 1.0)


def _gaps(pairs: Sequence[Pair]) -> list[float]:
    """One for each prompt."""
    by_prompt = defaultdict(list)
    for prompt, own, base in pairs:
        by_prompt[prompt].append(fmean(own) - fmean(base))
    return [fmean(gaps) for gaps in by_prompt.values()]


def _allowing_for_skew(found: Estimate, error: float, skew: float) -> Estimate:
    """The t test, with Hall's transformation of it as a second test.

    One run of a skewed metric, such as cost, usually lies below the mean of ten. So unequal
    repeats skew the gaps, and the t test alone claims too much.
    """
    if abs(skew) < 1e-6:
        return found
    t, critical = found.mean / error, _critical_t(found.units)
    unskewed = ((1 + skew * t / 3) ** 3 - 1) / skew + skew / 6
    ends = [
        found.mean - error * 3 / skew * (math.cbrt(1 + skew * (end - skew / 6)) - 1)
        for end in (critical, -critical)
    ]
    return found.with_second_test(_p_of_t(unskewed, found.units) if unskewed * t > 0 else 1.0, ends)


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


def _skew_by_chance(pairs: Sequence[Pair], scale: float) -> float:
    """The skewness of the mean gap, were each prompt's runs dealt to the two sides at random.

    It is 0 where both sides have as many repeats.
    """
    sharing = Counter(pair.prompt for pair in pairs)
    second = third = 0.0
    for prompt, own, base in pairs:
        values = [value / scale / sharing[prompt] for value in (*own, *base)]
        mean, runs, sides = fmean(values), len(values), len(own) * len(base)
        second += runs * sum((value - mean) ** 2 for value in values) / (sides * (runs - 1))
        if lacking := len(base) - len(own):
            cubes = sum((value - mean) ** 3 for value in values)
            third += runs**2 * lacking * cubes / (sides**2 * (runs - 1) * (runs - 2))
    return third / math.sqrt(second) ** 3


def _mean(values: Sequence[float], scale: float) -> float:
    """It is 0 where only rounding says otherwise."""
    mean = fmean(values)
    return mean if abs(mean) > scale * _ROUNDING else 0.0


def _standard_error(values: Sequence[float]) -> float:
    mean, count = fmean(values), len(values)
    return math.hypot(*(value - mean for value in values)) / math.sqrt(count * (count - 1))


def _critical_t(count: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 1 - SIGNIFICANT / 2))


def _p_of_t(t: float, count: int) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(count - 1, -abs(t)))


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
