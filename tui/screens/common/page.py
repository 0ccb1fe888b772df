"""The base of every screen of the browser, and what a screen may ask of the app."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from slowtui.store.model.summary import TaskRef
from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.live_index import LiveIndex
from slowtui.tui import routes
from slowtui.tui.config import Config
from slowtui.tui.items import Item
from slowtui.tui.kit.view import Host, Screen

if TYPE_CHECKING:
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.model.records import Proposal


class Browser(Host, Protocol):
    config: Config
    index: LiveIndex
    marked_proposals: list[Proposal]
    marked_exchanges: list[RunExchange]

    @property
    def store(self) -> AsyncStore: ...

    def go(self, route: routes.Route) -> None: ...

    def write_escape(self, sequence: str) -> None: ...

    def open_pager(self, text: str) -> None: ...

    def edit(self, text: str, suffix: str) -> str: ...


class Page(Screen[Browser]):
    """A screen whose item, if it has one, can be copied, paged, saved, seen raw and reviewed."""

    leads_the_index = True
    """Whether, on leaving it, the index's cursor goes to the task that it was showing."""

    def item(self) -> Item | None:
        """The thing under the cursor."""
        return None

    def marked_tasks(self) -> Mapping[TaskRef, str]:
        """Tasks, with their ids, that rating, tagging and exporting act on instead of the item."""
        return {}

    def delegates(self) -> Sequence[object]:
        # The first key imports these, which takes 3 ms off the first paint.
        from slowtui.tui.screens.common.reviewing import Reviewing
        from slowtui.tui.screens.common.sharing import Exporting, Sharing

        item, marked = self.item(), self.marked_tasks()
        tasks = marked or ({item.task: item.task_id} if item and item.task else {})
        delegates: list[object] = [Sharing(self.host, item)] if item else []
        if tasks:
            delegates += Exporting(self.host, tasks), Reviewing(self.host, item, marked.values())
        return delegates

    def reopening(self) -> routes.Route | None:
        """Where to go on from, when blind mode is switched and every screen is built anew."""
        return None

    def resume(self, left: Page) -> None:
        """Called when the screen above this one has been left."""
