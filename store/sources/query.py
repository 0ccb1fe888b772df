"""Answering a query. It reads the cache's files in place, and fills only what it reads."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

from slowtui.store.backends.protocol import Progress
from slowtui.store.catalog.fields import Field, as_number, find_field
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.sandbox import (
    CacheLostError,
    ListedTask,
    NoSuchColumnError,
    Result,
    Sandbox,
)
from slowtui.store.catalog.schema import PUBLIC_TABLES, REVIEWS, STATEMENT, TASKS, PublicTable
from slowtui.store.catalog.table import Row, Table
from slowtui.store.catalog.tables import FIELDS, STATEMENTS, FieldRow
from slowtui.store.catalog.task_rows import column_of
from slowtui.store.model.columns import Column
from slowtui.store.sources.collection import Task, read_tasks, rows_of
from slowtui.store.sources.store import Store

_VALUE_AS_A_NUMBER = re.compile(
    r"""\bvalue \s* (?: [*/+-] | (?:[<>!=]+|between|in\s*\() \s* [-.0-9] | as\s+(?:int|real|float) )
    | (?: [/+-] | [\w)]\s*\* | [0-9]\s*[<>!=]+ | (?:round|abs)\( ) \s* (?:\w+\.)? value\b""",
    re.VERBOSE | re.IGNORECASE,
)
_TEXTS_OF_NAMED_PATHS = """
    SELECT path, max(value) FROM fields
    WHERE typeof(value) = 'text' AND instr(?, quote(path)) GROUP BY path
"""


def run_query(
    store: Store, sql: str, where: Filter, progress: Progress = lambda done, total: None
) -> Result:
    schema, read = _compile(sql, store.joined_fields)
    if REVIEWS.name in read:
        store.reviews.require_readable()
    cached = {name: _cheapest(table, read[name]) for name in read if (table := schema[name].cached)}
    of_tasks = read.get(TASKS.name, ())
    tasks = read_tasks(
        store,
        fields=list(filter(None, map(_field_named, of_tasks))),
        tables=[STATEMENTS] if STATEMENT.name in of_tasks else [],
        in_place=cached.values(),
        where=where,
        progress=progress,
    )

    def answer(*, in_place: bool) -> Result:
        with closing(Sandbox(schema, read)) as sandbox:
            for name in read.keys() - cached.keys():
                sandbox.insert(name, _rows_of_summaries(schema[name], read[name], tasks))
            for name, table in cached.items():
                _add_rows(sandbox, store, name, table, tasks, in_place=in_place)
            if FIELDS.name in read:
                sandbox.copy(FIELDS.name, _joined_rows(store.joined_fields, tasks))
            result = sandbox.run(sql)
            if {"path", "value"} <= read.get(FIELDS.name, set()) and _VALUE_AS_A_NUMBER.search(sql):
                result.notes.extend(_notes_on_text(sandbox, sql))
            return result

    try:
        return answer(in_place=True)
    except CacheLostError:
        return answer(in_place=False)


def _compile(
    sql: str, joined: Sequence[Field]
) -> tuple[dict[str, PublicTable], dict[str, set[str]]]:
    """The tables as this query sees them, and the columns that it reads in each.

    `tasks` gains a field's other name only if the query would fail without it. Were they all
    there, `model` would be ambiguous in a join with `calls`.
    """
    of_joins = [column_of(field, field.name) for field in joined]
    schema = PUBLIC_TABLES | {TASKS.name: TASKS._replace(columns=[*TASKS.columns, *of_joins])}
    while True:
        try:
            with closing(Sandbox(schema, {})) as empty:
                return schema, empty.columns_read(sql)
        except NoSuchColumnError as error:
            columns = schema[TASKS.name].columns
            column = _further_column(error.column)
            if column is None or any(column.name == each.name for each in columns):
                raise
            schema[TASKS.name] = TASKS._replace(columns=[*columns, column])


def _further_column(name: str) -> Column[Any] | None:
    if name == STATEMENT.name:
        return STATEMENT
    field = _field_named(name)
    return column_of(field, name) if field else None


def _field_named(name: str) -> Field | None:
    return None if name == STATEMENT.name else find_field(name)


def _cheapest(table: Table[Any], read: Collection[str]) -> Table[Any]:
    long = (field.column for field in table.fields if field.is_long)
    return table if any(column and column.name in read for column in long) else table.brief


def _rows_of_summaries(
    table: PublicTable, read: Collection[str], tasks: Sequence[Task]
) -> Iterator[Row]:
    """`tasks` and `reviews` rest on what is not cached: the reviews, and which tasks are open."""
    columns = [column for column in table.columns if column.name in read]
    for place, (summary, rows) in enumerate(tasks):
        if table is not REVIEWS or not summary.review.is_empty:
            values = (c.value(rows[STATEMENTS][0] if c is STATEMENT else summary) for c in columns)
            yield place, summary.task_id, *values


def _joined_rows(
    joined: Sequence[Field], tasks: Sequence[Task]
) -> Iterator[tuple[int, str, list[FieldRow]]]:
    """Joined values as rows of `fields`. No cache holds them."""
    for place, (task, _) in enumerate(tasks if joined else ()):
        known = ((f.name, task.values[f.name]) for f in joined if f.name in task.values)
        yield (
            place,
            task.task_id,
            [FieldRow(path, value, as_number(value)) for path, value in known],
        )


def _add_rows(
    sandbox: Sandbox,
    store: Store,
    name: str,
    table: Table[Any],
    tasks: Sequence[Task],
    *,
    in_place: bool,
) -> None:
    """Attach each source's file, while there is room. Rows that are in none of them are copied.

    Those are the rows of a database, of a task with a credential, or of a file being written.
    """
    places = {task.summary.ref: place for place, task in enumerate(tasks)}
    uncopied = [task.summary for task in tasks if table not in task.rows]
    sandbox.copy(
        name, ((places[s.ref], s.task_id, rows[table]) for s, rows in tasks if table in rows)
    )
    by_source = groupby(sorted(uncopied, key=lambda task: task.origin), lambda task: task.origin)
    for own in sorted((list(own) for _, own in by_source), key=len, reverse=True):
        catalog = store.sources[own[0].origin].catalog
        attached: Collection[int] = ()
        if in_place and sandbox.has_room and (file := catalog.cache.file_of(table)):
            listed = [
                ListedTask(places[t.ref], t.task_id, t.key, catalog.stamp_in(table, t.stamp))
                for t in own
            ]
            attached = sandbox.attach(name, file, listed)
        for page in rows_of(store, [t for t in own if places[t.ref] not in attached], [table]):
            sandbox.copy(name, ((places[s.ref], s.task_id, rows[table]) for s, rows in page))


def _notes_on_text(sandbox: Sandbox, sql: str) -> list[str]:
    """To SQLite, 'N/A' * 2 is 0 and 'N/A' > 7 is true, and that cannot be changed."""
    return [
        f"{path} is text in some tasks, such as “{text[:40]}”. Use `number` in place of `value`."
        for path, text in sandbox.select(_TEXTS_OF_NAMED_PATHS, sql)
    ]
