"""Writing a database. Each row is read back, and nothing is committed unless all are exact."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from typing import NamedTuple

from psycopg2.sql import SQL

from slowtui.store.backends.postgres import queries, rows
from slowtui.store.backends.postgres.connection import Session, transaction
from slowtui.store.backends.postgres.reader import Database
from slowtui.store.backends.postgres.schema import (
    TABLE_NAMES,
    Schema,
    ServerTable,
    existing_tables,
    identifier,
)
from slowtui.store.backends.postgres.settings import Settings
from slowtui.store.backends.protocol import Conclude, Update, Writer
from slowtui.store.backends.waiting import announced
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    SHARED_PARTS,
    StoredTask,
    unmatched_fields,
)
from slowtui.store.model.depth import Depth


class SharedRecordLocks:
    """Locks that stop two batches of a copy from inserting the same prompt at once.

    The server's locks would order them too, but a wait there counts against the statement's time
    limit, and would be announced as another writer's doing.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._being_added: set[tuple[str, str]] = set()
        self._added: set[tuple[str, str]] = set()

    @contextmanager
    def take(self, updates: Sequence[Update]) -> Iterator[None]:
        named = {pair for update in updates for pair in update.shared_keys.items()}
        with self._changed:
            self._changed.wait_for(lambda: self._being_added.isdisjoint(named))
            new = named - self._added
            self._being_added |= new
        try:
            yield
            self._added.update(new)
        finally:
            with self._changed:
                self._being_added -= new
                self._changed.notify_all()


_READ_BACK = "RETURNING row_to_json(t.*)::text"
_STATEMENT_CHARACTERS = 1_000_000


def create_schema(settings: Settings) -> None:
    with transaction(settings, writing=True) as session:
        if existing := existing_tables(session):
            raise StoreError(
                f"{settings.path.name}: the database already has {', '.join(sorted(existing))}. "
                "init-db is for a new database, and changed nothing."
            )
        session.run(resources.files("slowtui.db").joinpath("db.sql").read_text("utf-8"))


class PostgresWriter(Writer):
    batches_at_once = 3  # the server compresses some rows while we check others

    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings)
        self._turns = SharedRecordLocks()

    def get_shared(self, part: str, key: str) -> Json | None:
        with self._database.open() as (session, schema):
            return _get(session, schema[part], [key]).get(key)

    def put_shared(self, part: str, key: str, record: Json) -> None:
        with self._database.open(writing=True) as (session, schema):
            _lock(session, [(part, key)])
            write = _replace if _get(session, schema[part], [key]) else _insert
            write(session, schema[part], [_NewRow.of(schema[part], key, record)])

    def read(self, task_id: str) -> StoredTask:
        with self._database.open(writing=True) as (session, schema):
            _lock(session, [("task", task_id)])  # a commit that is under way ends first
            found = queries.read_tasks(session, schema, [task_id], Depth.WHOLE)
        return found[0] if found else StoredTask(task_id)

    def update_all(self, updates: Sequence[Update], conclude: Conclude) -> None:
        """Write the updates in one transaction or, if the database refuses that, in one each."""
        try:
            with self._turns.take(updates), self._database.open(writing=True) as (session, schema):
                refusals = _write_updates(session, schema, updates)
        except RefusedError as refusal:
            if len(updates) > 1:
                for update in updates:
                    self.update_all([update], conclude)
                return
            refusals = {updates[0].task_id: refusal}
        for update in updates:
            conclude(update.task_id, refusals.get(update.task_id))


class _NewRow(NamedTuple):
    link: str
    record: Json
    cells: Json

    @staticmethod
    def of(table: ServerTable, link: str, record: Json) -> "_NewRow":
        id_field = ID_FIELDS[table.part]
        own_id = link if id_field == table.link else normal_id(record.get(id_field))
        if not link.isprintable() or (
            table.columns.get(id_field) == "uuid" and not UUID.fullmatch(own_id)
        ):
            raise RefusedError(f"the database cannot hold {id_field} {own_id[:60]!r}: not a UUID")
        jsontext.encode(record)  # holds it to the same limits as a file
        return _NewRow(link, record, rows.to_row(table, record, link))


def _write_updates(
    session: Session, schema: Schema, updates: Sequence[Update]
) -> dict[str, RefusedError]:
    """Returns the refusals that came before anything of their task was sent, by task id."""
    task_ids = [update.task_id for update in updates]
    _lock(session, [("task", task_id) for task_id in task_ids])
    found = {
        normal_id(s.key): s for s in queries.read_tasks(session, schema, task_ids, Depth.WHOLE)
    }
    shared = _read_shared(session, schema, updates)
    new_rows: dict[str, list[_NewRow]] = {part: [] for part in ID_FIELDS}
    changed_tasks: list[_NewRow] = []
    refusals = {}
    for update in updates:
        current = found.get(update.task_id) or StoredTask(update.task_id)
        if current.task is None:
            for part, key in update.shared_keys.items():
                setattr(current, part, shared[part].get(key))
        try:
            added = list(_rows_to_write(schema, update, current))
        except RefusedError as refusal:
            refusals[update.task_id] = refusal
            continue
        for part, row in added:
            if part in SHARED_PARTS:
                shared[part][row.link] = row.record
            is_replaced = part == "task" and update.task_id in found
            (changed_tasks if is_replaced else new_rows[part]).append(row)
    _replace(session, schema["task"], changed_tasks)
    for part, of_part in new_rows.items():
        _insert(session, schema[part], of_part)
    return refusals


def _rows_to_write(
    schema: Schema, update: Update, current: StoredTask
) -> Iterator[tuple[str, _NewRow]]:
    addition = update.change(current)
    for part, key in update.shared_keys.items():
        if getattr(current, part) is None:
            yield part, _NewRow.of(schema[part], key, getattr(addition, part))
    for part in ("task", *CHILD_PARTS):
        for record in addition.records(part):
            yield part, _NewRow.of(schema[part], update.task_id, record)


def _read_shared(
    session: Session, schema: Schema, updates: Sequence[Update]
) -> dict[str, dict[str, Json]]:
    """The prompts and configurations that the updates name, by key. Absent ones are locked."""
    named = {pair for update in updates for pair in update.shared_keys.items()}

    def read() -> dict[str, dict[str, Json]]:
        return {
            part: _get(session, schema[part], [key for owner, key in named if owner == part])
            for part in SHARED_PARTS
        }

    held = read()
    if absent := [(part, key) for part, key in named if key not in held[part]]:
        _lock(session, absent)
        return read()
    return held


def _lock(session: Session, records: Iterable[tuple[str, str]]) -> None:
    """Take advisory locks, because a row that does not exist yet cannot be locked.

    Every writer takes tasks before shared records, and each kind in order, so none deadlock.
    """
    names = sorted(ascii(("slowtui", part, key)) for part, key in records)
    with announced("Waiting for another writer, which holds a lock in the database"):
        session.run("SELECT pg_advisory_xact_lock(hashtext(name)) FROM unnest(%s) name", [names])


def _get(session: Session, table: ServerTable, keys: Sequence[str]) -> dict[str, Json]:
    found = {}
    for key, record in queries.select(session, table, keys) if keys else ():
        if isinstance(record, RefusedError):
            raise record
        found[normal_id(key)] = record
    return found


def _insert(session: Session, table: ServerTable, new: Sequence[_NewRow]) -> None:
    for group in _statement_loads(new):
        columns = list(dict.fromkeys(name for row in group for name in row.cells))
        values = ", ".join(_placeholders(table, columns, row) for row in group)
        query = SQL(f"INSERT INTO {{}} AS t ({{}}) VALUES {values} {_READ_BACK}").format(
            table.name, SQL(", ").join(map(identifier, columns))
        )
        cells = [row.cells[name] for row in group for name in columns if name in row.cells]
        _require_exact(table, group, session.run(query, cells))


def _replace(session: Session, table: ServerTable, changed: Sequence[_NewRow]) -> None:
    for row in changed:
        values = _placeholders(table, row.cells, row)
        query = SQL(f"UPDATE {{}} t SET ({{}}) = ROW{values} WHERE {{}} = %s {_READ_BACK}").format(
            table.name, SQL(", ").join(map(identifier, row.cells)), identifier(table.link)
        )
        _require_exact(table, [row], session.run(query, [*row.cells.values(), row.link]))


def _statement_loads(new: Sequence[_NewRow]) -> Iterator[list[_NewRow]]:
    """The rows in groups, each as many as one statement can insert without being slow."""
    group: list[_NewRow] = []
    size = 0
    for row in new:
        group.append(row)
        size += sum(len(cell) for cell in row.cells.values() if isinstance(cell, str))
        if size > _STATEMENT_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _placeholders(table: ServerTable, columns: Iterable[str], row: _NewRow) -> str:
    def placeholder(name: str) -> str:
        if name not in row.cells:
            return "DEFAULT"
        # psycopg2 passes a list as text[], which no other kind of array accepts without a cast.
        return "%s::uuid[]" if table.columns[name] == "uuid[]" else "%s"

    return f"({', '.join(map(placeholder, columns))})"


def _require_exact(
    table: ServerTable, sent: Sequence[_NewRow], written: Sequence[tuple[str]]
) -> None:
    name = TABLE_NAMES[table.part]
    if len(written) != len(sent):
        counts = f"{plural(len(written), 'row')} for {len(sent)}"
        raise RefusedError(f"table {name} took {counts}; is there a trigger?")
    for row, (text,) in zip(sent, written, strict=True):
        if changed := unmatched_fields(row.record, rows.to_record(table, jsontext.decode(text))):
            column = table.columns.get(changed[0]) or table.columns.get("created_at")
            raise RefusedError(
                f"table {name} cannot hold {changed[0]} exactly in a column of {column}"
            )
