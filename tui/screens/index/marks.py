"""The marked tasks, and the keys that mark and compare them."""

from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.index.rows import IndexRows


class Marks:
    def __init__(self, host: Browser, rows: IndexRows, tasks: RowList[Summary]) -> None:
        self.task_ids: dict[TaskRef, str] = {}
        """The marked tasks, in the order of marking."""
        self._host, self._rows, self._tasks = host, rows, tasks

    def do_mark(self) -> None:
        if (task := self._tasks.selected) and self.task_ids.pop(task.ref, None) is None:
            self.task_ids[task.ref] = task.task_id

    def do_diff(self) -> None:
        refs, selected = list(self.task_ids), self._tasks.selected
        if len(refs) == 1 and selected and selected.ref not in refs:
            refs.append(selected.ref)
        if not refs and selected and (outlier := self._rows.outliers.get(selected.task_id)):
            refs = [outlier.typical.ref, selected.ref]

        if len(refs) == 2:
            self._host.go(routes.CompareTasks(*refs))
        elif len(refs) > 2:
            self._evaluate("stability")
        else:
            mark, diff, back = map(self._host.keymap.key, (Action.MARK, Action.DIFF, Basic.BACK))
            self._host.say(
                f"Mark two or more tasks with {mark}, and {diff} compares them. {back} unmarks."
            )

    def do_experiment(self) -> None:
        if len(self.task_ids) > 1:
            self._evaluate("compare")
        else:
            self._host.go(routes.Experiment(self._rows.only, self._rows.filter))

    def _evaluate(self, question: str) -> None:
        marked = list(filter(None, map(self._host.index.get, self.task_ids)))
        self._host.go(routes.Experiment(marked, marked=True, question=question))
