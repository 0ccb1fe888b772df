"""Whether voters lean toward the first-listed, the longest or their own model's candidate.

The voters of a run read the same plans, and the repeats of a prompt bring much the same plans
again. So each prompt gives one rate, the mean of its runs', and counts once.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pvariance
from typing import NamedTuple

from slowtui.store.derive.voting_bias import Effect, Leaning, Support
from slowtui.store.model.summary import Summary
from slowtui.store.questions.estimates import FEWEST_UNITS, SIGNIFICANT, Estimate, holm
from slowtui.store.sources.collection import Task

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Bias:
    effect: Effect
    model: str | None
    """The voters' model, or None for all voters."""
    tasks: Sequence[Summary] = ()
    ballots: int = 0
    expected: float | None = None
    observed: Estimate | None = None
    """Its units are prompts, and its p is against the expected rate."""
    p_adjusted: float | None = None


@dataclass
class Backing:
    """One cell of the matrix of who votes for whom."""

    ballots: int = 0
    chosen: float = 0


class Rates(NamedTuple):
    """The share of ballots that went to a kind of candidate, and the share to expect."""

    observed: float
    expected: float


def biases(tasks: Sequence[Task]) -> list[Bias]:
    """One for each effect, over all voters."""
    return _adjusted([_bias(tasks, effect, None) for effect in Effect])


def biases_by_model(tasks: Sequence[Task]) -> list[Bias]:
    """For each model, whether it favours itself."""
    models = {row.model for row in _leanings(tasks, Effect.SAME_MODEL) if row.model}
    return _adjusted([_bias(tasks, Effect.SAME_MODEL, model) for model in sorted(models)])


def unknown_orders(tasks: Iterable[Task]) -> int:
    """How many ballots made a choice among candidates whose order is unknown."""
    return sum(row.unknown for row in _leanings(tasks, Effect.FIRST_LISTED))


def backing(tasks: Iterable[Task]) -> dict[tuple[str, str], Backing]:
    """How voters backed candidates, by the voter's model and the candidate's."""
    cells: dict[tuple[str, str], Backing] = defaultdict(Backing)
    for task in tasks:
        for row in map(Support._make, task.rows["support"]):
            cell = cells[row.voter_model, row.candidate_model]
            cell.ballots += row.ballots
            cell.chosen += row.chosen
    return dict(cells)


def _leanings(tasks: Iterable[Task], effect: Effect) -> list[Leaning]:
    rows = (Leaning._make(row) for task in tasks for row in task.rows["leanings"])
    return [row for row in rows if row.effect == effect]


def _bias(tasks: Iterable[Task], effect: Effect, model: str | None) -> Bias:
    runs, all_ballots, by_prompt = [], 0, defaultdict(list)
    for task in tasks:
        rows = [row for row in _leanings([task], effect) if model in (None, row.model)]
        if ballots := sum(row.ballots for row in rows):
            observed = sum(row.observed for row in rows) / ballots
            expected = sum(row.expected for row in rows) / ballots
            by_prompt[task.summary.prompt_key].append(Rates(observed, expected))
            runs.append(task.summary)
            all_ballots += ballots
    if not runs:
        return Bias(effect, model)
    prompts = [_mean(repeats) for repeats in by_prompt.values()]
    return Bias(effect, model, runs, all_ballots, _mean(prompts).expected, _rate(effect, prompts))


def _mean(rates: Sequence[Rates]) -> Rates:
    return Rates(fmean(each.observed for each in rates), fmean(each.expected for each in rates))


def _rate(effect: Effect, prompts: Sequence[Rates]) -> Estimate:
    observed, expected = _mean(prompts)
    if len(prompts) < FEWEST_UNITS:
        return Estimate(observed, len(prompts))
    if effect is not Effect.SAME_MODEL:
        return _bounded_mean([each.observed for each in prompts], 0, 1, against=expected)

    # Here the expected rate is measured too, so it is each prompt's gap that is tested.
    # With no leaning, the widest gap that was seen might as well have gone the other way.
    gaps = [each.observed - each.expected for each in prompts]
    widest = max(map(abs, gaps))
    gap = _bounded_mean(gaps, -max(expected, widest), max(1 - expected, widest), against=0)
    return gap.converted(lambda value: value + expected).within(0, 1)._replace(mean=observed)


def _bounded_mean(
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
    if span < _ROUNDING:
        return lowest, 1
    scaled = [0, *((value - lowest) / span for value in values)]
    mean, variance = fmean(scaled), pvariance(scaled) / (len(scaled) + 1)
    size = mean * (1 - mean) / variance - 1
    shape = mean * size, (1 - mean) * size
    limit = lowest + span * float(betaincinv(*shape, SIGNIFICANT / 2))
    return limit, float(betainc(*shape, min(max((against - lowest) / span, 0), 1)))


def _adjusted(found: list[Bias]) -> list[Bias]:
    adjusted = holm([bias.observed and bias.observed.p_value for bias in found])
    return [replace(bias, p_adjusted=p) for bias, p in zip(found, adjusted, strict=True)]
