"""One source's tables. A table is filled for a task when something asks for it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, tee, zip_longest
from operator import ne
from typing import Any, NamedTuple

from slowtui.store.backends.protocol import Reader, Stamps, pages
from slowtui.store.catalog.cache import Cache, Entry
from slowtui.store.catalog.table import Row, Rows, Table
from slowtui.store.catalog.workers import Job, Workers
from slowtui.store.derive.usage import price_calls
from slowtui.store.pricing.prices import Prices

_LOOKUP = 200
_STAMPING = 0.05
"""Stamping a task takes about this share of the time that reading it does."""
_BYTES_A_TASK = 2**20
"""Copying about this much of the cache takes as long as reading one task does."""

Tables = Collection[Table[Any]]


class TaskRows(NamedTuple):
    """One task's rows as of a stamp. It has no table at all if the task has gone."""

    key: str
    stamp: str
    rows: Rows


class FreshRows(NamedTuple):
    """One task's rows as a worker sends them: plain tuples, by the name of their table."""

    key: str
    stamp: str = ""
    rows: Mapping[str, Sequence[Row]] = {}
    cacheable: Collection[str] = ()
    """The names of the tables in which they may be cached."""


class Catalog:
    def __init__(self, reader: Reader, cache: Cache, prices: Prices, truths: str = "") -> None:
        """`truths` is the revision of any that the reader scores its runs by."""
        self.reader, self.cache = reader, cache
        self._added_to: set[Table[Any]] = set()
        self._prices, self._truths = prices, truths

    def rows(
        self, keys: Sequence[str], tables: Tables, *, in_place: Tables = ()
    ) -> Iterator[list[TaskRows]]:
        """Each task's current rows, in pages: first those in the cache, then those read now.

        The tables `in_place` are filled too. They are left out wherever the cache's file has them.
        """
        wanted = {*tables, *in_place}
        on_disk = {table for table in set(in_place) - set(tables) if self.cache.is_on_disk(table)}
        unread: list[str] = []
        stamps: dict[str, str] = {}
        try:
            in_pages = list(pages(self.reader.in_reading_order(keys), _LOOKUP))
            for page, current in zip_longest(in_pages, self._stamps_ahead(in_pages, wanted)):
                cached = self._cached(page, current, wanted, on_disk)
                unread += [key for key in page if key not in cached]
                yield list(cached.values())
            job = self.job_for(wanted)
            workers = Workers(self.reader, effort=max(table.effort for table in wanted))
            is_kept = bool(unread) and self._is_worth_keeping(len(unread), wanted)
            for read in workers.run([(job, batch) for batch in self.reader.batches(unread)]):
                stamps |= {task.key: task.stamp for task in read}
                fresh = read if is_kept else [task._replace(cacheable=()) for task in read]
                yield self._keep(fresh, wanted, on_disk)
        finally:
            self.cache.forget_outdated(stamps)
            self.cache.save()

    def job_for(self, tables: Tables) -> Job[list[FreshRows]]:
        return partial(read_rows, tables, self._prices)

    def keep(self, read: Sequence[FreshRows], tables: Tables) -> None:
        """Cache what the job for these tables gave, ahead of a call of `rows`."""
        self._keep(read, tables, ())
        self.cache.forget_outdated({task.key: task.stamp for task in read})

    def stamp_in(self, table: Table[Any], stamp: str) -> str:
        """The stamp that a task's rows have in this table when they are current."""
        revision = self._prices.revision if table.of_calls else self._truths
        return f"{stamp} {revision}" if revision else stamp

    def _is_worth_keeping(self, tasks: int, tables: Tables) -> bool:
        """The first addition to a table always is, so that the next start need read nothing.

        After that, a source that grows by a few tasks at a time must not have large files copied
        for each. The next start reads those tasks again, and adds them all at once.
        """
        if not self._added_to.issuperset(tables):
            self._added_to.update(tables)
            return True
        return tasks * _BYTES_A_TASK >= sum(map(self.cache.size_on_disk, tables))

    def _stamps_ahead(self, in_pages: Sequence[Sequence[str]], tables: Tables) -> Iterable[Stamps]:
        """Workers stamp many folders while their rows are being loaded here."""
        if not (self.reader.stamps_each_task and all(map(self.cache.size_on_disk, tables))):
            return ()
        return Workers(self.reader, effort=_STAMPING).run([(_poll, page) for page in in_pages])

    def _cached(
        self, keys: Sequence[str], current: Stamps | None, tables: Tables, on_disk: Tables
    ) -> dict[str, TaskRows]:
        """The tasks for which every table is current."""
        entries = {t: self.cache.get(t, keys, with_rows=t not in on_disk) for t in tables}
        if not (known := set(keys).intersection(*entries.values())):
            return {}
        stamps = (current or self.reader.poll([key for key in keys if key in known])).by_key
        tasks = {key: TaskRows(key, stamp, Rows()) for key, stamp in stamps.items() if key in known}
        for table, found in entries.items():
            for key, task in list(tasks.items()):
                if found[key].stamp != self.stamp_in(table, task.stamp):
                    del tasks[key]
                elif table not in on_disk:
                    task.rows[table] = found[key].rows
        return tasks

    def _keep(self, read: Sequence[FreshRows], tables: Tables, on_disk: Tables) -> list[TaskRows]:
        """Put the rows in the cache, and return them."""
        tasks = {task.key: TaskRows(task.key, task.stamp, Rows()) for task in read}
        for table in tables:
            entries = {
                task.key: Entry(self.stamp_in(table, task.stamp), task.rows[table.name])
                for task in read
                if table.name in task.cacheable
            }
            kept = self.cache.put(table, entries)
            in_its_file = kept if table in on_disk else ()
            for task in read:
                if task.rows and task.key not in in_its_file:
                    tasks[task.key].rows[table] = table.typed(task.rows[table.name])
        return list(tasks.values())


def _poll(reader: Reader, keys: Sequence[str]) -> Stamps:
    return reader.poll(keys)


def read_rows(
    tables: Tables, prices: Prices, reader: Reader, keys: Sequence[str]
) -> list[FreshRows]:
    """Read runs no deeper than the tables need. This is what a worker does."""
    # Their patterns take 15 ms to compile, and an answer from the cache needs none.
    from slowtui.store.catalog.run_credentials import RunCredentials
    from slowtui.store.privacy.masking import Masker

    found, masker = {key: FreshRows(key) for key in keys}, Masker()
    depth = max(table.depth for table in tables)
    for run in reader.read_each(keys, depth):
        calls = price_calls(run, prices) if any(table.of_calls for table in tables) else []
        rows = {t.name: list(map(tuple, t.rows_of(calls if t.of_calls else run))) for t in tables}
        # A file can be unreadable for a reason that leaves its stamp as it is.
        cacheable = set() if run.torn else _storable(rows)
        if cacheable and reader.folder:
            credentials = RunCredentials(run, masker, depth)
            suspected = [table.name for table in tables if table.may_hold_credentials]
            cacheable -= {name for name in suspected if credentials.are_in_rows(rows[name])}
        found[run.key] = FreshRows(run.key, run.stamp, rows, cacheable)
    return list(found.values())


def _storable(rows: Mapping[str, Sequence[Row]]) -> set[str]:
    """The tables with no NaN, the one value that differs from itself. SQLite makes it null."""
    return {name for name in rows if not any(map(ne, *tee(chain.from_iterable(rows[name]))))}
