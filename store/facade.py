"""The store as the browser and the reading commands see it: async, and never blocking.

Summaries come apart from whole traces, and pydantic is imported only for the latter.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from slowtui.store.backends.lookup import by_prefix, find_tasks
from slowtui.store.backends.price_file import load_prices
from slowtui.store.backends.protocol import Pulse, pages
from slowtui.store.base.errors import AmbiguousError, NotFoundError
from slowtui.store.base.threads import head_start, in_thread, stream
from slowtui.store.formats.slow_thinker.stored import Problem, StoredTask
from slowtui.store.model.summary import Summary, newest_first
from slowtui.store.sources import Source

if TYPE_CHECKING:
    from slowtui.store.catalog.catalog import Found, Survey
    from slowtui.store.derive.examined import Insight
    from slowtui.store.formats.slow_thinker.models import Proposal
    from slowtui.store.formats.slow_thinker.trace import Trace

_REMEMBERED_TRACES = 4


class Store:
    def __init__(self, source: Source, prices_file: Path | None = None) -> None:
        """Fails at once for a wrong path or a bad file, but connects to nothing yet."""
        self.source = source
        self.prices_file = prices_file
        self.prices = load_prices(prices_file)
        self._reader = source.reader()
        self.remote = self._reader.remote
        self._recent: OrderedDict[str, StoredTask] = OrderedDict()
        self._begun: Iterator[list[Summary]] | None = None
        self._survey: Survey | None = None
        self._lock = threading.Lock()

    def begin_listing(self) -> None:
        """Give the next `listing` a head start. This needs no event loop."""
        self._begun = head_start(self._reader.listing())

    def listing(self) -> AsyncIterator[list[Summary]]:
        """Pages of summaries without details, some of the newest first."""
        listing, self._begun = self._begun or self._reader.listing(), None
        return stream(listing)

    async def summaries(self) -> list[Summary]:
        """The whole listing, newest first."""
        return sorted([task async for page in self.listing() for task in page], key=newest_first)

    async def keys(self) -> list[str]:
        return await in_thread(self._reader.keys)

    async def outlines(self, keys: Sequence[str]) -> list[Summary]:
        return await in_thread(self._reader.outlines, keys)

    async def details(self, keys: Sequence[str]) -> dict[str, Summary | None]:
        """Full summaries for as many of the first keys as a moment allows. None if gone."""
        return await in_thread(lambda: self._surveyor().details(keys))

    async def poll(self, keys: Sequence[str]) -> Pulse:
        return await in_thread(self._reader.poll, keys)

    async def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        return await in_thread(self._reader.audit, summaries)

    async def find_task(self, prefix: str) -> str:
        """The key of the task with this id, or unique start of one."""
        return (await in_thread(find_tasks, self._reader, [prefix]))[0]

    async def find_tasks_if_any(self, prefixes: Sequence[str]) -> list[str]:
        """A key for each prefix, or none at all if the first is not a task's."""
        try:
            first = await self.find_task(prefixes[0])
        except AmbiguousError:
            raise
        except NotFoundError:
            return []
        try:
            return [first, *[await self.find_task(prefix) for prefix in prefixes[1:]]]
        except NotFoundError as error:
            raise NotFoundError(f"{error} A task can be compared only with a task.") from None

    async def find_proposals(self, prefixes: Sequence[str]) -> list[Proposal]:
        """A proposal's id does not say which task it is in, so this reads them all."""
        wanted = tuple(prefix.lower() for prefix in prefixes)
        found = {
            proposal.id: proposal
            async for trace in self.traces(await self.keys())
            for proposal in trace.proposals
            if proposal.id.lower().startswith(wanted)
        }
        ids = {prefix: by_prefix(found, prefix, "proposal") for prefix in prefixes}
        if missing := [prefix for prefix, id_ in ids.items() if id_ is None]:
            raise NotFoundError(
                f"“{missing[0]}” is no proposal's id. Give two proposals or two tasks."
            )
        return [found[ids[prefix] or ""] for prefix in prefixes]

    async def insight(self, key: str, *, raw: bool = True) -> Insight:
        """The task as it is now, with the last good reading of any file that is half written.

        Without `raw`, the trace may lack its raw exchanges and unknown fields.
        """

        def read() -> Insight:
            from slowtui.store.derive.examined import examine

            return examine(self._read_trace(key, raw), self.prices)

        return await in_thread(read)

    def traces(self, keys: Sequence[str]) -> AsyncIterator[Trace]:
        """One task after another, perhaps without raw exchanges."""
        batches = pages(keys, self._reader.batch)
        return stream(_parse(s) for batch in batches for s in self._reader.read(batch, raw=False))

    def search(self, keys: Sequence[str], phrase: str, *, raw: bool) -> AsyncIterator[Found]:
        def found() -> Iterator[Found]:
            yield from self._surveyor().search(keys, phrase, raw=raw)

        return stream(found())

    def _surveyor(self) -> Survey:
        from slowtui.store.catalog.catalog import Survey

        with self._lock:
            self._survey = self._survey or Survey(self._reader, self.prices)
            return self._survey

    def _read_trace(self, key: str, raw: bool) -> Trace:
        found = self._reader.read([key], raw=raw)
        if not found:
            raise NotFoundError(f"Task {key} is no longer there.")
        with self._lock:
            stored = self._recent[key] = _with_last_good(found[0], self._recent.pop(key, None))
            if len(self._recent) > _REMEMBERED_TRACES:
                self._recent.popitem(last=False)
        return _parse(stored)


def _parse(stored: StoredTask) -> Trace:
    from slowtui.store.formats.slow_thinker.parse import parse_trace

    return parse_trace(stored)


def _with_last_good(now: StoredTask, before: StoredTask | None) -> StoredTask:
    if before is None:
        return now
    parts = {part for part in now.unread if len(before.records(part)) > len(now.records(part))}
    if not parts:
        return now
    note = Problem("note", ", ".join(sorted(parts)), "shown as last read whole")
    if "task" in parts:
        parts |= {"prompt", "configuration"}
    kept = {part: getattr(before, part) for part in parts}
    return replace(now, problems=[*now.problems, note], **kept)
