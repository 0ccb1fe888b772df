"""The base of every screen of the browser."""

from collections.abc import Mapping, Sequence

from slowtui.store.model.summary import TaskRef
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.kit.view import Screen
from slowtui.tui.screens.common.host import Browser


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

    def resume(self, left: "Page") -> None:
        """Called when the screen above this one has been left."""
