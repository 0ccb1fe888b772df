"""Two marked tasks, or two marked proposals, compared."""

from enum import StrEnum
from functools import partial

from rich.text import Text

from slowtui.store.base.errors import StoreError
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.compare import compare_replies, compare_tasks
from slowtui.store.derive.steps.diff import Diff
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.model.summary import TaskRef
from slowtui.store.views.comparison import difference_blocks
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, Part, joined
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import report_lines
from slowtui.tui.render.diff import DIFF_LEGEND, WORD_DIFF_LEGEND, change_title, marked_text
from slowtui.tui.render.names import proposal_name
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.sharing import offer_comparison
from slowtui.tui.screens.common.steps import StepDiff

_LEGEND: Legend = {
    "20 → 52": "The first task's figure, and then the second's",
    "×2.6 ÷1.5": "How many times as large, or as small, the second is",
    "≥": "A total that lacks some calls, and so has no ratio",
}


class CompareScreen(Page):
    def __init__(self, host: Browser, route: routes.CompareTasks | routes.CompareProposals) -> None:
        super().__init__(host)
        self._route = route
        self._tasks = Document("Outcome, setup, stages and verdicts", weight=3, fitted=True)
        self._steps = StepDiff(weight=2)
        self._steps.placeholder = "Comparing…"
        self._detail = Document("Step")
        self._words = Document(weight=3)
        self._in_words = self._ready = self._failed = False
        self._compared: list[tuple[TaskRef, str]] = []
        host.spawn(self, "load", self._load)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        return self._ready or self._failed

    def crumbs(self) -> list[Part]:
        return ["compare tasks" if self._of_tasks else "compare proposals"]

    def arrange(self) -> list[Pane]:
        if not self._ready:
            return [self._steps]
        self._detail.show(self._steps.details, subject=self._steps.selected)
        changes: list[Pane] = [self._words] if self._in_words else [self._steps, self._detail]
        return [self._tasks, *changes] if self._of_tasks else changes

    def hints(self) -> list[Hint]:
        return [
            (Basic.NEXT_PANE, "pane"),
            (Basic.ZOOM, "zoom"),
            (Basic.FIND, "find"),
            *([(Action.SAVE, "export")] if self._compared else []),
            (Basic.BACK, "back"),
        ]

    def legend(self) -> Legend:
        changes = WORD_DIFF_LEGEND if self._in_words else DIFF_LEGEND
        return _LEGEND | changes if self._of_tasks else changes

    def do_save(self) -> None:
        if self._compared:
            offer_comparison(self.host, self._compared)
        else:
            self.host.say("Only a comparison of two tasks can be exported.")

    @property
    def _of_tasks(self) -> bool:
        return isinstance(self._route, routes.CompareTasks)

    async def _load(self) -> None:
        route, store = self._route, self.host.store
        if isinstance(route, routes.CompareProposals):
            changes = await in_thread(compare_replies, route.before, route.after)
            names = proposal_name(route.before), proposal_name(route.after)
        else:
            try:
                before, after = [await store.examine(ref, Depth.STEPS) for ref in route]
            except StoreError as error:
                self._steps.placeholder, self._failed = str(error), True
                return
            comparison = await in_thread(compare_tasks, before, after)
            self._tasks.show(partial(report_lines, difference_blocks(comparison)))
            self.active = self._tasks
            self._compared = [(route.before, before.run.task_id), (route.after, after.run.task_id)]
            changes, names = comparison.results, (_title(before.run), _title(after.run))
        if isinstance(changes, Diff):
            self._steps.show_diff(None, changes, *names)
        else:
            self._words.title = partial(change_title, changes, *names)
            self._words.show(partial(marked_text, changes))
            self._in_words = True
        self._ready = True


def _title(run: Run) -> Text:
    return joined([run.head.label or run.head.title, (run.task_id[:8], "dim")], " ")
