"""The Task tab: what was asked, and what came of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from rich.text import Text

from slowtui.store.model.place import Tab
from slowtui.store.model.records import Exchange
from slowtui.store.output.blocks import fields, section
from slowtui.store.views.overview import overview, setup
from slowtui.store.views.usage import usage_facts
from slowtui.store.views.votes import TALLY_LEGEND
from slowtui.tui.items import Item
from slowtui.tui.keys import REVIEW_HINTS, Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import draw, draw_below
from slowtui.tui.render.index import status_line
from slowtui.tui.render.review import review_lines
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView

_USAGE_LEGEND: Legend = {
    "≥": "A total that lacks some calls",
    "wall, summed": "The time from first start to last finish; the calls' times added up",
}


class OverviewTab(TabView):
    tab, title = Tab.TASK, "Task"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._outcome = Document("Task")
        self._setup = Document("Usage and setup", side=True)

    def arrange(self) -> list[Pane]:
        # Blind mode leaves nothing to show beside the outcome.
        examined, wide = self.examined, self.wide and not self.run.format.blind
        review = self.host.store.reviews.of(self.run.task_id)
        self._outcome.show(
            lambda width: chain(
                review_lines(review, width),
                draw(overview(examined), width),
                () if wide else self._setup_lines(width),
            ),
            version=(examined, wide, status_line(examined.summary), review),
        )
        self._setup.show(self._setup_lines, version=examined)
        return [self._outcome, self._setup] if wide else [self._outcome]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(TabKey.TAB_1, "tabs")]
        if self.run.winner:
            hints.append((Action.WINNER, self.run.format.winner_word))
        if self.examined.problems:
            hints.append((Action.PROBLEMS, "problems"))
        rest = (
            (Action.COPY, "copy"),
            (Action.SAVE, "export"),
            (Basic.BACK, "back"),
            (Basic.FIND, "find"),
        )
        if self.run.format.blind:
            return [hints[0], *REVIEW_HINTS, *hints[1:], *rest]
        rate, *reviewing = REVIEW_HINTS
        return [*hints, (Action.NEXT_TASK, "next task"), rate, *rest, *reviewing]

    def legend(self) -> Legend:
        return TALLY_LEGEND | _USAGE_LEGEND

    def item(self) -> Item:
        prompt = self.run.prompt
        exchanges = [Exchange(prompt.statement)] if prompt else []
        return replace(super().item(), exchanges=exchanges)

    def _setup_lines(self, width: int) -> Iterator[Text]:
        usage = section("Usage", fields(usage_facts(self.examined)))
        return draw_below([*usage, *setup(self.run)], width)


VIEWS = [OverviewTab]
