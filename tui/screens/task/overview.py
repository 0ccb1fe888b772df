"""Tab 1: what was asked, and what came of it."""

from dataclasses import replace
from functools import partial
from itertools import chain

from slowtui.store.formats.slow_thinker.models import Exchange
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.view import Hint, Host
from slowtui.tui.render.index import status_line
from slowtui.tui.render.overview import outcome, setup
from slowtui.tui.screens.common.items import Item
from slowtui.tui.screens.task.tab import Reading, Tab


class OverviewTab(Tab):
    name = "task"

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host, reading)
        self._outcome = Document("Task")
        self._setup = Document("Usage and setup", side=True)

    def arrange(self) -> list[Pane]:
        insight, wide = self.insight, self.wide
        self._outcome.show(
            lambda width: chain(outcome(insight, width), () if wide else setup(insight, width)),
            version=(insight, wide, status_line(insight.summary)),
        )
        self._setup.show(partial(setup, insight), version=insight)
        return [self._outcome, self._setup] if wide else [self._outcome]

    def hints(self) -> list[Hint]:
        problems = [("problems", "problems")] * bool(self.insight.problems)
        first = [
            ("task_tab", "tabs"),
            ("winner", "winner"),
            *problems,
            ("next_task", "next task"),
        ]
        return [*first, ("copy", "copy"), ("save", "export"), ("back", "back"), ("find", "find")]

    def item(self) -> Item:
        prompt = self.trace.prompt
        exchanges = [Exchange("", prompt.initial_prompt, None)] if prompt else []
        return replace(super().item(), exchanges=exchanges)
