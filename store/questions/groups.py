"""Tasks grouped by any field, and the spread of a figure within a group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from slowtui.store.base.text import fold
from slowtui.store.catalog.fields import Field, sort_value
from slowtui.store.model.call import ModelResult
from slowtui.store.model.summary import Summary

COUNCIL_SIZES = ("agents", "rounds", "voters")
PARTS_OF_A_CONFIGURATION = (*COUNCIL_SIZES, "council", "model", "format")


class Spread(NamedTuple):
    median: float | None = None
    min: float | None = None
    max: float | None = None
    tasks: int = 0
    """How many tasks the figures rest on."""
    partial: int = 0
    """How many of those lack some calls. If any do, each figure is a lower bound."""

    @staticmethod
    def of(totals: Iterable[tuple[float | None, int]]) -> "Spread":
        """The spread, given each task's figure and the number of calls that it lacks."""
        known = [(figure, lacking) for figure, lacking in totals if figure is not None]
        if not known:
            return Spread()
        figures, partial = [figure for figure, _ in known], sum(bool(n) for _, n in known)
        return Spread(median(figures), min(figures), max(figures), len(known), partial)


@dataclass(frozen=True)
class Group:
    key: str
    """It is empty for the tasks that have no value."""
    name: str
    tasks: list[Summary]


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldPair(Field):
    """Two fields to group by at once. A group is the tasks with one value of each."""

    first: Field
    second: Field

    @staticmethod
    def of(first: Field, second: Field) -> "FieldPair":
        name = f"{first.name} × {second.name}"
        return FieldPair(name, "text", "Both fields", first=first, second=second)


def single_fields(field: Field) -> list[Field]:
    return [field.first, field.second] if isinstance(field, FieldPair) else [field]


def spelled(group: Group, by: Field) -> str:
    """A bare number would not read as a group's name."""
    return group.name if by.units is None or not group.key else f"{by.name}={group.name}"


def group_tasks(summaries: Iterable[Summary], field: Field) -> list[Group]:
    """The largest group first, but days, months and numbers in their own order.

    By model, a task belongs to each model in its council. By tag, to each of its tags.
    """
    if isinstance(field, FieldPair):
        return _crossed(list(summaries), field)
    by = field.name
    members = defaultdict(list)
    names: dict[str, str] = {}
    for task in summaries:
        for key, name in _memberships(task, field):
            members[key].append(task)
            names[key] = name or names.get(key) or key or f"unknown {by}"
    # One label may have been given to several configurations, or one name to several prompts.
    uses = Counter(names.values())
    groups = [
        Group(key, f"{name} ({key[:6]})" if uses[name] > 1 else name, members[key])
        for key, name in names.items()
    ]
    if by in ("day", "month") or field.units is not None:
        known = [group for group in groups if group.key]
        known.sort(key=lambda group: sort_value(field, group.tasks[0]))
        return known + [group for group in groups if not group.key]
    return sorted(groups, key=lambda group: (-len(group.tasks), group.name))


def separate_groups(tasks: Iterable[Summary], by: Field) -> list[Group]:
    """Groups that share no task, in an order that does not depend on their sizes.

    A task has several models, and may have several tags. Here its whole set is its group.
    """
    whole = replace(by, name=f"{by.name}s") if by.name in ("model", "tag") else by
    groups = group_tasks(tasks, whole)
    if by.name in PARTS_OF_A_CONFIGURATION:
        groups = with_broken_tasks_regrouped(groups)
    is_in_order = by.units is not None or isinstance(by, FieldPair)
    return groups if is_in_order else sorted(groups, key=lambda group: group.name)


def unknown_to_all(tasks: Sequence[Summary], by: Field) -> Iterator[str]:
    """A sentence on each field of the grouping that no task has, with any remedy."""
    for field in single_fields(by) if tasks else ():
        if any(key for task in tasks for key, _ in _memberships(task, field)):
            continue
        said = f"None of these tasks has a value for {field.name}."
        if field.name == "model":
            said += (
                " If the files are named by it, give --mapping a TOML file with a line such as"
                ' file = "{dataset}_{model}_*.json".'
                " Or --join my.csv, with the columns label and model, and group by my.model."
            )
        elif field.is_joined:
            said += " No row of the joined file gives one for them."
        yield said


def model_result(group: Group) -> ModelResult:
    """The wins and votes of the model that a group is of, added up over its tasks."""
    own = [each[1:] for task in group.tasks for each in task.results if each.model == group.key]
    return ModelResult(group.key, *map(sum, zip(*own, strict=True)))


def has_whole_rounds(task: Summary) -> bool:
    """A task that broke off has half a round. A debate that ended undecided has whole ones."""
    undecided = task.state == "failed" and not task.format.has_plans
    return task.state == "complete" or undecided


def _crossed(tasks: list[Summary], by: FieldPair) -> list[Group]:
    columns = separate_groups(tasks, by.second)
    column_of = {task.task_id: number for number, each in enumerate(columns) for task in each.tasks}
    groups = []
    for row in separate_groups(tasks, by.first):
        members = defaultdict(list)
        for task in row.tasks:
            members[column_of[task.task_id]].append(task)
        for number, own in sorted(members.items()):
            column = columns[number]
            key = f"{row.key} × {column.key}" if row.key and column.key else ""
            name = f"{spelled(row, by.first)} × {spelled(column, by.second)}"
            groups.append(Group(key, name, own))
    return groups


def with_broken_tasks_regrouped(groups: list[Group]) -> list[Group]:
    """A task that broke off in round 2 of 4 belongs with its configuration's completed tasks."""
    homes = defaultdict(set)
    for group in groups:
        for task in group.tasks:
            if task.state == "complete" and task.configuration_key:
                homes[task.configuration_key].add(group.key)
    members = defaultdict(list)
    for group in groups:
        for task in group.tasks:
            home = homes[task.configuration_key]
            members[min(home) if len(home) == 1 else group.key].append(task)
    return [replace(group, tasks=members[group.key]) for group in groups if members[group.key]]


def _memberships(task: Summary, field: Field) -> list[tuple[str, str]]:
    """The key and the name of each group that a task is in."""
    if field.name == "model":
        return [(model, model) for model in task.models or [""]]
    if field.name == "tag":
        return [(fold(tag), tag) for tag in task.review.tags] or [("", "no tag")]
    if field.name == "rating" and task.review.rating is None:
        return [("", "unrated")]
    if field.name == "prompt":
        return [(task.prompt_key, task.prompt_name)]
    if field.name == "configuration":
        return [(task.configuration_key, task.label)]
    return [(field.shown(task), field.shown(task))]
