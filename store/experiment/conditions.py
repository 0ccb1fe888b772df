"""What else sets runs apart, beside the grouping: a template, a version, or the configuration."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from slowtui.store.catalog.fields import Field
from slowtui.store.collection import Task
from slowtui.store.model.summary import Summary

Conditions = dict[str, Mapping[str, str]]
"""By the name of a field, its value in each task that has one, by task id."""

_MOST_VALUES = 8
_PARTS_OF_A_CONFIGURATION = (
    *("configuration", "label", "model", "format"),
    *("agents", "rounds", "voters", "council"),
)


def conditions_of(tasks: Sequence[Task], by: Field) -> Conditions:
    """The texts that were set before the runs, and that take a few values among them.

    A text with many values is a run's own name, and a number is taken for a seed or a repeat.
    """
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for task in tasks:
        for path, value in task.rows["setup"]:
            found[path][task.summary.task_id] = value
    most = min(_MOST_VALUES, len(tasks) // 2)
    conditions: Conditions = {
        path: values
        for path, values in sorted(found.items())
        if path != by.name and len(set(values.values())) <= most
    }
    if by.name not in _PARTS_OF_A_CONFIGURATION and not by.name.startswith("config."):
        keys = {task.summary.task_id: task.summary.configuration_key for task in tasks}
        conditions = {"configuration": keys, **conditions}
    return conditions


def differing(
    conditions: Conditions, pairs: Iterable[tuple[Sequence[Summary], Sequence[Summary]]]
) -> list[str]:
    """The conditions in which the two sides of some pair are unlike."""
    sides = list(pairs)
    return [
        name
        for name, values in conditions.items()
        if any(_among(values, one) != _among(values, other) for one, other in sides)
    ]


def mixed(conditions: Conditions, sets: Iterable[Sequence[Summary]]) -> list[str]:
    """The conditions that vary within some set of runs which are taken for repeats."""
    repeats = list(sets)
    return [
        name
        for name, values in conditions.items()
        if any(len(_among(values, runs)) > 1 for runs in repeats)
    ]


def _among(values: Mapping[str, str], tasks: Iterable[Summary]) -> set[str | None]:
    return {values.get(task.task_id) for task in tasks}
