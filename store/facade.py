"""The open sources as one. Its methods block, so the browser calls them in a thread.

Summaries come apart from whole runs, and pydantic is imported only for the latter. In blind mode
all that it hands out is blinded here, so no screen has anything to give away.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

from slowtui.store.backends.price_file import load_prices
from slowtui.store.base.errors import AmbiguousError, NotFoundError, StoreError
from slowtui.store.base.ids import name_in_key
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef, each_once
from slowtui.store.opened import OpenSource
from slowtui.store.reviews.blind import SOURCE_HIDDEN, blind_problem, blind_summary
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.sources import Source, distinct_names

if TYPE_CHECKING:
    from slowtui.store.catalog.searching import Found
    from slowtui.store.derive.examined import Examined
    from slowtui.store.model.run import Run

_REMEMBERED_RUNS = 4


class Store:
    def __init__(
        self,
        sources: Sequence[Source],
        prices_file: Path | None = None,
        reviews_file: Path | None = None,
    ) -> None:
        """Connects to nothing yet, but fails at once if no source can be opened."""
        self.prices_file = prices_file
        self.prices = load_prices(prices_file)
        self.sources = [
            OpenSource(source, number, name, self.prices)
            for number, (source, name) in enumerate(distinct_names(sources).items())
        ]
        self.reviews = ReviewBook(reviews_file, self.holds)
        self.blind = False
        self._last_whole: OrderedDict[TaskRef, Run] = OrderedDict()
        self._lock = threading.Lock()
        self.require_a_source()

    @property
    def name(self) -> str:
        return "blind review" if self.blind else ", ".join(source.name for source in self.sources)

    def require_unblinded(self) -> None:
        """Refuse in blind mode. Call it before reading catalog rows, which are never blinded."""
        if self.blind:
            raise StoreError("This needs labels, models or costs, which blind mode hides.")

    def require_a_source(self) -> None:
        """One source failing leaves the others working. This raises if all have failed."""
        if all(source.error for source in self.sources):
            raise StoreError(" ".join(str(source.error) for source in self.sources))

    def holds(self, path: Path) -> bool:
        """Whether writing to `path` would change a source."""
        return any(opened.source.holds(path) for opened in self.sources)

    def shown(self, task: Summary) -> Summary:
        """A summary as the interface is to see it: with its review, and perhaps blinded."""
        self.reviews.attach(task)
        return blind_summary(task) if self.blind else task

    def shown_problems(self, problems: list[Problem]) -> list[Problem]:
        """The same, for the problems of a source as a whole."""
        return [blind_problem(each, "a source") for each in problems] if self.blind else problems

    def find_task(self, prefix: str) -> TaskRef:
        return self.find_summary(prefix).ref

    def find_summary(self, prefix: str) -> Summary:
        """The task with this id, or unique start of one, in whichever source has it latest."""
        found, failure = [], None
        for source in self.sources:
            try:
                found += source.find(prefix)
            except AmbiguousError:
                raise
            except StoreError as error:
                failure = failure or error
        tasks = {task.task_id: task for task in each_once(found)}
        if len(tasks) > 1:
            raise AmbiguousError(f"“{prefix}” starts the ids of {len(tasks)} tasks.")
        if not tasks:
            raise failure or NotFoundError(f"No task's id starts with “{prefix}”.")
        return self.shown(tasks.popitem()[1])

    def find_tasks_if_any(self, prefixes: Sequence[str]) -> list[TaskRef]:
        """A task for each prefix, or none at all if the first is not a task's."""
        try:
            first = self.find_task(prefixes[0])
        except AmbiguousError:
            raise
        except NotFoundError:
            return []
        try:
            return [first, *[self.find_task(prefix) for prefix in prefixes[1:]]]
        except NotFoundError as error:
            raise NotFoundError(f"{error} A task can be compared only with a task.") from None

    def examine(self, ref: TaskRef, depth: Depth = Depth.WHOLE) -> Examined:
        """The task as it is now or, while a file of it is half written, as it last was whole."""
        from slowtui.store.derive.examined import examine
        from slowtui.store.reviews.blind_run import blind_examined

        source = self.sources[ref.origin]
        with self._naming_no_source():
            found = source.reader.read([ref.key], depth)
        if not found:
            raise NotFoundError(f"Task {name_in_key(ref.key)} is no longer there.")
        examined = examine(self._or_last_whole(ref, found[0]), self.prices)
        source.adopt([examined.summary])
        return blind_examined(examined) if self.blind else examined

    def search(self, refs: Sequence[TaskRef], phrase: str, *, raw: bool) -> Iterator[Found]:
        from slowtui.store.catalog.searching import search
        from slowtui.store.reviews.blind_search import blind_search

        found = chain.from_iterable(
            search(source.catalog, source.number, keys, phrase, raw=raw)
            for source, keys in self._by_source(refs)
        )
        with self._naming_no_source():
            yield from blind_search(found, refs, self.examine, phrase, raw) if self.blind else found

    def prepare_searches(self, refs: Sequence[TaskRef]) -> Iterator[int]:
        """Keep each local task's distinct words, so that the next search reads few of them.

        It yields how many more tasks are done, and stops when it is no longer asked.
        """
        for source, keys in self._by_source(refs):
            if not source.source.is_database:
                with self._naming_no_source():
                    yield from map(len, source.catalog.facts(keys, ["words"]))

    @contextmanager
    def _naming_no_source(self) -> Iterator[None]:
        """A folder or a file is often named after the configuration in it."""
        try:
            yield
        except StoreError:
            if self.blind:
                raise StoreError(SOURCE_HIDDEN) from None
            raise

    def _by_source(self, refs: Sequence[TaskRef]) -> Iterator[tuple[OpenSource, list[str]]]:
        in_order = sorted(refs, key=lambda ref: ref.origin)
        for origin, own in groupby(in_order, key=lambda ref: ref.origin):
            yield self.sources[origin], [ref.key for ref in own]

    def _or_last_whole(self, ref: TaskRef, run: Run) -> Run:
        with self._lock:
            whole = self._last_whole.get(ref)
            if not run.torn:
                self._last_whole.pop(ref, None)
                self._last_whole[ref] = run
                if len(self._last_whole) > _REMEMBERED_RUNS:
                    self._last_whole.popitem(last=False)
        if not run.torn or whole is None:
            return run
        problems = [*run.reading_problems, Problem("note", "task", "shown as last read whole")]
        return replace(whole, stamp=run.stamp, torn=True, reading_problems=problems)
