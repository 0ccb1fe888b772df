"""The rows of the index: the live summaries, sorted and filtered only when something changed."""

from __future__ import annotations

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from slowtui.store.catalog.filters import Query, parse_query
from slowtui.store.model.summary import Summary, newest_first
from slowtui.tui.kit.table import sort_by
from slowtui.tui.kit.view import Host
from slowtui.tui.render.index import NEED_DETAILS, ORDERS, task_columns

if TYPE_CHECKING:
    from slowtui.store.catalog.stats import Group

_ASCENDING = ("status", "prompt", "label", "models", "winner")
_REST_FACTOR = 8  # rest this many times as long as the last sort took, to leave time for keys


class TaskRows:
    def __init__(self, host: Host, group: Group | None) -> None:
        self.shown: list[Summary] = []
        self.columns = task_columns(())
        self.text = ""
        self.troubled = 0
        self.order, self.descending = "created", True
        self.complete = False
        """Whether the rows have caught up with the whole listing."""
        self._host = host
        self._keys = {task.key for task in group.tasks} if group else None
        self._query = Query()
        self._newest: list[Summary] = []
        self._sorted: list[Summary] = []
        self._seen = -1, False
        self._not_before = 0.0

    def refresh(self) -> None:
        index, started = self._host.index, time.monotonic()
        if self._seen == (index.revision, index.listed):
            return
        if started < self._not_before:
            self._host.redraw(self._not_before - started)
            return
        self._seen, self.complete = (index.revision, index.listed), index.listed
        tasks = (t for t in index.summaries.values() if self._keys is None or t.key in self._keys)
        self._newest = sorted(tasks, key=newest_first)
        self.columns = task_columns(self._newest)
        self.troubled = sum(task.has_problems for task in self._newest)
        self._apply_order()
        now = time.monotonic()
        self._not_before = now + min(_REST_FACTOR * (now - started), 1)

    def filter(self, text: str) -> None:
        self._query, self.text = parse_query(text, datetime.now(UTC)), text.strip()
        if self._query.needs_details:
            self._host.index.want_all_details()
        self.shown = self._query.apply(self._sorted)

    def sort(self, order: str) -> None:
        """Sorting by the same column again reverses it."""
        self.descending = not self.descending if order == self.order else order not in _ASCENDING
        self.order = order
        if order in NEED_DETAILS:
            self._host.index.want_all_details()
        self._apply_order()

    def _apply_order(self) -> None:
        self._sorted = self._newest
        if (self.order, self.descending) != ("created", True):
            self._sorted = sort_by(self._newest, ORDERS[self.order], descending=self.descending)
        self.shown = self._query.apply(self._sorted)
