"""Telling that a task has changed, without reading it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from psycopg2.sql import SQL, Composable, Literal

from slowtui.store.backends.postgres import statements
from slowtui.store.backends.postgres.connection import Session
from slowtui.store.backends.postgres.schema import Schema, ServerTable
from slowtui.store.base.ids import normal_id
from slowtui.store.model.depth import Depth


def of_listing(session: Session, schema: Schema) -> str:
    newest = ", max(created_at)::text" if "created_at" in schema["task"].columns else ""
    return repr(session.run(f"SELECT count(*){newest} FROM tasks"))


def of_tasks(session: Session, schema: Schema, keys: Sequence[str]) -> dict[str, str]:
    """Each task's stamp, by the `normal_id` of its key."""
    return from_versions(session.run(versions(schema), statements.key_parameters(keys)))


def versions(schema: Schema) -> Composable:
    """A query that gives each task's key, and a text that sums up the versions of its rows."""
    branches = [
        SQL("SELECT key, {} AS part, count(*), sum(value) FROM ({}) v GROUP BY key").format(
            Literal(table.part), statements.by_task(schema, table, _version(table))
        )
        for table in statements.linked_tables(schema)
    ]
    return SQL(
        "SELECT key, string_agg(concat(left(part, 4), ':', count, ':', sum), ' ')"
        " FROM ({}) parts GROUP BY key"
    ).format(SQL(" UNION ALL ").join(branches))


def from_versions(found: Iterable[Sequence[str]]) -> dict[str, str]:
    """Each task's stamp, from the result of `versions`. Ids match in either letter case."""
    parts: dict[str, list[str]] = defaultdict(list)
    for key, text in found:
        parts[normal_id(key)] += text.split()
    return {
        key: hashlib.blake2b(" ".join(sorted(own)).encode(), digest_size=8).hexdigest()
        for key, own in parts.items()
        if any(part.startswith("task:") for part in own)
    }


def _version(table: ServerTable) -> Composable:
    """SQL for a value that changes with the row: its xmin, the transaction that last wrote it.

    A view has none. Its outline stands in, since hashing all its text each second would load the
    server; `Reader.expire` covers the rest.
    """
    if table.is_view:
        return SQL("hashtextextended({}, 0)").format(statements.row_text(table, Depth.OUTLINE))
    return SQL("t.xmin::text::bigint")
