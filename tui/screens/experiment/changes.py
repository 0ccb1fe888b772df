"""Whether the runs have changed since an answer was worked out from them."""

from slowtui.store.sources.live_index import LiveIndex


class Changes:
    """An answer stays still while it is read, so the screen says when it is out of date."""

    def __init__(self, index: LiveIndex) -> None:
        self._index = index
        self._stamps: dict[str, str] | None = None
        """The stamps by task id. A task that has not been read yet has an empty one."""
        self._revision, self._changed = -1, False

    def happened(self) -> bool:
        index = self._index
        if index.listed and not self._changed and index.revision != self._revision:
            now = {task.task_id: task.stamp for task in index.tasks}
            before = now if self._stamps is None else self._stamps
            self._changed = before.keys() != now.keys() or any(
                stamp not in ("", now[task_id]) for task_id, stamp in before.items()
            )
            self._stamps, self._revision = now, index.revision
        return self._changed
