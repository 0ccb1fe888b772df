"""Reading a database. Each batch of tasks is read in one short read-only transaction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

from psycopg2.extensions import connection as Connection

from slowtui.store.backends.postgres import queries, stamps, statements
from slowtui.store.backends.postgres.connection import Session, connect, transaction
from slowtui.store.backends.postgres.schema import TABLE_NAMES, Schema, read_schema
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
from slowtui.store.base.ids import normal_id
from slowtui.store.formats.slow_thinker.head import read_head
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

if TYPE_CHECKING:
    from slowtui.store.base.needle import Needle
    from slowtui.store.model.run import Run

_FIRST_BATCH = 5
_WITH_TEXT_AT_ONCE = 25  # tasks; their text is in memory together, and sent within one time limit


class Database:
    """Opens transactions, and remembers the schema until something fails."""

    def __init__(self, settings: Settings) -> None:
        self.schema: Schema = {}
        """The schema as it was last read. It is empty before the first transaction."""
        self.schema_is_current = False
        self._settings = settings

    @contextmanager
    def open(
        self, *, writing: bool = False, on: Connection | None = None
    ) -> Iterator[tuple[Session, Schema]]:
        try:
            with transaction(self._settings, writing=writing, on=on) as session:
                if not self.schema_is_current:
                    self.schema = read_schema(session, self._settings.path.name)
                    self.schema_is_current = True
                yield session, self.schema
        except StoreError:
            self.schema_is_current = False
            raise


class PostgresReader(StoredTaskReader):
    batch = 250
    remote = True

    def __init__(self, settings: Settings, expired: Mapping[str, int] | None = None) -> None:
        self._settings = settings
        self._database = Database(settings)
        self._expired = Counter(expired)

    def reopener(self) -> Callable[[], Reader]:
        return partial(PostgresReader, self._settings, dict(self._expired))

    def is_read_alone(self, key: str) -> bool:
        return True

    def listing(self) -> Iterator[list[Summary]]:
        """All tasks.

        The first page has only heads, which need no pydantic, and is sent again whole.
        """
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
        return self._read_page(keys, depth)

    def batches(self, keys: Sequence[str]) -> Iterable[Sequence[str]]:
        """Of many, the first is small, as workers wait for it. The others come in equal pairs."""
        if len(keys) <= self.batch // 2:
            return [keys] if keys else []
        first, others = keys[:_FIRST_BATCH], keys[_FIRST_BATCH:]
        pairs = ceil(len(others) / (2 * self.batch))
        return [first, *pages(others, ceil(len(others) / (2 * pairs)))]

    def read_each(self, keys: Sequence[str], depth: Depth) -> Iterator["Run"]:
        """Pages share a connection: a new one costs the server as much as twenty tasks do."""
        from slowtui.store.formats.slow_thinker.run import interpret  # it needs pydantic

        size = self.batch if depth <= Depth.USAGE else _WITH_TEXT_AT_ONCE
        with closing(connect(self._settings)) if len(keys) > size else nullcontext() as connection:
            for page in pages(keys, size):
                yield from map(interpret, self._read_page(page, depth, connection))

    def narrow(self, keys: Sequence[str], needle: "Needle", *, raw: bool) -> Sequence[str]:
        """Ask the server which tasks may hold the needle, on two connections if there are many."""
        from slowtui.store.backends.postgres import narrowing  # 10 ms, for pydantic's patterns
        from slowtui.store.base.threads import head_start  # it imports asyncio

        def likely(some: Sequence[str]) -> list[str]:
            with self._database.open() as (session, schema):
                depth = Depth.WHOLE if raw else Depth.TEXT
                return narrowing.likely_keys(session, schema, some, needle, depth)

        if len(keys) <= self.batch:  # as in a worker, which has its one connection
            return likely(keys)
        half = len(keys) // 2
        second_half = head_start(map(likely, [keys[half:]]))
        return likely(keys[:half]) + next(second_half)

    def poll(self, keys: Sequence[str]) -> Stamps:
        with self._database.open() as (session, schema):
            listing = stamps.of_listing(session, schema)
            found = stamps.of_tasks(session, schema, keys)
        present = (key for key in keys if normal_id(key) in found)
        return Stamps(listing, {key: self._stamp(key, found[normal_id(key)]) for key in present})

    def expire(self, keys: Iterable[str]) -> bool:
        self._database.schema_is_current = False
        has_view = any(table.is_view for table in self._database.schema.values())
        if has_view:
            self._expired.update(map(normal_id, keys))
        return has_view

    def hides_rows(self) -> bool:
        self._database.schema_is_current = False
        with self._database.open() as (_, schema):
            return any(table.hides_rows for table in schema.values())

    def problems(self) -> list[Problem]:
        schema = self._database.schema
        guarded = ", ".join(TABLE_NAMES[part] for part in schema if schema[part].hides_rows)
        message = "rows may be hidden by row-level security, so tasks and totals may be partial"
        return [Problem("note", guarded, message)] if guarded else []

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        with self._database.open() as (session, schema):
            return [*self.problems(), *queries.orphans(session, schema)]

    def _read_page(
        self, keys: Sequence[str], depth: Depth, connection: Connection | None = None
    ) -> list[StoredTask]:
        with self._database.open(on=connection) as (session, schema):
            tasks = queries.read_tasks(session, schema, keys, depth)
        for task in tasks:
            task.stamp = self._stamp(task.key, task.stamp)
        return tasks + [_unreadable(key) for key in keys if not statements.can_be_asked_for(key)]

    def _stamp(self, key: str, of_rows: str) -> str:
        times = self._expired[normal_id(key)]
        return f"{of_rows}+{times}" if times else of_rows


def _unreadable(key: str) -> StoredTask:
    task = StoredTask(key)
    task.mark_unread("task", "tasks", "its task_id holds a bad byte or a control code")
    return task
