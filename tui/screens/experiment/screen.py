"""The experiment screen: a tab for each question, about the tasks of the index."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from types import SimpleNamespace
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.base.threads import stream
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.table import Rows
from slowtui.store.model.summary import Summary
from slowtui.store.questions import QUESTIONS
from slowtui.store.questions.groups import FieldPair, single_fields
from slowtui.store.questions.question import (
    FieldOption,
    GroupOption,
    Option,
    Scope,
    Study,
    find_question,
)
from slowtui.store.questions.sheet import Sheet, answer, sheets
from slowtui.store.sources.collection import Task
from slowtui.store.sources.live_index import LiveIndex
from slowtui.store.sources.store import Store
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, joined
from slowtui.tui.kit.view import Choice, Hint
from slowtui.tui.screens.common.field_menu import choose_field
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.experiment.sharing import SheetSharing
from slowtui.tui.screens.experiment.tab import QuestionTab

_REFRESH_SECONDS = 1  # for a live answer, while tasks are still being read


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


class _Abandoned(Exception):
    """Ends the reading for an answer that nobody is waiting for any more."""


class ExperimentScreen(Page):
    """A question that reads only summaries is answered from the index, and follows it. Any other
    is asked of the store, and its answer stands until it is asked again."""

    def __init__(self, host: Browser, route: routes.Experiment) -> None:
        super().__init__(host)
        self._route = route
        self._tabs = [QuestionTab(host, name, find_question(name), self._ask) for name in QUESTIONS]
        self._front = self._tabs[QUESTIONS.index(route.question)]
        task_ids = None if route.only is None else {task.task_id for task in route.only}
        chosen = {option: usual[0] for option in self._options() if (usual := self._usual(option))}
        self._scope = Scope(route.where, task_ids, route.marked, chosen)
        self._work = ""
        """What is being done for the tab in front, while its answer is not whole."""
        self._followed = -1, 0.0
        """The index's revision when a live answer was last begun, and the time."""
        self._is_answering = False
        """Whether an answer is on its way, which the next must not cut short."""
        self._offered: tuple[int, list[QuestionTab]] = -1, []
        self._changes = Staleness(host.index)
        self._ask()

    @property
    def front(self) -> QuestionTab:
        self._follow_the_index()
        return self._front

    def is_ready_for(self, action: StrEnum | None) -> bool:
        """A tab, or a further view, can be left while its tasks are still being read."""
        tab = self._front
        is_leaving = isinstance(action, TabKey) or (action is Action.VIEW and tab.is_current)
        return tab.is_answered or is_leaving

    def crumbs(self) -> list[Part]:
        return ["experiment", self._front.sheet.title if self._front.sheet else ""]

    def status(self) -> Part:
        route, which = self._route, ""
        if route.only is not None:
            which = plural(len(route.only), "marked task" if route.marked else "listed task")
        narrowed = f"/{route.where.text}" if route.where.text else ""
        return joined([which, (narrowed, styles.WARNING)])

    def tab_titles(self) -> Sequence[str]:
        offered = [self._front, *self._offered_tabs()]
        return [tab.title if tab in offered else "" for tab in self._tabs]

    def current_tab(self) -> int:
        return self._tabs.index(self._front)

    def tab_note(self, room: int) -> Part:
        note, has_changed = self._work, self._changes.happened()
        if has_changed and not (note or self._front.question.reads_only_summaries):
            note = f"tasks have changed: {self.host.keymap.key(Basic.RELOAD)}"
        return note, styles.WARNING

    def turn_to_tab(self, number: int) -> None:
        self._front = self._tabs[number]
        self._ask()

    def arrange(self) -> list[Pane]:
        return self.front.arrange()

    def hints(self) -> list[Hint]:
        return self._front.hints()

    def delegates(self) -> Sequence[object]:
        """An option's key works on every tab. Where two share a key, the tab in front has it."""
        keys: dict[str, Callable[[], None]] = {}
        for tab in (self._front, *self._offered_tabs()):
            for option in tab.question.options:
                keys.setdefault(f"do_{option.key}", partial(self._choose, tab, option))
                if self._usual(option):
                    keys.setdefault(f"do_{Action.GROUP}", partial(self._step, tab, option))
        sheet, grid = self._front.sheet, self._front.grid
        sharing = [SheetSharing(self._front, self._scope, sheet, grid)] if sheet and grid else []
        return [SimpleNamespace(**keys), *sharing]

    def do_reload(self) -> None:
        self._changes = Staleness(self.host.index)
        for tab in self._tabs:
            tab.is_current = False
        self._ask()

    def _offered_tabs(self) -> list[QuestionTab]:
        """Those that some of the tasks could fill."""
        index = self.host.index
        if self._offered[0] != index.revision:
            tasks = index.current(self._route.only)
            tabs = [tab for tab in self._tabs if tab.question.views[0].applies_to(tasks)]
            if self.host.store.is_blind:
                tabs = [tab for tab in tabs if tab.question.reads_only_summaries]
            self._offered = index.revision, tabs
        return self._offered[1]

    def _options(self) -> list[Option[Any]]:
        return [option for tab in self._tabs for option in tab.question.options]

    def _usual(self, option: Option[Any]) -> Sequence[Field]:
        if not isinstance(option, FieldOption):
            return ()
        return option.usual_when_blind if self.host.store.is_blind else option.usual

    def _choose(self, tab: QuestionTab, option: Option[Any]) -> None:
        chosen = partial(self._set, tab, option)
        if isinstance(option, FieldOption):
            only_numbers, current = option.only_numbers, self._scope[option]
            more = [self._second_field(option, chosen)] if option.takes_two else []
            choose_field(
                self.host,
                self,
                option.title,
                chosen,
                only_numbers=only_numbers,
                current=current,
                first=more,
            )
        elif isinstance(option, GroupOption) and isinstance(
            self._scope[option.grouping], FieldPair
        ):
            self.host.say(f"With two fields nothing is tested, so there is no {option.name}.")
        elif tab is self._front and tab.sheet:
            names = [row.name for row in tab.sheet.first.grid.rows]
            selected = tab.selected.name if tab.selected else ""
            choices = [Choice(name, partial(chosen, name)) for name in names]
            self.host.choose(
                option.title, choices, names.index(selected) if selected in names else 0
            )
        else:
            key = self.host.keymap.key(list(TabKey)[self._tabs.index(tab)])
            self.host.say(f"Only {tab.title} has a {option.name}. {key} opens it.")

    def _second_field(self, option: FieldOption, chosen: Callable[[Field], None]) -> Choice:
        """The menu's entry that keeps the first field, and asks for one to cross it with."""
        first, *_ = single_fields(self._scope[option])

        def crossed(second: Field) -> None:
            chosen(first if second.name == first.name else FieldPair.of(first, second))

        ask = partial(choose_field, self.host, self, f"{option.title} {first.name} and", crossed)
        return Choice("a second field…", ask, note=f"Keep {first.name}, and split its groups")

    def _step(self, tab: QuestionTab, option: Option[Any]) -> None:
        """To the next of the usual fields. From another tab, only to this one."""
        value = self._scope[option]
        self._set(tab, option, self._next_usual(option) if tab is self._front else value)

    def _next_usual(self, option: Option[Any]) -> Field:
        usual, value = self._usual(option), self._scope[option]
        return usual[(usual.index(value) + 1) % len(usual)] if value in usual else usual[0]

    def _set(self, tab: QuestionTab, option: Option[Any], value: object) -> None:
        chosen = {
            other: held
            for other, held in self._scope.chosen.items()
            if not (isinstance(other, GroupOption) and other.grouping is option)
        }
        self._scope = replace(self._scope, chosen=chosen | {option: value})
        for each in self._tabs:
            each.is_current &= option not in each.question.options
        self._front = tab
        self._ask()

    def _ask(self) -> None:
        """One question is worked on at a time."""
        tab, self._is_answering = self._front, True
        self._work = "" if tab.is_answered else "reading…"
        tab.option_hints = [hint for each in tab.question.options for hint in self._hints(each)]
        self.host.spawn(self, "answer", partial(self._answer, tab))

    def _hints(self, option: Option[Any]) -> list[Hint]:
        if not self._usual(option):
            return [(Action(option.key), option.name)]
        return [
            (Action.GROUP, f"{option.name} {self._next_usual(option).name}"),
            (Action(option.key), f"{option.name} any field"),
        ]

    def _follow_the_index(self) -> None:
        tab, index, (revision, at) = self._front, self.host.index, self._followed
        is_due = not index.unfilled or time.monotonic() > at + _REFRESH_SECONDS
        is_behind = tab.question.reads_only_summaries and revision != index.revision
        if tab.is_current and is_behind and is_due and not self._is_answering:
            self._is_answering = True
            self.host.spawn(self, "answer", partial(self._answer, tab))

    async def _answer(self, tab: QuestionTab) -> None:
        job, loop = asyncio.current_task(), asyncio.get_running_loop()

        def progress(done: int, total: int) -> None:
            if job is None or job.done():
                raise _Abandoned
            loop.call_soon_threadsafe(self._say_work, job, f"reading {done:,} of {total:,}")

        async def show(sheets: AsyncIterator[Sheet]) -> None:
            async for sheet in sheets:
                tab.show(sheet)
                self._say_work(job, sheet.pending)

        try:
            await self._suggest_options(tab)
            if tab.question.reads_only_summaries:
                await show(stream(await self._from_the_index(tab)))
            while not tab.question.reads_only_summaries and (views := tab.views_to_ask()):
                await show(
                    self.host.store.stream(answer, tab.question, self._scope, progress, views)
                )
        except StoreError as error:
            tab.fail(str(error))
            self._work = ""
        self._is_answering = False

    async def _suggest_options(self, tab: QuestionTab) -> None:
        for option in tab.question.options:
            if isinstance(option, FieldOption) and option.suggest and not self._scope[option]:
                await self.host.index.until_listed()
                tasks = self.host.index.current(self._route.only)
                field = await self.host.store.call(
                    option.suggest, self._scope.where.apply(tasks) or tasks
                )
                self._scope = replace(self._scope, chosen={**self._scope.chosen, option: field})

    async def _from_the_index(self, tab: QuestionTab) -> Iterator[Sheet]:
        index, store, scope, question = self.host.index, self.host.store, self._scope, tab.question
        needs = frozenset({"tasks", *question.needs(scope)})
        index.want(needs.union(*(field.needs for field in question.fields(scope))))
        self._followed = index.revision, time.monotonic()
        listed = index.current(self._route.only)
        lacking = index.unfilled and f"partial: {plural(index.unfilled, 'task')} still to read"
        unread = [] if store.is_blind else await store.call(_left_out, listed)

        def answers() -> Iterator[Sheet]:
            tasks = scope.where.apply(listed)
            study = Study([Task(task, Rows()) for task in tasks], scope, store.prices.revision)
            for sheet in sheets(question, question.views_for(tasks), study, store.name, unread):
                yield replace(sheet, pending=lacking or sheet.pending)

        return answers()

    def _say_work(self, job: asyncio.Task[object] | None, work: str) -> None:
        if job and not job.done():
            self._work = work
            self.host.redraw()


def _left_out(store: Store, tasks: Sequence[Summary]) -> list[str]:
    store.damaged = [task for task in tasks if task.damaged]
    return store.left_out()
