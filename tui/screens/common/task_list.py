"""The tasks behind the selected row of a table, for a screen that has room to spare."""

from collections.abc import Mapping, Sequence
from functools import partial

from slowtui.store.base.text import plural
from slowtui.store.model.place import Place
from slowtui.store.model.summary import Summary, newest_first
from slowtui.store.output.blocks import Row
from slowtui.tui import routes
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Drawing, table
from slowtui.tui.render.index import ID_COLUMN, task_columns, with_room_for_names
from slowtui.tui.screens.common.page import Browser

LEAST_ROWS = 9
"""With fewer to spare, the list is not worth its frame."""
_MOST_TASKS = 100  # so that moving over a group of thousands takes no longer than a frame


class TaskList(RowList[Summary]):
    def __init__(self, host: Browser) -> None:
        super().__init__(identity=lambda task: task.ref, weight=0.2)
        self._host = host
        self._all: Sequence[Summary] = ()

    def show_tasks(self, row: Row) -> None:
        if (tasks := row.tasks) is self._all:
            return
        self._all, shown = tasks, sorted(tasks[:_MOST_TASKS], key=newest_first)
        count = plural(len(tasks), f"{row.only} task".strip())
        self.title = f"Its {count}" if len(shown) == len(tasks) else f"{len(shown)} of its {count}"
        self.show(shown, partial(self._table, shown), subject=row.name)

    def open_selected(self, places: Mapping[str, Place]) -> None:
        """`places` says, by task id, where to open it."""
        if task := self.selected:
            place = places.get(task.task_id, Place())
            self._host.go(routes.Task(task.ref, place, siblings=self.items, places=places))

    def _table(self, tasks: Sequence[Summary], width: int) -> Drawing[Summary]:
        current = self._host.index.current(tasks)
        by_ref = {task.ref: task for task in current}
        columns = with_room_for_names(task_columns(current), width)

        def latest(task: Summary) -> Summary:
            return by_ref.get(task.ref, task)

        return table([column.of(latest) for column in (ID_COLUMN, *columns.values())], (), width)
