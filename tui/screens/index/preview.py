"""One task at a glance: its summary at once, and the rest when it has been read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.model.summary import Summary
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.text import Part, joined
from slowtui.tui.render import palette
from slowtui.tui.render.index import pending_preview, status_line

if TYPE_CHECKING:
    from slowtui.store.derive.examined import Insight

_READING = ("Reading…", "dim")


class Preview(Document):
    def __init__(self) -> None:
        super().__init__(side=True)
        self.insight: Insight | None = None
        self._state: Part = _READING
        self._asked: tuple[str, str] | None = None

    def turn_to(self, task: Summary | None) -> bool:
        """Returns whether the task has to be read, for the first time or again."""
        if task is None:
            return False
        if self._asked is None or self._asked[0] != task.key:
            self.insight, self._state = None, _READING
        asked, self._asked = self._asked, (task.key, task.stamp)
        self.title = joined([task.prompt_name, task.label, (task.task_id[:8], "dim")])
        version = self.insight, self._state, task.details, status_line(task)
        self.show(lambda width: self._lines(task, width), subject=task.key, version=version)
        current = self.insight is not None and self.insight.summary.stamp == task.stamp
        return asked != self._asked and not current

    def fill(self, insight: Insight) -> None:
        if self._asked and self._asked[0] == insight.trace.key:
            self.insight = insight

    def fail(self, message: str) -> None:
        self._state = message, palette.BAD

    def _lines(self, task: Summary, width: int) -> Iterable[Text]:
        if self.insight is None:
            return pending_preview(task, width, self._state)
        from slowtui.tui.render.overview import preview  # needs pydantic; the first paint must not

        return preview(self.insight, width)
