"""One idea followed through the council."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.evolution import Appearance
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import table
from slowtui.tui.kit.text import Part, clip
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render.diff import rewording
from slowtui.tui.render.lineage import appearance_columns, presence
from slowtui.tui.screens.common.items import Item, answer_item


class LineageScreen(Screen):
    def __init__(self, host: Host, route: routes.Lineage) -> None:
        super().__init__(host)
        self._trace, self._idea = route.trace, route.idea
        self._presence = Document(weight=3, fitted=True)
        self._presence.show(partial(presence, route.idea, route.trace, route.evolution))
        self._list = RowList[Appearance]("Appearances", identity=id, fitted=True)
        appearances = route.idea.appearances
        self._list.show(appearances, partial(table, appearance_columns(), appearances))
        self._wording = Document("Wording, against the first", side=True)
        self.active = self._list

    def crumbs(self) -> list[Part]:
        return [self._trace.title, "lineage"]

    def status(self) -> Part:
        return "estimated by matching text", "dim"

    def arrange(self) -> list[Pane]:
        self._presence.title = clip(self._seen.step.title)
        self._wording.show(self._changes, subject=self._list.cursor)
        return [self._presence, self._list, self._wording]

    def hints(self) -> list[Hint]:
        return [("open", "go to the proposal"), ("raw", "raw"), ("copy", "copy"), ("back", "back")]

    def item(self) -> Item:
        seen = self._seen
        return answer_item(self._trace, seen.proposal, lambda: seen.step.text)

    def do_open(self) -> None:
        place = f"{self._seen.proposal.id}:{self._seen.position + 1}"
        self.host.go(routes.Task(self._trace.key, place))

    @property
    def _seen(self) -> Appearance:
        return self._idea.appearances[self._list.cursor]

    def _changes(self, width: int) -> Iterator[Text]:
        return rewording(self._idea.appearances[0].step, self._seen.step, width)
