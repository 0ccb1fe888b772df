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

from slowtui.store.backends.lookup import the_one
from slowtui.store.backends.source import Source, distinct_names
from slowtui.store.base.errors import AmbiguousError, NotFoundError, StoreError
from slowtui.store.base.ids import name_in_key
from slowtui.store.base.text import plural
from slowtui.store.model.depth import Depth
from slowtui.store.model.identity import TaskIds
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.pricing.prices import load_prices
from slowtui.store.privacy.blind import SOURCE_HIDDEN, blind_problem, blind_summary
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.sources.open_source import OpenSource

if TYPE_CHECKING:
    from slowtui.store.catalog.search import Found
    from slowtui.store.derive.examined import CheckedRun
    from slowtui.store.model.run import Run

_REMEMBERED_RUNS = 4
_MOST_NAMED = 5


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
        self.ids = TaskIds()
        self.damaged: list[Summary] = []
        """Of the tasks that were last read for an answer, those that could be read only in part."""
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

    def path_of(self, task: Summary) -> str:
        """Where a task is stored, with its source's name if there are several."""
        source = self.sources[task.origin]
        path = source.reader.path_of(task.key)
        if len(self.sources) == 1:
            return path
        return source.name if source.name.endswith(path) else f"{source.name}/{path}"

    def shown(self, task: Summary) -> Summary:
        """A summary as the interface is to see it: with its review, and perhaps blinded."""
        task = self.reviews.attach(self.ids.named(task))
        return blind_summary(task) if self.blind else task

    def left_out(self) -> list[str]:
        """What an answer about many runs lacks, in sentences. Ask once the runs have been read."""
        said: list[str] = []
        for source in self.sources:
            opening = "Note" if source.source.is_database else "Not read"
            problems = source.problems()
            said += (f"{opening}: {source.name}: {problem}" for problem in problems[:_MOST_NAMED])
            if more := problems[_MOST_NAMED:]:
                count = plural(len(more), "more file")
                said.append(f"Not read: {source.name}: {count}, which `slowtui check` lists.")
            if source.error:
                cause = str(source.error).removeprefix(f"{source.name}: ")
                said.append(f"Left out {source.name}: {cause}")
        if self.damaged:
            ids = [task.task_id[:8] for task in self.damaged[:_MOST_NAMED]]
            some = ", ".join([*ids, "…"] if len(self.damaged) > len(ids) else ids)
            said.append(
                f"Read only in part: {plural(len(self.damaged), 'damaged task')} ({some})."
                " What cannot be read is left out, and `slowtui check` lists it."
            )
        if self.ids.copies:
            said.append(f"Left out {plural(self.ids.copies, 'duplicate')}: each task counts once.")
        return said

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
        if failure and not found:
            raise failure
        return self.shown(the_one(found, prefix, self.ids))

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

    def examine(self, ref: TaskRef, depth: Depth = Depth.WHOLE) -> CheckedRun:
        """The task as it is now or, while a file of it is half written, as it last was whole."""
        from slowtui.store.derive.examined import examine
        from slowtui.store.privacy.blind_run import blind_examined

        source = self.sources[ref.origin]
        with self._naming_no_source():
            found = source.reader.read([ref.key], depth)
        if not found:
            name = "This task" if self.blind else f"Task {name_in_key(ref.key)}"
            raise NotFoundError(f"{name} is no longer there.")
        run = self._or_last_whole(ref, found[0])
        if (task_id := self.ids.of(ref, run.task_id)) != run.task_id:
            run = replace(run, head=run.head._replace(task_id=task_id))
        examined = examine(run, self.prices)
        source.adopt([examined.summary])
        return blind_examined(examined) if self.blind else examined

    def search(self, refs: Sequence[TaskRef], phrase: str, *, raw: bool) -> Iterator[Found]:
        from slowtui.store.catalog.search import search
        from slowtui.store.privacy.blind_search import blind_search

        found = chain.from_iterable(
            map(self._under_own_ids, search(source.catalog, source.number, keys, phrase, raw=raw))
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

    def _under_own_ids(self, found: Found) -> Found:
        hits = [hit._replace(task_id=self.ids.of(hit.task, hit.task_id)) for hit in found.hits]
        return found._replace(hits=hits)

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
