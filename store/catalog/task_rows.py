"""A task's fields as rows: those that the catalog caches, and those that JSON and SQL give."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from functools import cached_property, lru_cache
from sys import intern
from typing import Any, NamedTuple

from slowtui.store.catalog.fields import FIELDS, Field, Type
from slowtui.store.catalog.table import Row, Table
from slowtui.store.derive.checks import check_counts, find_problems
from slowtui.store.derive.rounds import progress
from slowtui.store.model import columns
from slowtui.store.model.agent import Agent
from slowtui.store.model.call import Totals
from slowtui.store.model.columns import Column
from slowtui.store.model.depth import Depth
from slowtui.store.model.head import Format
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Checks, Outline, Summary, cell, summarize

_COLUMN_TYPES: dict[Type, columns.ColumnType] = {
    "text": columns.TEXT,
    "answer": columns.ANSWER,
    "integer": columns.INTEGER,
    "real": columns.REAL,
    "boolean": columns.INTEGER,
    "list": columns.LIST,
    "time": columns.TIME,
    "any": columns.AS_STORED,
}


def column_of(field: Field, name: str) -> Column[Summary]:
    """A field as a column of JSON or SQL, under one of its names."""
    return Column(name, _COLUMN_TYPES[field.type], field.meaning, field.exported)


TASK_COLUMNS = [column_of(field, field.key) for field in FIELDS.values() if field.always]
"""The keys of `ls --json`, and the columns of `select * from tasks`."""


def task_columns_with(joined: Sequence[Field]) -> list[Column[Summary]]:
    """Joined fields come after them."""
    return [*TASK_COLUMNS, *(column_of(field, field.name) for field in joined)]


class _Encoding(NamedTuple):
    """How a known value goes into SQLite and comes back. Thousands of rows share a few values."""

    sql_type: str
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _as_json(build: Callable[[list[Any]], Any]) -> _Encoding:
    return _Encoding("TEXT", json.dumps, lru_cache(1024)(lambda text: build(json.loads(text))))


_TEXT = _Encoding("TEXT", str, intern)
_INTEGER = _Encoding("INTEGER", int, int)
_REAL = _Encoding("REAL", float, float)
_BOOLEAN = _Encoding("INTEGER", int, bool)
_LIST = _as_json(tuple)

_OF_ANNOTATIONS = {
    "str": _TEXT,
    "State": _TEXT,
    "int": _INTEGER,
    "float": _REAL,
    "bool": _BOOLEAN,
    "tuple[str, ...]": _LIST,
    "datetime": _Encoding("TEXT", datetime.isoformat, datetime.fromisoformat),
    "Format": _as_json(Format._make),
    "Agent": _as_json(Agent._make),
}
_OF_FIELD_TYPES: dict[Type, _Encoding] = {
    "text": _TEXT._replace(write=cell),
    "answer": _TEXT._replace(write=cell),
    "time": _TEXT,
    "integer": _INTEGER,
    "real": _REAL,
    "boolean": _BOOLEAN,
    "list": _LIST,
}
_OUTLINE = {
    attribute.name: _OF_ANNOTATIONS[str(attribute.type).removesuffix(" | None")]
    for attribute in fields(Outline)
}


class TaskTable(Table[Row]):
    """A table with one row a task: its own columns, then the fields that name the table."""

    def __init__(
        self,
        name: str,
        depth: Depth,
        own: Mapping[str, _Encoding],
        own_values: Callable[[Run], Sequence[Any]],
        effort: int = 1,
    ) -> None:
        reads_steps = depth >= Depth.STEPS
        super().__init__(
            name, tuple, lambda run: [self.row(run)], depth, effort=effort, reads_steps=reads_steps
        )
        self._own, self._own_values = own, own_values
        self._of_run = {f.name: f.of_run for f in FIELDS.values() if f.of_run and f.table == name}
        self._fields = {name: _OF_FIELD_TYPES[FIELDS[name].type] for name in self._of_run}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent only the name, as the fields' functions cannot be pickled."""
        return _task_table, (self.name,)

    @cached_property
    def sql_types(self) -> Mapping[str, str]:
        return {name: each.sql_type for name, each in {**self._own, **self._fields}.items()}

    def row(self, run: Run) -> tuple[Any, ...]:
        values = [*self._own_values(run), *(of_run(run) for of_run in self._of_run.values())]
        encodings = [*self._own.values(), *self._fields.values()]
        pairs = zip(values, encodings, strict=True)
        return tuple(None if value is None else each.write(value) for value, each in pairs)

    def own_values(self, row: Sequence[Any]) -> list[Any]:
        pairs = zip(row, self._own.values(), strict=False)
        return [None if value is None else each.read(value) for value, each in pairs]

    def field_values(self, row: Sequence[Any]) -> dict[str, Any]:
        pairs = zip(row[len(self._own) :], self._fields.items(), strict=True)
        return {name: None if value is None else each.read(value) for value, (name, each) in pairs}


def _outline(run: Run) -> list[Any]:
    summary = summarize(run)
    summary.progress = progress(run)
    return [getattr(summary, name) for name in _OUTLINE]


def _checks(run: Run) -> Checks:
    return check_counts(find_problems(run))


_TASKS = TaskTable("tasks", Depth.USAGE, _OUTLINE, _outline)
_CHECKS = TaskTable("checks", Depth.STEPS, dict.fromkeys(Checks._fields, _INTEGER), _checks)
# Following every step through a run takes about four times as long as reading it.
_OVERLAP = TaskTable("overlap", Depth.STEPS, {}, lambda run: (), effort=4)
TASK_TABLES = {table.name: table for table in (_TASKS, _CHECKS, _OVERLAP)}


def _task_table(name: str) -> TaskTable:
    return TASK_TABLES[name]


def summary_from(
    key: str, stamp: str, rows: Mapping[str, Sequence[Any]], needs: frozenset[str]
) -> Summary:
    """A summary from a task's row in "tasks", and in any other of these tables that was read.

    The totals of a format that records its calls rest on prices, and are left to the caller.
    """
    summary = Summary(*_TASKS.own_values(rows["tasks"]), key=key, stamp=stamp, filled=needs)
    if not summary.format.has_usage:
        summary.totals = Totals(calls=None, wall_seconds=summary.seconds)
    if "checks" in rows:
        summary.checks = Checks._make(_CHECKS.own_values(rows["checks"]))
    values: dict[str, Any] = {}
    for name, row in rows.items():
        values |= TASK_TABLES[name].field_values(row)
    summary.values = _shared(tuple(values.items()))
    return summary


@lru_cache(4096)
def _shared(values: tuple[tuple[str, Any], ...]) -> Mapping[str, Any]:
    """Most tasks have the same values as many others, and one mapping serves them all."""
    return dict(values)
