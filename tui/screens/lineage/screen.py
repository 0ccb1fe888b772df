"""The lineage screen: an idea's appearances, and how its wording changed."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.evolution import Appearance
from slowtui.tui import routes
from slowtui.tui.items import Item, reply_item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import table
from slowtui.tui.kit.text import Legend, Part, clip
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.diff import rewording
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.page import Page
from slowtui.tui.screens.common.task_names import TaskNames
from slowtui.tui.screens.lineage.drawing import (
    LINEAGE_LEGEND,
    appearance_columns,
    presence,
    wordings,
)


class LineageScreen(Page):
    def __init__(self, host: Browser, route: routes.Lineage) -> None:
        super().__init__(host)
        self._ref, self._run, self._idea = route.ref, route.run, route.idea
        self._presence = Document(weight=3.5, fitted=True)
        self._presence.show(partial(presence, route.idea, route.run, route.evolution))
        self._list = RowList[Appearance]("Appearances", identity=id, fitted=True)
        appearances = route.idea.appearances
        self._list.show(appearances, partial(table, appearance_columns(route.idea), appearances))
        self._wording = Document("Wording, against the first", side=True)
        self._wordings = Document("Every wording", weight=2, side=True)
        self._wordings.show(partial(wordings, route.idea))
        self._names = TaskNames(host.index)
        self.active = self._list

    def crumbs(self) -> list[Part]:
        return [self._names.crumb(self._run.head.title, self.host.columns // 2), "lineage"]

    def status(self) -> Part:
        return "estimated by matching text", "dim"

    def arrange(self) -> list[Pane]:
        self._presence.title = clip(self._seen.step.title)
        self._wording.show(self._changes, subject=self._list.cursor)
        panes: list[Pane] = [self._presence, self._list, self._wording]
        return [*panes, self._wordings] if self.wide else panes

    def hints(self) -> list[Hint]:
        return [
            (Basic.OPEN, "go to the proposal"),
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        return LINEAGE_LEGEND

    def item(self) -> Item:
        seen = self._seen
        return reply_item(self._ref, self._run.task_id, seen.proposal, lambda: seen.step.text)

    def do_open(self) -> None:
        place = self._seen.proposal.place._replace(position=self._seen.position)
        self.host.go(routes.Task(self._ref, place))

    @property
    def _seen(self) -> Appearance:
        return self._idea.appearances[self._list.cursor]

    def _changes(self, width: int) -> Iterator[Text]:
        return rewording(self._idea.appearances[0].step, self._seen.step, width)
