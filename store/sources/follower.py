"""The summaries of one source, kept current: listed, filled in and polled in the background.

Each poll looks at the tasks on screen, those written to most recently, and a slice of the rest.
"""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from slowtui.store.backends.protocol import PAGE, pages
from slowtui.store.base.errors import StoreError
from slowtui.store.base.threads import in_thread, stream
from slowtui.store.base.times import instant
from slowtui.store.model.summary import Summary, newest_first
from slowtui.store.sources.open_source import OpenSource

T = TypeVar("T")

POLL_SECONDS = 1.0
SLOW_SECONDS = 2.0
_ACTIVE = 16  # of the latest tasks, of the latest unfinished ones, and of those seen to change
_SWEEP = 16
_URGENT = 100
_A_ROW_NEEDS = frozenset({"tasks", "checks"})


class Follower:
    def __init__(self, source: OpenSource, on_change: Callable[[], None]) -> None:
        self.source = source
        self.summaries: dict[str, Summary] = {}
        self.revision = 0
        """Goes up whenever `summaries` changes."""
        self.reloading = False
        self._on_change = on_change
        self._listing = stream(source.listing())
        self._first_page: asyncio.Task[bool] | None = None
        self._listed = asyncio.Event()
        self._listing_stamp: str | None = None
        self._slow_calls = 0
        self._watching: dict[object, Sequence[str]] = {}
        self._all_need = frozenset[str]() if source.source.is_database else _A_ROW_NEEDS
        """What is filled in for every task. A server is asked only for what the user wants."""
        self._unfilled: set[str] = set()
        # Dictionaries serve as ordered sets of keys.
        self._outdated: dict[str, None] = {}
        self._changed: dict[str, None] = {}
        self._latest: tuple[int, list[str]] = (-1, [])
        self._to_sweep: list[str] = []
        self._urgent_work, self._other_work = asyncio.Event(), asyncio.Event()
        self._poll_now = asyncio.Event()

    @property
    def listed(self) -> bool:
        return self._listed.is_set()

    async def until_listed(self) -> None:
        await self._listed.wait()

    @property
    def waiting(self) -> bool:
        """Whether the source is taking long to answer."""
        return self._slow_calls > 0

    @property
    def unfilled(self) -> int:
        """How many tasks are still to be read."""
        return len(self._unfilled)

    @property
    def busy(self) -> bool:
        return not self.listed or self.reloading or bool(self._unfilled or self._urgent())

    def watch(self, who: object, keys: Sequence[str]) -> None:
        """Fill these tasks first and poll them every time, in place of `who`'s earlier ones."""
        if self._watching.pop(who, ()) != keys:
            self._urgent_work.set()
        if keys:
            self._watching[who] = keys

    def want(self, needs: frozenset[str]) -> None:
        """From now on, fill these in for every task."""
        if not needs <= self._all_need:
            self._all_need |= needs | {"tasks"}
            tasks = self.summaries.values()
            self._unfilled = {task.key for task in tasks if not self._all_need <= task.filled}
            self._wake()

    def reload(self) -> None:
        self.source.expire(key for key, task in self.summaries.items() if task.filled)
        self.reloading = True
        self._poll_now.set()

    def start(self) -> asyncio.Task[bool]:
        """Begin to read the first page. The task's result is whether that worked."""

        async def first_page() -> bool:
            with suppress(StoreError):
                self._put(await self._ask(anext(self._listing, [])))
            return self.source.error is None

        self._first_page = self._first_page or asyncio.create_task(first_page())
        return self._first_page

    async def run(self) -> None:
        """Everything after the first page, until cancelled."""
        await self.start()
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_filling(self._urgent_work, self._fill_urgent))
            # Whatever a broken listing misses, the first good poll finds.
            with suppress(StoreError):
                while (
                    not self.source.error and (page := await self._next(self._listing)) is not None
                ):
                    self._put(page)
            self._listed.set()
            self._on_change()
            group.create_task(self._keep_filling(self._other_work, self._fill_the_rest))
            group.create_task(self._keep_polling())

    async def _keep_filling(self, work: asyncio.Event, fill: Callable[[], Awaitable[None]]) -> None:
        while True:
            await work.wait()
            work.clear()
            try:
                await fill()
            except StoreError:
                await asyncio.sleep(POLL_SECONDS)
                work.set()

    async def _fill_urgent(self) -> None:
        await self._fill(self._urgent(), _A_ROW_NEEDS | self._all_need)

    async def _fill_the_rest(self) -> None:
        # Only the keys are kept meanwhile, so that each old summary can go when it is replaced.
        keys = sorted(self._unfilled, key=lambda key: newest_first(self.summaries[key]))
        await self._fill(keys, self._all_need)

    async def _fill(self, keys: Sequence[str], needs: frozenset[str]) -> None:
        filled = stream(self.source.summaries(keys, needs))
        while keys and (page := await self._next(filled)) is not None:
            self._drop(key for key, summary in page.items() if summary is None)
            self._put(
                summary for summary in page.values() if summary and summary.key in self.summaries
            )

    def _urgent(self) -> list[str]:
        needs = _A_ROW_NEEDS | self._all_need
        tasks = filter(None, map(self.summaries.get, self._watched()))
        lacking = (task.key for task in tasks if not needs <= task.filled)
        return list(dict.fromkeys(islice(chain(lacking, self._outdated), _URGENT)))

    async def _keep_polling(self) -> None:
        while True:
            started = time.monotonic()
            self._poll_now.clear()
            sweep_all, pause = self.reloading, POLL_SECONDS
            before = self.revision, self.source.problems()
            with suppress(StoreError):
                await self._poll(sweep_all=sweep_all)
                # A server or a tree that finds polling hard is asked less often.
                if not sweep_all and not self.unfilled:
                    pause = min(max(pause, 3 * (time.monotonic() - started)), 10 * pause)
            if sweep_all:
                self.reloading = False
            if sweep_all or before != (self.revision, self.source.problems()):
                self._on_change()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._poll_now.wait(), pause)

    async def _poll(self, *, sweep_all: bool) -> None:
        changed = () if self.source.error else self.source.reader.take_changed()
        wanted = self.summaries if sweep_all else {*self._due(), *changed}
        stamped = [key for key in wanted if key in self.summaries and self.summaries[key].stamp]
        must_relist = sweep_all
        for keys in list(pages(stamped, PAGE // 2)) or [[]]:
            stamps = await self._ask(in_thread(self.source.poll, keys))
            for key in keys:
                if key in self.summaries and stamps.by_key.get(key) != self.summaries[key].stamp:
                    self._outdated[key] = None
                    self._note_change(key)
            must_relist |= stamps.of_listing != self._listing_stamp
        if must_relist:
            await self._relist()
            self._listing_stamp = stamps.of_listing

    def _due(self) -> set[str]:
        self._to_sweep = self._to_sweep or list(self.summaries)
        swept = [self._to_sweep.pop() for _ in range(min(_SWEEP, len(self._to_sweep)))]
        if self._latest[0] != self.revision and not (self.unfilled and self._latest[1]):
            tasks = self.summaries.values()
            unfinished = (task for task in tasks if task.state == "unfinished")
            latest = (
                heapq.nlargest(count, group, lambda task: instant(task.last_write))
                for count, group in ((_ACTIVE, tasks), (4 * _ACTIVE, unfinished))
            )
            self._latest = self.revision, [task.key for task in chain(*latest)]
        return {*self._watched(), *self._latest[1], *self._changed, *swept}

    async def _relist(self) -> None:
        known = set(self.summaries)
        keys = await self._ask(in_thread(self.source.keys))
        gone = known.difference(keys)
        self._drop(gone)
        if gone or self._listing_stamp is None:
            await in_thread(self.source.forget_all_but, keys)
        for new in pages([key for key in keys if key not in known], PAGE // 2):
            self._put(await self._ask(in_thread(self.source.outlines, new)))
            for key in new[:_ACTIVE]:
                self._note_change(key)

    def _note_change(self, key: str) -> None:
        self._changed.pop(key, None)
        self._changed[key] = None
        if len(self._changed) > _ACTIVE:
            del self._changed[next(iter(self._changed))]
        self._urgent_work.set()

    def _watched(self) -> Iterable[str]:
        return chain(*self._watching.values())

    def _put(self, summaries: Iterable[Summary]) -> None:
        for new in summaries:
            old = self.summaries.get(new.key)
            if old and old.filled and not new.filled:  # the listing has come to a filled task
                continue
            if new.filled:
                self._outdated.pop(new.key, None)
            if new.torn and old and old.filled >= new.filled:  # keep the last good row
                new = replace(old, stamp=new.stamp, checks=new.checks or old.checks, torn=True)
            self.summaries[new.key] = new
            if self._all_need <= new.filled:
                self._unfilled.discard(new.key)
            else:
                self._unfilled.add(new.key)
        self.revision += 1
        self._wake()
        self._on_change()

    def _drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.summaries.pop(key, None)
            self._outdated.pop(key, None)
            self._unfilled.discard(key)
            self.revision += 1

    def _wake(self) -> None:
        self._urgent_work.set()
        self._other_work.set()

    async def _next(self, items: AsyncIterator[T]) -> T | None:
        return await self._ask(anext(items, None))

    async def _ask(self, question: Awaitable[T]) -> T:
        """Keep `waiting` and the source's error true to how it answers."""
        slow, failing = False, str(self.source.error)

        def turn_slow() -> None:
            nonlocal slow
            slow = True
            self._slow_calls += 1
            self._on_change()

        timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, turn_slow)
        try:
            answer = await question
        except StoreError as error:
            self.source.error = error
            raise
        else:
            self.source.error = None
            return answer
        finally:
            timer.cancel()
            if slow:
                self._slow_calls -= 1
            if slow or failing != str(self.source.error):
                self._on_change()
