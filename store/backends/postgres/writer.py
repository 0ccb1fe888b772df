"""Writing a database. Each row is read back, and nothing is committed unless all are exact."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import resources
from typing import Any

from psycopg2.extensions import QuotedString
from psycopg2.sql import SQL

from slowtui.store.backends.postgres import queries, statements
from slowtui.store.backends.postgres.connection import Session, transaction
from slowtui.store.backends.postgres.new_rows import (
    NewRow,
    TaskRows,
    encode_row,
    require_exact,
    size_of,
)
from slowtui.store.backends.postgres.reader import Database
from slowtui.store.backends.postgres.schema import Schema, ServerTable, existing_tables, identifier
from slowtui.store.backends.postgres.settings import Settings
from slowtui.store.backends.protocol import Conclude, Encoder, Update, Writer
from slowtui.store.backends.waiting import announced
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS, StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run

_STATEMENT_BYTES = 500_000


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


def create_schema(settings: Settings) -> None:
    with transaction(settings, writing=True) as session:
        if existing := existing_tables(session):
            raise StoreError(
                f"{settings.path.name}: the database already has {', '.join(sorted(existing))}. "
                "init-db is for a new database, and changed nothing."
            )
        session.run(resources.files("slowtui.db").joinpath("db.sql").read_text("utf-8"))


class PostgresWriter(Writer):
    batches_at_once = 2  # the server compresses some rows while we check others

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
            write(session, schema[part], [encode_row(schema[part], key, record)])

    def read(self, task_id: str) -> StoredTask:
        with self._database.open(writing=True) as (session, schema):
            _lock(session, [("task", task_id)])  # a commit that is under way ends first
            found = queries.read_tasks(session, schema, [task_id], Depth.WHOLE)
        return found[0] if found else StoredTask(task_id)

    def encoder(self) -> Encoder:
        with self._database.open() as (_, schema):
            return partial(_encode, schema)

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


def _encode(schema: Schema, run: Run, stored: StoredTask) -> TaskRows | None:
    """A task that does not fit is not refused yet, as the database may have it already."""
    try:
        return TaskRows.of(schema, run.task_id, stored)
    except RefusedError:
        return None


def _write_updates(
    session: Session, schema: Schema, updates: Sequence[Update]
) -> dict[str, RefusedError]:
    """Returns the refusals that came before anything of their task was sent, by task id."""
    task_ids = [update.task_id for update in updates]
    _lock(session, [("task", task_id) for task_id in task_ids])
    found = _read_tasks(session, schema, task_ids)
    shared = _read_shared(session, schema, updates)
    new_rows: dict[str, list[NewRow]] = {part: [] for part in ID_FIELDS}
    changed_tasks: list[NewRow] = []
    refusals = {}
    for update in updates:
        current = found.get(update.task_id) or StoredTask(update.task_id)
        if current.task is None:
            for part, key in update.shared_keys.items():
                setattr(current, part, shared[part].get(key))
        try:
            addition = update.change(current)
            added = _rows_to_write(schema, update, current, addition)
        except RefusedError as refusal:
            refusals[update.task_id] = refusal
            continue
        for part, key in update.shared_keys.items():
            if part in added:
                shared[part][key] = getattr(addition, part)
        for part, of_part in added.items():
            is_replaced = part == "task" and update.task_id in found
            (changed_tasks if is_replaced else new_rows[part]).extend(of_part)
    _replace(session, schema["task"], changed_tasks)
    for part, of_part in new_rows.items():
        _insert(session, schema[part], of_part)
    return refusals


def _rows_to_write(
    schema: Schema, update: Update, current: StoredTask, addition: StoredTask
) -> dict[str, list[NewRow]]:
    shared = {
        part: [encode_row(schema[part], key, getattr(addition, part))]
        for part, key in update.shared_keys.items()
        if getattr(current, part) is None
    }
    if current.task is None and isinstance(update.encoded, TaskRows):
        return shared | update.encoded.by_part
    return shared | TaskRows.of(schema, update.task_id, addition).by_part


def _read_tasks(session: Session, schema: Schema, task_ids: Sequence[str]) -> dict[str, StoredTask]:
    # The server has no statistics yet on tables that a copy is filling, and would scan them whole.
    if len(task_ids) > 1 and not queries.has_any_task(session, schema, task_ids):
        return {}
    found = queries.read_tasks(session, schema, task_ids, Depth.WHOLE)
    return {normal_id(stored.key): stored for stored in found}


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
        found[key] = record
    return found


def _insert(session: Session, table: ServerTable, new: Sequence[NewRow]) -> None:
    for group in _statement_loads(new):
        columns = list(dict.fromkeys(name for row in group for name in row))
        values = ", ".join(_placeholders(table, columns, row) for row in group)
        query = SQL("INSERT INTO {} AS t ({}) VALUES {} RETURNING {}").format(
            table.name,
            SQL(", ").join(map(identifier, columns)),
            SQL(values),
            statements.read_back(table, columns),
        )
        cells = [row[name] for row in group for name in columns if name in row]
        require_exact(table, columns, group, session.run(query, _parameters(cells), as_bytes=True))


def _replace(session: Session, table: ServerTable, changed: Sequence[NewRow]) -> None:
    for row in changed:
        columns = list(row)
        query = SQL("UPDATE {} t SET ({}) = ROW{} WHERE {} = %s RETURNING {}").format(
            table.name,
            SQL(", ").join(map(identifier, columns)),
            SQL(_placeholders(table, columns, row)),
            identifier(table.link),
            statements.read_back(table, columns),
        )
        cells = [*row.values(), row[table.link]]
        require_exact(table, columns, [row], session.run(query, _parameters(cells), as_bytes=True))


def _statement_loads(new: Sequence[NewRow]) -> Iterator[list[NewRow]]:
    """The rows in groups, each as many as one statement can insert without being slow."""
    group: list[NewRow] = []
    size = 0
    for row in new:
        group.append(row)
        size += size_of(row)
        if size > _STATEMENT_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _placeholders(table: ServerTable, columns: Iterable[str], row: NewRow) -> str:
    def placeholder(name: str) -> str:
        if name not in row:
            return "DEFAULT"
        # psycopg2 passes a list as text[], which no other kind of array accepts without a cast.
        return "%s::uuid[]" if table.columns[name] == "uuid[]" else "%s"

    return f"({', '.join(map(placeholder, columns))})"


def _parameters(cells: Iterable[Any]) -> list[Any]:
    """psycopg2 would take bytes for binary data, and ours are text."""
    return [QuotedString(cell) if type(cell) is bytes else cell for cell in cells]
