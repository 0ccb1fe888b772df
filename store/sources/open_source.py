"""One source that is being read. Its methods block, and its summaries say where they are from."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from sys import intern
from typing import TYPE_CHECKING

from slowtui.store.backends.lookup import candidates, with_files
from slowtui.store.backends.protocol import Reader, Stamps
from slowtui.store.backends.source import Source
from slowtui.store.base.errors import StoreError
from slowtui.store.catalog.filters import BLIND
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary
from slowtui.store.pricing.prices import Prices

if TYPE_CHECKING:
    from slowtui.store.backends.joined_file import JoinedFile
    from slowtui.store.catalog.cache import Cache
    from slowtui.store.catalog.catalog import Catalog, TaskRows

_PAGE_SECONDS = 0.25


class OpenSource:
    def __init__(
        self,
        source: Source,
        number: int,
        name: str,
        prices: Prices,
        joins: Sequence[JoinedFile] = (),
    ) -> None:
        self.source, self.number, self.name = source, number, name
        self.error: StoreError | None = None
        """Why it cannot be read just now."""
        self._prices, self._joins = prices, joins
        self._reader: Reader | None = None
        self._cache: Cache | None = None
        self._catalog: Catalog | None = None
        self._begun: Iterator[list[Summary]] | None = None
        self._lock = threading.Lock()
        with self.noting_failure():
            self._reader = self._open()

    @property
    def reader(self) -> Reader:
        """A source that could not be opened is tried again each time."""
        self._reader = self._reader or self._open()
        return self._reader

    @property
    def catalog(self) -> Catalog:
        from slowtui.store.catalog.catalog import Catalog  # the first paint needs no SQLite

        cache = self._opened_cache()
        with self._lock:
            truths = "".join(file.revision for file in self._joins)
            self._catalog = self._catalog or Catalog(self.reader, cache, self._prices, truths)
            return self._catalog

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self.error = error

    def begin_listing(self) -> None:
        """Give the next `listing` a head start, in a thread."""
        from slowtui.store.base.threads import head_start  # commands need no asyncio

        self._begun = head_start(self.listing())

    def listing(self) -> Iterator[list[Summary]]:
        """Pages of summaries that are not filled in, some of the newest first."""

        def read() -> Iterator[list[Summary]]:
            yield from map(self.adopt, self.reader.listing())

        begun, self._begun = self._begun, None
        return begun or read()

    def keys(self) -> list[str]:
        return self.reader.keys()

    def forget_all_but(self, keys: Sequence[str]) -> None:
        """Take the tasks that have left the source out of its cache."""
        self.catalog.cache.keep_only(keys)

    def poll(self, keys: Sequence[str]) -> Stamps:
        return self.reader.poll(keys)

    def expire(self, keys: Iterable[str]) -> None:
        """Stop trusting what was read of these tasks, if a change could have gone unnoticed."""
        if self._reader and self._reader.expire(keys):
            self._catalog = self._cache = None

    def find(self, prefix: str) -> list[Summary]:
        return self.adopt(candidates(self.reader, self.keys(), prefix))

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        return self.adopt(self.reader.outlines(keys))

    def summaries(
        self, keys: Sequence[str], needs: frozenset[str]
    ) -> Iterator[dict[str, Summary | None]]:
        """Filled summaries by key, a few pages a second. None is for a task that has gone."""
        from slowtui.store.catalog.summaries import summary_of, tables_for

        tables = tables_for(needs)
        if is_blind := any(need.startswith(BLIND) for need in needs):
            from slowtui.store.privacy.blind_says import SAID_BLIND, add_blind_answers

            tables.add(SAID_BLIND)

        def summary(task: TaskRows) -> Summary:
            filled = summary_of(task, needs)
            if is_blind:
                add_blind_answers(filled, task.rows)
            return filled

        page: dict[str, Summary | None] = {}
        due = time.monotonic() + _PAGE_SECONDS
        for found in self.catalog.rows(keys, tables):
            page |= {task.key: None for task in found}
            filled = [summary(task) for task in found if task.rows]
            page |= {task.key: task for task in self.adopt(filled)}
            if time.monotonic() > due:
                yield page
                page, due = {}, time.monotonic() + _PAGE_SECONDS
        yield page

    def problems(self) -> list[Problem]:
        return self._reader.problems() if self._reader else []

    def adopt(self, summaries: list[Summary]) -> list[Summary]:
        """Mark summaries as this source's."""
        for summary in summaries:
            summary.origin, summary.source = self.number, self.name
            if "/" in summary.key and (location := self.reader.location(summary.key)):
                summary.source = intern(os.path.join(self.name, location))
        return with_files(self.reader, summaries)

    def _opened_cache(self) -> Cache:
        from slowtui.store.catalog.cache import Cache  # the first rows of a file need only this

        with self._lock:
            self._cache = self._cache or Cache(self.reader.folder)
            return self._cache

    def _open(self) -> Reader:
        reader = self.source.reader()
        reader.use_cache(self._opened_cache)
        if not self._joins:
            return reader
        from slowtui.store.backends.joined_reader import with_joins  # few first paints join

        return with_joins(reader, self._joins)
