"""One task: loading it, keeping it current, and moving between its tabs and its neighbours."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from importlib import import_module

from slowtui.store.base.errors import NotFoundError, RefusedError, StoreError
from slowtui.store.base.ids import name_in_key
from slowtui.store.base.text import plural
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.prompts.quotes import quoted_for
from slowtui.store.derive.steps.evolution import Evolution, follow_ideas
from slowtui.store.model.head import Format
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.output import units
from slowtui.store.views.answers import correctness
from slowtui.store.views.records import not_recorded
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import finding, styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, Part, fit, joined, line, wrap
from slowtui.tui.kit.view import Hint, View
from slowtui.tui.render import marks
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.render.review import review_line
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.tasks import TaskNames, neighbour, next_unrated
from slowtui.tui.screens.task.tab import OpenTask, TabView

_VIEWS: dict[Tab, Sequence[type[TabView]]] = {
    tab: import_module(f"slowtui.tui.screens.task.tabs.{tab}").VIEWS for tab in Tab
}
_FIRST_FRAME_SECONDS = 0.01
_LINGER_SECONDS = 0.06  # before raw prompts are looked through, so that passing by costs nothing
_HEADER_GAPS = 7  # the margins, the " › " between the names, and the gap before the status
_HEADER_LEGEND: Legend = {
    "8c6a0f12": "In the header: the start of the task's id, which commands take",
    "✓ ✗ ◐": "In the header: the task is complete, has failed, or is unfinished",
    "! 2 notes": "It has problems to list",
}


def _views_for(format_: Format) -> dict[Tab, type[TabView]]:
    """The tabs that a format can fill, each with the view that suits it."""
    return {tab: view for tab, views in _VIEWS.items() for view in views if view.suits(format_)}


class TaskScreen(Page):
    def __init__(self, host: Browser, route: routes.Task) -> None:
        super().__init__(host)
        self._route = route
        self._wanted = Tab.TASK
        """It is kept through tasks that lack it, for the next one that has it."""
        self._message = Document("Task")
        self._source_state: object = None
        self._prompts_read_in: CheckedRun | None = None
        self._names = TaskNames(host.index)
        self._open(route.ref, route)

    def is_ready_for(self, action: StrEnum | None) -> bool:
        if self._task is None:
            return self._error is not None
        return action not in (Action.LINEAGE, Action.DIFF) or not self._task.matching

    @property
    def front(self) -> View[Browser]:
        return self._tabs.get(self._tab, self)

    def crumbs(self) -> list[Part]:
        if (task := self._summary) is None:
            return ["task" if self.host.store.is_blind else name_in_key(self._ref.key)[:8]]
        room = self.host.columns - line(self.status()).cell_len - _HEADER_GAPS
        return [*self._names.within(task.prompt_name or "no prompt", task.label, room)]

    def status(self) -> Part:
        """The names may take half the line. Then the state loses its word, and figures go."""
        if self._task is None:
            return ""
        task = self._task.examined.summary
        state, time, cost = marks.status(task.status, task.state), "", ""
        if task.state == "complete":
            totals = task.totals
            state = phrase_line(correctness(self._task.examined.run.outcome)) or state
            time = units.wall_time(totals.wall_seconds) if totals.wall_seconds is not None else ""
            cost = f"{units.short_cost(totals)} est." if totals.cost is not None else ""
        short_id = task.task_id[:8], "dim"
        glyph = state[:1] if task.state == "complete" and task.correct is None else state
        forms = [(state, time, cost), (glyph, time, cost), (glyph, cost), (glyph,)]
        lines = [joined([short_id, *form]) for form in forms]
        columns, names = self.host.columns, line(task.prompt_name, task.label).cell_len
        room = max(columns // 2, columns - names - _HEADER_GAPS)
        return next((each for each in lines if each.cell_len <= room), lines[-1])

    def legend(self) -> Legend:
        return _HEADER_LEGEND

    def tab_titles(self) -> list[str]:
        """A tab that is not offered leaves its key unused, so that a digit means one thing."""
        task = self._summary
        views = _views_for(task.format) if task else {Tab.TASK: _VIEWS[Tab.TASK][0]}
        return [views[tab].title if tab in views else "" for tab in Tab]

    def current_tab(self) -> int:
        return list(Tab).index(self._tab)

    def tab_note(self, room: int) -> Part:
        if self._task is None:
            return ""
        examined = self._task.examined
        note: Part = ""
        if kinds := [problem.shown_kind for problem in examined.problems]:
            is_grave = set(kinds) != {"note"}
            words = plural(len(kinds), "problem" if is_grave else "note")
            note = f"! {words}", styles.BAD if is_grave else styles.WARNING
            room -= line(note).cell_len + len(" · ")
        review = review_line(self.host.store.reviews.of(examined.run.task_id))
        return joined([fit(review, min(review.cell_len, room)), note])

    def arrange(self) -> list[Pane]:
        index = self.host.index
        index.watch(self, [self._ref])
        summary = index.get(self._ref)
        # A change of stamp is news. So is the source's recovery, if the last load failed.
        state = (
            summary and summary.stamp,
            self._error is not None and not index.is_failing(self._ref),
        )
        if state != self._source_state and not self._busy:
            self._source_state = state
            stamp = self._task.examined.summary.stamp if self._task else ""
            if state[1] or (index.listed and state[0] not in ("", stamp)):
                self._reload()
        task = self._task
        if task and self._tab is Tab.ROUNDS and not task.matching:
            self._read_prompts(task)
        text = (str(self._error), styles.BAD) if self._error else ("Reading…", "dim")
        self._message.show(partial(wrap, text), version=text)
        return [self._message]

    def hints(self) -> list[Hint]:
        return [(Basic.RELOAD, "try again"), (Basic.BACK, "back"), (Basic.QUIT, "quit")]

    def item(self) -> Item | None:
        return self._item_in(self._task.examined.run) if self._task else None

    def retreat(self) -> bool:
        if self._history:
            self._wanted = self._history.pop()
            return True
        return self.front is not self and self.front.retreat()

    def reopening(self) -> routes.Task:
        return routes.Task(self._ref, Place(self._wanted))

    def turn_to_tab(self, number: int) -> None:
        self._wanted = list(Tab)[number]
        self._history.clear()

    def do_winner(self) -> None:
        if self._task and (winner := self._task.examined.run.winner):
            self._follow(winner.place)
        else:
            self.host.say("This task has no readable winner.")

    def do_next_task(self) -> None:
        self._step_to_sibling(1)

    def do_previous_task(self) -> None:
        self._step_to_sibling(-1)

    def do_next_unrated(self) -> None:
        if ref := next_unrated(self.host, self._siblings, self._ref):
            self._open(ref, None)

    def do_problems(self) -> None:
        if self._task:
            self.host.go(routes.Problems(self._task.examined))

    def do_reload(self) -> None:
        self.host.index.reload()
        self._reload()

    @property
    def _summary(self) -> Summary | None:
        return self._task.examined.summary if self._task else self.host.index.get(self._ref)

    @property
    def _tab(self) -> Tab:
        """The one in front."""
        task = self._summary
        return self._wanted if task and self._wanted in _views_for(task.format) else Tab.TASK

    @property
    def _siblings(self) -> Sequence[Summary]:
        return self._route.siblings or self.host.index.tasks

    def _item_in(self, run: Run) -> Item:
        return replace(self._tabs[self._tab].item(), run=run, siblings=self._route.siblings)

    def _follow(self, place: Place) -> None:
        if place.tab != self._tab:
            self._history.append(self._tab)
        self._go_to(place)

    def _go_to(self, place: Place) -> None:
        self._wanted = place.tab
        if place.tab in self._tabs:
            self._tabs[place.tab].go_to(place)
        elif self._task:
            self.host.say(not_recorded(self._task.examined.run, place.tab))

    def _step_to_sibling(self, direction: int) -> None:
        if ref := neighbour(self.host, self._route.siblings, self._ref, direction):
            task = self.host.index.get(ref)
            place = (self._route.places or {}).get(task.task_id) if task else None
            self._open(ref, routes.Task(ref, place) if place else None)

    def _open(self, ref: TaskRef, landing: routes.Task | None) -> None:
        self._ref, self._landing = ref, landing
        self._task: OpenTask | None = None
        self._error: StoreError | None = None
        self._tabs: dict[Tab, TabView] = {}
        self._history: list[Tab] = []
        self._source_state = None
        self._reload()
        self.host.hold_frame(self, "load")

    def _reload(self) -> None:
        self._busy = True
        self.host.spawn(self, "load", self._load)

    async def _load(self) -> None:
        try:
            examined = await self.host.store.examine(self._ref)
        except StoreError as error:
            self._error, self._busy = error, False
            if self._task:
                self.host.say(f"{error} What was loaded stays.", styles.BAD)
            return
        self._error = None
        if task := self._task:
            # Both are swapped together, so that a diff on screen never blinks out.
            task.evolution, task.examined = await self._match(task, examined), examined
        else:
            task = self._task = OpenTask(examined, self._follow)
            self.host.spawn(self, "match", partial(self._match_later, task))
        # A log that grows may gain a tab.
        views = _views_for(examined.run.format).items()
        self._tabs = {tab: self._tabs.get(tab) or view(self.host, task) for tab, view in views}
        self._land(examined.run)
        self._busy = False

    async def _match_later(self, task: OpenTask) -> None:
        examined = task.examined
        if self._tab is Tab.TASK:  # it shows no steps, and is drawn sooner with no thread at work
            await asyncio.sleep(_FIRST_FRAME_SECONDS)
        evolution = await self._match(task, examined)
        if task.examined is examined:
            task.evolution = evolution

    async def _match(self, task: OpenTask, examined: CheckedRun) -> Evolution | None:
        if not examined.run.format.has_plans:
            task.no_evolution = "Free text has no steps to follow."
            return None
        try:
            return await in_thread(follow_ideas, examined.run)
        except RefusedError as error:
            task.no_evolution = str(error)
            return None

    def _read_prompts(self, task: OpenTask) -> None:
        """One prompt at a time, so that leaving the task ends the work."""
        run = task.examined.run

        async def read() -> None:
            await asyncio.sleep(_LINGER_SECONDS)
            found = {
                p.id: await in_thread(quoted_for, run, p) for p in run.proposals if p.available
            }
            task.short_prompts = {key: quoted for key, quoted in found.items() if quoted.lacking}

        if task.examined is not self._prompts_read_in:
            self._prompts_read_in = task.examined
            self.host.spawn(self, "prompts", read)

    def _land(self, run: Run) -> None:
        landing, self._landing = self._landing, None
        if landing is None:
            return
        try:
            place = run.locate(landing.place)
        except NotFoundError as error:
            self.host.say(str(error), styles.WARNING)
            return
        self._go_to(place)
        view = self._tabs[self._tab]
        if place.mode is Mode.RAW and place.tab is self._tab:
            view.arrange()
            item = self._item_in(run)
            if place.record_id and 0 <= (place.position or 0) < len(item.exchanges):
                item = replace(item, exchange=place.position or 0)
            self.host.go(routes.Raw(item))
        if landing.phrase:
            finding.open_at(view, landing.phrase)
