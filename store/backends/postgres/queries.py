"""Reading tasks within a transaction: one statement, however many tasks are asked for."""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from psycopg2.extensions import encodings
from psycopg2.sql import SQL, Composable, Literal

from slowtui.store.backends.postgres import rows, stamps, statements
from slowtui.store.backends.postgres.connection import Session
from slowtui.store.backends.postgres.schema import TABLE_NAMES, Schema, ServerTable, identifier
from slowtui.store.backends.protocol import missing_shared
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.limits import MAX_FILE_BYTES
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    SHARED_PARTS,
    StoredTask,
)
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Place
from slowtui.store.model.problem import Problem


class Encoding:
    """Gets text from the server as bytes, so that a bad one fails no query.

    The server refuses a whole answer if one byte of it cannot be sent as UTF-8. It stores such
    bytes in a SQL_ASCII database, and in some others. From those, text comes in Base64 and is
    decoded here.
    """

    def __init__(self, session: Session) -> None:
        self._name = session.server_encoding
        self._is_wrapped = self._name != "UTF8" and self._name in encodings
        self.codec = "UTF-8"
        """What the bytes are meant to be in. SQL_ASCII declares nothing, and mostly holds this."""
        if self._is_wrapped and self._name != "SQL_ASCII":
            self.codec = encodings[self._name]

    def wrap(self, text: Composable) -> Composable:
        if not self._is_wrapped:
            return text
        return SQL("encode(convert_to({}, {}), 'base64')").format(text, Literal(self._name))

    def unwrap(self, found: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        """The rows of an answer in which every text was wrapped."""
        if not self._is_wrapped:
            return found
        return [tuple(b64decode(v) if type(v) is bytes else v for v in row) for row in found]

    def key(self, sent: bytes) -> str:
        """An id. Its bad bytes become lone surrogates, as those of a file's name do."""
        return sent.decode(self.codec, "surrogateescape")


_VERSIONS = "versions"  # the name under which stamps travel among the parts
_PARTS = (*ID_FIELDS, _VERSIONS)
"""Each row names its part by its position here."""

_ReadRow = tuple[str, Json | None, Sequence[Problem]]
"""A row's `normal_id` key, its record unless it is too large to be sent, and its damage."""


def task_keys(session: Session, schema: Schema, limit: int | None = None) -> list[str]:
    """Every task's key, newest first. A repeated row, as without a primary key, counts once."""
    encoding = Encoding(session)
    newest = "created_at DESC NULLS LAST," if "created_at" in schema["task"].columns else ""
    query = SQL(
        "SELECT {} AS key FROM tasks WHERE task_id IS NOT NULL ORDER BY {} task_id LIMIT %s"
    ).format(encoding.wrap(SQL("task_id::text")), SQL(newest))
    found = encoding.unwrap(session.run(query, [limit], as_bytes=True))
    keys = (encoding.key(key) for (key,) in found)
    return list({normal_id(key): key for key in keys}.values())


def has_any_task(session: Session, schema: Schema, keys: Sequence[str]) -> bool:
    query = SQL("SELECT count(*) FROM tasks t WHERE {}").format(statements.has_key(schema["task"]))
    return bool(session.run(query, statements.key_parameters(keys))[0][0])


def read_tasks(
    session: Session, schema: Schema, keys: Sequence[str], depth: Depth
) -> list[StoredTask]:
    branches = [
        _rows_query(table, depth, statements.of_tasks(schema, table))
        for table in statements.linked_tables(schema)
    ]
    versions = SQL("SELECT {}, key, 0, text, NULL, NULL FROM ({}) v (key, text)")
    branches.append(versions.format(Literal(_PARTS.index(_VERSIONS)), stamps.versions(schema)))
    sent, encoding = _fetch(session, branches, keys), Encoding(session)
    found = {part: _decode(table, depth, sent[part], encoding) for part, table in schema.items()}

    present = {key for key, _ in sent["task"]}
    tasks = {normal_id(key): StoredTask(key) for key in keys if normal_id(key) in present}
    for part in ("task", *CHILD_PARTS):
        for key, record, problems in found[part]:
            if stored := tasks.get(key):
                _attach(stored, part, record, problems)
    for part in SHARED_PARTS:
        _attach_shared(part, found[part], tasks.values())
    texts = ((key, (row[0] or b"").decode()) for key, row in sent[_VERSIONS])
    stamp_of = stamps.from_versions(texts)
    for key, stored in tasks.items():
        stored.stamp = stamp_of[key]
    return list(tasks.values())


def select(
    session: Session, table: ServerTable, keys: Iterable[str]
) -> Iterator[tuple[str, Json | RefusedError]]:
    """The whole records that one table has under these keys, or why one cannot be read."""
    sent = _fetch(session, [_rows_query(table, Depth.WHOLE, statements.has_key(table))], keys)
    for key, record, problems in _decode(table, Depth.WHOLE, sent[table.part], Encoding(session)):
        yield key, RefusedError(problems[0].message) if problems or record is None else record


def orphans(session: Session, schema: Schema) -> Iterator[Problem]:
    query = SQL(
        "SELECT count(*) FROM {} t WHERE NOT EXISTS"
        " (SELECT FROM tasks WHERE lower(tasks.task_id::text) = lower(t.task_id::text))"
    )
    for part in CHILD_PARTS:
        if count := session.run(query.format(schema[part].name))[0][0]:
            yield Problem("note", TABLE_NAMES[part], f"rows that belong to no task: {count:,}")
    if count := session.run("SELECT count(*) FROM tasks WHERE task_id IS NULL")[0][0]:
        yield Problem("note", "tasks", f"rows without a task_id: {count:,}")


def _rows_query(table: ServerTable, depth: Depth, condition: Composable) -> Composable:
    """The statement that reads tasks. It numbers rows, as sorting them would spill text to disk."""
    order = (rows.ORDER, "created_at", ID_FIELDS[table.part], table.link)
    return SQL(
        "SELECT {part}, {link}::text, row_number() OVER (ORDER BY {order}), {text},"
        " {exchange} FROM {table} t WHERE {condition}"
    ).format(
        part=Literal(_PARTS.index(table.part)),
        link=identifier("t", table.link),
        order=SQL(", ").join(identifier("t", name) for name in order if name in table.columns),
        text=statements.row_text(table, depth),
        exchange=statements.exchange_texts(table, depth),
        table=table.name,
        condition=condition,
    )


def _fetch(
    session: Session, branches: Sequence[Composable], keys: Iterable[str]
) -> dict[str, list[tuple[str, rows.SentRow]]]:
    """By part and in order, each row and its key. One that is too large has no values."""
    encoding = Encoding(session)
    texts = [SQL(name) for name in ("text", "prompt", "response")]
    size = SQL(" + ").join(SQL("coalesce(octet_length({})::bigint, 0)").format(t) for t in texts)
    if_it_fits = SQL("CASE WHEN {} <= {} THEN {} END")
    query = SQL(
        "SELECT number, part, {key}, {sent}"
        " FROM ({branches} OFFSET 0) found (part, key, number, {texts})"
    ).format(
        key=encoding.wrap(SQL("key")),
        sent=SQL(", ").join(
            if_it_fits.format(size, Literal(MAX_FILE_BYTES), encoding.wrap(text)) for text in texts
        ),
        branches=SQL(" UNION ALL ").join(branches),
        texts=SQL(", ").join(texts),
    )
    sent: dict[str, list[tuple[str, rows.SentRow]]] = defaultdict(list)
    found = encoding.unwrap(session.run(query, statements.key_parameters(keys), as_bytes=True))
    for _, part, key, *row in sorted(found, key=itemgetter(0)):
        sent[_PARTS[part]].append((normal_id(encoding.key(key)), row))
    return sent


def _decode(
    table: ServerTable, depth: Depth, sent: Sequence[tuple[str, rows.SentRow]], encoding: Encoding
) -> Iterator[_ReadRow]:
    columns = statements.columns_at(table, depth)
    fitting = [row for _, row in sent if row[0] is not None]
    decoded = iter(rows.decode_rows(table, columns, fitting, encoding.codec))
    too_large = Problem("damage", TABLE_NAMES[table.part], f"a row: {jsontext.TOO_LARGE}")
    for key, row in sent:
        if row[0] is None:
            yield key, None, [too_large]
        else:
            record, unreadable = next(decoded)
            yield key, record, [_damage(table, record, v) for v in unreadable] if unreadable else ()


def _damage(table: ServerTable, record: Json, value: rows.Unreadable) -> Problem:
    """A bad value as a problem that names its row and column, so an UPDATE can mend it."""
    row_id = normal_id(record.get(ID_FIELDS[table.part]))
    message = f"{value.column} of {row_id or 'a row'}: {value.cause}"
    place = Place(record_id=row_id)
    return Problem("damage", TABLE_NAMES[table.part], message, place, {value.column: value.text})


def _attach(
    stored: StoredTask, part: str, record: Json | None, problems: Sequence[Problem]
) -> None:
    stored.problems += problems
    if record is None:
        stored.unread.add(part)
        return
    if isinstance(earlier := getattr(stored, part), dict):
        message = "more than one row for this task; the last is shown"
        stored.problems.append(Problem("damage", TABLE_NAMES[part], message, None, earlier))
    stored.add(part, record)


def _attach_shared(part: str, found: Iterable[_ReadRow], tasks: Iterable[StoredTask]) -> None:
    by_key = {key: (record, problems) for key, record, problems in found}
    for stored in tasks:
        if stored.task is None:
            continue
        key = normal_id(stored.task.get(ID_FIELDS[part]))
        if key in by_key:
            _attach(stored, part, *by_key[key])
        else:
            stored.problems.append(missing_shared(part, key))
