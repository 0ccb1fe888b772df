"""Reading the demo, which is in memory."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache

from slowtui.store.backends.protocol import Reader, Stamps, pages
from slowtui.store.demo.build import STAMP, demo_tasks
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary

_PAGE = 16  # the rows of a small terminal


class DemoReader(Reader):
    """A task is played when it is first wanted, so the first rows do not wait for the rest."""

    def __init__(self, now: datetime) -> None:
        self._tasks = {task.key: cache(task.play) for task in demo_tasks(now)}

    def listing(self) -> Iterator[list[Summary]]:
        return map(self.outlines, pages(self.keys(), _PAGE))

    def keys(self) -> list[str]:
        return list(self._tasks)

    def read(self, keys: Sequence[str], depth: Depth = Depth.WHOLE) -> list[Run]:
        return [self._tasks[key]() for key in keys if key in self._tasks]

    def poll(self, keys: Sequence[str]) -> Stamps:
        return Stamps("", {key: STAMP for key in keys if key in self._tasks})
