"""The summaries of all tasks in all sources, kept current. Each source has its own follower."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain

from slowtui.store.base.threads import in_thread
from slowtui.store.catalog.filters import Filter
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.sources import follower as following
from slowtui.store.sources.follower import Follower
from slowtui.store.sources.store import Store


class LiveIndex:
    def __init__(self, store: Store, on_change: Callable[[], None]) -> None:
        self.followers = [Follower(source, on_change) for source in store.sources]
        self.scope = Filter()
        """In blind mode, which tasks are listed. It is applied before they are blinded."""
        self._store, self._on_change = store, on_change
        self._switches = 0
        self._tasks: tuple[int, list[Summary]] = -1, []

    @property
    def revision(self) -> int:
        """Goes up whenever a summary changes."""
        own = self._switches + self._store.reviews.revision
        return own + sum(follower.revision for follower in self.followers)

    @property
    def tasks(self) -> list[Summary]:
        """Each task once, in no order. Making the list takes a pass over them all."""
        if self._tasks[0] != (revision := self.revision):
            found = chain.from_iterable(f.summaries.values() for f in self.followers)
            tasks = self._store.ids.each_once(found)
            if self.scope.clauses:
                tasks = self.scope.apply(list(map(self._store.reviews.attach, tasks)))
            self._tasks = revision, list(map(self._store.shown, tasks))
        return self._tasks[1]

    def get(self, ref: TaskRef) -> Summary | None:
        task = self.followers[ref.origin].summaries.get(ref.key)
        return task and self._store.shown(task)

    def set_blind(self, scope: Filter | None) -> None:
        """List the tasks that pass a filter, blinded. With None, list all of them as they are."""
        self._store.blind, self.scope = scope is not None, scope or Filter()
        self._switches += 1
        for field in self.scope.fields:
            self.want(field.needs)

    def current(self, only: Sequence[Summary] | None) -> list[Summary]:
        """Those tasks as they are now. With None, all."""
        if only is None:
            return self.tasks
        return list(filter(None, (self.get(task.ref) for task in only)))

    @property
    def is_empty(self) -> bool:
        return not any(follower.summaries for follower in self.followers)

    @property
    def listed(self) -> bool:
        return all(follower.listed for follower in self.followers)

    async def until_listed(self) -> None:
        for follower in self.followers:
            await follower.until_listed()

    @property
    def unfilled(self) -> int:
        """How many tasks are still to be read."""
        return sum(follower.unfilled for follower in self.followers)

    @property
    def reloading(self) -> bool:
        return any(follower.reloading for follower in self.followers)

    @property
    def busy(self) -> bool:
        """Whether a source that works has more to deliver."""
        return any(follower.busy and not follower.source.error for follower in self.followers)

    def problems(self) -> list[Problem]:
        """Why tasks may be missing from the list."""
        found = [problem for source in self._store.sources for problem in source.problems()]
        return self._store.shown_problems(found)

    def watch(self, who: object, refs: Sequence[TaskRef]) -> None:
        """Fill these tasks first and poll them every time, in place of `who`'s earlier ones."""
        for origin, follower in enumerate(self.followers):
            follower.watch(who, [ref.key for ref in refs if ref.origin == origin])

    def want(self, needs: frozenset[str]) -> None:
        """From now on, fill these tables and stored fields in for every task."""
        for follower in self.followers:
            follower.want(needs)

    def reload(self) -> None:
        for follower in self.followers:
            follower.reload()

    async def start(self) -> None:
        """Wait for some source's first page. Raises if none can be read at all."""
        first_pages = [follower.start() for follower in self.followers]
        await in_thread(self._store.reviews.refresh)
        for first_page in asyncio.as_completed(first_pages):
            if await first_page:
                return
        self._store.require_a_source()

    async def run(self) -> None:
        """Everything after `start`, until cancelled. It competes for the GIL, so paint first."""
        await asyncio.gather(self._follow_reviews(), *(f.run() for f in self.followers))

    async def _follow_reviews(self) -> None:
        """Someone else may be writing to the same file."""
        reviews, seen = self._store.reviews, None
        while True:
            await in_thread(reviews.refresh)
            if seen != reviews.revision:
                seen = reviews.revision
                self._on_change()
            await asyncio.sleep(following.POLL_SECONDS)
