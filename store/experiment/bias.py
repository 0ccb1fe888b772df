"""Whether voters lean toward the first-listed, the longest or their own model's candidate.

The ballots of one run are not independent, so the run is the unit of every interval.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slowtui.store.collection import Task
from slowtui.store.derive.leanings import Effect, Leaning, Support
from slowtui.store.experiment.estimates import Cluster, Estimate, clustered_rate, holm
from slowtui.store.model.summary import Summary


@dataclass(frozen=True)
class Bias:
    effect: Effect
    model: str | None
    """The voters' model, or None for all voters."""
    tasks: Sequence[Summary] = ()
    ballots: int = 0
    expected: float | None = None
    observed: Estimate | None = None
    """Its p is against the expected rate."""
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
    """How voters backed candidates, by the voter's model and the candidate's."""
    cells: dict[tuple[str, str], Backing] = defaultdict(Backing)
    for task in tasks:
        for row in map(Support._make, task.rows["support"]):
            cell = cells[row.voter_model, row.candidate_model]
            cell.ballots += row.ballots
            cell.chosen += row.chosen
    return dict(cells)


def _bias(tasks: Iterable[Task], effect: Effect, model: str | None) -> Bias:
    runs, clusters = [], []
    for task in tasks:
        rows = map(Leaning._make, task.rows["leanings"])
        own = [
            (row.ballots, row.observed, row.expected)
            for row in rows
            if row.effect == effect and model in (None, row.model)
        ]
        if own:
            runs.append(task.summary)
            clusters.append(Cluster(*map(sum, zip(*own, strict=True))))
    if not runs:
        return Bias(effect, model)
    ballots = sum(cluster.trials for cluster in clusters)
    expected = sum(cluster.expected for cluster in clusters) / ballots
    observed = clustered_rate(clusters, expected_is_exact=effect is not Effect.SAME_MODEL)
    return Bias(effect, model, runs, ballots, expected, observed)


def _adjusted(found: list[Bias]) -> list[Bias]:
    adjusted = holm([bias.observed and bias.observed.p_value for bias in found])
    return [replace(bias, p_adjusted=p) for bias, p in zip(found, adjusted, strict=True)]
