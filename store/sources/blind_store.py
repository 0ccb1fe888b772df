"""Blind mode, as a view of the store. Screens are given nothing else, so none can forget it."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from slowtui.store.base.errors import NotFoundError, StoreError
from slowtui.store.base.threads import in_thread
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import BLIND, SAYS
from slowtui.store.catalog.hits import find_hits
from slowtui.store.catalog.phrase import is_pattern
from slowtui.store.catalog.search import Found
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.depth import Depth
from slowtui.store.model.identity import real_id
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.privacy.blind import blind_problem, blind_summary
from slowtui.store.privacy.blind_run import blind_examined
from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.store import SOURCE_HIDDEN, Store
from slowtui.store.transfer.delivery import Report


class BlindStore(AsyncStore):
    """It refuses all that is not written out here, so a new method of the store is hidden too."""

    is_blind = True

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.name = "blind review"
        self._unblinded = AsyncStore(store)

    async def examine(self, ref: TaskRef, depth: Depth = Depth.WHOLE) -> CheckedRun:
        with _naming_no_source():
            checked = await self._unblinded.examine(ref, depth)
        return await in_thread(blind_examined, checked)

    async def search(
        self, refs: Sequence[TaskRef], phrase: str, *, raw: bool
    ) -> AsyncIterator[Found]:
        """A model's name must not be found, so the usual search only tells where to look.

        For a pattern it cannot even do that, as `/claude|hidden/` would tell where Claude is.
        """
        likely = set(refs) if (everywhere := is_pattern(phrase)) else set()
        if not everywhere:
            with _naming_no_source():
                async for found in self._unblinded.search(refs, phrase, raw=raw):
                    likely.update(hit.task for hit in found.hits)
                    yield found._replace(hits=[])
        for ref in filter(likely.__contains__, refs):
            with suppress(NotFoundError):
                run = (await self.examine(ref)).run
                hits = await in_thread(find_hits, ref, run, phrase, raw=raw)
                yield Found(hits, searched=int(everywhere))

    async def prepare_searches(self, refs: Sequence[TaskRef]) -> AsyncIterator[int]:
        with _naming_no_source():
            async for done in self._unblinded.prepare_searches(refs):
                yield done

    async def export(
        self, tasks: Sequence[tuple[TaskRef, str]], path: Path, form: str, **options: Any
    ) -> Report:
        real = [(ref, real_id(task_id)) for ref, task_id in tasks]
        report = await self._unblinded.export(real, path, form, blind=True, **options)
        # A reason may quote a record, or name a file.
        report.refused = [("a task", "blind mode hides why") for _ in report.refused]
        return report

    async def save_excerpt(
        self, ref: TaskRef | None, excerpt: object, path: Path, *, overwrite: bool
    ) -> tuple[str, list[str]]:
        return await self._unblinded.save_excerpt(ref, excerpt, path, overwrite=overwrite)

    def shows(self, field: Field) -> bool:
        return field.blind

    def shown(self, task: Summary) -> Summary:
        """Of the answers to `says:`, only those from the blinded texts are passed on."""
        shown = blind_summary(task)
        if asked := [need for need in task.filled if need.startswith(BLIND)]:
            answers = {SAYS + need.removeprefix(BLIND): task.values[need] for need in asked}
            shown.values = {**shown.values, **answers}
        return shown

    def shown_problem(self, problem: Problem) -> Problem:
        return blind_problem(problem, "a source")

    def _blocking(self) -> Store:
        raise StoreError("This needs labels, models or costs, which blind mode hides.")


@contextmanager
def _naming_no_source() -> Iterator[None]:
    """A folder or a file is often named after the configuration in it."""
    try:
        yield
    except NotFoundError:
        raise NotFoundError("This task is no longer there.") from None
    except StoreError:
        raise StoreError(SOURCE_HIDDEN) from None
