"""The face of a `Store` that screens and async programs await. It never blocks the event loop."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from slowtui.store.backends.source import arguments_for
from slowtui.store.base.jsontext import Json
from slowtui.store.base.threads import in_thread, stream
from slowtui.store.catalog.fields import Field
from slowtui.store.model.depth import Depth
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.sources.store import Store

if TYPE_CHECKING:
    from slowtui.store.catalog.search import Found
    from slowtui.store.derive.examined import CheckedRun
    from slowtui.store.model.run import Run
    from slowtui.store.transfer.delivery import Report

P = ParamSpec("P")
T = TypeVar("T")


class AsyncStore:
    """Each method hands the work to the blocking store in a thread, so no logic is kept here.

    `tasks`, `run` and `query` are public. The others serve the screens.
    """

    is_blind = False

    def __init__(self, store: Store) -> None:
        self.name, self.reviews, self.prices = store.name, store.reviews, store.prices
        self.holds_working_folder = store.holds_working_folder
        self.joined_fields = store.joined_fields
        self._store = store

    async def tasks(self, filter: str = "") -> list[Json]:
        """The rows of `slowtui ls --json`."""
        return await self.call(Store.tasks, filter)

    async def run(self, task_id: str) -> Run:
        """One task, whole. Any unique start of its id will do."""
        return (await self.examine(await self.call(Store.find_task, task_id))).run

    async def query(self, sql: str, filter: str = "") -> list[Json]:
        """The rows of `slowtui sql --json`."""
        return await self.call(Store.query, sql, filter)

    async def call(
        self, work: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a function of the blocking store, such as a command would call."""
        return await in_thread(work, self._blocking(), *args, **kwargs)

    def stream(
        self, work: Callable[Concatenate[Store, P], Iterator[T]], *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[T]:
        """The same for a generator. Leaving the loop ends the work."""
        return stream(work(self._blocking(), *args, **kwargs))

    async def examine(self, ref: TaskRef, depth: Depth = Depth.WHOLE) -> CheckedRun:
        return await self.call(Store.examine, ref, depth)

    def search(self, refs: Sequence[TaskRef], phrase: str, *, raw: bool) -> AsyncIterator[Found]:
        return self.stream(Store.search, refs, phrase, raw=raw)

    def prepare_searches(self, refs: Sequence[TaskRef]) -> AsyncIterator[int]:
        return self.stream(Store.prepare_searches, refs)

    async def export(
        self, tasks: Sequence[tuple[TaskRef, str]], path: Path, form: str, **options: Any
    ) -> Report:
        return await self.call(Store.export, tasks, path, form, **options)

    async def save_excerpt(
        self, ref: TaskRef | None, excerpt: object, path: Path, *, overwrite: bool
    ) -> tuple[str, list[str]]:
        return await self.call(Store.save_excerpt, ref, excerpt, path, overwrite=overwrite)

    def arguments(self, ref: TaskRef | None = None) -> list[str]:
        """The words of a command that open these sources again, or only that of one task."""
        store = self._blocking()
        sources = store.sources if ref is None else [store.sources[ref.origin]]
        words = arguments_for([opened.source for opened in sources])
        for option, file in (("--prices", store.prices_file), ("--reviews", self.reviews.named)):
            words += [option, os.path.abspath(file)] if file else []
        return words + [word for file in store.joins for word in ("--join", str(file.path))]

    def shows(self, field: Field) -> bool:
        return True

    def shown(self, task: Summary) -> Summary:
        """A summary as this view gives it."""
        return task

    def shown_problem(self, problem: Problem) -> Problem:
        """The same for a problem of a source as a whole."""
        return problem

    def _blocking(self) -> Store:
        return self._store
