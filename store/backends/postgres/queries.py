"""Reading tasks within a transaction: one query a table, however many tasks are asked for."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from psycopg2.sql import SQL, Composable

from slowtui.store.backends.postgres import rows
from slowtui.store.backends.postgres.connection import Session
from slowtui.store.backends.postgres.schema import TABLE_NAMES, Schema, Table, identifier
from slowtui.store.backends.protocol import missing_shared
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.limits import MAX_FILE_BYTES
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    SHARED_PARTS,
    StoredTask,
)
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem

# Named columns only, since an unknown one may hold a raw exchange.
_COMMON = {"task_id", "llm_used", "created_at", "timestamp", rows.EXACT}
_OUTLINE = {
    "proposals": _COMMON | {"proposal_id", "proposing_agent_id", "round_number"},
    "votes": _COMMON | {"vote_id", "voting_agent_id", "voted_proposal_id"},
    "plan": _COMMON | {"plan_id", "selection_metadata"},
    "analyses": _COMMON | {"analysis_id"},
}
_TEXT = {
    "proposals": _OUTLINE["proposals"]
    | {"proposal_content", "source_proposal_ids", "llm_call_info"},
    "votes": _OUTLINE["votes"] | {"justification", "llm_call_info"},
    "analyses": _OUTLINE["analyses"] | {"content", "llm_calls"},
}
_COLUMNS: dict[Depth, dict[str, set[str]]] = {
    Depth.OUTLINE: _OUTLINE,
    Depth.USAGE: _TEXT,
    Depth.STEPS: _TEXT,
    Depth.TEXT: {},
    Depth.WHOLE: {},
}


def task_keys(session: Session, schema: Schema, limit: int | None = None) -> list[str]:
    """Newest first."""
    newest = "created_at DESC NULLS LAST," if "created_at" in schema["task"].columns else ""
    query = f"SELECT task_id::text AS key FROM tasks WHERE task_id IS NOT NULL ORDER BY {newest} "
    return [key for (key,) in session.run(query + "task_id LIMIT %s", [limit])]


def listing_stamp(session: Session, schema: Schema) -> str:
    newest = ", max(created_at)::text" if "created_at" in schema["task"].columns else ""
    return repr(session.run(f"SELECT count(*){newest} FROM tasks"))


def read_tasks(
    session: Session, schema: Schema, keys: Sequence[str], depth: Depth
) -> list[StoredTask]:
    tasks: dict[str, StoredTask] = {}
    for key, record in select(session, schema["task"], keys):
        _attach(tasks.setdefault(normal_id(key), StoredTask(key)), "task", record)
    for part in CHILD_PARTS:
        for key, record in select(session, schema[part], keys, _COLUMNS[depth].get(part)):
            if stored := tasks.get(normal_id(key)):
                _attach(stored, part, record)
    for part in SHARED_PARTS:
        _attach_shared(session, schema[part], tasks.values())
    for key, stamp in stamps(session, schema, keys).items():
        tasks[normal_id(key)].stamp = stamp
    return [tasks[key] for key in map(normal_id, keys) if key in tasks]


def select(
    session: Session, table: Table, keys: Iterable[str], wanted: set[str] | None = None
) -> Iterator[tuple[str, Json | RefusedError]]:
    """Rows come as JSON, in which arrays, UUIDs and times of any column type look alike."""
    names = [identifier("t", name) for name in table.columns if wanted and name in wanted]
    order = (rows.ORDER, "created_at", ID_FIELDS[table.part], table.link)
    query = SQL(
        "SELECT {link}::text, (SELECT text FROM"
        " (SELECT row_to_json(r.*)::text AS text FROM (SELECT {columns}) r OFFSET 0) once"
        f" WHERE octet_length(text) <= {MAX_FILE_BYTES})"
        " FROM {table} t WHERE {link} IN %s ORDER BY {order}"
    ).format(
        link=identifier("t", table.link),
        columns=SQL(", ").join(names) if names else SQL("t.*"),
        table=table.name,
        order=SQL(", ").join(identifier("t", name) for name in order if name in table.columns),
    )
    for key, text in session.run(query, [_comparable(table, keys)]):
        try:
            if text is None:
                raise RefusedError(jsontext.TOO_LARGE)
            yield key, rows.to_record(table, jsontext.decode(text))
        except RefusedError as error:
            yield key, error


def stamps(session: Session, schema: Schema, keys: Sequence[str]) -> dict[str, str]:
    """A row's xmin is the transaction that last wrote it, so no content has to be read."""
    branches: list[Composable] = []
    parameters = []
    for part, table in schema.items():
        source = "{table} t"
        if part in SHARED_PARTS:
            if table.link not in schema["task"].columns:
                continue
            source += " JOIN tasks ON tasks.{link}::text = t.{link}::text"
        version = "0" if table.is_view else "sum(t.xmin::text::bigint)"
        branch = f"SELECT task_id::text, '{part}', count(*), {version} FROM {source}"
        branch += " WHERE task_id IN %s GROUP BY 1"
        branches.append(SQL(branch).format(table=table.name, link=identifier(table.link)))
        parameters.append(_comparable(schema["task"] if part in SHARED_PARTS else table, keys))
    facts = defaultdict(list)
    found = session.run(SQL(" UNION ALL ").join(branches), parameters)
    for key, *fact in found:
        facts[normal_id(key)].append(fact)
    return {
        key: hashlib.blake2b(
            repr(sorted(facts[normal_id(key)])).encode(), digest_size=8
        ).hexdigest()
        for key, part, *_ in found
        if part == "task"
    }


def orphans(session: Session, schema: Schema) -> Iterator[Problem]:
    query = SQL(
        "SELECT count(*) FROM {} t WHERE NOT EXISTS"
        " (SELECT FROM tasks WHERE lower(tasks.task_id::text) = lower(t.task_id::text))"
    )
    for part in CHILD_PARTS:
        if count := session.run(query.format(schema[part].name))[0][0]:
            yield Problem("note", TABLE_NAMES[part], f"rows that belong to no task: {count:,}")


def _comparable(table: Table, keys: Iterable[str]) -> tuple[Any, ...]:
    """Untyped literals take the column's type, so its index serves, but they must fit it."""
    if table.columns[table.link] == "uuid":
        keys = filter(UUID.fullmatch, keys)
    else:
        keys = {case(key) for key in keys for case in (str, normal_id, _upper_id)}
    return tuple(key for key in keys if key.isprintable()) or (None,)


def _upper_id(key: str) -> str:
    return key.upper() if normal_id(key.upper()) == normal_id(key) else key


def _attach(stored: StoredTask, part: str, record: Json | RefusedError) -> None:
    if isinstance(record, RefusedError):
        stored.mark_unread(part, TABLE_NAMES[part], f"a row: {record}")
        return
    if isinstance(getattr(stored, part), dict):
        message = "more than one row for this task; the last is shown"
        earlier = getattr(stored, part)
        stored.problems.append(Problem("damage", TABLE_NAMES[part], message, None, earlier))
    stored.add(part, record)


def _attach_shared(session: Session, table: Table, tasks: Iterable[StoredTask]) -> None:
    named = [(s, normal_id(s.task.get(table.link))) for s in tasks if s.task is not None]
    found = select(session, table, {key for _, key in named})
    records = {normal_id(key): record for key, record in found}
    for stored, key in named:
        if key in records:
            _attach(stored, table.part, records[key])
        else:
            stored.problems.append(missing_shared(table.part, key))
