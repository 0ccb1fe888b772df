"""What is wrong with one task, or with the whole source."""

import asyncio
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.errors import NotFoundError
from slowtui.store.base.text import plural
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Place
from slowtui.store.model.problem import FAILED, Problem
from slowtui.store.model.summary import Summary, TaskRef, newest_first
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import BLANK, Legend, Part, clip, facts, joined, line, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render import marks
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.tasks import TaskNames

_MEANINGS = {
    "damage": "Damage: this could not be read. Copy and export refuse the task; the rest opens.",
    "failed": "A failure: the task stopped with this error. What it had saved can be read.",
    "note": "A note: this was read whole, and is only odd.",
}


class ProblemRow(NamedTuple):
    task: Summary | None
    problem: Problem

    def __str__(self) -> str:
        task = f"{self.task.task_id[:8]} {self.task.prompt_name}" if self.task else ""
        return f"{self.problem.shown_kind} {task} {self.problem}"


_KIND = Column[ProblemRow]("", lambda row: marks.problem_kind(row.problem))
_ID = Column[ProblemRow]("", lambda row: (row.task.task_id[:8] if row.task else "", "dim"))
_PROMPT = Column[ProblemRow](
    "", lambda row: row.task.prompt_name if row.task else "", min_width=16, is_name=True
)


class ProblemsScreen(Page):
    leads_the_index = False

    def __init__(self, host: Browser, route: routes.Problems) -> None:
        super().__init__(host)
        self._examined = route.examined
        self._rows = _rows_of(route.examined) if route.examined else []
        self._list = RowList[ProblemRow]("Problems", identity=id, text=str, weight=3, fitted=True)
        self._detail = Document("Problem")
        self._names = TaskNames(host.index)
        self._looking = route.examined is None
        if self._looking:
            host.spawn(self, "load", self._load)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        return bool(self._rows) or not self._looking

    def crumbs(self) -> list[Part]:
        prompt = self._examined.run.head.title if self._examined else ""
        return [self._names.crumb(prompt, self.host.columns * 2 // 3), "problems"]

    def status(self) -> Part:
        if self._looking:
            return "looking…", styles.WARNING
        tasks = () if self._examined else self.host.index.tasks
        unread = sum(task.checks is None for task in tasks)
        return f"{plural(unread, 'task')} not read: see `slowtui check`" if unread else "", "dim"

    def arrange(self) -> list[Pane]:
        self._list.placeholder = "Looking…" if self._looking else "No problems."
        self._list.show(self._rows, self._drawing)
        if (row := self._list.selected) is None:
            return [self._list]
        self._detail.show(partial(_in_full, row), subject=id(row))
        return [self._list, self._detail]

    def hints(self) -> list[Hint]:
        row = self._list.selected
        hints: list[Hint] = [(Basic.OPEN, "open")] if row and row.task else []
        if row and row.problem.stored is not None:
            hints.append((Action.RAW, "stored JSON"))
        return [*hints, (Basic.BACK, "back")]

    def legend(self) -> Legend:
        return {
            "✗ damage": _MEANINGS["damage"],
            "✗ failed": _MEANINGS["failed"],
            "! note": _MEANINGS["note"],
            "8c6a0f12": "The start of the task's id, which commands take",
        }

    def item(self) -> Item | None:
        if (row := self._list.selected) is None:
            return None
        problem, task = row.problem, row.task
        return Item(
            name=problem.where,
            text=partial(str, problem),
            id=problem.place.record_id if problem.place else "",
            task=task.ref if task else None,
            task_id=task.task_id if task else "",
            stored=problem.stored,
        )

    def do_open(self) -> None:
        row, item = self._list.selected, self.item()
        if row and item and row.problem.stored is not None:
            self.host.go(routes.Raw(item))
        elif row and row.task:
            self.host.go(routes.Task(row.task.ref, row.problem.place or Place()))

    def _drawing(self, width: int) -> Drawing[ProblemRow]:
        """A failure has no place in the task, so its cause takes that room too."""
        wheres = {row.problem.where for row in self._rows} - {FAILED}
        longest = max((line(where).cell_len for where in wheres), default=0)
        names, room = Names(wheres), min(longest, width // (3 if self._examined else 5))

        def what(row: ProblemRow) -> Part:
            where, message = row.problem.where, clip(row.problem.message)
            return (
                message if where == FAILED else line(names.fit((where, "dim"), room), " ", message)
            )

        columns = [_KIND, _ID, *([] if self._examined else [_PROMPT])]
        return table([*columns, Column("", what, min_width=width * 5 // 9)], self._rows, width)

    async def _load(self) -> None:
        index = self.host.index
        seen: set[TaskRef] = set()
        try:
            await index.until_listed()
            while True:
                finished = not index.unfilled
                troubled = (task for task in index.tasks if task.has_problems)
                for task in sorted(troubled, key=newest_first):
                    if task.ref not in seen:
                        seen.add(task.ref)
                        await self._add(task.ref)
                if finished:
                    break
                await asyncio.sleep(0.5)
            self._rows = self._rows + [ProblemRow(None, each) for each in await index.audit()]
        finally:
            self._looking = False

    async def _add(self, ref: TaskRef) -> None:
        try:
            examined = await self.host.store.examine(ref, Depth.STEPS)
        except NotFoundError:
            return
        self._rows = self._rows + _rows_of(examined)
        self.host.redraw()


def _in_full(row: ProblemRow, width: int) -> Iterator[Text]:
    problem, task = row.problem, row.task
    yield from wrap(problem.message, width)
    yield BLANK
    name = joined([task.prompt_name, task.label, (task.task_id[:8], "dim")]) if task else ""
    where = "" if problem.where == FAILED else problem.where
    yield from facts([("task", name), ("where", where)], width)
    yield BLANK
    yield from wrap((_MEANINGS[problem.shown_kind], "dim"), width)


def _rows_of(examined: CheckedRun) -> list[ProblemRow]:
    return [ProblemRow(examined.summary, problem) for problem in examined.problems]
