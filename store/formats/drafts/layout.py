"""Where a log's tasks are, and the messages that then turn up in them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.formats.drafts import vocabulary as words
from slowtui.store.formats.drafts.messages import MessagePath, all_series, council, count_debates
from slowtui.store.formats.drafts.splits import Split, find_split
from slowtui.store.formats.drafts.trails import (
    Certainty,
    Trail,
    columns_of,
    is_name,
    is_speaker_key,
    named_field,
    path_of,
    prose_size,
    speaker_field,
    trails,
    with_cast,
)
from slowtui.store.formats.drafts.vocabulary import snake_case, words_of
from slowtui.store.formats.mapped.paths import escape

_MOST_TASKS = 30
_MOST_VALUES = 20_000  # of all those tasks
_DEEPEST_TASKS = 3
_FEW = 0.2
_ROUND_FIELD = re.compile(r"(round|turn)(_(id|no|num|number|index|idx))?")
_TASK_FIELD = re.compile(
    r"(debate|task|question|problem|session|conversation|run|case|sample|item|topic|motion|claim)"
    r"(_(id|no|num|number|index|idx|text))?|q?id"
)


class Layout(NamedTuple):
    tasks_rule: str | None
    task_rule: str | None
    tasks: list[list[Trail]]
    """Those that were examined. With a `task_rule` there is one, the list of all rows."""
    candidates: list[MessagePath]
    chosen: list[MessagePath]
    split: Split | None = None


def find_layout(log: Any) -> Layout | None:
    """None if the log holds no messages of different speakers."""
    found = []
    for way in _ways_to_cut(log):
        if layout := _best_reading(*way):
            if _share_of_debates(layout) > _FEW:
                return layout
            found.append(layout)
    return next(iter(found), None)


def _best_reading(tasks_rule: str | None, task_rule: str | None, tasks: list[Any]) -> Layout | None:
    layouts = (_read(tasks_rule, task_rule, _trails_of(tasks, short)) for short in (False, True))
    best = max(layouts, key=_size)
    cast = {name for series in best.chosen for name in series.speakers}
    if any(not t[-1].speaker and t[-1].key in cast for task in best.tasks for t in task):
        best = _read(tasks_rule, task_rule, [[with_cast(t, cast) for t in ts] for ts in best.tasks])
    is_sure = any(not series.is_by_position for series in best.chosen)
    split = find_split(best.tasks)
    if split and (not is_sure or split.size > 3 * _size(best)):
        return best._replace(chosen=[], split=split)
    return best if best.chosen else None


def _size(layout: Layout) -> int:
    return sum(series.size for series in layout.chosen)


def _share_of_debates(layout: Layout) -> float:
    """Where it is small, the supposed tasks are more likely the events of one."""
    if layout.split:
        having = sum(layout.split.place in map(path_of, task) for task in layout.tasks)
        return having / len(layout.tasks)
    return count_debates(layout.chosen) / len(layout.tasks)


def _read(tasks_rule: str | None, task_rule: str | None, tasks: list[list[Trail]]) -> Layout:
    candidates = all_series(tasks)
    return Layout(tasks_rule, task_rule, tasks, candidates, council(candidates))


def _trails_of(tasks: Sequence[Any], short_names: bool) -> list[list[Trail]]:
    """Of tasks from all over the sample, since a log may change its layout as it goes."""
    found, room = [], _MOST_VALUES
    for task in tasks[:: -(-len(tasks) // _MOST_TASKS)]:
        found.append(list(islice(trails(task, short_names=short_names), _MOST_VALUES)))
        if (room := room - len(found[-1])) <= 0:
            break
    return found


def _ways_to_cut(log: Any) -> Iterator[tuple[str | None, str | None, list[Any]]]:
    """The `tasks` and `task` rules, and the tasks that they give. The likeliest comes first."""
    if not log or not isinstance(log, dict | list):
        return
    if isinstance(log, dict):
        yield from ((path, None, tasks) for path, tasks in _nested_tasks([log], []))
        yield None, None, [log]
        return
    yield from ((path, None, tasks) for path, tasks in _nested_tasks(log, ["*"]))
    rows = [row for row in log if isinstance(row, dict)]
    column = _task_column(rows)
    as_rows = (None, escape(column), [log]) if column else ("", None, [log])
    if _are_turns(rows) and (column or not _differ_in_question(rows)):
        yield as_rows
    yield None, None, log
    if column or not _differ_in_question(rows):
        yield as_rows


def _nested_tasks(holders: list[Any], path: list[str]) -> Iterator[tuple[str, list[Any]]]:
    """Collections below the holders whose items look like tasks, the deepest first."""
    records = [holder for holder in holders if isinstance(holder, dict)]
    if len(path) >= _DEEPEST_TASKS or not records:
        return
    columns = columns_of(records)
    values = [value for record in records for value in record.values()]
    if _are_keyed_tasks(list(columns), values, is_top=not path):
        below = [*path, "{question}" if _are_questions(list(columns)) else "*"]
        yield from _nested_tasks(values, below)
        rows = [row for value in values if isinstance(value, list) for row in value]
        if rows and all(isinstance(row, dict) for row in rows) and not _are_turns(rows):
            yield ".".join([*below, "*"]), rows
        yield ".".join(below), values
        return
    for key, inner in columns.items():
        if is_speaker_key(key) or words_of(key) & (words.ROUND | words.ASIDE | words.PROMPT):
            continue
        items = [item for each in inner if isinstance(each, list) for item in each]
        rows = [item for item in items if isinstance(item, dict)]
        is_called_tasks = len(records) == 1 and key.endswith("s") and words_of(key) & words.TASKS
        if rows and not _are_turns(rows) and (is_called_tasks or _differ_in_question(rows)):
            yield from _nested_tasks(rows, [*path, escape(key), "*"])
            yield ".".join([*path, escape(key), "*"]), rows
        elif not items:
            yield from _nested_tasks(inner, [*path, escape(key)])


def _are_keyed_tasks(keys: list[str], values: list[Any], *, is_top: bool) -> bool:
    if not keys or not all(isinstance(value, dict | list) for value in values):
        return False
    if _are_questions(keys):
        return True
    if len(keys) < 2 or any(is_speaker_key(k) or words_of(k) & words.ROUND for k in keys):
        return False
    records = [value for value in values if isinstance(value, dict)]
    if len(records) < len(values):
        return is_top and not records and not words_of(" ".join(keys)) & words.CONVERSATION
    shared = set(records[0]).intersection(*records)
    are_alike = len(shared) * 2 > max(map(len, records)) and not any(map(named_field, records))
    return are_alike and (is_top or _differ_in_question(records))


def _are_questions(keys: Sequence[str]) -> bool:
    return sum(prose_size(key) > 40 or key.endswith("?") for key in keys) * 2 > len(keys)


def _differ_in_question(rows: Sequence[Json]) -> bool:
    """Whether each row has a question of its own."""
    for key, column in columns_of(rows).items():
        if words_of(key) & {"question", "topic", "problem", "motion"}:
            values = list(map(repr, column))
            if len(values) * 2 > len(rows) and len(set(values)) * 2 > len(values) > 1:
                return True
    return False


def _are_turns(rows: Sequence[Json]) -> bool:
    """Whether the rows are single messages or rounds, and not whole debates."""
    field = speaker_field(rows)
    if field and field[1] is Certainty.NAMED:
        return True
    numbered = {key for row in rows for key in row if _ROUND_FIELD.fullmatch(snake_case(key))}
    return any(len({repr(row.get(key)) for row in rows}) > 1 for key in numbered)


def _task_column(rows: Sequence[Json]) -> str | None:
    """The field that nearly every row has, and that divides them into the most tasks."""
    tasks = {}
    for key, column in columns_of(rows).items():
        values = [value for value in column if is_name(value) or prose_size(value)]
        is_shared = len(values) >= 0.9 * len(rows) and len(set(values)) * 2 <= len(values)
        if is_shared and _TASK_FIELD.fullmatch(snake_case(key)):
            tasks[key] = len(set(values))
    return max(tasks, key=tasks.__getitem__, default=None)
