"""Answering a query. Only the tables and columns that it names are filled."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

from slowtui.store.backends.protocol import Progress
from slowtui.store.catalog.catalog import Facts
from slowtui.store.catalog.columns import Column
from slowtui.store.catalog.fields import find_field
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.sandbox import Result, Sandbox, words_of
from slowtui.store.catalog.schema import FIELDS, PUBLIC_TABLES, REVIEWS, TASKS, PublicTable
from slowtui.store.catalog.tables import Row
from slowtui.store.sources.collection import Task, read_tasks
from slowtui.store.sources.store import Store

_VALUE_AS_A_NUMBER = re.compile(
    r"""\bvalue \s* (?: [*/+-] | (?:[<>!=]+|between|in\s*\() \s* [-.0-9] | as\s+(?:int|real|float) )
    | (?: [/+-] | [\w)]\s*\* | [0-9]\s*[<>!=]+ | (?:round|abs)\( ) \s* (?:\w+\.)? value\b""",
    re.VERBOSE | re.IGNORECASE,
)


def run_query(
    store: Store, sql: str, where: Filter, progress: Progress = lambda done, total: None
) -> Result:
    with closing(Sandbox(_schema(list(PUBLIC_TABLES.values())))) as empty:
        empty.check(sql)
    named = _named_tables(sql)
    if any(table.name == REVIEWS.name for table in named):
        store.reviews.require_readable()
    of_records = [table for table in named if table.name not in (TASKS.name, REVIEWS.name)]
    of_tasks = {column.name for t in named if t.name == TASKS.name for column in t.columns}

    def only_named_columns(facts: Facts) -> dict[str, list[Row]]:
        return {t.name: _rows(t, t.things(facts.rows[t.name])) for t in of_records}

    tasks = read_tasks(
        store,
        fields=list(filter(None, map(find_field, of_tasks))),
        tables=[table.name for table in of_records],
        keep=only_named_columns,
        where=where,
        progress=progress,
    )
    with closing(Sandbox(_schema(named))) as sandbox:
        for table in named:
            sandbox.insert(table.name, _with_task_ids(table, tasks))
        result = sandbox.run(sql)
    if {FIELDS.name, "path"} <= words_of(sql) and _VALUE_AS_A_NUMBER.search(sql):
        result.notes.extend(_notes_on_text(sql, tasks))
    return result


def _notes_on_text(sql: str, tasks: Sequence[Task]) -> list[str]:
    """To SQLite, 'N/A' * 2 is 0 and 'N/A' > 7 is true, and that cannot be changed."""
    rows = (row for task in tasks for row in task.rows[FIELDS.name])
    texts = {path: value for path, value, *_ in rows if type(value) is str and f"'{path}'" in sql}
    return [
        f"{path} is text in some tasks, such as “{text[:40]}”. Use `number` in place of `value`."
        for path, text in texts.items()
    ]


def _named_tables(sql: str) -> list[PublicTable]:
    """The tables and columns that the query may read. A word in a comment costs only time."""
    words = words_of(sql)
    takes_all = "natural" in words or re.search(r"\*(?!\s*\))", sql)
    return [
        table._replace(columns=[c for c in table.columns if takes_all or c.name in words])
        for name, table in PUBLIC_TABLES.items()
        if name in words
    ]


def _schema(tables: Sequence[PublicTable]) -> dict[str, dict[str, str]]:
    return {
        table.name: {"task_id": "TEXT"} | {c.name: c.type.declaration for c in table.columns}
        for table in tables
    }


def _rows(table: PublicTable, things: Any) -> list[Row]:
    values = [_stored_value(column) for column in table.columns]
    return [tuple([value(thing) for value in values]) for thing in things]


def _stored_value(column: Column[Any]) -> Callable[[Any], Any]:
    if (stored := column.type.stored) is None:
        return column.value
    return lambda thing: None if (value := column.value(thing)) is None else stored(value)


def _with_task_ids(table: PublicTable, tasks: Sequence[Task]) -> Iterator[Row]:
    for summary, rows in tasks:
        if table.name == REVIEWS.name:
            own: Sequence[Row] = [] if summary.review.is_empty else _rows(table, [summary.review])
        else:
            own = _rows(table, [summary]) if table.name == TASKS.name else rows[table.name]
        yield from ((summary.task_id, *row) for row in own)
