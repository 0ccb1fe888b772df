"""The task under the cursor: its summary at once, and the rest when it has been read."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.catalog.outliers import Outlier
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.text import Part, facts, line, wrap
from slowtui.tui.render.index import outlier_in_words, status_line, summary_facts
from slowtui.tui.render.review import review_lines
from slowtui.tui.screens.common.tasks import TaskNames

if TYPE_CHECKING:
    from slowtui.store.derive.examined import CheckedRun

_READING = ("Reading…", "dim")


class TaskPreview(Document):
    def __init__(self, names: TaskNames) -> None:
        super().__init__(side=True)
        self._names = names
        self.examined: CheckedRun | None = None
        self._state: Part = _READING
        self._asked: tuple[TaskRef, str] | None = None

    def turn_to(self, task: Summary | None, outlier: Outlier | None) -> bool:
        """Returns whether the task has to be read, for the first time or again."""
        if task is None:
            return False
        if self._asked is None or self._asked[0] != task.ref:
            self.examined, self._state = None, _READING
        asked, self._asked = self._asked, (task.ref, task.stamp)
        self.title = partial(
            self._names.title, task.prompt_name, task.label, (task.task_id[:8], "dim")
        )
        far = outlier_in_words(outlier) if outlier else ""
        version = self.examined, self._state, task.filled, status_line(task), task.review, far
        self.show(
            lambda width: chain(
                review_lines(task.review, width),
                wrap((far, styles.WARNING), width) if far else (),
                self._lines(task, width),
            ),
            subject=task.ref,
            version=version,
        )
        current = self.examined is not None and self.examined.summary.stamp == task.stamp
        return asked != self._asked and not current

    def fill(self, examined: CheckedRun) -> None:
        if self._asked and self._asked[0] == examined.summary.ref:
            self.examined = examined

    def fail(self, message: str) -> None:
        self._state = message, styles.BAD

    def _lines(self, task: Summary, width: int) -> Iterable[Text]:
        if self.examined is None:
            return [*facts(summary_facts(task), width), line(), line(self._state)]
        from slowtui.tui.screens.index.drawing import preview  # 50 ms, after the first paint

        return preview(self.examined, width)
