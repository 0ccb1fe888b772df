"""Reading a database. Each method is one short read-only transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from slowtui.store.backends.postgres import queries
from slowtui.store.backends.postgres.connection import Session, transaction
from slowtui.store.backends.postgres.schema import Schema, read_schema
from slowtui.store.backends.postgres.settings import Settings
from slowtui.store.backends.protocol import FIRST_PAGE, PAGE, Pulse, pages
from slowtui.store.base.errors import StoreError
from slowtui.store.formats.slow_thinker.stored import Problem, StoredTask
from slowtui.store.model.summary import Summary, outline


class Database:
    """Transactions that know the schema. It is read again after any failure."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._schema: Schema | None = None

    @contextmanager
    def open(self, *, writing: bool = False) -> Iterator[tuple[Session, Schema]]:
        try:
            with transaction(self._settings, writing=writing) as session:
                schema = self._schema or read_schema(session, self._settings.path.name)
                self._schema = schema
                yield session, schema
        except StoreError:
            self._schema = None
            raise


class PostgresReader:
    batch = 25
    folder: Path | None = None
    remote = True

    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings)

    def listing(self) -> Iterator[list[Summary]]:
        with self._database.open() as (session, schema):
            newest = queries.task_keys(session, schema, FIRST_PAGE)
            tasks = queries.read_tasks(session, schema, newest, "outline")
        yield [outline(task) for task in tasks]
        if len(newest) == FIRST_PAGE:
            listed = set(newest)
            for keys in pages([key for key in self.keys() if key not in listed], PAGE // 2):
                yield self.outlines(keys)

    def keys(self) -> list[str]:
        with self._database.open() as (session, schema):
            return queries.task_keys(session, schema)

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        return [outline(task) for task in self._read(keys, "outline")]

    def read(self, keys: Sequence[str], *, raw: bool = True) -> list[StoredTask]:
        return self._read(keys, "whole" if raw else "text")

    def poll(self, keys: Sequence[str]) -> Pulse:
        with self._database.open() as (session, schema):
            return Pulse(queries.roster(session, schema), queries.stamps(session, schema, keys))

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        with self._database.open() as (session, schema):
            return list(queries.orphans(session, schema))

    def _read(self, keys: Sequence[str], depth: queries.Depth) -> list[StoredTask]:
        with self._database.open() as (session, schema):
            return queries.read_tasks(session, schema, keys, depth)
