"""The summaries of all tasks, kept current: listed, filled in and polled in the background.

Each poll looks at the tasks on screen, those written to most recently, and a slice of the rest.
"""

import asyncio
import heapq
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from slowtui.store.backends.protocol import PAGE, pages
from slowtui.store.base.errors import StoreError
from slowtui.store.facade import Store
from slowtui.store.formats.slow_thinker.rules import instant
from slowtui.store.model.summary import Summary, newest_first

T = TypeVar("T")

POLL_SECONDS = 1.0
SLOW_SECONDS = 2.0
_ACTIVE = 16  # of the latest tasks, of the latest unfinished ones, and of those seen to change
_SWEEP = 16


class LiveIndex:
    def __init__(self, store: Store, on_change: Callable[[], None]) -> None:
        self.summaries: dict[str, Summary] = {}
        self.revision = 0
        """Goes up whenever `summaries` changes."""
        self._listed = asyncio.Event()
        self.error: StoreError | None = None
        self._watching: dict[object, Sequence[str]] = {}
        self._store = store
        self._listing = store.listing()
        self._on_change = on_change
        self._slow_calls = 0
        self._wants_all = not store.remote
        # Dictionaries serve as ordered sets of keys.
        self._unfilled: dict[str, None] = {}
        self._outdated: dict[str, None] = {}
        self._changed: dict[str, None] = {}
        self._latest: tuple[int, list[str]] = (-1, [])
        self._to_sweep: list[str] = []
        self.reloading = False
        self._roster: str | None = None
        self._work, self._poll_now = asyncio.Event(), asyncio.Event()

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
        """How many tasks are still to have their details read."""
        return len(self._unfilled) if self._wants_all else 0

    @property
    def busy(self) -> bool:
        return not self.listed or self.reloading or bool(self._next_to_fill())

    def watch(self, who: object, keys: Sequence[str]) -> None:
        """Fill these tasks first and poll them every time, in place of `who`'s earlier ones."""
        if self._watching.pop(who, ()) != keys:
            self._work.set()
        if keys:
            self._watching[who] = keys

    def want_all_details(self) -> None:
        self._wants_all = True
        self._work.set()

    def reload(self) -> None:
        self.reloading = True
        self._poll_now.set()

    async def start(self) -> None:
        """Read the first page. Raises if the source cannot be read at all."""
        self._put(await self._ask(anext(self._listing, [])))

    async def run(self) -> None:
        """Everything after `start`, until cancelled. It competes for the GIL, so paint first."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_filling())
            # Whatever a broken listing misses, the first good poll finds.
            with suppress(StoreError):
                while (page := await self._ask(anext(self._listing, None))) is not None:
                    self._put(page)
            unfilled = (self.summaries[key] for key in self._unfilled)
            self._unfilled = {task.key: None for task in sorted(unfilled, key=newest_first)}
            self._listed.set()
            self._work.set()
            self._on_change()
            group.create_task(self._keep_polling())

    async def _keep_filling(self) -> None:
        while True:
            self._work.clear()
            if not (keys := self._next_to_fill()):
                await self._work.wait()
                continue
            try:
                done = await self._ask(self._store.details(keys))
            except StoreError:
                await asyncio.sleep(POLL_SECONDS)
                continue
            self._drop(key for key, summary in done.items() if summary is None)
            self._put(filter(None, done.values()))

    def _next_to_fill(self) -> list[str]:
        watched = (key for key in self._watched() if key in self._unfilled)
        rest = self._unfilled if self._wants_all and self.listed else ()
        return list(dict.fromkeys(islice(chain(watched, self._outdated, rest), 200)))

    async def _keep_polling(self) -> None:
        while True:
            started = time.monotonic()
            self._poll_now.clear()
            sweep_all, pause, revision = self.reloading, POLL_SECONDS, self.revision
            with suppress(StoreError):
                await self._poll(sweep_all)
                # A server that finds polling hard is asked less often.
                if self._store.remote and not sweep_all and not self.unfilled:
                    pause = min(max(pause, 3 * (time.monotonic() - started)), 10 * pause)
            if sweep_all:
                self.reloading = False
            if sweep_all or revision != self.revision:
                self._on_change()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._poll_now.wait(), pause)

    async def _poll(self, sweep_all: bool) -> None:
        wanted = self.summaries if sweep_all else self._due()
        stamped = [key for key in wanted if key in self.summaries and self.summaries[key].stamp]
        for keys in list(pages(stamped, PAGE // 2)) or [[]]:
            pulse = await self._ask(self._store.poll(keys))
            for key in keys:
                if key in self.summaries and pulse.stamps.get(key) != self.summaries[key].stamp:
                    self._outdated[key] = None
                    self._note_change(key)
        if sweep_all or pulse.roster != self._roster:
            await self._relist()
            self._roster = pulse.roster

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
        keys = await self._ask(self._store.keys())
        self._drop(known.difference(keys))
        for new in pages([key for key in keys if key not in known], PAGE // 2):
            self._put(await self._ask(self._store.outlines(new)))
            for key in new[:_ACTIVE]:
                self._note_change(key)

    def _note_change(self, key: str) -> None:
        self._changed.pop(key, None)
        self._changed[key] = None
        if len(self._changed) > _ACTIVE:
            del self._changed[next(iter(self._changed))]
        self._work.set()

    def _watched(self) -> Iterable[str]:
        return chain(*self._watching.values())

    def _put(self, summaries: Iterable[Summary]) -> None:
        for new in summaries:
            old = self.summaries.get(new.key)
            if new.details is None:
                self._unfilled[new.key] = None
            else:
                self._unfilled.pop(new.key, None)
                self._outdated.pop(new.key, None)
                if new.details.torn and old and old.details:  # keep the last good row
                    details = old.details._replace(damage=new.details.damage, torn=True)
                    new = replace(old, stamp=new.stamp, details=details)
            self.summaries[new.key] = new
        self.revision += 1
        self._work.set()
        self._on_change()

    def _drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            for held in (self.summaries, self._unfilled, self._outdated):
                held.pop(key, None)
            self.revision += 1

    async def _ask(self, question: Awaitable[T]) -> T:
        """Keep `waiting` and `error` true to how the source answers."""
        slow, failing = 0, str(self.error)

        def turn_slow() -> None:
            nonlocal slow
            slow = 1
            self._slow_calls += 1
            self._on_change()

        timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, turn_slow)
        try:
            answer = await question
        except StoreError as error:
            self.error = error
            raise
        else:
            self.error = None
            return answer
        finally:
            timer.cancel()
            self._slow_calls -= slow
            if slow or failing != str(self.error):
                self._on_change()
