"""How each model behaves as an agent, summed over runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.stats import group_tasks
from slowtui.store.derive.behaviour import Conduct, Copying
from slowtui.store.model.call import ModelResult
from slowtui.store.model.summary import Summary
from slowtui.store.sources.collection import Task


@dataclass(frozen=True)
class Behaviour:
    model: str
    tasks: list[Summary]
    result: ModelResult
    conduct: Conduct
    copied_by: dict[str, float]
    """How many times each model took its wording, the keenest first."""


def behaviours(tasks: Sequence[Task]) -> list[Behaviour]:
    """The tasks' summaries must have their results by model."""
    counts = defaultdict(list)
    copies: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for task in tasks:
        for model, *figures in task.rows["conduct"]:
            counts[model].append(figures)
        for row in map(Copying._make, task.rows["copying"]):
            copies[row.author][row.copier] += row.steps

    return [
        Behaviour(
            model=group.key,
            tasks=group.tasks,
            result=group.result,
            conduct=Conduct(group.key, *map(sum, zip(*counts[group.key], strict=True))),
            copied_by=dict(sorted(copies[group.key].items(), key=lambda item: -item[1])),
        )
        for group in group_tasks((task.summary for task in tasks), FIELDS["model"])
        if group.key
    ]
