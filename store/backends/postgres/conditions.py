"""The SQL that picks the rows of some tasks, in a way that lets an index serve."""

from collections.abc import Collection, Iterable
from typing import Any

from psycopg2.sql import SQL, Composable, Placeholder

from slowtui.store.backends.postgres.schema import Schema, Table, identifier
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS


def linked_tables(schema: Schema) -> list[Table]:
    """All but a shared table that tasks have no column to name a row of."""
    task = schema["task"]
    return [t for t in schema.values() if t.part not in SHARED_PARTS or t.link in task.columns]


def has_key(table: Table, alias: str = "t") -> Composable:
    """The condition that a row is stored under one of the keys in `key_parameters`."""
    kind = "uuids" if table.columns[table.link] == "uuid" else "texts"
    return SQL("{} IN {}").format(identifier(alias, table.link), Placeholder(kind))


def of_tasks(schema: Schema, table: Table) -> Composable:
    """The condition that the row `t` belongs to one of the tasks, or is named by one."""
    if table.part not in SHARED_PARTS:
        return has_key(table)
    return SQL(
        "t.{link}::text = ANY (ARRAY("
        "SELECT DISTINCT unnest(ARRAY[named, lower(named), upper(named)])"
        " FROM (SELECT tasks.{link}::text AS named FROM tasks WHERE {asked}) names))"
    ).format(link=identifier(table.link), asked=has_key(schema["task"], "tasks"))


def by_task(schema: Schema, table: Table, value: Composable) -> Composable:
    """A query that gives a task's `key` and a `value` of the row `t`, for each of its rows.

    `OFFSET 0` keeps the planner from working a shared row's value out once for each task.
    """
    query = "SELECT t.{link}::text AS key, {value} AS value FROM {table} t WHERE {condition}"
    if table.part in SHARED_PARTS:
        query = (
            f"SELECT tasks.task_id::text AS key, value FROM tasks JOIN ({query} OFFSET 0) shared"
            " ON lower(tasks.{link}::text) = lower(shared.key) WHERE {asked}"
        )
    return SQL(query).format(
        link=identifier(table.link),
        value=value,
        table=table.name,
        condition=of_tasks(schema, table),
        asked=has_key(schema["task"], "tasks"),
    )


def key_parameters(keys: Iterable[str]) -> dict[str, Any]:
    """Untyped literals take the column's type, so its index serves, but they must fit it."""
    usable = list(filter(can_be_asked_for, keys))
    spellings = {case(key) for key in usable for case in (str, normal_id, _upper_id)}
    return {"uuids": _list(list(filter(UUID.fullmatch, usable))), "texts": _list(spellings)}


def can_be_asked_for(key: str) -> bool:
    return key.isprintable()


def _list(keys: Collection[str]) -> tuple[str | None, ...]:
    return tuple(keys) or (None,)


def _upper_id(key: str) -> str:
    return key.upper() if normal_id(key.upper()) == normal_id(key) else key
