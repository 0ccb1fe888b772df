"""Finding the tasks in a log's records, and the ids that they go by.

A record is an item of a list, a line, a row or a whole file. It holds entries. A task is one
entry or, where the mapping joins rows, all those that `RowTasks` gives one key.
"""

import re
from dataclasses import dataclass
from sys import intern
from typing import Any

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import Json, LongNumber, as_text
from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.messages import texts_of, value_of
from slowtui.store.formats.mapped.paths import PathMatch, Trail, children, opened

Entry = PathMatch
"""Its trail starts at the file, and its captures are those of the rule `tasks`."""

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?")


def entries_of(mapping: Mapping, record: Any, trail: Trail = ()) -> list[Entry]:
    """`trail` is where the record is in its file: `(n,)` for the n-th item, line or row."""
    if "tasks" not in mapping.paths:
        if isinstance(record, list) and not trail:
            return [Entry(item, {}, (number,)) for number, item in enumerate(record)]
        return [Entry(record, {}, trail)]
    file = record
    for key in reversed(trail):
        file = {str(key): file}
    found = (each for path in mapping.paths["tasks"] for each in path.find(file, {}))
    return [
        Entry(each.value, each.captures, (*trail, *each.trail[len(trail) :]))
        for each in found
        if each.value is not None
    ]


def task_key(mapping: Mapping, row: Entry) -> str:
    """A row's value of the rule `task`. Raises RefusedError if it has none."""
    if key := as_text(value_of(mapping, "task", row)):
        return key
    raise RefusedError(f"it has no “{mapping.paths['task'][0].text}”, which names its task")


@dataclass(slots=True)
class _Progress:
    """Who has spoken in a task's first round, and who in another. Tuples take little memory."""

    first_round: Any = None
    in_first_round: tuple[str, ...] = ()
    in_another: tuple[str, ...] = ()
    repeats: int = 0


class RowTasks:
    """Says which task each row of a file is of. It must be shown them in the file's order.

    Rows with one `task` value are one task, unless they are plainly several runs of it: they
    have different labels, or an agent that has gone on from the first round begins it again.
    """

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._first_label: dict[str, str] = {}
        self._latest: dict[str, str] = {}
        self._progress: dict[str, _Progress] = {}

    def key(self, row: Entry) -> str:
        """What the rows of one task share. Raises RefusedError for a row that names no task."""
        key = task = task_key(self._mapping, row)
        if label := as_text(value_of(self._mapping, "label", row)):
            is_first = label == self._first_label.setdefault(task, intern(label))
            key = self._latest[task] = task if is_first else f"{task}\0{label}"
        elif task in self._latest:
            key = self._latest[task]
        repeats = self._repeats(key, row)
        return f"{key}\0\0{repeats}" if repeats else key

    def _repeats(self, key: str, row: Entry) -> int:
        mapping, progress = self._mapping, self._progress.get(key)
        text = next(texts_of(mapping, row), None)
        round_ = text and value_of(mapping, "round", row, text)
        if round_ is None:
            return progress.repeats if progress else 0
        agent = as_text(value_of(mapping, "agent", row, text))
        agent = intern(agent or as_text(value_of(mapping, "model", row, text)))
        if progress is None:
            progress = self._progress[key] = _Progress(round_)
        if round_ != progress.first_round:
            progress.in_another = _with(progress.in_another, agent)
        elif agent in progress.in_first_round and agent in progress.in_another:
            progress.in_first_round, progress.in_another = (agent,), ()
            progress.repeats += 1
        else:
            progress.in_first_round = _with(progress.in_first_round, agent)
        return progress.repeats


def _with(agents: tuple[str, ...], agent: str) -> tuple[str, ...]:
    """A task with more agents than that is refused when it is read."""
    return agents if agent in agents or len(agents) > MAX_RECORDS else (*agents, agent)


def task_id(mapping: Mapping, first: Entry) -> str:
    """A hash of what is stored, so that neither a move nor a new rule changes it.

    A task that can grow is known by how it begins: its first row, or a whole file's first message.
    """
    keys = [key for key in first.trail if isinstance(key, str)]
    is_whole_file = not first.trail and not mapping.joins_rows
    return content_id(keys, _beginning(mapping, first) if is_whole_file else first.value)


def repeat_id(first_id: str, earlier: int) -> str:
    """The id of a task whose file has that many earlier ones with the same `task_id`."""
    return content_id(first_id, earlier) if earlier else first_id


def typed_row(row: dict[str, str | None]) -> Json:
    """A row of CSV, as JSON would have it."""
    return {column: typed(cell or "") for column, cell in row.items()}


def typed(cell: str) -> Any:
    """The null, boolean or number that a text spells. 1.10 keeps its digits, and 007 is text."""
    bare = cell.strip()
    if not bare:
        return None
    if len(bare) <= len("false") and bare.lower() in ("true", "false"):
        return bare.lower() == "true"
    if _INTEGER.fullmatch(bare):
        return int(bare)
    if _DECIMAL.fullmatch(bare):
        return float(bare) if repr(float(bare)) == bare else LongNumber.of(bare)
    return cell


def _beginning(mapping: Mapping, file: Entry) -> Any:
    """The list item that has the first message or, if it is in no list, all of the file."""
    beginning = value = file.value
    first = next(texts_of(mapping, file), None)
    for key in first.trail if first else ():
        value = dict(children(opened(value)))[key]
        if isinstance(key, int):
            beginning = value
    return beginning
