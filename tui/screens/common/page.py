"""The base of every screen of the browser."""

from collections.abc import Sequence

from slowtui.tui.items import Item
from slowtui.tui.kit.view import Screen
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.sharing import Sharing


class Page(Screen[Browser]):
    """A screen whose item, if it has one, can be copied, paged, saved and seen raw."""

    def item(self) -> Item | None:
        """The thing under the cursor."""
        return None

    def helpers(self) -> Sequence[object]:
        item = self.item()
        return [Sharing(self.host, item)] if item else []

    def resume(self, left: "Page") -> None:
        """Called when the screen above this one has been left."""
