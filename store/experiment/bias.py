"""Whether voters lean toward the first-listed, the longest or their own model's candidate.

The ballots of one run are not independent, so the run is the unit of every interval.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slowtui.store.collection import Task
from slowtui.store.derive.leanings import Effect, Leaning, Support
from slowtui.store.experiment.estimates import Estimate, holm, pooled
from slowtui.store.model.summary import Summary

FEWEST_RUNS = 10
"""A run has few ballots, so its rate is coarse, and a t interval on fewer runs is too narrow."""


@dataclass(frozen=True)
class Bias:
    effect: Effect
    model: str | None
    """The voters' model, or None for all voters."""
    tasks: Sequence[Summary] = ()
    ballots: int = 0
    expected: float | None = None
    observed: Estimate | None = None
    """Its interval and p are those of the gap between it and the expected rate."""
    p_adjusted: float | None = None


@dataclass
class Backing:
    """One cell of the matrix of who votes for whom."""

    ballots: int = 0
    chosen: float = 0


def biases(tasks: Sequence[Task]) -> list[Bias]:
    """One for each effect, over all voters."""
    return _adjusted([_bias(tasks, effect, None) for effect in Effect])


def biases_by_model(tasks: Sequence[Task]) -> list[Bias]:
    """For each model, whether it favours itself."""
    rows = (Leaning._make(row) for task in tasks for row in task.rows["leanings"])
    models = {row.model for row in rows if row.effect == Effect.SAME_MODEL and row.model}
    return _adjusted([_bias(tasks, Effect.SAME_MODEL, model) for model in sorted(models)])


def backing(tasks: Iterable[Task]) -> dict[tuple[str, str], Backing]:
    """By the voter's model and the candidate's."""
    cells: dict[tuple[str, str], Backing] = defaultdict(Backing)
    for task in tasks:
        for row in map(Support._make, task.rows["support"]):
            cell = cells[row.voter_model, row.candidate_model]
            cell.ballots += row.ballots
            cell.chosen += row.chosen
    return dict(cells)


def _bias(tasks: Iterable[Task], effect: Effect, model: str | None) -> Bias:
    runs, ballots, gaps, expected = [], [], [], 0.0
    for task in tasks:
        rows = map(Leaning._make, task.rows["leanings"])
        if own := [row for row in rows if row.effect == effect and model in (None, row.model)]:
            runs.append(task.summary)
            ballots.append(sum(row.ballots for row in own))
            gaps.append(sum(row.observed - row.expected for row in own))
            expected += sum(row.expected for row in own)
    if not runs:
        return Bias(effect, model)

    gap = pooled(gaps, ballots)
    if len(runs) < FEWEST_RUNS:
        gap = Estimate(gap.mean, gap.units)
    rate = expected / sum(ballots)
    observed = gap.shifted(rate).within(0, 1)
    observed = observed._replace(mean=round(observed.mean, 12) + 0.0)  # no rounding below zero
    return Bias(effect, model, runs, sum(ballots), rate, observed)


def _adjusted(found: list[Bias]) -> list[Bias]:
    adjusted = holm([bias.observed and bias.observed.p_value for bias in found])
    return [replace(bias, p_adjusted=p) for bias, p in zip(found, adjusted, strict=True)]
