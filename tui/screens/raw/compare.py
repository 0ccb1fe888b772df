"""Two marked exchanges, compared word by word."""

from enum import StrEnum
from functools import partial

from slowtui.store.base.threads import in_thread
from slowtui.store.derive.prompts.exchange_diff import ExchangeDiff, Pieces
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, Part, joined, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.exchanges import differences, exchange_summary
from slowtui.tui.screens.common.page import Browser, Page


class CompareExchangesScreen(Page):
    def __init__(self, host: Browser, route: routes.CompareExchanges) -> None:
        super().__init__(host)
        self._diff = ExchangeDiff(*route)
        self._summary = Document("Exchanges", weight=4, fitted=True)
        self._prompts = Document(weight=2, fitted=True)
        self._responses = Document(weight=2, side=True)
        self._folded = True
        self._shown: tuple[bool, Pieces, Pieces] | None = None
        self._summary.show(partial(wrap, ("Comparing…", "dim")))
        host.spawn(self, "compare", self._compare)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        return self._shown is not None and self._shown[0] == self._folded

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        return ["compare exchanges"]

    def arrange(self) -> list[Pane]:
        if self._shown is None:
            return [self._summary]
        folded, prompt, response = self._shown
        self._summary.show(partial(exchange_summary, self._diff), subject=self._diff)
        sides = (self._prompts, "Raw prompts", prompt), (self._responses, "Responses", response)
        for pane, title, pieces in sides:
            pane.title = joined([title, ("folded" if folded else "as stored", "dim")])
            pane.show(partial(differences, pieces, folded=folded), subject=folded)
        return [self._summary, self._prompts, self._responses]

    def hints(self) -> list[Hint]:
        return [
            (Action.FOLD, "whole text" if self._folded else "fold"),
            (Basic.NEXT_PANE, "pane"),
            (Basic.ZOOM, "zoom"),
            (Basic.FIND, "find"),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        return {
            "[-old-]": "Words that only the first exchange has",
            "{+new+}": "Words that only the second has",
            "⋯": "A stretch that is the same in both, folded",
        }

    def do_fold(self) -> None:
        self._folded = not self._folded
        self.host.spawn(self, "compare", self._compare)

    async def _compare(self) -> None:
        diff, folded = self._diff, self._folded
        prompt = await in_thread(lambda: diff.readable_prompt if folded else diff.prompt)
        response = await in_thread(lambda: diff.readable_response if folded else diff.response)
        if self._shown is None:
            self.active = self._prompts if prompt is not None else self._responses
        self._shown = folded, prompt, response
