"""The app: it joins the store, the screens and the terminal, and has the keys for everywhere."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from textual import events

from slowtui.store.base.errors import StoreError
from slowtui.store.base.threads import in_thread
from slowtui.store.model.identity import blind_id
from slowtui.store.questions import QUESTIONS
from slowtui.store.sources.async_store import AsyncStore
from slowtui.store.sources.live_index import LiveIndex
from slowtui.store.sources.store import Store
from slowtui.tui import routes
from slowtui.tui.config import THEME_NAMES, Config
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.jobs import Jobs
from slowtui.tui.kit.view import Choice
from slowtui.tui.kit.window import Window
from slowtui.tui.screens.common.page import Page
from slowtui.tui.stack import Stack
from slowtui.tui.terminal.app import TerminalApp
from slowtui.tui.terminal.garbage import Collector
from slowtui.tui.terminal.keyboard import keystroke

if TYPE_CHECKING:
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.model.records import Proposal
    from slowtui.tui.kit.dispatch import Dispatcher
    from slowtui.tui.kit.mouse import Mouse

_BLIND = (
    "Blind: labels, models, costs and times are hidden, and the order is shuffled."
    " The text, and the number of agents, rounds and ballots, can give a configuration away."
)
_NO_BLIND_DRAFT = (
    "This log needs a mapping, and a draft of one would show what blind mode hides."
    " First run slowtui without --blind, or `slowtui map FILE`."
)
_FIRST_PAGE_SECONDS = 0.05
_HELD_FRAME_SECONDS = 0.01
_CLOCK_SECONDS = 20  # how often "4 min ago" is looked at again
_SCREENS_AHEAD = (
    *("common.reviewing", "common.sharing", "index.drawing", "task.screen", "raw.screen"),
    *("help", "search", "problems", "compare", "experiment.screen"),
)
_IMPORTED_AHEAD = (
    "tui.kit.dispatch",
    *(f"tui.screens.{name}" for name in _SCREENS_AHEAD),
    "tui.kit.markdown",
    *(f"store.questions.{name}" for name in QUESTIONS),
)
"""What the first paint does without, and the first keys would each wait 5 to 40 ms for."""


class SlowTui(TerminalApp[StoreError]):
    """Returns the error, if the source could not be opened at all."""

    CSS_PATH = "app.tcss"

    def __init__(
        self,
        store: Store,
        start: routes.Task | None = None,
        *,
        filter_text: str = "",
        blind: bool = False,
        config: Config | None = None,
        theme_names: Sequence[str] = THEME_NAMES,
        collector: Collector | None = None,
    ) -> None:
        super().__init__(theme_names)
        self.config = config or Config()
        self.keymap = self.config.keymap
        self.index = LiveIndex(store, self.redraw)
        self.marked_proposals: list[Proposal] = []
        self.marked_exchanges: list[RunExchange] = []
        self.stack = Stack(self, self._forget)
        self._start, self._filter_text = start, filter_text
        self._said = "", ""
        if blind:
            self.index.set_blind(self.config.parse_filter(filter_text))
            self._filter_text, self._said = "", (_BLIND, styles.WARNING)
        self._redraw_due = False
        self._frame_waits_for: tuple[object, str] | None = None
        self._collector = collector
        self._jobs = Jobs(self._job_ended)
        self._window = Window(self, self.stack.top)
        self._begin_histories(self._filter_text)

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
        if self._start:
            self.go(self._start)

    def on_unmount(self) -> None:
        self._jobs.cancel()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            if stroke := keystroke(event):
                self._begin_input()
                self._dispatcher.press(*stroke)
        elif isinstance(event, events.Paste):
            self._begin_input()
            self._dispatcher.paste(event.text)
        elif isinstance(event, events.MouseEvent) and not self._is_for_input_line(event):
            self._mouse.handle(event)
        else:
            await super().on_event(event)

    @property
    def store(self) -> AsyncStore:
        return self.index.store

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
        if self.store.is_blind and type(route) not in routes.OPEN_IN_BLIND_MODE:
            leave = f"{self.keymap.key(Action.BLIND)} leaves blind mode."
            self.say(f"That screen needs labels, models or costs. {leave}", styles.WARNING)
            return
        self.stack.open(route)
        self.redraw()

    def say(self, text: str, style: str = "") -> None:
        self._said = text, style
        self.redraw()

    def ask(self, request: InputRequest) -> None:
        self._window.input_line.ask(request)

    def choose(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        self._dispatcher.choose(title, choices, selected)
        self.say("")

    def pick(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        self._dispatcher.pick(title, choices, selected)
        self.say("")

    def expect_menu(self, *, is_due: bool) -> None:
        self._dispatcher.expect_menu(is_due=is_due)

    def redraw(self, delay: float = 0) -> None:
        if delay:
            self.spawn(self, "redraw", lambda: asyncio.sleep(delay))
        elif not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._draw)

    def spawn(self, owner: object, name: str, work: Callable[[], Awaitable[None]]) -> None:
        self._jobs.start(owner, name, work)

    def hold_frame(self, owner: object, name: str) -> None:
        async def give_up() -> None:
            await asyncio.sleep(_HELD_FRAME_SECONDS)
            self._frame_waits_for = None

        self._frame_waits_for = owner, name
        self.spawn(self, "hold", give_up)

    def copy(self, name: str, text: str) -> None:
        from slowtui.tui.screens.common.sharing import copy_text  # see Page.delegates

        copy_text(self, name, lambda: text)

    def follow_crumb(self, number: int) -> None:
        self.stack.follow_crumb(number)

    def open_pager(self, text: str) -> None:
        self.say(self.page(text) or "", styles.BAD)

    def do_back(self) -> None:
        if not (self._window.settle().retreat() or self.stack.top().retreat()):
            self.stack.close_top()

    def do_search(self) -> None:
        def search(phrase: str) -> None:
            if phrase.strip():
                self.go(routes.Search(phrase))

        hint = "prompts, proposals, justifications and analyses"
        self.ask(InputRequest("Search all tasks", search, hint=hint, history="phrases"))

    def do_reload(self) -> None:
        self.index.reload()

    def do_blind(self) -> None:
        """Every screen is built anew, so that none keeps what it was shown before."""
        start, *above = filter(None, (screen.reopening() for screen in self.stack.screens))
        assert isinstance(start, routes.Index)
        self.stack.close_all()
        if self._collector:
            self._collector.thaw()
        self.marked_proposals.clear()
        self.marked_exchanges.clear()
        where = self.index.scope
        if self.store.is_blind:
            self.index.set_blind(None)
            self.go(start._replace(filter=where.text))
            self.say("Blind mode is off.")
        else:
            # Neither the filter's words nor the cursor may tell which task is which.
            self.index.set_blind(self.config.parse_filter(start.filter))
            self._begin_histories("")
            self.go(routes.Index())
            self.say(_BLIND, styles.WARNING)
        if above and isinstance(above[-1], routes.Task):
            tasks = where.apply(self.index.tasks)
            self.go(above[-1]._replace(siblings=tasks))

    def do_theme(self) -> None:
        if not self.next_theme():
            self.say("The other themes need a terminal with 256 colours, and no NO_COLOR.")

    def do_help(self) -> None:
        screen = self.stack[-1]
        self.go(routes.Help(screen.front.legend() | screen.legend(), screen.tab_titles()))

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def do_quit(self) -> None:
        self.exit()

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from slowtui.tui.kit.dispatch import Dispatcher  # 10 ms, with menus and finding

        return Dispatcher(self, self._window)

    @cached_property
    def _mouse(self) -> Mouse:
        from slowtui.tui.kit.mouse import Mouse  # 1 ms that the first paint does without

        return Mouse(self, self._window, self._dispatcher)

    def _is_for_input_line(self, event: events.MouseEvent) -> bool:
        """Textual's own text box places its cursor under a click."""
        is_on_it = self._window.input_line.region.contains_point(event.screen_offset)
        is_taken = event.is_forwarded or self.mouse_captured is not None
        return is_taken or (is_on_it and not self._mouse.is_pressed)

    def _begin_input(self) -> None:
        """A message and a selection last until the next key."""
        self._window.board.selection = None
        self.say("")

    def _begin_histories(self, filter_text: str) -> None:
        """Before anything has been typed, Up recalls `--filter` and then the named filters."""
        input_line = self._window.input_line
        input_line.histories.clear()
        for name in reversed(list(self.config.filters)):
            input_line.remember("filters", f"@{name}")
        input_line.remember("filters", filter_text)

    def _forget(self, screen: Page) -> None:
        self.index.watch(screen, ())
        self._jobs.cancel(screen)

    def _job_ended(self, error: Exception | None) -> None:
        if isinstance(error, StoreError):
            self.say(str(error), styles.BAD)
        elif error:
            self._handle_exception(error)
        self.redraw()

    def _draw(self) -> None:
        if "_dispatcher" in vars(self):  # until it is made, no key can be waiting
            self._dispatcher.release()
        self._redraw_due = False
        if self._frame_waits_for and self._jobs.is_running(*self._frame_waits_for):
            return
        self._frame_waits_for = None
        self._jobs.cancel(self, "hold")
        troubles = [
            (trouble.text, styles.BAD if trouble.is_failure else styles.WARNING)
            for trouble in self.index.troubles()
        ]
        if trouble := self._review_trouble():
            troubles.append((trouble, styles.BAD))
        repeated = troubles and self._said[1] == styles.BAD
        self._window.notices = troubles if repeated else [*troubles, self._said]
        self._window.draw()
        if self._collector:
            self._collector.after_a_frame(is_lasting=len(self.stack) == 1)

    def _review_trouble(self) -> str:
        """Why reviews cannot be read or saved, if so, and how to get back what was typed."""
        book = self.store.reviews
        said = [str(book.read_error or book.save_error or "")]
        for task_id, typed in list(book.unsaved)[-1:]:
            key = self.keymap.key(Action.ANNOTATE if typed == "note" else Action.TAG)
            shown = blind_id(task_id) if self.store.is_blind else task_id
            said.insert(0, f"Not saved: press {key} on task {shown[:8]} to get the {typed} back.")
        return " ".join(said)

    async def _follow_source(self, first_page: Awaitable[None]) -> None:
        try:
            await first_page
        except StoreError as error:
            self.exit(error, return_code=1)
            return
        painted = asyncio.Event()
        self.call_later(self._window.call_after_refresh, painted.set)
        await painted.wait()
        await asyncio.gather(self.index.run(), self._offer_a_draft(), self._import_ahead())

    async def _import_ahead(self) -> None:
        for name in _IMPORTED_AHEAD:
            await in_thread(import_module, f"slowtui.{name}")
        if await in_thread(lambda: any(task.format.has_plans for task in self.index.tasks)):
            await in_thread(import_module, "slowtui.store.derive.steps.likeness")  # NumPy: 15 MB

    async def _offer_a_draft(self) -> None:
        logs = await self.index.logs_to_map()
        if logs and self.store.is_blind:
            self.exit(StoreError(_NO_BLIND_DRAFT), return_code=1)
        elif logs:
            self.go(routes.Draft(logs))
