"""The experiment screen: it asks the store each tab's question, about the runs of the index."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.model.summary import newest_first
from slowtui.store.questions.questions import QUESTIONS, Scope, answer, likely_metric
from slowtui.store.sources.live_index import LiveIndex
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import bars, styles
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, joined
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.field_menu import choose_field
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.page import Page
from slowtui.tui.screens.experiment.sharing import SheetSharing
from slowtui.tui.screens.experiment.tab import SheetTab


class Staleness:
    """An answer stays still while it is read, so the screen says when it is out of date."""

    def __init__(self, index: LiveIndex) -> None:
        self._index = index
        self._stamps: dict[str, str] | None = None
        """The stamps by task id. A task that has not been read yet has an empty one."""
        self._revision, self._changed = -1, False

    def happened(self) -> bool:
        index = self._index
        if index.listed and not self._changed and index.revision != self._revision:
            now = {task.task_id: task.stamp for task in index.tasks}
            before = now if self._stamps is None else self._stamps
            self._changed = before.keys() != now.keys() or any(
                stamp not in ("", now[task_id]) for task_id, stamp in before.items()
            )
            self._stamps, self._revision = now, index.revision
        return self._changed


_NAMES = list(QUESTIONS)
_TITLES = [name.capitalize() for name in _NAMES]
_HINTS: dict[str, list[Hint]] = {
    "compare": [(Action.METRIC, "metric"), (Action.COLUMNS, "by"), (Action.BASELINE, "baseline")],
    "rounds": [(Action.COLUMNS, "by")],
}


class _Abandoned(Exception):
    """Ends the reading for an answer that nobody is waiting for any more."""


class ExperimentScreen(Page):
    tab_count = len(_NAMES)

    def __init__(self, host: Browser, route: routes.Experiment) -> None:
        super().__init__(host)
        task_ids = None if route.only is None else {task.task_id for task in route.only}
        self._scope = Scope(route.where, task_ids, route.marked)
        self._route, self._has_metric = route, False
        self._tabs = {name: SheetTab(host, _HINTS.get(name, [])) for name in _NAMES}
        self._answered: set[str] = set()
        self._work = ""
        """What is being done for the tab in front, while its answer is not whole."""
        self._name = route.question
        self._changes = Staleness(host.index)
        self._ask()

    @property
    def front(self) -> SheetTab:
        return self._tabs[self._name]

    def is_ready_for(self, action: StrEnum | None) -> bool:
        """A tab can be left while its runs are still being read."""
        return self.front.is_answered or isinstance(action, TabKey)

    def crumbs(self) -> list[Part]:
        return ["experiment", self.front.sheet.title if self.front.sheet else ""]

    def status(self) -> Part:
        route, which = self._route, ""
        if route.only is not None:
            which = plural(len(route.only), "marked run" if route.marked else "listed run")
        narrowed = f"/{route.where.text}" if route.where.text else ""
        return joined([which, (narrowed, styles.WARNING)])

    def tab_bar(self, width: int) -> bars.ClickableLine[StrEnum]:
        note = self._work
        if self._changes.happened() and not note:
            note = f"runs have changed: {self.host.keymap.key(Basic.RELOAD)}"
        current = _NAMES.index(self._name)
        return bars.tab_bar(self.host.keymap, _TITLES, current, (note, styles.WARNING), width)

    def arrange(self) -> list[Pane]:
        return self.front.arrange()

    def hints(self) -> list[Hint]:
        return self.front.hints()

    def delegates(self) -> Sequence[object]:
        sheet, grid = self.front.sheet, self.front.grid
        if sheet is None or grid is None:
            return []
        return [SheetSharing(self.host, self._name, self._scope, sheet, grid)]

    def turn_to_tab(self, number: int) -> None:
        self._name = _NAMES[number]
        self._ask()

    def do_metric(self) -> None:
        def chosen(field: Field) -> None:
            self._name, self._has_metric = "compare", True
            self._change(replace(self._scope, metric=field))

        choose_field(
            self.host, self, "Metric", chosen, only_numbers=True, current=self._scope.metric
        )

    def do_columns(self) -> None:
        def chosen(field: Field) -> None:
            self._name = self._name if self._name == "rounds" else "compare"
            self._change(replace(self._scope, by=field, baseline=None))

        choose_field(self.host, self, "Group by", chosen, current=self._scope.by)

    def do_baseline(self) -> None:
        sheet = self._tabs["compare"].sheet
        if self._name != "compare" or sheet is None:
            self.host.say(
                f"Only Compare has a baseline. {self.host.keymap.key(TabKey.TAB_1)} opens it."
            )
            return
        names = [row.name for row in sheet.grids[0].rows]
        choices = [
            Choice(name, partial(self._change, replace(self._scope, baseline=name)))
            for name in names
        ]
        selected = self.front.selected
        current = names.index(selected.name) if selected and selected.name in names else 0
        self.host.choose("Baseline", choices, current)

    def do_reload(self) -> None:
        self._change(self._scope)

    def _change(self, scope: Scope) -> None:
        self._scope, self._answered = scope, set()
        self._changes = Staleness(self.host.index)
        self._ask()

    def _ask(self) -> None:
        """One question is worked on at a time. An answer stands until it is asked again."""
        self._work = ""
        if self._name not in self._answered:
            self._work = "reading…"
            self.front.is_answered = False
        self.host.spawn(self, "answer", partial(self._answer, self._name))

    async def _answer(self, name: str) -> None:
        if name in self._answered:
            return
        tab, store, job = self._tabs[name], self.host.store, asyncio.current_task()
        loop = asyncio.get_running_loop()

        def progress(done: int, total: int) -> None:
            if job is None or job.done():
                raise _Abandoned
            loop.call_soon_threadsafe(self._say_work, job, f"reading {done:,} of {total:,}")

        try:
            if name == "compare" and not self._has_metric:
                await self._choose_first_metric()
            async for sheet in store.stream(answer, QUESTIONS[name], self._scope, progress):
                tab.show(sheet)
                self._say_work(job, sheet.pending)
        except StoreError as error:
            tab.fail(str(error))
        self._answered.add(name)
        self._work = ""

    async def _choose_first_metric(self) -> None:
        index = self.host.index
        await index.until_listed()
        tasks = sorted(index.current(self._route.only), key=newest_first)
        metric = await self.host.store.call(likely_metric, tasks)
        self._scope, self._has_metric = replace(self._scope, metric=metric), True

    def _say_work(self, job: asyncio.Task[object] | None, work: str) -> None:
        if job and not job.done():
            self._work = work
            self.host.redraw()
