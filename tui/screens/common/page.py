"""The base of every screen of the browser."""

from collections.abc import Sequence

from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.kit.view import Screen
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.reviewing import Reviewing
from slowtui.tui.screens.common.sharing import Sharing


class Page(Screen[Browser]):
    """A screen whose item, if it has one, can be copied, paged, saved, seen raw and reviewed."""

    leads_the_index = True
    """Whether, on leaving it, the index's cursor goes to the task that it was showing."""

    def item(self) -> Item | None:
        """The thing under the cursor."""
        return None

    def delegates(self) -> Sequence[object]:
        if (item := self.item()) is None:
            return []
        reviewing = [Reviewing(self.host, item)] if item.task_id else []
        return [Sharing(self.host, item), *reviewing]

    def reopening(self) -> routes.Route | None:
        """Where to go on from, when blind mode is switched and every screen is built anew."""
        return None

    def resume(self, left: "Page") -> None:
        """Called when the screen above this one has been left."""
