"""One task: loading it, keeping it current, and moving between its tabs and its neighbours."""

from functools import partial

from rich.text import Text

from slowtui.store.base.errors import NotFoundError, RefusedError, StoreError
from slowtui.store.base.text import plural
from slowtui.store.base.threads import in_thread
from slowtui.store.derive.examined import Insight
from slowtui.store.derive.steps.evolution import Evolution, follow_ideas
from slowtui.store.model.summary import newest_first
from slowtui.store.reports import units
from slowtui.tui import routes
from slowtui.tui.kit import finding
from slowtui.tui.kit.bars import tab_at, tab_bar
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, joined, wrap
from slowtui.tui.kit.view import Hint, Host, Screen, View
from slowtui.tui.render import palette
from slowtui.tui.render.index import status_line
from slowtui.tui.screens.common.items import Item
from slowtui.tui.screens.task.analysis import AnalysisTab
from slowtui.tui.screens.task.calls import CallsTab
from slowtui.tui.screens.task.overview import OverviewTab
from slowtui.tui.screens.task.places import Place, locate
from slowtui.tui.screens.task.plan import PlanTab
from slowtui.tui.screens.task.rounds import RoundsTab
from slowtui.tui.screens.task.tab import Reading, Tab
from slowtui.tui.screens.task.votes import VotesTab

_TABS = (OverviewTab, RoundsTab, VotesTab, PlanTab, AnalysisTab, CallsTab)
_NAMES = [tab.name for tab in _TABS]


class TaskScreen(Screen):
    def __init__(self, host: Host, route: routes.Task) -> None:
        super().__init__(host)
        self._route = route
        self._tab = _NAMES[0]
        self._message = Document("Task")
        self._source_state: object = None
        self._open(route.key, route)

    def is_ready_for(self, action: str) -> bool:
        if self._reading is None:
            return self._error is not None
        return action not in ("lineage", "diff") or not self._reading.matching

    @property
    def front(self) -> View:
        return self._tabs.get(self._tab, self)

    def crumbs(self) -> list[Part]:
        task = (
            self._reading.insight.summary
            if self._reading
            else self.host.index.summaries.get(self._key)
        )
        return [task.prompt_name or task.task_id[:8], task.label] if task else [self._key[:8]]

    def status(self) -> Part:
        if self._reading is None:
            return ""
        task = self._reading.insight.summary
        if task.state != "complete":
            return palette.status(task.status, task.state)
        totals = task.totals
        time = units.wall_time(totals.wall_seconds) if totals.wall_seconds is not None else ""
        cost = f"{units.short_cost(totals)} est." if totals.cost is not None else ""
        return joined([status_line(task), time, cost])

    def tab_bar(self, width: int) -> Text:
        details = self._reading.insight.summary.details if self._reading else None
        note: Part = ""
        if details and (count := details.damage + details.notes):
            words = plural(count, "problem" if details.damage else "note")
            note = f"! {words}", palette.BAD if details.damage else palette.WARNING
        return tab_bar(_NAMES, self._tab, note, width)

    def click_tab_bar(self, x: int) -> None:
        self._show_tab(tab_at(_NAMES, x) or self._tab)

    def arrange(self) -> list[Pane]:
        index = self.host.index
        index.watch(self, [self._key])
        summary = index.summaries.get(self._key)
        # A change of stamp is news. So is the source's recovery, if the last load failed.
        state = summary and summary.stamp, self._error is not None and index.error is None
        if state != self._source_state and not self._busy:
            self._source_state = state
            stamp = self._reading.insight.summary.stamp if self._reading else ""
            if state[1] or (index.listed and state[0] not in ("", stamp)):
                self._reload()
        text = (str(self._error), palette.BAD) if self._error else ("Reading…", "dim")
        self._message.show(partial(wrap, text), version=text)
        return [self._message]

    def hints(self) -> list[Hint]:
        return [("reload", "try again"), ("back", "back"), ("quit", "quit")]

    def item(self) -> Item | None:
        return self.front.item() if self._reading else None

    def retreat(self) -> bool:
        if self._history:
            self._tab = self._history.pop()
            return True
        return self.front is not self and self.front.retreat()

    def do_task_tab(self) -> None:
        self._show_tab("task")

    def do_rounds_tab(self) -> None:
        self._show_tab("rounds")

    def do_votes_tab(self) -> None:
        self._show_tab("votes")

    def do_plan_tab(self) -> None:
        self._show_tab("plan")

    def do_analysis_tab(self) -> None:
        self._show_tab("analysis")

    def do_calls_tab(self) -> None:
        self._show_tab("calls")

    def do_winner(self) -> None:
        if self._reading and (winner := self._reading.insight.trace.winner):
            self._follow(winner.id)
        else:
            self.host.say("This task has no readable winner.")

    def do_next_task(self) -> None:
        self._step_to_sibling(1)

    def do_previous_task(self) -> None:
        self._step_to_sibling(-1)

    def do_problems(self) -> None:
        if self._reading:
            self.host.go(routes.Problems(self._reading.insight))

    def do_reload(self) -> None:
        self.host.index.reload()
        self._reload()

    def _show_tab(self, name: str) -> None:
        self._tab = name
        self._history.clear()

    def _follow(self, record_id: str) -> None:
        origin = self._tab
        self._go_to(record_id)
        if origin != self._tab:
            self._history.append(origin)

    def _go_to(self, text: str) -> Place:
        place = (
            locate(self._reading.insight.trace, text, _NAMES) if self._reading else Place(self._tab)
        )
        self._tab = place.tab
        self._tabs[place.tab].go_to(place)
        return place

    def _step_to_sibling(self, direction: int) -> None:
        tasks = self._route.siblings or sorted(self.host.index.summaries.values(), key=newest_first)
        keys = [task.key for task in tasks]
        number = keys.index(self._key) + direction if self._key in keys else -1
        if 0 <= number < len(keys):
            self._open(keys[number], None)
        else:
            self.host.say(f"This is the {'last' if direction > 0 else 'first'} task in the list.")

    def _open(self, key: str, landing: routes.Task | None) -> None:
        self._key, self._landing = key, landing
        self._reading: Reading | None = None
        self._error: StoreError | None = None
        self._tabs: dict[str, Tab] = {}
        self._history: list[str] = []
        self._source_state = None
        self._reload()

    def _reload(self) -> None:
        self._busy = True
        self.host.spawn(self, "load", self._load)

    async def _load(self) -> None:
        try:
            insight = await self.host.store.insight(self._key)
        except StoreError as error:
            self._error, self._busy = error, False
            if self._reading:
                self.host.say(f"{error} What was loaded stays.", palette.BAD)
            return
        self._error = None
        if reading := self._reading:
            # Both are swapped together, so that a diff on screen never blinks out.
            reading.evolution, reading.insight = await self._match(reading, insight), insight
        else:
            reading = self._reading = Reading(insight, self._follow)
            self._tabs = {tab.name: tab(self.host, reading) for tab in _TABS}
            self._land()
            self.host.spawn(self, "match", partial(self._match_later, reading))
        self._busy = False

    async def _match_later(self, reading: Reading) -> None:
        insight = reading.insight
        evolution = await self._match(reading, insight)
        if reading.insight is insight:
            reading.evolution = evolution

    async def _match(self, reading: Reading, insight: Insight) -> Evolution | None:
        try:
            return await in_thread(follow_ideas, insight.trace)
        except RefusedError as error:
            reading.no_evolution = str(error)
            return None

    def _land(self) -> None:
        landing, self._landing = self._landing, None
        if landing is None:
            return
        try:
            place = self._go_to(landing.place)
        except NotFoundError as error:
            self.host.say(str(error), palette.WARNING)
            return
        if place.detail == "raw":
            self.front.arrange()
            self.host.go(routes.Raw(self._tabs[place.tab].item()))
        if landing.phrase:
            view = self.front
            finding.set_phrase(panes := view.arrange(), landing.phrase)
            view.active = finding.step(panes, view.active or panes[0], 1) or view.active
