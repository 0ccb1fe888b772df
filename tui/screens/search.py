"""A phrase looked for in all tasks. Hits stream in, and Enter lands on one."""

import asyncio
from dataclasses import replace

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.catalog.search import Hit
from slowtui.store.model.summary import newest_first
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prompt import Question
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import Part, joined, wrap
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render import palette
from slowtui.tui.render.hits import excerpt, hit_table, where
from slowtui.tui.screens.common.items import Item, answer_item

MOST_HITS = 10_000
_REDRAW_SECONDS = 0.15


class SearchScreen(Screen):
    def __init__(self, host: Host, route: routes.Search) -> None:
        super().__init__(host)
        self._list = RowList[Hit](identity=id, text=lambda hit: excerpt(hit).plain, weight=4)
        self._context = Document()
        self._raw = self._running = False
        self._start(route.phrase)

    def is_ready_for(self, action: str) -> bool:
        return action in ("view", "search") or bool(self._hits) or not self._running

    def crumbs(self) -> list[Part]:
        return [f"search “{self._phrase}”"]

    def status(self) -> Part:
        progress = f"{self._searched:,} of {self._total:,} tasks"
        if self._running:
            return f"searching {progress}", palette.WARNING
        damaged = f"{self._damaged:,} damaged, searched in part" * bool(self._damaged)
        if self._searched < self._total:
            return f"stopped at {progress}", palette.WARNING
        return joined([(damaged, palette.WARNING), f"searched {plural(self._total, 'task')}"])

    def arrange(self) -> list[Pane]:
        raw = "with raw exchanges" if self._raw else "without raw exchanges"
        self._list.title = joined([plural(len(self._hits), "hit"), (raw, "dim")])
        more = "" if self._raw else " v looks through the raw exchanges too."
        self._list.placeholder = "Searching…" if self._running else f"Nothing found.{more}"
        self._list.show(self._hits, hit_table, subject=id(self._hits))
        if (hit := self._list.selected) is None:
            return [self._list]
        self._context.title = joined([hit.title, hit.label, where(hit)])
        self._context.show(lambda width: wrap(excerpt(hit), width), subject=hit)
        return [self._list, self._context]

    def hints(self) -> list[Hint]:
        raw = ("view", "without raw" if self._raw else "with raw")
        back = ("back", "stop" if self._running else "back")
        return [("open", "go to the hit"), raw, ("search", "new search"), ("copy", "copy"), back]

    def item(self) -> Item | None:
        if (hit := self._list.selected) is None:
            return None
        text, spot = hit.before + hit.match + hit.after, hit.spot
        return Item("excerpt", lambda: text, spot.record_id, hit.key, hit.task_id, spot.place)

    def retreat(self) -> bool:
        running, self._running = self._running, False
        self.host.spawn(self, "search", lambda: asyncio.sleep(0))  # takes the search's place
        return running

    def do_search(self) -> None:
        self.host.ask(Question("Search all tasks", self._start, self._phrase))

    def do_view(self) -> None:
        self._raw = not self._raw
        self._start(self._phrase)

    def do_open(self) -> None:
        if (hit := self._list.selected) is None:
            return
        spot = hit.spot

        async def open_raw() -> None:
            trace = (await self.host.store.insight(hit.key)).trace
            if answer := trace.answer_by_id.get(spot.record_id):
                number = min(spot.exchange or 0, len(answer.exchanges) - 1)
                item = replace(answer_item(trace, answer), exchange=number)
                self.host.go(routes.Raw(item, self._phrase, "response" in spot.field))

        if spot.exchange is None:
            self.host.go(routes.Task(hit.key, spot.place, self._phrase))
        else:
            self.host.spawn(self, "open", open_raw)

    def _start(self, phrase: str) -> None:
        if phrase.strip():
            self._phrase, self._running = phrase.strip(), True
            self._hits: list[Hit] = []
            self._searched = self._total = self._damaged = 0
            self.host.spawn(self, "search", self._search)

    async def _search(self) -> None:
        host, clock, drawn = self.host, asyncio.get_running_loop().time, 0.0
        await host.index.until_listed()
        keys = [task.key for task in sorted(host.index.summaries.values(), key=newest_first)]
        self._total = len(keys)
        try:
            async for found in host.store.search(keys, self._phrase, raw=self._raw):
                first = found.hits and not self._hits
                self._hits += found.hits
                self._searched += found.searched
                self._damaged += found.damaged
                if len(self._hits) >= MOST_HITS:
                    host.say(f"Stopped at {MOST_HITS:,} hits. `slowtui search` lists them all.")
                    break
                if first or clock() > drawn + _REDRAW_SECONDS:
                    drawn = clock()
                    host.redraw()
        except StoreError as error:
            host.say(str(error), palette.BAD)
        self._running = False
