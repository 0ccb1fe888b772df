"""The app: the stack of screens, the routes between them, and the keys that work everywhere."""

from __future__ import annotations

import asyncio
import os
import signal
import traceback
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.app import App, SuspendNotSupported
from textual.reactive import Reactive
from textual.worker import WorkerFailed

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import visible
from slowtui.store.catalog.filters import parse_filter
from slowtui.store.facade import Store
from slowtui.store.follower import Follower
from slowtui.store.live import LiveIndex
from slowtui.store.model.summary import newest_first
from slowtui.store.reviews.blind import SOURCE_HIDDEN
from slowtui.tui import routes
from slowtui.tui.keys import KEYMAP, Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.dispatch import Dispatcher
from slowtui.tui.kit.jobs import Jobs
from slowtui.tui.kit.menu import Choice, Menu
from slowtui.tui.kit.prompt import Question
from slowtui.tui.kit.window import Window
from slowtui.tui.screens.common.page import Page
from slowtui.tui.terminal import pager, themes

if TYPE_CHECKING:
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.model.records import Proposal

# A screen is imported when first visited, so that the index paints without the others.
_SCREENS: dict[type, str] = {
    routes.Index: "index.screen:IndexScreen",
    routes.Task: "task.screen:TaskScreen",
    routes.Raw: "raw.screen:RawScreen",
    routes.CompareExchanges: "raw.compare:CompareExchangesScreen",
    routes.Lineage: "lineage.screen:LineageScreen",
    routes.CompareTasks: "compare:CompareScreen",
    routes.CompareProposals: "compare:CompareScreen",
    routes.Stats: "stats:StatsScreen",
    routes.Experiment: "experiment.screen:ExperimentScreen",
    routes.Search: "search:SearchScreen",
    routes.Problems: "problems:ProblemsScreen",
    routes.Help: "help:HelpScreen",
}
_BLIND = (
    "Blind: labels, models, costs and times are hidden, and the order is shuffled."
    " What the models wrote, and the number of rounds, can still give a run away."
)
_FIRST_PAGE_SECONDS = 0.05
_CLOCK_SECONDS = 20  # how often "4 min ago" is looked at again


class SlowTui(App[StoreError]):
    """Returns the error, if the source could not be opened at all."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ansi_theme_dark = Reactive(themes.DARK_SHADES, init=False)
    ansi_theme_light = Reactive(themes.LIGHT_SHADES, init=False)

    def __init__(
        self,
        store: Store,
        start: routes.Task | None = None,
        *,
        filter_text: str = "",
        light: bool = False,
        blind: bool = False,
    ) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        self.keymap = KEYMAP
        self.store = store
        self.index = LiveIndex(store, self.redraw)
        self.marked_proposals: list[Proposal] = []
        self.marked_exchanges: list[RunExchange] = []
        self.stack: list[Page] = []
        self._start, self._filter_text = start, filter_text
        self._said = "", ""
        if blind:
            self.index.set_blind(parse_filter(filter_text, datetime.now(UTC)))
            self._filter_text, self._said = "", (_BLIND, styles.WARNING)
        self._redraw_due = False
        self._jobs = Jobs(self._job_ended)
        self._window = Window(self, lambda: self.stack[-1], self._press)
        self._dispatcher = Dispatcher(self, self._window, lambda: self.stack[-1])
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = (themes.LIGHT if light else themes.DARK).name

    def get_default_screen(self) -> Window:
        self.go(routes.Index(filter=self._filter_text))
        return self._window

    async def on_load(self) -> None:
        first_page = asyncio.create_task(self.index.start())
        self.run_worker(self._follow_source(first_page), description="index")
        # If it comes at once, the first frame can have rows in it and no second is needed.
        await asyncio.wait([first_page], timeout=_FIRST_PAGE_SECONDS)

    def on_mount(self) -> None:
        self.set_interval(_CLOCK_SECONDS, self.redraw)
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 143)
        if self._start:
            self.go(self._start)

    def on_unmount(self) -> None:
        self._jobs.cancel()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            # Esc and a letter that arrive together, as they may over SSH, are read as Alt.
            if event.key.startswith("alt+") and event.is_printable:
                self._press("escape")
            self._press(event.key, (event.character or "") if event.is_printable else "")
        elif isinstance(event, events.Paste):
            self._window.prompt.press("paste", event.text)
            self.redraw()
        else:
            await super().on_event(event)

    @property
    def columns(self) -> int:
        return self.size.width

    @property
    def rows(self) -> int:
        return self.size.height

    @property
    def heading(self) -> str:
        return self.store.name

    @property
    def idle(self) -> bool:
        """Whether everything that has been asked for is on the screen."""
        return not (self._jobs.busy or self._redraw_due or self.index.busy)

    def go(self, route: routes.Route) -> None:
        if self.store.blind and not isinstance(route, routes.OPEN_IN_BLIND_MODE):
            leave = f"{self.keymap.key(Action.BLIND)} leaves blind mode."
            self.say(f"That screen needs labels, models or costs. {leave}", styles.WARNING)
            return
        module, _, name = _SCREENS[type(route)].partition(":")
        self.stack.append(
            getattr(import_module(f"slowtui.tui.screens.{module}"), name)(self, route)
        )
        self.redraw()

    def say(self, text: str, style: str = "") -> None:
        self._said = text, style
        self.redraw()

    def ask(self, question: Question) -> None:
        self._window.prompt.ask(question)

    def choose(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        self._window.prompt.close()
        self._window.menu = Menu(title, choices)
        self._window.menu.move(selected)
        self.say("")

    def pick(self, title: str, choices: Sequence[Choice]) -> None:
        self._dispatcher.pick(title, choices)
        self.say("")

    def redraw(self, delay: float = 0) -> None:
        if delay:
            self.spawn(self, "redraw", lambda: asyncio.sleep(delay))
        elif not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._draw)

    def spawn(self, owner: object, name: str, work: Callable[[], Awaitable[None]]) -> None:
        self._jobs.start(owner, name, work)

    def write_escape(self, sequence: str) -> None:
        if self._driver and sequence:
            self._driver.write(sequence)

    def open_pager(self, text: str) -> None:
        try:
            with self.suspend():
                failure = pager.page(text)
        except SuspendNotSupported:
            failure = "This terminal cannot be handed to a pager."
        self.say(failure or "", styles.BAD)

    def do_back(self) -> None:
        screen = self.stack[-1]
        if self._window.settle().retreat() or screen.retreat() or len(self.stack) == 1:
            return
        self.stack.pop()
        self.index.watch(screen, ())
        self._jobs.cancel(screen)
        self.stack[-1].resume(screen)

    def do_search(self) -> None:
        def search(phrase: str) -> None:
            if phrase.strip():
                self.go(routes.Search(phrase))

        hint = "prompts, proposals, justifications and analyses"
        self.ask(Question("Search all tasks", search, hint=hint))

    def do_reload(self) -> None:
        self.index.reload()

    def do_blind(self) -> None:
        """Every screen is built anew, so that none keeps what it was shown before."""
        start, *above = filter(None, (screen.reopening() for screen in self.stack))
        assert isinstance(start, routes.Index)
        for screen in self.stack:
            self.index.watch(screen, ())
            self._jobs.cancel(screen)
        self.stack.clear()
        self.marked_proposals.clear()
        self.marked_exchanges.clear()
        where = self.index.scope
        if self.store.blind:
            self.index.set_blind(None)
            self.go(start._replace(filter=where.text))
            self.say("Blind mode is off.")
        else:
            # Neither the filter's words nor the cursor may tell which task is which.
            self.index.set_blind(parse_filter(start.filter, datetime.now(UTC)))
            self.go(routes.Index())
            self.say(_BLIND, styles.WARNING)
        if above and isinstance(above[-1], routes.Task):
            tasks = where.apply(sorted(self.index.tasks, key=newest_first))
            self.go(above[-1]._replace(siblings=tasks))

    def do_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def do_help(self) -> None:
        self.go(routes.Help())

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def do_quit(self) -> None:
        self.exit()

    def _press(self, key: str, text: str = "") -> None:
        self.say("")
        self._dispatcher.press(key, text)

    def _job_ended(self, error: Exception | None) -> None:
        if isinstance(error, StoreError):
            self.say(str(error), styles.BAD)
        elif error:
            self._handle_exception(error)
        self.redraw()

    def _draw(self) -> None:
        self._dispatcher.release()
        self._redraw_due = False
        troubles = list(filter(None, map(_trouble, self.index.followers)))
        if troubles and self.store.blind:
            troubles = [(SOURCE_HIDDEN, styles.BAD)]
        if error := self.store.reviews.read_error or self.store.reviews.save_error:
            troubles.append((str(error), styles.BAD))
        repeated = troubles and self._said[1] == styles.BAD
        self._window.notices = troubles if repeated else [*troubles, self._said]
        self._window.draw()

    async def _follow_source(self, first_page: Awaitable[None]) -> None:
        try:
            await first_page
        except StoreError as error:
            self.exit(error, return_code=1)
            return
        painted = asyncio.Event()
        self.call_later(self._window.call_after_refresh, painted.set)
        await painted.wait()
        await self.index.run()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, a database password among them."""
        error = (
            self._exception.error if isinstance(self._exception, WorkerFailed) else self._exception
        )
        self._exit_renderables.append(Text(visible("".join(traceback.format_exception(error)))))
        self._close_messages_no_wait()


def _trouble(follower: Follower) -> tuple[str, str] | None:
    """What to say of a source that does not answer, and in which style."""
    source = follower.source
    if follower.waiting and source.source.is_database:
        return f"Waiting for {source.name}. What is loaded stays.", styles.WARNING
    if source.error:
        return f"{source.error} Retrying; what is loaded stays.", styles.BAD
    return None
