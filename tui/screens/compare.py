"""Two marked tasks, or two marked proposals, compared."""

from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.compare import compare_tasks
from slowtui.store.derive.steps.diff import diff_steps
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part
from slowtui.tui.kit.view import Hint, Host, Screen
from slowtui.tui.render.compare import comparison_lines, task_name
from slowtui.tui.render.names import proposal_name
from slowtui.tui.screens.common.step_diff import StepDiff


class CompareScreen(Screen):
    def __init__(self, host: Host, route: routes.CompareTasks | routes.CompareProposals) -> None:
        super().__init__(host)
        self._route = route
        self._tasks = Document("Outcome, usage and setup", weight=3, fitted=True)
        self._steps = StepDiff(weight=2)
        self._steps.placeholder = "Comparing…"
        self._detail = Document("Step")
        self._ready = self._failed = False
        host.spawn(self, "load", self._load)

    def is_ready_for(self, action: str) -> bool:
        return self._ready or self._failed

    def crumbs(self) -> list[Part]:
        return ["compare tasks" if self._of_tasks else "compare proposals"]

    def arrange(self) -> list[Pane]:
        if not self._ready:
            return [self._steps]
        self._detail.show(self._steps.details, subject=self._steps.selected)
        return [*[self._tasks] * self._of_tasks, self._steps, self._detail]

    def hints(self) -> list[Hint]:
        return [("next_pane", "pane"), ("zoom", "zoom"), ("find", "find"), ("back", "back")]

    @property
    def _of_tasks(self) -> bool:
        return isinstance(self._route, routes.CompareTasks)

    async def _load(self) -> None:
        route, store = self._route, self.host.store
        if isinstance(route, routes.CompareProposals):
            diff = await in_thread(diff_steps, route.before.steps, route.after.steps)
            names = proposal_name(route.before), proposal_name(route.after)
        else:
            try:
                traces = [
                    (await store.insight(k, raw=False)).trace for k in (route.before, route.after)
                ]
            except StoreError as error:
                self._steps.placeholder, self._failed = str(error), True
                return
            comparison = await in_thread(compare_tasks, traces[0], traces[1], store.prices)
            self._tasks.show(partial(comparison_lines, comparison))
            self.active = self._tasks
            diff, names = comparison.plans, (task_name(traces[0]), task_name(traces[1]))
        self._steps.show_diff(None, diff, *names)
        self._ready = True
