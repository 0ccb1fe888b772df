"""What is wrong with one task, or with the whole source."""

import asyncio
from functools import partial
from typing import NamedTuple

from slowtui.store.base.errors import NotFoundError
from slowtui.store.base.text import plural
from slowtui.store.derive.examined import Insight
from slowtui.store.formats.slow_thinker.stored import Problem
from slowtui.store.model.summary import Summary, newest_first
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import BLANK, Part, joined, wrap
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render import palette
from slowtui.tui.screens.common.items import Item

_MEANINGS = {
    "damage": "Damage: this could not be read. Copy and export refuse the task; the rest opens.",
    "note": "A note: this was read whole, and is only odd.",
}


class Row(NamedTuple):
    task: Summary | None
    problem: Problem

    def __str__(self) -> str:
        return f"{self.problem.kind} {self.task.prompt_name if self.task else ''} {self.problem}"


_COLUMNS: list[Column[Row]] = [
    Column("", lambda row: palette.problem_kind(row.problem)),
    Column(
        "", lambda row: (row.task.prompt_name or row.task.task_id[:8]) if row.task else "", least=14
    ),
    Column("", lambda row: (row.problem.where, "dim"), least=16),
    Column("", lambda row: row.problem.message, least=30),
]


class ProblemsScreen(Screen):
    def __init__(self, host: Host, route: routes.Problems) -> None:
        super().__init__(host)
        self._insight = route.insight
        self._rows = _rows_of(route.insight) if route.insight else []
        self._list = RowList[Row]("Problems", identity=id, text=str, weight=3, fitted=True)
        self._detail = Document("Problem")
        self._looking = route.insight is None
        if self._looking:
            host.spawn(self, "load", self._load)

    def is_ready_for(self, action: str) -> bool:
        return bool(self._rows) or not self._looking

    def crumbs(self) -> list[Part]:
        return [self._insight.trace.title if self._insight else "", "problems"]

    def status(self) -> Part:
        if self._looking:
            return "looking…", palette.WARNING
        tasks = () if self._insight else self.host.index.summaries.values()
        unread = sum(task.details is None for task in tasks)
        return f"{plural(unread, 'task')} not read: see `slowtui check`" * bool(unread), "dim"

    def arrange(self) -> list[Pane]:
        self._list.placeholder = "Looking…" if self._looking else "No problems."
        self._list.show(self._rows, partial(table, _COLUMNS, self._rows))
        if (row := self._list.selected) is None:
            return [self._list]
        problem = row.problem
        self._detail.title = joined(
            [problem.where, (row.task.task_id[:8] if row.task else "", "dim")]
        )
        meaning = (_MEANINGS[problem.kind], "dim")
        self._detail.show(
            lambda width: [*wrap(problem.message, width), BLANK, *wrap(meaning, width)],
            subject=id(row),
        )
        return [self._list, self._detail]

    def hints(self) -> list[Hint]:
        row = self._list.selected
        stored = [("raw", "stored JSON")] * bool(row and row.problem.stored is not None)
        return [*[("open", "open")] * bool(row and row.task), *stored, ("back", "back")]

    def item(self) -> Item | None:
        if (row := self._list.selected) is None:
            return None
        problem = row.problem
        key, task_id = (row.task.key, row.task.task_id) if row.task else ("", "")
        text = partial(str, problem)
        return Item(
            problem.where, text, problem.record_id or "", key, task_id, stored=problem.stored
        )

    def do_open(self) -> None:
        row, item = self._list.selected, self.item()
        if row and item and row.problem.stored is not None:
            self.host.go(routes.Raw(item))
        elif row and row.task:
            self.host.go(routes.Task(row.task.key, row.problem.record_id or "task"))

    async def _load(self) -> None:
        index, store = self.host.index, self.host.store
        seen: set[str] = set()
        try:
            await index.until_listed()
            while True:
                finished = not index.unfilled
                troubled = (task for task in index.summaries.values() if task.has_problems)
                for task in sorted(troubled, key=newest_first):
                    if task.key not in seen:
                        seen.add(task.key)
                        await self._add(task.key)
                if finished:
                    break
                await asyncio.sleep(0.5)
            general = await store.audit(list(index.summaries.values()))
            self._rows = self._rows + [Row(None, problem) for problem in general]
        finally:
            self._looking = False

    async def _add(self, key: str) -> None:
        try:
            insight = await self.host.store.insight(key, raw=False)
        except NotFoundError:
            return
        self._rows = self._rows + _rows_of(insight)
        self.host.redraw()


def _rows_of(insight: Insight) -> list[Row]:
    return [Row(insight.summary, problem) for problem in insight.problems]
