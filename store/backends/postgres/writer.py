"""Writing a database. Each row is read back, and nothing is committed unless all are exact."""

from collections.abc import Callable
from importlib import resources

from psycopg2.sql import SQL

from slowtui.store.backends.postgres import queries, rows
from slowtui.store.backends.postgres.connection import Session, transaction
from slowtui.store.backends.postgres.reader import Database
from slowtui.store.backends.postgres.schema import TABLE_NAMES, Table, existing_tables, identifier
from slowtui.store.backends.postgres.settings import Settings
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    SHARED_PARTS,
    StoredTask,
    unmatched_fields,
)
from slowtui.store.model.depth import Depth


def create_schema(settings: Settings) -> None:
    with transaction(settings, writing=True) as session:
        if existing := existing_tables(session):
            raise StoreError(
                f"{settings.path.name}: the database already has {', '.join(sorted(existing))}. "
                "init-db is for a new database, and changed nothing."
            )
        session.run(resources.files("slowtui.db").joinpath("db.sql").read_text("utf-8"))


class PostgresWriter:
    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings)

    def get_shared(self, part: str, key: str) -> Json | None:
        with self._database.open() as (session, schema):
            return _get(session, schema[part], key)

    def put_shared(self, part: str, key: str, record: Json) -> None:
        with self._database.open(writing=True) as (session, schema):
            _lock(session, part, key)
            exists = _get(session, schema[part], key) is not None
            _write(session, schema[part], key, record, replace=exists)

    def update(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        with self._database.open(writing=True) as (session, schema):
            _lock(session, "task", task_id)
            found = queries.read_tasks(session, schema, [task_id], Depth.WHOLE)
            addition = change(found[0] if found else StoredTask(task_id))
            for part in SHARED_PARTS:
                for record in addition.records(part):
                    key = normal_id((addition.task or record).get(ID_FIELDS[part]))
                    _lock(session, part, key)
                    if _get(session, schema[part], key) is None:
                        _write(session, schema[part], key, record)
            if addition.task is not None:
                _write(session, schema["task"], task_id, addition.task, replace=bool(found))
            for part in CHILD_PARTS:
                for record in addition.records(part):
                    _write(session, schema[part], task_id, record)

    def flush(self) -> list[str]:
        return []


def _lock(session: Session, part: str, key: str) -> None:
    """Advisory, because a row that does not exist yet cannot be locked."""
    session.run("SELECT pg_advisory_xact_lock(hashtext(%s))", [ascii(("slowtui", part, key))])


def _get(session: Session, table: Table, key: str) -> Json | None:
    for _, record in queries.select(session, table, [key]):
        if isinstance(record, RefusedError):
            raise record
        return record
    return None


def _write(
    session: Session, table: Table, link: str, record: Json, *, replace: bool = False
) -> None:
    id_field = ID_FIELDS[table.part]
    own_id = link if id_field == table.link else normal_id(record.get(id_field))
    if not link.isprintable() or (
        table.columns.get(id_field) == "uuid" and not UUID.fullmatch(own_id)
    ):
        raise RefusedError(f"the database cannot hold {id_field} {own_id[:60]!r}: not a UUID")
    jsontext.encode(record)  # holds it to the same limits as a file
    row = rows.to_row(table, record, link)
    # psycopg2 passes a list as text[], which no other kind of array accepts without a cast.
    casts = ("::" + t if (t := table.columns[name]) == "uuid[]" else "" for name in row)
    statement = (
        "UPDATE {table} t SET ({columns}) = ROW({values}) WHERE {link} = %s"
        if replace
        else "INSERT INTO {table} AS t ({columns}) VALUES ({values})"
    )
    query = SQL(statement + " RETURNING row_to_json(t.*)::text").format(
        table=table.name,
        columns=SQL(", ").join(map(identifier, row)),
        values=SQL(", ".join(f"%s{cast}" for cast in casts)),
        link=identifier(table.link),
    )
    written = session.run(query, [*row.values(), link] if replace else list(row.values()))
    name = TABLE_NAMES[table.part]
    if len(written) != 1:
        raise RefusedError(f"table {name} took {len(written)} rows for one; is there a trigger?")
    if changed := unmatched_fields(record, rows.to_record(table, jsontext.decode(written[0][0]))):
        column = table.columns.get(changed[0]) or table.columns.get("created_at")
        raise RefusedError(f"table {name} cannot hold {changed[0]} exactly in a column of {column}")
