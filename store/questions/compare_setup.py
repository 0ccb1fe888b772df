"""What the views of `compare` share: its options, and the comparison that they ask for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from string import ascii_letters
from typing import TypeVar

from slowtui.store.catalog import tables
from slowtui.store.catalog.fields import FIELDS, Field, find_field
from slowtui.store.catalog.summaries import summary_of, tables_for
from slowtui.store.derive.usage import known_sum
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import (
    Cell,
)
from slowtui.store.questions import cells
from slowtui.store.questions.conditions import (
    FILE,
    START_OF_FILE,
    Conditions,
    conditions_of,
)
from slowtui.store.questions.figures import Figure, shown
from slowtui.store.questions.groups import FieldPair
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm, Contrast, GroupComparison, compare_groups
from slowtui.store.questions.question import (
    BY,
    FieldOption,
    GroupOption,
    Study,
)
from slowtui.store.sources.store import Store

T = TypeVar("T")

_SAMPLED_TASKS = 100
_LETTERS = ascii_letters.swapcase()


def likely_measures(store: Store, tasks: Sequence[Summary]) -> list[Field]:
    """What may tell a good task from a poor one, the likeliest first.

    The analyst's numbers go by how many values they take, of which a version or a flag has few.
    The truth comes before them if as many tasks have it.
    """
    sample = tasks[:: len(tasks) // _SAMPLED_TASKS + 1]
    wanted, values, scored = {*tables_for([]), tables.FIELDS}, defaultdict(list), 0
    for source in store.sources:
        keys = [task.key for task in sample if task.origin == source.number]
        for task in chain.from_iterable(source.catalog.rows(keys, wanted)):
            scored += bool(task.rows) and summary_of(task, frozenset()).correct is not None
            for path, _, number in task.rows.get(tables.FIELDS, ()):
                if path.startswith("analysis.") and "[" not in path and number is not None:
                    values[path].append(number)
    varied = [path for path in sorted(values) if len(set(values[path])) > 2]
    varied.sort(key=lambda path: -len(set(values[path])))
    is_scored = scored > 0 and (not varied or scored >= len(values[varied[0]]))
    return list(filter(None, map(find_field, ["correct", *varied] if is_scored else varied)))


METRIC = FieldOption(
    name="metric",
    help="Any field that is a number.",
    title="Metric",
    key="metric",
    only_numbers=True,
    suggest=lambda store, tasks: [*likely_measures(store, tasks), FIELDS["cost"]][0],
)
BASELINE = GroupOption(
    name="baseline",
    help="The group to hold the others against.",
    title="Baseline",
    key="baseline",
    grouping=BY,
)


def conditions_for(study: Study) -> Conditions:
    """With two fields to group by no gap is given, so none has to be doubted."""
    by = study.scope[BY]
    return {} if isinstance(by, FieldPair) else conditions_of(study.tasks, by, study.scope[METRIC])


def comparison_of(study: Study) -> tuple[GroupComparison, MetricUnits]:
    scope, conditions = study.scope, study.once(conditions_for)
    found = compare_groups(study.summaries, scope[METRIC], scope[BY], conditions, scope[BASELINE])
    return found, MetricUnits.of(scope[METRIC], found)


def clearest_first(contrast: Contrast) -> tuple[bool, float]:
    p_value = contrast.difference and contrast.difference.p_value
    return not contrast.is_claimed, 2 if p_value is None else p_value


def also_differs_in(contrast: Contrast) -> list[str]:
    names = (FILE if name == START_OF_FILE else name for name in contrast.matching.unlike)
    return list(dict.fromkeys(names))


def unanswered(tasks: Sequence[Summary]) -> int | None:
    """The replies in which no answer was found. None where no short answers are looked for."""
    return known_sum([task.unanswered for task in tasks])


def unanswered_cell(tasks: Sequence[Summary], metric: Field) -> Cell:
    """It stands beside an accuracy, and is empty for any other metric."""
    return cells.troubles(unanswered(tasks) if metric.name == "correct" else None)


def count_column(arms: Sequence[Arm], arm_of: Callable[[T], Arm]) -> Figure[T]:
    """The tasks that have the metric. For a rate it says how many of them have it, as in 23/260."""

    def count(row: T) -> Cell:
        arm = arm_of(row)
        return (
            cells.figure(len(arm.used)) if arm.yes is None else cells.out_of(arm.yes, len(arm.used))
        )

    if not any(arm.scale.is_binary for arm in arms):
        return shown("tasks", count, priority=3)
    title = "correct" if arms[0].metric.name == "correct" else "yes/tasks"
    return shown(title, count, priority=1 if mean_title(arms) == "mean" else 0)


def mean_title(arms: Sequence[Arm]) -> str:
    """Where prompts have unequal repeats, a rate's mean is not the share of its tasks."""
    is_uneven = any(len(set(map(len, arm.by_prompt.values()))) > 1 for arm in arms)
    return "prompts' mean" if is_uneven and arms[0].scale.is_binary else "mean"


def letter(number: int) -> str:
    return _LETTERS[number] if number < len(_LETTERS) else f"#{number + 1}"
