"""Tasks that exist only in memory: the demo."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from slowtui.store.backends.protocol import Pulse
from slowtui.store.formats.slow_thinker.stored import Problem, StoredTask
from slowtui.store.model.summary import Summary, outline


class MemoryReader:
    batch = 10
    folder: Path | None = None
    remote = False

    def __init__(self, tasks: Sequence[StoredTask]) -> None:
        self._tasks = {task.key: task for task in tasks}

    def listing(self) -> Iterator[list[Summary]]:
        yield self.outlines(self.keys())

    def keys(self) -> list[str]:
        return list(self._tasks)

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        return [outline(task) for task in self.read(keys)]

    def read(self, keys: Sequence[str], *, raw: bool = True) -> list[StoredTask]:
        return [self._tasks[key] for key in keys if key in self._tasks]

    def poll(self, keys: Sequence[str]) -> Pulse:
        return Pulse("", {task.key: task.stamp for task in self.read(keys)})

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        return []
