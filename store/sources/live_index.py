"""The summaries of all tasks in all sources, kept current. Each source has its own follower."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from slowtui.store.base.errors import UnmappedError
from slowtui.store.base.threads import in_thread
from slowtui.store.catalog.filters import Filter, about_texts, for_blind_mode, too_slow
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, TaskRef, newest_first
from slowtui.store.sources import follower as following
from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.follower import Follower
from slowtui.store.sources.store import SOURCE_HIDDEN, Store


class Trouble(NamedTuple):
    text: str
    is_failure: bool


class LiveIndex:
    def __init__(self, store: Store, on_change: Callable[[], None]) -> None:
        self.store = AsyncStore(store)
        """The view of the store that its summaries are given through."""
        self._followers = [Follower(source, on_change) for source in store.sources]
        self.scope = Filter()
        """In blind mode, which tasks are listed. It is applied before they are blinded."""
        self._store, self._on_change = store, on_change
        self._switches = 0
        self._measured: dict[str, Filter] = {}
        self._last_asked: list[str] = []
        """The latest `says:` terms, of which to tell if one is too slow."""
        self._tasks: tuple[int, list[Summary]] = -1, []
        self._of_joins: tuple[object, list[Trouble]] = None, []

    @property
    def revision(self) -> int:
        """Goes up whenever a summary changes."""
        own = self._switches + self._store.reviews.revision
        return own + sum(follower.revision for follower in self._followers)

    @property
    def tasks(self) -> list[Summary]:
        """Each task once, newest first. It takes a pass over them all, which a thread may make."""
        seen, tasks = self._tasks
        if seen != (revision := self.revision):
            found = chain(*[list(follower.summaries.values()) for follower in self._followers])
            tasks = list(map(self._store.shown, self._store.ids.each_once(found)))
            tasks = sorted(map(self.store.shown, self.scope.apply(tasks)), key=newest_first)
            if self._measured:
                from slowtui.store.catalog.filter_field import (
                    with_outcomes,  # not for a first paint
                )

                tasks = with_outcomes(tasks, list(self._measured.values()))
            self._tasks = revision, tasks
        return tasks

    def get(self, ref: TaskRef) -> Summary | None:
        task = self._followers[ref.origin].summaries.get(ref.key)
        return task and self.store.shown(self._store.shown(task))

    def set_blind(self, scope: Filter | None) -> None:
        """List the tasks that pass a filter, blinded. With None, list all of them as they are."""
        from slowtui.store.sources.blind_store import BlindStore  # it needs whole runs

        self.store = (AsyncStore if scope is None else BlindStore)(self._store)
        self.scope = scope or Filter()
        self._switches += 1
        for field in self.scope.fields:
            self.want(field.needs)

    def current(self, only: Sequence[Summary] | None) -> list[Summary]:
        """Those tasks as they are now, newest first. With None, all."""
        if only is None:
            return self.tasks
        # Only the pass over all the tasks fills in what is measured.
        get = {task.ref: task for task in self.tasks}.get if self._measured else self.get
        return sorted(filter(None, (get(task.ref) for task in only)), key=newest_first)

    @property
    def found(self) -> int:
        """How many tasks have been found so far, copies included. It takes no pass over them."""
        return sum(len(follower.summaries) for follower in self._followers)

    @property
    def servers(self) -> list[bool]:
        """For each source, whether it is a server, whose tasks are read only on demand."""
        return [opened.source.is_database for opened in self._store.sources]

    @property
    def listed(self) -> bool:
        return all(follower.listed for follower in self._followers)

    async def until_listed(self) -> None:
        for follower in self._followers:
            await follower.until_listed()

    async def logs_to_map(self) -> list[Path]:
        """The logs that have no mapping, if the sources turn out to hold nothing else."""
        await self.until_listed()
        return [] if self.found else await in_thread(self._store.unmapped)

    @property
    def unfilled(self) -> int:
        """How many tasks are still to be read."""
        return sum(follower.unfilled for follower in self._followers)

    @property
    def reloading(self) -> bool:
        return any(follower.reloading for follower in self._followers)

    @property
    def busy(self) -> bool:
        """Whether a source that works has more to deliver."""
        return any(follower.busy and not follower.source.error for follower in self._followers)

    def unread(self, *, on_servers: bool) -> int:
        """How many files could not be read or, on servers, how many tables may hide rows."""
        sources = zip(self._store.sources, self.servers, strict=True)
        return sum(len(source.problems()) for source, server in sources if server == on_servers)

    def is_failing(self, ref: TaskRef) -> bool:
        """Whether the task's source cannot be read just now."""
        return self._store.sources[ref.origin].error is not None

    def troubles(self) -> list[Trouble]:
        """What to say of the sources that do not answer, and the first thing to say of a join."""
        found = []
        for follower, is_server in zip(self._followers, self.servers, strict=True):
            source = follower.source
            if follower.waiting and is_server:
                found.append(Trouble(f"Waiting for {source.name}. What is loaded stays.", False))
            elif source.error and (self.found or not isinstance(source.error, UnmappedError)):
                found.append(Trouble(f"{source.error} Retrying; what is loaded stays.", True))
        if self.store.is_blind and found:
            return [Trouble(SOURCE_HIDDEN, True)]
        if self._last_asked and (error := too_slow(self._last_asked, self._tasks[1])):
            found.append(Trouble(str(error), True))
        if self.store.is_blind:
            return found
        if joins := self._join_troubles():
            first, *others = joins
            more = f" The problems screen has {len(others)} more." if others else ""
            found.append(first._replace(text=first.text + more))
        return found

    def _join_troubles(self) -> list[Trouble]:
        """What the joined files hold that is not used. It takes a pass over all the tasks."""
        joins, seen = self._store.joins, (self.revision if not self.unfilled else 0, self.found)
        if joins and self.listed and not self.store.is_blind and self._of_joins[0] != seen:
            tasks = self.tasks
            failures = [Trouble(text, True) for file in joins if (text := file.ambiguity(tasks))]
            notes = [Trouble(text, False) for file in joins for text in file.notes(tasks)]
            if failures != [each for each in self._of_joins[1] if each.is_failure]:
                self._switches += 1  # the rows lose the values of an ambiguous key
                self._on_change()
            self._of_joins = seen, failures + notes
        return self._of_joins[1]

    async def audit(self) -> list[Problem]:
        """All that is wrong with the sources beyond any one task."""
        found = []
        for follower in self._followers:
            source, tasks = follower.source, list(follower.summaries.values())
            if source.error:
                found.append(Problem("damage", source.name, str(source.error)))
            else:
                found += await in_thread(source.reader.audit, tasks)
        found += (Problem("note", "--join", each.text) for each in self._join_troubles())
        return list(map(self.store.shown_problem, found))

    def watch(self, who: object, refs: Sequence[TaskRef]) -> None:
        """Fill these tasks first and poll them every time, in place of `who`'s earlier ones."""
        for origin, follower in enumerate(self._followers):
            follower.watch(who, [ref.key for ref in refs if ref.origin == origin])

    def want(self, needs: frozenset[str]) -> None:
        """From now on, fill these tables and stored fields in for every task."""
        if asked := about_texts(needs):
            self._last_asked = asked
            if self.store.is_blind:
                needs = needs.union(map(for_blind_mode, asked))
        for follower in self._followers:
            follower.want(needs)

    def measure(self, filter: Filter) -> None:
        """From now on, tell of every task whether it passes a filter that serves as a field."""
        self._measured[filter.text] = filter
        self._switches += 1
        for field in filter.fields:
            self.want(field.needs)

    def reload(self) -> None:
        for follower in self._followers:
            follower.reload()

    async def start(self) -> None:
        """Wait for some source's first page. Raises if none can be read at all."""
        first_pages = [follower.start() for follower in self._followers]
        await in_thread(self._store.reviews.refresh)
        for first_page in asyncio.as_completed(first_pages):
            if await first_page:
                return
        if not self._store.unmapped():
            self._store.require_a_source()

    async def run(self) -> None:
        """Everything after `start`, until cancelled. It competes for the GIL, so paint first."""
        await asyncio.gather(self._follow_reviews(), *(f.run() for f in self._followers))

    async def _follow_reviews(self) -> None:
        """Read the reviews again when they change, as someone else may write to the same file."""
        reviews, seen = self._store.reviews, None
        while True:
            await in_thread(reviews.refresh)
            if seen != reviews.revision:
                seen = reviews.revision
                self._on_change()
            await asyncio.sleep(following.POLL_SECONDS)
