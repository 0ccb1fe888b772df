"""The row of a task that has just been reviewed, which stays put until the cursor leaves it.

A rating can take a task out of the filter, or elsewhere in the order. The note that follows is
still meant for that task.
"""

from collections.abc import Sequence

from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui.screens.common.host import Browser


class HeldRow:
    def __init__(self, host: Browser) -> None:
        self.ref: TaskRef | None = None
        """The task that is held, if any."""
        self._host = host
        self._position = 0
        self._edits_seen = len(host.store.reviews.edited)
        self._latest: tuple[Sequence[Summary], Sequence[Summary]] | None = None
        """The rows that `among` was last given, and what it made of them."""

    def follow(self, on_screen: Sequence[Summary], cursor: TaskRef | None) -> None:
        """Hold the task under the cursor if it has been edited, and let any other go."""
        edited = self._host.store.reviews.edited[self._edits_seen :]
        self._edits_seen += len(edited)
        if cursor != self.ref:
            self.release()
        for position, task in enumerate(on_screen if edited else ()):
            if task.ref == cursor and task.task_id in edited:
                self.ref, self._position, self._latest = cursor, position, None

    def release(self) -> None:
        self.ref = self._latest = None

    def among(self, rows: Sequence[Summary]) -> Sequence[Summary]:
        """The rows, with the held one where it was."""
        if self.ref is None or (held := self._host.index.get(self.ref)) is None:
            return rows
        if self._latest is None or self._latest[0] is not rows:
            others = [task for task in rows if task.ref != self.ref]
            others.insert(self._position, held)
            self._latest = rows, others
        return self._latest[1]
