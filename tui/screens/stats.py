"""Tasks grouped by configuration, prompt or model."""

import time
from functools import partial

from slowtui.store.base.text import plural
from slowtui.store.catalog.stats import GROUPINGS, Group, group_tasks
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import sort_by, table
from slowtui.tui.kit.text import Part
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render import palette
from slowtui.tui.render.stats import group_columns, group_details

_REGROUP_SECONDS = 1  # while details are still arriving
_ORDERS = {
    "tasks": lambda group: len(group.tasks),
    "done": lambda group: group.completed / len(group.tasks),
    "tokens": lambda group: group.tokens.median,
    "cost": lambda group: group.cost.median,
    "time": lambda group: group.seconds.median,
}


class StatsScreen(Screen):
    def __init__(self, host: Host, route: routes.Stats) -> None:
        super().__init__(host)
        self._by, self._keys, self._order = route.by, route.keys, "tasks"
        self._list = RowList[Group](identity=lambda group: group.key, weight=2, fitted=True)
        self._list.placeholder = "There are no tasks to group."
        self._detail = Document()
        self._groups: list[Group] = []
        self._grouped: tuple[object, int, float] = (None, -1, 0)
        host.index.want_all_details()

    def crumbs(self) -> list[Part]:
        return [f"by {self._by}"]

    def status(self) -> Part:
        if unfilled := self.host.index.unfilled:
            return f"partial: {plural(unfilled, 'task')} still to read", palette.WARNING
        return "" if self._keys is None else f"of the {plural(len(self._keys), 'task')} listed"

    def arrange(self) -> list[Pane]:
        self._regroup()
        self._list.title = f"By {self._by}"
        draw = partial(table, group_columns(self._by), self._groups)
        self._list.show(self._groups, draw, subject=(self._by, self._order))
        if (group := self._list.selected) is None:
            return [self._list]
        self._detail.title = group.name
        lines = partial(group_details, group, self.host.store.prices.revision)
        self._detail.show(lines, subject=group.key, version=self._grouped)
        return [self._list, self._detail]

    def hints(self) -> list[Hint]:
        group = ("group", f"by {self._next_grouping}")
        return [("open", "list its tasks"), group, ("sort", "sort"), ("back", "back")]

    def do_group(self) -> None:
        self._by = self._next_grouping

    def do_sort(self) -> None:
        choices = [Choice(name, partial(setattr, self, "_order", name)) for name in _ORDERS]
        self.host.choose("Sort by", choices, list(_ORDERS).index(self._order))

    def do_open(self) -> None:
        if group := self._list.selected:
            self.host.go(routes.Index(group))

    @property
    def _next_grouping(self) -> str:
        return GROUPINGS[(GROUPINGS.index(self._by) + 1) % len(GROUPINGS)]

    def _regroup(self) -> None:
        index, (asked, revision, at) = self.host.index, self._grouped
        recent = index.unfilled and time.monotonic() < at + _REGROUP_SECONDS
        if asked == (self._by, self._order) and (revision == index.revision or recent):
            return
        tasks = filter(None, map(index.summaries.get, self._keys or ()))
        groups = group_tasks(index.summaries.values() if self._keys is None else tasks, self._by)
        self._groups = sort_by(groups, _ORDERS[self._order], descending=True)
        self._grouped = (self._by, self._order), index.revision, time.monotonic()
