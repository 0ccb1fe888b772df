"""Reading tasks within a transaction: one statement, however many tasks are asked for."""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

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

    def unwrap(self, sent: str) -> bytes:
        return b64decode(sent) if self._is_wrapped else sent.encode()

    def key(self, sent: str) -> str:
        """An id. Its bad bytes become lone surrogates, as those of a file's name do."""
        return b64decode(sent).decode(self.codec, "surrogateescape") if self._is_wrapped else sent


_VERSIONS = "versions"  # the name under which stamps travel among the parts


class _ReadRow(NamedTuple):
    key: str
    record: Json | None
    """None if the row is too large to be sent."""
    problems: Sequence[Problem]


def task_keys(session: Session, schema: Schema, limit: int | None = None) -> list[str]:
    """Every task's key, newest first. A repeated row, as without a primary key, counts once."""
    encoding = Encoding(session)
    newest = "created_at DESC NULLS LAST," if "created_at" in schema["task"].columns else ""
    query = SQL(
        "SELECT {} AS key FROM tasks WHERE task_id IS NOT NULL ORDER BY {} task_id LIMIT %s"
    ).format(encoding.wrap(SQL("task_id::text")), SQL(newest))
    keys = (encoding.key(key) for (key,) in session.run(query, [limit]))
    return list({normal_id(key): key for key in keys}.values())


def read_tasks(
    session: Session, schema: Schema, keys: Sequence[str], depth: Depth
) -> list[StoredTask]:
    branches = [
        _rows_query(table, depth, statements.of_tasks(schema, table))
        for table in statements.linked_tables(schema)
    ]
    versions = SQL("SELECT {}, key, 0, text FROM ({}) v (key, text)")
    branches.append(versions.format(Literal(_VERSIONS), stamps.versions(schema)))
    sent, encoding = _fetch(session, branches, keys), Encoding(session)
    found = {part: _decode(table, depth, sent[part], encoding) for part, table in schema.items()}

    present = {normal_id(key) for key, _ in sent["task"]}
    tasks = {normal_id(key): StoredTask(key) for key in keys if normal_id(key) in present}
    for part in ("task", *CHILD_PARTS):
        for row in found[part]:
            if stored := tasks.get(normal_id(row.key)):
                _attach(stored, part, row)
    for part in SHARED_PARTS:
        _attach_shared(part, found[part], tasks.values())
    texts = ((key, encoding.unwrap(text or "").decode()) for key, text in sent[_VERSIONS])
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
        "SELECT {part}::text, {link}::text, row_number() OVER (ORDER BY {order}), {text}"
        " FROM {table} t WHERE {condition}"
    ).format(
        part=Literal(table.part),
        link=identifier("t", table.link),
        order=SQL(", ").join(identifier("t", name) for name in order if name in table.columns),
        text=statements.row_text(table, depth),
        table=table.name,
        condition=condition,
    )


def _fetch(
    session: Session, branches: Sequence[Composable], keys: Iterable[str]
) -> dict[str, list[tuple[str, str | None]]]:
    """By part and in order, each row's key and its text as it was sent."""
    encoding = Encoding(session)
    query = SQL(
        "SELECT part, {key}, number, CASE WHEN octet_length(text) <= {most} THEN {text} END"
        " FROM ({branches} OFFSET 0) found (part, key, number, text)"
    ).format(
        key=encoding.wrap(SQL("key")),
        most=Literal(MAX_FILE_BYTES),
        text=encoding.wrap(SQL("text")),
        branches=SQL(" UNION ALL ").join(branches),
    )
    sent = defaultdict(list)
    found = session.run(query, statements.key_parameters(keys))
    for part, key, _, text in sorted(found, key=itemgetter(2)):
        sent[part].append((encoding.key(key), text))
    return sent


def _decode(
    table: ServerTable, depth: Depth, sent: Sequence[tuple[str, str | None]], encoding: Encoding
) -> Iterator[_ReadRow]:
    texts = [encoding.unwrap(text) for _, text in sent if text is not None]
    columns = statements.columns_at(table, depth)
    decoded = iter(rows.decode_rows(table, columns, texts, encoding.codec))
    too_large = Problem("damage", TABLE_NAMES[table.part], f"a row: {jsontext.TOO_LARGE}")
    for key, text in sent:
        if text is None:
            yield _ReadRow(key, None, [too_large])
        else:
            record, unreadable = next(decoded)
            yield _ReadRow(key, record, [_damage(table, record, value) for value in unreadable])


def _damage(table: ServerTable, record: Json, value: rows.Unreadable) -> Problem:
    """A bad value as a problem that names its row and column, so an UPDATE can mend it."""
    row_id = normal_id(record.get(ID_FIELDS[table.part]))
    message = f"{value.column} of {row_id or 'a row'}: {value.cause}"
    place = Place(record_id=row_id)
    return Problem("damage", TABLE_NAMES[table.part], message, place, {value.column: value.text})


def _attach(stored: StoredTask, part: str, row: _ReadRow) -> None:
    stored.problems += row.problems
    if row.record is None:
        stored.unread.add(part)
        return
    if isinstance(earlier := getattr(stored, part), dict):
        message = "more than one row for this task; the last is shown"
        stored.problems.append(Problem("damage", TABLE_NAMES[part], message, None, earlier))
    stored.add(part, row.record)


def _attach_shared(part: str, found: Iterable[_ReadRow], tasks: Iterable[StoredTask]) -> None:
    by_key = {normal_id(row.key): row for row in found}
    for stored in tasks:
        if stored.task is None:
            continue
        key = normal_id(stored.task.get(ID_FIELDS[part]))
        if key in by_key:
            _attach(stored, part, by_key[key])
        else:
            stored.problems.append(missing_shared(part, key))
