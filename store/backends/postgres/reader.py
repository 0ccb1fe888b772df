"""Reading a database. Each method is one short read-only transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from slowtui.store.backends.postgres import queries
from slowtui.store.backends.postgres.connection import Session, transaction
from slowtui.store.backends.postgres.schema import Schema, read_schema
from slowtui.store.backends.postgres.settings import Settings
from slowtui.store.backends.protocol import (
    FIRST_PAGE,
    PAGE,
    Reader,
    Stamps,
    StoredTaskReader,
    pages,
)
from slowtui.store.base.errors import StoreError
from slowtui.store.formats.slow_thinker.head import read_head
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary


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


class PostgresReader(StoredTaskReader):
    batch = 25
    remote = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database = Database(settings)

    def reopener(self) -> Callable[[], Reader]:
        return partial(PostgresReader, self._settings)

    def is_read_alone(self, key: str) -> bool:
        return True

    def listing(self) -> Iterator[list[Summary]]:
        """The first page has only heads, which need no pydantic. The second completes them."""
        with self._database.open() as (session, schema):
            newest = queries.task_keys(session, schema, FIRST_PAGE)
            tasks = queries.read_tasks(session, schema, newest, Depth.OUTLINE)
        yield [Summary.of_head(task.key, read_head(task)) for task in tasks]
        for keys in pages(self.keys(), PAGE // 2):
            yield self.outlines(keys)

    def keys(self) -> list[str]:
        with self._database.open() as (session, schema):
            return queries.task_keys(session, schema)

    def read_stored(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[StoredTask]:
        with self._database.open() as (session, schema):
            return queries.read_tasks(session, schema, keys, depth)

    def poll(self, keys: Sequence[str]) -> Stamps:
        with self._database.open() as (session, schema):
            listing = queries.listing_stamp(session, schema)
            return Stamps(listing, queries.stamps(session, schema, keys))

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        with self._database.open() as (session, schema):
            return list(queries.orphans(session, schema))
