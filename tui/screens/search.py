"""A phrase looked for in all tasks. Hits stream in, and Enter lands on one."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.catalog.hits import Hit
from slowtui.store.catalog.phrase import is_pattern
from slowtui.store.model.place import Mode
from slowtui.store.model.summary import TaskRef
from slowtui.tui import routes
from slowtui.tui.items import Item, reply_item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Drawing
from slowtui.tui.kit.text import Legend, Part, joined, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.hits import HITS_LEGEND, HitGroups, excerpt, hit_table, where
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.tasks import TaskNames

MOST_HITS = 10_000
_TALL = 30  # rows
_REDRAW_SECONDS = 0.15


class SearchScreen(Page):
    leads_the_index = False

    def __init__(self, host: Browser, route: routes.Search) -> None:
        super().__init__(host)
        self._list = RowList[list[Hit]](identity=id, text=lambda hits: excerpt(hits[0]).plain)
        self._context = Document(weight=1.4)
        self._places = RowList[Hit](identity=id, weight=1.5)
        self._names = TaskNames(host.index)
        self._raw = self._running = False
        self._start(route.phrase)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        if action is Action.LIST:
            return not self._running
        return action in (Action.VIEW, Basic.SEARCH) or bool(self._found.count) or not self._running

    def crumbs(self) -> list[Part]:
        return [f"search “{self._phrase}”"]

    def status(self) -> Part:
        progress = f"{self._searched:,} of {self._total:,} tasks"
        if self._running:
            return f"searching {progress}", styles.WARNING
        damaged = f"{self._damaged:,} damaged, searched in part" if self._damaged else ""
        if self._searched < self._total:
            return f"stopped at {progress}", styles.WARNING
        return joined([(damaged, styles.WARNING), f"searched {plural(self._total, 'task')}"])

    def arrange(self) -> list[Pane]:
        raw = "with raw exchanges" if self._raw else "without raw exchanges"
        found = self._found
        self._list.weight = 7 if self.host.rows >= _TALL else 4
        rows = f"in {plural(len(found.groups), 'row')}" if len(found.groups) < found.count else ""
        self._list.title = joined([joined([plural(found.count, "hit"), rows], " "), (raw, "dim")])
        key = self.host.keymap.key(Action.VIEW)
        more = "" if self._raw else f" {key} looks through the raw exchanges too."
        self._list.placeholder = "Searching…" if self._running else f"Nothing found.{more}"
        draw = partial(hit_table, self._names.prompts, self._names.labels)
        self._list.show(found.groups, draw, subject=found, version=found.count)
        if (hits := self._list.selected) is None:
            return [self._list]
        hit = hits[0]
        self._context.title = partial(
            self._names.title, hit.title, hit.label, (hit.task_id[:8], "dim")
        )
        self._context.show(lambda width: wrap(excerpt(hit), width), subject=hit)
        self._places.title = plural(len(hits), "place")
        self._places.show(hits, lambda width: Drawing(where), subject=hit)
        return [self._list, self._places, self._context]

    def hints(self) -> list[Hint]:
        raw = (Action.VIEW, "without raw" if self._raw else "with raw")
        back = (Basic.BACK, "stop" if self._running else "back")
        return [
            (Basic.OPEN, "open"),
            (Basic.NEXT_PANE, "places"),
            (Action.LIST, "list tasks"),
            raw,
            (Basic.SEARCH, "new search"),
            (Action.COPY, "copy"),
            back,
        ]

    def legend(self) -> Legend:
        return HITS_LEGEND

    def item(self) -> Item | None:
        if (hit := self._hit) is None:
            return None
        text, spot = hit.before + hit.match + hit.after, hit.spot
        return Item(
            name="excerpt",
            text=lambda: text,
            id=spot.record_id,
            task=hit.task,
            task_id=hit.task_id,
            place=spot.place,
        )

    def retreat(self) -> bool:
        running, self._running = self._running, False
        self.host.spawn(self, "search", lambda: asyncio.sleep(0))  # takes the search's place
        return running

    def do_search(self) -> None:
        self.host.ask(
            InputRequest("Search all tasks", self._start, self._phrase, history="phrases")
        )

    def do_view(self) -> None:
        self._raw = not self._raw
        self._start(self._phrase)

    def do_list(self) -> None:
        refs = {hits[0].task for hits in self._found.groups}
        if self._running:
            self.host.say("The search is still going on.")
        elif tasks := [task for task in self.host.index.tasks if task.ref in refs]:
            some = "" if self._searched >= self._total else "some "
            self.host.go(routes.Index(f"{some}tasks with hits", tasks))

    def do_open(self) -> None:
        if (hit := self._hit) is None:
            return
        spot, phrase = hit.spot, hit.match if is_pattern(self._phrase) else self._phrase

        async def open_raw() -> None:
            run = (await self.host.store.examine(hit.task)).run
            if reply := run.reply_by_id.get(spot.record_id):
                number = min(spot.place.position or 0, len(reply.exchanges) - 1)
                item = replace(reply_item(hit.task, hit.task_id, reply), exchange=number, run=run)
                self.host.go(routes.Raw(item, phrase, spot.in_response))

        if spot.place.mode is Mode.RAW:
            self.host.spawn(self, "open", open_raw)
        else:
            self.host.go(routes.Task(hit.task, spot.place, phrase))

    @property
    def _hit(self) -> Hit | None:
        return self._places.selected if self._list.selected else None

    def _start(self, phrase: str) -> None:
        if phrase.strip():
            self._phrase, self._running = phrase.strip(), True
            self._found = HitGroups()
            self._searched = self._total = self._damaged = 0
            self.host.spawn(self, "search", self._search)

    async def _search(self) -> None:
        host, clock, drawn = self.host, asyncio.get_running_loop().time, 0.0
        await host.index.until_listed()
        refs = [task.ref for task in host.index.tasks]
        self._total = len(refs)
        self._names.refresh()
        try:
            async for found in host.store.search(refs, self._phrase, raw=self._raw):
                first = found.hits and not self._found.count
                self._found.add(found.hits)
                self._searched += found.searched
                self._damaged += found.damaged
                if self._found.count >= MOST_HITS:
                    host.say(f"Stopped at {MOST_HITS:,} hits. `slowtui search` lists them all.")
                    break
                if first or clock() > drawn + _REDRAW_SECONDS:
                    drawn = clock()
                    host.redraw()
        except StoreError as error:
            host.say(str(error), styles.BAD)
        self._running = False
        host.spawn(host, "prepare searches", partial(_prepare_searches, host, refs))


async def _prepare_searches(host: Browser, refs: Sequence[TaskRef]) -> None:
    """Whoever searches once will search again."""
    async for _ in host.store.prepare_searches(refs):
        pass
