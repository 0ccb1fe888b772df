"""Tasks grouped by configuration, prompt, model or any other field."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.stats import USUAL_GROUPINGS, Group, group_tasks, grouping_needs
from slowtui.store.model.call import ModelResult
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column, Drawing, Sorting, sort_by, sorted_column, table
from slowtui.tui.kit.text import BLANK, Legend, Part, facts, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.index import TASKS_LEGEND
from slowtui.tui.render.stats import GROUPS_LEGEND, group_columns, group_facts, group_notes
from slowtui.tui.screens.common.field_menu import choose_field
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.page import Page
from slowtui.tui.screens.common.task_list import LEAST_ROWS, TaskList

_REGROUP_SECONDS = 1  # while details are still arriving
_OTHER_ROWS = 18  # the bars, the frames, and the details of a group
_BLIND_GROUPINGS = ("prompt", "rating", "tag")
_AS_LISTED, _NAME = "as listed", "name"
# By the column's title. None is for an unknown figure, which goes last.
_ORDERS: dict[str, Callable[[Group], Any]] = {
    _AS_LISTED: lambda group: 0,
    "tasks": lambda group: len(group.tasks),
    "done": lambda group: group.completed / len(group.tasks),
    "tokens": lambda group: group.tokens.median,
    "cost": lambda group: group.cost.median,
    "time": lambda group: group.seconds.median,
    _NAME: lambda group: group.name.casefold(),
    "right": lambda group: fmean(group.scored) if group.scored else None,
    "unanswered": lambda g: (g.unanswered or 0) / g.replies if g.replies else None,
    "rating": lambda group: fmean(group.ratings) if group.ratings else None,
    "wins/seats": lambda g: g.result.wins / g.result.seats if g.result.seats else None,
    "own (others)": lambda group: _own_votes(group.result),
    "not done": lambda group: group.not_completed.cost_usd,
}


class StatsScreen(Page):
    def __init__(self, host: Browser, route: routes.Stats) -> None:
        super().__init__(host)
        self._only = route.only
        self._sorting = Sorting(_AS_LISTED)
        self._list = RowList[Group](identity=lambda group: group.key, weight=2, fitted=True)
        self._list.placeholder = "There are no tasks to group."
        self._detail = Document(fitted=True)
        self._tasks = TaskList(host)
        self._names = Names(())
        self._columns: list[tuple[str, Column[Group]]] = []
        """The columns, each with the key that `_ORDERS` would have for it."""
        self._notes = ""
        self._groups: list[Group] = []
        self._grouped: tuple[object, int, float] = (None, -1, 0)
        self._usual = _BLIND_GROUPINGS if host.store.is_blind else USUAL_GROUPINGS
        self._group_by(FIELDS[self._usual[0]])

    def crumbs(self) -> list[Part]:
        return [f"by {self._by.name}"]

    def status(self) -> Part:
        if unfilled := self.host.index.unfilled:
            return f"partial: {plural(unfilled, 'task')} still to read", styles.WARNING
        return "" if self._only is None else f"of the {plural(len(self._only), 'task')} listed"

    def arrange(self) -> list[Pane]:
        self._regroup()
        self._list.title = f"By {self._by.name}"
        self._list.show(self._groups, self._drawing, subject=(self._by, self._sorting))
        if (group := self._list.selected) is None:
            return [self._list]
        self._detail.title = partial(self._names.shorten, group.name)
        self._detail.show(partial(self._details, group), subject=group.key, version=self._grouped)
        if self.host.rows - len(self._groups) - _OTHER_ROWS < LEAST_ROWS:
            return [self._list, self._detail]
        self._tasks.show_tasks(group.name, group.tasks)
        return [self._list, self._detail, self._tasks]

    def hints(self) -> list[Hint]:
        group = (Action.GROUP, f"by {self._next_grouping}")
        return [
            (Basic.OPEN, "open" if self.active is self._tasks else "list its tasks"),
            group,
            (Action.COLUMNS, "by any field"),
            (Action.SORT, "sort"),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        return GROUPS_LEGEND | (TASKS_LEGEND if self._tasks.items else {})

    def do_group(self) -> None:
        self._group_by(FIELDS[self._next_grouping])

    def do_columns(self) -> None:
        choose_field(self.host, self, "Group by", self._group_by, current=self._by)

    def do_sort(self) -> None:
        names = [_AS_LISTED, *(name for name, _ in self._columns if name in _ORDERS)]
        choices = [Choice(name, partial(self._sort, name)) for name in names]
        current = names.index(self._sorting.column) if self._sorting.column in names else 0
        self.host.choose("Sort by (again to reverse)", choices, current)

    def do_open(self) -> None:
        if self.active is self._tasks:
            self._tasks.open_selected()
        elif group := self._list.selected:
            name = self._names.shorten(group.name, self.host.columns // 3)
            self.host.go(routes.Index(f"{group.by} {name.plain}", group.tasks))

    @property
    def _next_grouping(self) -> str:
        names = self._usual
        return (
            names[(names.index(self._by.name) + 1) % len(names)]
            if self._by.name in names
            else names[0]
        )

    def _group_by(self, field: Field) -> None:
        self._by = field
        self.host.index.want(grouping_needs(field))

    def _sort(self, name: str) -> None:
        self._sorting = self._sorting.after_choosing(name, descending=name != _NAME)

    def _drawing(self, width: int) -> Drawing[Group]:
        sorted_by, descending = self._sorting
        columns = []
        for name, column in self._columns:
            if name in _ORDERS:
                column = replace(column, on_sort=partial(self._sort, name))
            columns.append(sorted_column(column, descending) if name == sorted_by else column)
        return table(columns, self._groups, width)

    def _details(self, group: Group, width: int) -> Iterator[Text]:
        yield from facts(group_facts(group), width)
        yield BLANK
        yield from wrap((self._notes, "dim"), width)

    def _regroup(self) -> None:
        index, (asked, revision, at) = self.host.index, self._grouped
        recent = index.unfilled and time.monotonic() < at + _REGROUP_SECONDS
        if asked == (self._by, self._sorting) and (revision == index.revision or recent):
            return
        groups = group_tasks(index.current(self._only), self._by)
        sorted_by, descending = self._sorting
        self._groups = sort_by(groups, _ORDERS[sorted_by], descending=descending)
        self._names = Names(group.name for group in groups)
        first, *figures = group_columns(self._by.name, groups)
        self._columns = [(_NAME, first), *((str(column.title), column) for column in figures)]
        self._notes = group_notes(self._by.name, groups, self.host.store.prices.revision)
        self._grouped = (self._by, self._sorting), index.revision, time.monotonic()


def _own_votes(result: ModelResult) -> float | None:
    """The figure that the column shows first."""
    if result.compared_votes:
        return result.compared_same_model_votes
    return result.same_model_votes if result.votes else None
