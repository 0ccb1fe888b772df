"""The index screen: the list of tasks, its keys, and what it says when it is empty."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.filters import FilterError
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import WINNER, Place
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui import routes
from slowtui.tui.items import Item
from slowtui.tui.keys import REVIEW_HINTS, Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import ACCEPT, InputRequest
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import Legend, Part, joined
from slowtui.tui.kit.view import Choice, Hint
from slowtui.tui.render.index import OUTLIER_LEGEND, TASKS_LEGEND
from slowtui.tui.screens.common.field_menu import choose_field
from slowtui.tui.screens.common.page import Browser, Page
from slowtui.tui.screens.common.tasks import TaskNames, next_unrated
from slowtui.tui.screens.index.marks import Marks
from slowtui.tui.screens.index.preview import TaskPreview
from slowtui.tui.screens.index.rows import IndexRows

_FILTER_HINT = "words status: model: label: prompt: says: since:7d has:problems cost>1 OR -not"
_BLIND_FILTER_HINT = "words status: prompt: says: rating>3 tag: has:note -has:rating"
_LIST_LEGEND: Legend = {
    "◆": "Marked",
    "cost↓": "The order of the list",
    "← →": "There are more columns on that side",
}
_MARKED_HINTS: list[Hint] = [
    (Action.DIFF, "compare"),
    (Action.MARK, "mark"),
    (Action.SAVE, "export"),
    (Action.RATE, "rate"),
    (Action.TAG, "tag"),
]
_LINGER_SECONDS = 0.06  # before the preview is read, so that scrolling past a task costs nothing


class IndexScreen(Page):
    wide_from = 210

    def __init__(self, host: Browser, route: routes.Index) -> None:
        super().__init__(host)
        self._title, self._places = route.title, route.places or {}
        self._list = RowList[Summary](identity=lambda task: task.ref, weight=1.2, fitted=True)
        self._preview = TaskPreview(TaskNames(host.index))
        self._rows = IndexRows(host, route.only)
        self._rows.set_filter(route.filter)
        self._marks = Marks(host, self._rows, self._list)
        self._held = HeldRow(host)
        self._other_columns = False
        self._turn = 0
        """Goes up when the cursor should start from the top."""
        self._returning_to = route.selected

    def is_ready_for(self, action: StrEnum | None) -> bool:
        """Enter also waits while the task that a filter names may be still to come."""
        if action is Basic.OPEN:
            self._rows.refresh()
            return bool(self._rows.shown or self._held.ref) or self._rows.complete
        return bool(self.host.index.found) or self.host.index.listed

    def side_width(self, columns: int) -> int:
        return columns * 3 // 10

    def crumbs(self) -> list[Part]:
        return [self._title]

    def status(self) -> Part:
        index, rows = self.host.index, self._rows
        total = len(rows.all)
        if not index.listed:
            work = "listing…"
        elif index.unfilled:
            work = f"reading usage {max(total - index.unfilled, 0):,} of {total:,}"
        else:
            work = "reloading…" if index.reloading else ""
        unread, hidden = index.unread(on_servers=False), index.unread(on_servers=True)
        return joined(
            [
                (f"! {plural(unread, 'file')} not read" if unread else "", styles.BAD),
                ("! rows may be hidden" if hidden else "", styles.WARNING),
                (f"! {rows.troubled:,} with problems" if rows.troubled else "", styles.WARNING),
                (work, styles.WARNING),
                f"{rows.rated:,} rated" if rows.rated else "",
                plural(total, "task") if total else "",
            ]
        )

    def arrange(self) -> list[Pane]:
        rows, tasks, marked = self._rows, self._list, self._marks.task_ids
        self._held.follow(tasks.items, self._returning_to or self._selected_ref)
        # While the list is still arriving, a cursor left at the top stays at the top.
        at_top = tasks.cursor == 0 and not rows.complete
        rows.refresh()
        look = rows.order, rows.descending, rows.columns, self._other_columns, tuple(marked)
        draw = partial(rows.drawing, marked, self._other_columns, self._sort)
        tasks.show(self._held.among(rows.shown), draw, subject=self._turn, version=look)
        if at_top:
            tasks.do_top()
        if self._returning_to and (tasks.select(self._returning_to) or rows.complete):
            self._returning_to = None
        marks = f"{len(marked)} marked" if marked else ""
        order = "shuffled" if self.host.store.is_blind and rows.order.name == "created" else ""
        scope = "filtered before going blind" if self.host.index.scope.clauses else ""
        tasks.title = joined(
            [
                "Tasks",
                order,
                (scope, styles.WARNING),
                (f"/{rows.filter.text}" if rows.filter.text else "", styles.WARNING),
                marks,
            ]
        )
        tasks.placeholder = self._nothing_to_show()
        self.host.index.watch(self, [task.ref for task in rows.with_unread_repeats(tasks.visible)])
        outlier = rows.outliers.get(tasks.selected.task_id) if tasks.selected else None
        if self._preview.turn_to(tasks.selected, outlier):
            self.host.spawn(self, "preview", self._load_preview)
        return [tasks, self._preview] if tasks.items else [tasks]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [
            (Basic.OPEN, "open"),
            (Basic.FIND, "filter"),
            (Action.EXPERIMENT, "experiment"),
            (Basic.SEARCH, "search"),
            (Action.RATE, "rate"),
            (Action.SORT, "sort"),
            (Action.MARK, "mark"),
            (Action.GROUP, "group"),
            (Action.VIEW, "first columns" if self._shows_other_columns else "more columns"),
            (Basic.QUIT, "quit"),
            (Action.BLIND, "blind"),
            (Action.COLUMNS, "columns"),
            (Action.SAVE, "export"),
            (Action.PROBLEMS, "problems"),
            (Action.COPY, "copy"),
            (Basic.COMMANDS, "commands"),
        ]
        if self.host.store.is_blind:
            hints = [hint for hint in hints if hint[0] not in (Action.BLIND, Action.EXPERIMENT)]
            hints[1:1] = [*REVIEW_HINTS, (Action.BLIND, "unblind")]
        elif self._rows.rated:
            hints.insert(hints.index((Action.RATE, "rate")) + 1, (Action.NEXT_UNRATED, "unrated"))
        if (task := self._list.selected) and task.task_id in self._rows.outliers:
            hints.insert(1, (Action.DIFF, "why the outlier"))
        if self._marks.task_ids:
            hints[:0] = _MARKED_HINTS
        return list(dict.fromkeys(hints))

    def legend(self) -> Legend:
        return TASKS_LEGEND | OUTLIER_LEGEND | _LIST_LEGEND

    def marked_tasks(self) -> Mapping[TaskRef, str]:
        return self._marks.task_ids

    def delegates(self) -> Sequence[object]:
        return [self._marks, *super().delegates()]

    def item(self) -> Item | None:
        task, examined = self._list.selected, self._preview.examined
        if task is None:
            return None
        return Item(
            name="task",
            text=lambda: f"{task.task_id}\t{task.status}\t{task.prompt_name}\t{task.label}",
            id=task.task_id,
            task=task.ref,
            task_id=task.task_id,
            stored=examined.run.stored if examined else None,
        )

    def retreat(self) -> bool:
        if self._rows.filter.text:
            self._filter("")
        elif self._marks.task_ids:
            self._marks.task_ids.clear()
        else:
            return False
        return True

    def resume(self, left: Page) -> None:
        if left.leads_the_index and (item := left.item()):
            self._returning_to = item.task

    def reopening(self) -> routes.Index:
        return routes.Index(filter=self._rows.filter.text, selected=self._selected_ref)

    def do_next_unrated(self) -> None:
        if ref := next_unrated(self.host, self._list.items, self._selected_ref):
            self._list.select(ref)

    def do_open(self) -> None:
        if task := self._list.selected:
            self._open(self._places.get(task.task_id, Place()))

    def _open(self, place: Place) -> None:
        if task := self._list.selected:
            self.host.go(routes.Task(task.ref, place, "", self._list.items, self._places))

    def do_winner(self) -> None:
        self._open(WINNER)

    def do_find(self) -> None:
        before = self._rows.filter.text

        def change(text: str) -> None:
            if "says:" in text.lower() and text != before:  # too much to read for each letter
                self.host.say(f"{ACCEPT} looks through the proposals.")
            elif not self._filter(text):
                self._filter(before)

        def enter(text: str) -> None:
            if not self._filter(text):
                ask(text)

        def ask(text: str) -> None:
            hint = _BLIND_FILTER_HINT if self.host.store.is_blind else _FILTER_HINT
            hint = " ".join([*(f"@{name}" for name in self.host.config.filters), hint])
            cancel = partial(change, before)
            self.host.ask(InputRequest("Filter", enter, text, change, cancel, hint, "filters"))

        ask(before)

    def do_sort(self) -> None:
        rows = self._rows
        # The order of the listing comes first, even where no task has a date.
        fields = list(filter(None, map(rows.field_of, dict.fromkeys(["created", *rows.columns]))))
        names = [field.name for field in fields]
        current = names.index(rows.order.name) if rows.order.name in names else 0
        choices = [Choice(field.name, partial(self._sort, field)) for field in fields]
        choices[current] = choices[current]._replace(note="again to reverse")
        if self.host.store.is_blind:
            choices[0] = Choice("shuffled", self._shuffle)
        self.host.choose("Sort by", choices, current)

    def do_columns(self) -> None:
        added = [field.name for field in self._rows.extra]

        def note(field: Field) -> str:
            return "Added: choose it again to remove it" if field.name in added else ""

        choose_field(self.host, self, "Add a column", self._rows.toggle_column, note)

    def do_group(self) -> None:
        self.host.go(routes.Stats(self._rows.only, self._rows.filter))

    def do_view(self) -> None:
        self._other_columns = not self._shows_other_columns
        self._list.scroll_columns(1 if self._other_columns else 0)

    def do_problems(self) -> None:
        self.host.go(routes.Problems())

    @property
    def _selected_ref(self) -> TaskRef | None:
        return self._list.selected.ref if self._list.selected else None

    @property
    def _shows_other_columns(self) -> bool:
        return self._list.is_scrolled or (self._other_columns and bool(self.host.config.columns))

    def _sort(self, field: Field) -> None:
        self._held.release()
        self._rows.sort(field)
        self._turn += 1

    def _shuffle(self) -> None:
        self._held.release()
        self._rows.shuffle()

    def _filter(self, text: str) -> bool:
        try:
            self._rows.set_filter(text)
        except FilterError as error:
            self.host.say(str(error), styles.WARNING)
            return False
        self._held.release()
        selected = self._list.selected
        if not any(task is selected for task in self._rows.shown):
            self._turn += 1
        return True

    def _nothing_to_show(self) -> str:
        index, store = self.host.index, self.host.store
        remote = all(index.servers)
        if not index.listed:
            return f"{'Connecting to' if remote else 'Reading'} {store.name}…"
        if index.found:
            reading = " so far" if index.unfilled else ""
            if index.scope.clauses and not self._rows.all:
                unblind = self.host.keymap.key(Action.BLIND)
                return (
                    f"No task matches{reading}. {unblind} leaves blind mode and shows the filter."
                )
            return (
                f"No task matches{reading}. {self.host.keymap.key(Basic.BACK)} clears the filter."
            )
        rule = (
            ""
            if remote
            else " A task is a folder with a task.json, or an entry in another council's JSON file."
        )
        return f"No tasks in {store.name} yet.{rule} New ones appear here by themselves."

    async def _load_preview(self) -> None:
        await asyncio.sleep(_LINGER_SECONDS)
        if task := self._list.selected:
            try:
                self._preview.fill(await self.host.store.examine(task.ref, Depth.STEPS))
            except StoreError as error:
                self._preview.fail(str(error))


class HeldRow:
    """The row of a task that has just been reviewed, which stays put until the cursor leaves it.

    A rating can take a task out of the filter, or elsewhere in the order. The note that follows is
    still meant for that task.
    """

    def __init__(self, host: Browser) -> None:
        self.ref: TaskRef | None = None
        """The task that is held, if any."""
        self._host = host
        self._position = 0
        self._edits_seen = len(host.store.reviews.edited)
        self._latest: tuple[Sequence[Summary], Sequence[Summary]] | None = None
        """The rows that `among` was last given, and what it made of them."""

    def follow(self, on_screen: Sequence[Summary], cursor: TaskRef | None) -> None:
        """Hold the task under the cursor if it has been edited, and let any other go."""
        edited = self._host.store.reviews.edited[self._edits_seen :]
        self._edits_seen += len(edited)
        if cursor != self.ref:
            self.release()
        for position, task in enumerate(on_screen if edited else ()):
            if task.ref == cursor and task.task_id in edited:
                self.ref, self._position, self._latest = cursor, position, None

    def release(self) -> None:
        self.ref = self._latest = None

    def among(self, rows: Sequence[Summary]) -> Sequence[Summary]:
        """The rows, with the held one where it was."""
        if self.ref is None or (held := self._host.index.get(self.ref)) is None:
            return rows
        if self._latest is None or self._latest[0] is not rows:
            others = [task for task in rows if task.ref != self.ref]
            others.insert(self._position, held)
            self._latest = rows, others
        return self._latest[1]
