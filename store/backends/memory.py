"""Tasks that exist only in memory: the demo."""

from collections.abc import Iterator, Sequence

from slowtui.store.backends.protocol import Stamps, StoredTaskReader
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary


class MemoryReader(StoredTaskReader):
    def __init__(self, tasks: Sequence[StoredTask]) -> None:
        self._tasks = {task.key: task for task in tasks}

    def listing(self) -> Iterator[list[Summary]]:
        yield self.outlines(self.keys())

    def keys(self) -> list[str]:
        return list(self._tasks)

    def read_stored(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[StoredTask]:
        return [self._tasks[key] for key in keys if key in self._tasks]

    def poll(self, keys: Sequence[str]) -> Stamps:
        return Stamps("", {task.key: task.stamp for task in self.read_stored(keys)})
