"""What sets tasks apart, beside the grouping: the council, a setting, the analyst or a file."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from slowtui.store.base.ids import content_key
from slowtui.store.base.jsontext import leaves
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.table import Table
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.questions.groups import COUNCIL_SIZES, PARTS_OF_A_CONFIGURATION
from slowtui.store.sources.collection import Task

Values = Mapping[str, Hashable]
"""A value for each task that has one, by task id."""


class Condition(NamedTuple):
    values: Values
    is_planned: bool = True
    """If not, it may be a result of the task. Pairing tasks by a result would hide a true gap."""


Conditions = dict[str, Condition]
"""By name."""

ANALYST, TEMPERATURE = "analyst", "temperature"
FILE, START_OF_FILE = "file", "start of file name"
_MOST_VALUES = 8
_WHOLE_CONFIGURATION = ("configuration", "label")
_INCLUDE_THE_ANALYST = ("cost", "tokens", "duration")

# What the last part of a stored field's path tells about it.
_NAMES_ITS_OWNER = re.compile(r"config\.(label|name|title|about|description|notes?|comment)")
_COUNTS_REPEATS = re.compile(
    r".*seed.*|.*\.(index|idx|pid|(repeat|repetition|replicate|rep|trial|attempt|run|job)"
    r"_?(id|index|idx|number|num|no)?)",
    re.IGNORECASE,
)
_NAMES_A_SETTING = re.compile(
    "temperature|top_?[pk]|max_tokens|budget|effort|shots|version|template|variant", re.IGNORECASE
)


class Setting(NamedTuple):
    name: str
    """A stored field's path, such as task.template, or else `ANALYST` or `TEMPERATURE`."""
    value: str | float
    """As `comparable` gives it."""


def _settings(run: Run) -> Iterator[Setting]:
    """What was set before a task began. Lists are left out: they differ with the council's size."""
    stored = {"task": run.read_setup().get("task"), "config": run.settings}
    for path, value in leaves(stored, ""):
        if isinstance(value, str | int | float) and "[" not in path:
            yield Setting(path, comparable(value))

    used = {comparable(proposal.llm.settings.get(TEMPERATURE)) for proposal in run.proposals}
    if temperatures := sorted(each for each in used if isinstance(each, float)):
        only = temperatures[0] if len(temperatures) == 1 else temperatures
        yield Setting(TEMPERATURE, comparable(only))
    if run.analyses:
        newest = run.analyses[0]
        version = newest.stored.get("analyst_version") if isinstance(newest.stored, dict) else None
        yield Setting(ANALYST, comparable([newest.llm.model, version]))


def comparable(value: Any) -> str | float:
    """A number as it is. Anything else is a digest, since it may be long or a secret."""
    if isinstance(value, int | float) and abs(value) < 2**53:
        return float(value)
    return content_key(repr(value))


SETUP = Table("setup", Setting, _settings, Depth.TEXT)
"""The table that `conditions_of` reads."""


def conditions_of(tasks: Sequence[Task], by: Field, metric: Field | None = None) -> Conditions:
    """What varies among the tasks, was fixed before they began, and is not part of the grouping."""
    summaries = [task.summary for task in tasks]
    stored: dict[str, dict[str, Hashable]] = defaultdict(dict)
    for task in tasks:
        for name, value in task.rows[SETUP]:
            stored[name][task.summary.task_id] = value
    for name in [name for name in stored if _COUNTS_REPEATS.fullmatch(name)]:
        del stored[name]

    found: Conditions = {}
    if by.name not in _WHOLE_CONFIGURATION:
        parts = _of_the_configuration(summaries, by, stored)
        found |= {name: Condition(values) for name, values in parts.items()}
    for name, values in sorted(stored.items()):
        if name.startswith("task.") and (condition := _of_the_task(name, values, summaries, by)):
            found[name] = condition
    if metric and (metric.name.startswith("analysis.") or metric.name in _INCLUDE_THE_ANALYST):
        found[ANALYST] = Condition(stored[ANALYST])
    return {
        name: condition
        for name, condition in found.items()
        if len(_among(condition.values, summaries)) > 1
        and not (metric and name == metric.name)
        and not _is_the_grouping(name, condition.values, summaries, by)
    }


def mixed(conditions: Conditions, sets: Iterable[Sequence[Summary]]) -> list[str]:
    """The conditions that vary within some set of tasks which are taken for repeats."""
    repeats = list(sets)
    return [
        name
        for name, condition in conditions.items()
        if any(len(_among(condition.values, tasks)) > 1 for tasks in repeats)
    ]


def _of_the_configuration(
    tasks: Sequence[Summary], by: Field, stored: Mapping[str, Values]
) -> dict[str, Values]:
    is_part = by.name in PARTS_OF_A_CONFIGURATION or by.name.startswith("config.")
    found = _of_files(tasks, by, is_part=is_part)
    keyed = {task.task_id: task.configuration_key for task in tasks if not _is_named_by_file(task)}
    if not is_part:
        found["configuration"] = keyed

    configurations = _split(tasks, lambda task: task.configuration_key)
    for name in ("model", *COUNCIL_SIZES):
        values = _as_planned(
            {task.task_id: FIELDS[name].value(task) for task in tasks}, configurations
        )
        # Where tasks stop once the agents agree, their rounds and voters are results.
        if name in ("model", "agents") or _is_constant(values, configurations):
            found[name] = values
    if by.name != "model":  # some models take no temperature
        found[TEMPERATURE] = _as_planned(stored.get(TEMPERATURE, {}), configurations)
    for name, values in sorted(stored.items()):
        is_setting = name.startswith("config.") and not _NAMES_ITS_OWNER.fullmatch(name)
        if is_setting and (is_part or not keyed) and _is_constant(values, configurations):
            found[name] = values
    return found


def _as_planned(values: Values, configurations: Iterable[Sequence[Summary]]) -> Values:
    """A task that broke off shows only part of its council, so it takes a completed one's value."""
    planned = {}
    for tasks in configurations:
        whole = next((task for task in tasks if task.state == "complete"), tasks[0])
        for task in tasks:
            planned[task.task_id] = values.get(
                (task if task.state == "complete" else whole).task_id
            )
    return planned


def _of_files(tasks: Sequence[Summary], by: Field, *, is_part: bool) -> dict[str, Values]:
    """Where a file is the configuration, its name stands in for whatever it does not record."""
    tasks = [task for task in tasks if _is_named_by_file(task) and not (is_part and task.models)]
    labels = {task.task_id: task.label for task in tasks}
    if by.name == "source" and _is_constant(labels, _split(tasks, by.shown)):
        return {}
    words = {task.task_id: _words_in(task.label, by.name, by.shown(task)) for task in tasks}

    # As many words as tell apart the files that a group pools. They often name the model.
    cells = _split(tasks, lambda task: (by.shown(task), task.prompt_key))
    pools = {frozenset(words[task.task_id] for task in cell) for cell in cells}
    length = 0
    while any(len({name[:length] for name in pool}) < len(pool) for pool in pools):
        length += 1
    return {FILE: words, START_OF_FILE: {task: name[:length] for task, name in words.items()}}


def _words_in(label: str, field: str, value: str) -> tuple[str, ...]:
    """The words of a file's name, less those that give its group, such as agents3 or 3_agents."""
    noun, number = re.escape(field.removesuffix("s")), re.escape(value)
    group = rf"{noun}s?[-_=]?{number}(?!\d)|(?<!\d){number}[-_]?{noun}s?"
    words = re.split(r"[_/\s]", re.sub(group, "_", label, flags=re.IGNORECASE))
    return tuple(filter(None, words))


def _is_named_by_file(task: Summary) -> bool:
    """A file of many tasks gives them their label, and its path opens their keys."""
    return bool(task.label) and not task.format.has_plans and task.key.startswith(task.label)


def _of_the_task(
    name: str, values: Values, tasks: Sequence[Summary], by: Field
) -> Condition | None:
    """A task's own fields also hold its name, its error and its results, which are no settings."""
    completed = [task for task in tasks if task.state == "complete"]
    taken = _among(values, completed) - {None}
    if not 0 < len(taken) <= min(_MOST_VALUES, len(tasks) // 2):
        return None
    if _NAMES_A_SETTING.search(name):
        return Condition(values)

    cells = _split(completed, lambda task: (by.shown(task), task.prompt_key))
    plans = {(by.shown(cell[0]), frozenset(_among(values, cell))) for cell in cells}
    is_same_on_every_prompt = len(plans) == len({group for group, _ in plans})
    batches = _split(completed, lambda task: (task.source, task.configuration_key))
    is_planned = is_same_on_every_prompt or _is_constant(values, batches)
    if any(isinstance(value, str) for value in taken):
        return Condition(values, is_planned)
    counts_repeats = len(cells) < len(completed) == sum(len(_among(values, c)) for c in cells)
    return Condition(values) if is_planned and not counts_repeats else None


def _is_the_grouping(name: str, values: Values, tasks: Sequence[Summary], by: Field) -> bool:
    """Whether it is the grouping by another name, as config.num_rounds is for rounds."""
    grouped = COUNCIL_SIZES if by.name == "council" else (by.name,)
    if name in grouped:
        return True
    if name in FIELDS and by.name in FIELDS and {name, by.name} != {"agents", "voters"}:
        return False
    completed = [task for task in tasks if task.state == "complete"]
    if not _is_constant(values, _split(completed, by.shown)):
        return False
    if any(_is_about(name, field) or _is_about(field, name) for field in grouped):
        return True
    own = by.shown if by.units is None else by.value
    return all(
        values.get(task.task_id) in (own(task), comparable(own(task)))
        for task in completed
        if own(task) is not None
    )


def _is_about(path: str, field: str) -> bool:
    """Whether a stored field's path names something that slowtui reads from the task itself."""
    return field in (*COUNCIL_SIZES, "model", TEMPERATURE) and field.removesuffix("s") in path


def _split(tasks: Iterable[Summary], key: Callable[[Summary], Hashable]) -> list[list[Summary]]:
    sets = defaultdict(list)
    for task in tasks:
        sets[key(task)].append(task)
    return list(sets.values())


def _is_constant(values: Values, sets: Iterable[Sequence[Summary]]) -> bool:
    """Whether it takes one value in each set."""
    return all(len(_among(values, tasks)) == 1 for tasks in sets)


def _among(values: Values, tasks: Iterable[Summary]) -> set[Hashable]:
    return {values.get(task.task_id) for task in tasks}
