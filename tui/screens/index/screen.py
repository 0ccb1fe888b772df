"""The list of tasks, with a preview of the one under the cursor."""

from __future__ import annotations

import asyncio
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import QueryError
from slowtui.store.model.summary import Summary
from slowtui.tui import routes
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prompt import Question
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import Part, joined
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render import palette
from slowtui.tui.render.index import ORDERS, index_table
from slowtui.tui.screens.common.items import Item
from slowtui.tui.screens.common.sharing import offer_export
from slowtui.tui.screens.index.preview import Preview
from slowtui.tui.screens.index.rows import TaskRows

_FILTER_HINT = "words status: model: label: prompt: since:7d has:analysis cost>1 -not"
_LINGER_SECONDS = 0.06  # before the preview is read, so that scrolling past a task costs nothing


class IndexScreen(Screen):
    wide_from = 210

    def __init__(self, host: Host, route: routes.Index) -> None:
        super().__init__(host)
        self._group = route.group
        self._list = RowList[Summary](identity=lambda task: task.key, weight=1.2, fitted=True)
        self._preview = Preview()
        self._rows = TaskRows(host, route.group)
        self._marked: list[str] = []
        self._other_columns = False
        self._turn = 0
        """Goes up when the cursor should start from the top."""
        self._returning_to = ""

    def is_ready_for(self, action: str) -> bool:
        """Enter also waits while the task that a filter names may be still to come."""
        if action == "open":
            self._rows.refresh()
            return bool(self._rows.shown) or self._rows.complete
        return bool(self.host.index.summaries) or self.host.index.listed

    def side_width(self, columns: int) -> int:
        return columns * 3 // 10

    def crumbs(self) -> list[Part]:
        return [f"{self._group.by} {self._group.name}" if self._group else ""]

    def status(self) -> Part:
        index = self.host.index
        total = len(index.summaries)
        if not index.listed:
            work = "listing…"
        elif index.unfilled:
            work = f"reading usage {total - index.unfilled:,} of {total:,}"
        else:
            work = "reloading…" * index.reloading
        troubled = f"! {self._rows.troubled:,} with problems" * bool(self._rows.troubled)
        count = len(self._group.tasks) if self._group else total
        return joined(
            [
                (troubled, palette.WARNING),
                (work, palette.WARNING),
                plural(count, "task") * bool(count),
            ]
        )

    def arrange(self) -> list[Pane]:
        rows, tasks = self._rows, self._list
        # While the list is still arriving, a cursor left at the top stays at the top.
        at_top = tasks.cursor == 0 and not rows.complete
        rows.refresh()
        look = rows.order, rows.descending, self._other_columns, tuple(self._marked)
        draw = partial(index_table, rows.columns, *look)
        tasks.show(rows.shown, draw, subject=self._turn, version=look)
        if at_top:
            tasks.do_top()
        if self._returning_to and (tasks.select(self._returning_to) or rows.complete):
            self._returning_to = ""
        marks = f"{len(self._marked)} marked" * bool(self._marked)
        tasks.title = joined(["Tasks", (f"/{rows.text}" * bool(rows.text), palette.WARNING), marks])
        tasks.placeholder = self._nothing_to_show()
        self.host.index.watch(self, [task.key for task in tasks.visible])
        if self._preview.turn_to(tasks.selected):
            self.host.spawn(self, "preview", self._load_preview)
        return [tasks, self._preview] if rows.shown else [tasks]

    def hints(self) -> list[Hint]:
        first = [("open", "open"), ("find", "filter"), ("sort", "sort"), ("group", "group")]
        first += [("mark", "mark"), ("search", "search"), ("view", "more"), ("quit", "quit")]
        marking = [("diff", "compare"), ("mark", "mark"), ("save", "export")] * bool(self._marked)
        rest = [
            ("save", "export"),
            ("problems", "problems"),
            ("copy", "copy"),
            ("palette", "commands"),
        ]
        return list(dict.fromkeys([*marking, *first, *rest]))

    def item(self) -> Item | None:
        task = self._list.selected
        if task is None:
            return None
        text = f"{task.task_id}\t{task.status}\t{task.prompt_name}\t{task.label}"
        stored = self._preview.insight.trace.stored.task if self._preview.insight else None
        return Item("task", lambda: text, task.task_id, task.key, task.task_id, stored=stored)

    def retreat(self) -> bool:
        if self._rows.text:
            self._filter("")
        elif self._marked:
            self._marked = []
        else:
            return False
        return True

    def resume(self, left: Screen) -> None:
        if item := left.item():
            self._returning_to = item.task_key

    def do_open(self, place: str = "task") -> None:
        if task := self._list.selected:
            self.host.go(routes.Task(task.key, place, siblings=self._rows.shown))

    def do_winner(self) -> None:
        self.do_open("winner")

    def do_find(self) -> None:
        before = self._rows.text

        def change(text: str) -> None:
            if not self._filter(text):
                self._filter(before)

        def enter(text: str) -> None:
            if not self._filter(text):
                ask(text)

        def ask(text: str) -> None:
            self.host.ask(
                Question("Filter", enter, text, change, lambda: change(before), _FILTER_HINT)
            )

        ask(before)

    def do_sort(self) -> None:
        rows = self._rows

        def sort(name: str) -> None:
            rows.sort(name)
            self._turn += 1

        choices = [
            Choice(name, partial(sort, name), note="again to reverse" * (name == rows.order))
            for name in ORDERS
        ]
        self.host.choose("Sort by", choices, list(ORDERS).index(rows.order))

    def do_group(self) -> None:
        narrowed = self._rows.text or self._group
        keys = [task.key for task in self._rows.shown] if narrowed else None
        self.host.go(routes.Stats("configuration", keys))

    def do_view(self) -> None:
        self._other_columns = not self._other_columns

    def do_mark(self) -> None:
        if task := self._list.selected:
            others = [key for key in self._marked if key != task.key]
            self._marked = others if task.key in self._marked else [*others, task.key]

    def do_diff(self) -> None:
        keys = list(self._marked)
        if len(keys) == 1 and self._list.selected and self._list.selected.key not in keys:
            keys.append(self._list.selected.key)
        if len(keys) == 2:
            self.host.go(routes.CompareTasks(*keys))
        else:
            self.host.say("Mark two tasks with Space, and d compares them. Esc clears the marks.")

    def do_save(self) -> None:
        if self._marked:
            offer_export(self.host, self._marked, f"{len(self._marked)}-tasks")
        elif task := self._list.selected:
            offer_export(self.host, [task.key], task.task_id[:8])

    def do_problems(self) -> None:
        self.host.go(routes.Problems())

    def _filter(self, text: str) -> bool:
        try:
            self._rows.filter(text)
        except QueryError as error:
            self.host.say(str(error), palette.WARNING)
            return False
        selected = self._list.selected
        if not any(task is selected for task in self._rows.shown):
            self._turn += 1
        return True

    def _nothing_to_show(self) -> str:
        index, source = self.host.index, self.host.store.source
        if not index.listed:
            return f"{'Connecting to' if source.is_database else 'Reading'} {source.name}…"
        if index.summaries:
            reading = " so far" * bool(index.unfilled)
            return f"No task matches{reading}. Esc clears the filter."
        rule = "" if source.is_database else " A task is a folder that holds a task.json."
        return f"No tasks in {source.name} yet.{rule} New ones appear here by themselves."

    async def _load_preview(self) -> None:
        await asyncio.sleep(_LINGER_SECONDS)
        if task := self._list.selected:
            try:
                self._preview.fill(await self.host.store.insight(task.key, raw=False))
            except StoreError as error:
                self._preview.fail(str(error))
