"""One question on the screen: its sentences above its tables, with the method below."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from slowtui.store.model.depth import Depth
from slowtui.store.output.blocks import Grid, Row, Titled, Toned, text_of
from slowtui.store.questions.question import Answer, Question, QuestionView
from slowtui.store.questions.sheet import Sheet
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import sort_by
from slowtui.tui.kit.text import Legend, wrap
from slowtui.tui.kit.view import Choice, Hint, View
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.grid import UNSORTED, finding_lines, grid_drawing, plot_lines, sheet_legend
from slowtui.tui.render.index import TASKS_LEGEND
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.common.task_list import LEAST_ROWS, TaskList
from slowtui.tui.screens.experiment.sentences import with_short_names

_ROWS_FOR_MORE_VIEWS = 44
_ROWS_FOR_PLOT_AND_WORDS = 34
_OTHER_ROWS = 9  # the bars, the note, and the frames of that and of the sentences
_FRAME_ROWS, _FRAME_COLUMNS, _PLOT_ROWS, _DETAIL_ROWS = 3, 8, 11, 5
_ENOUGH_ROWS = 8  # of a table that shares the screen
_NEVER_CUT = 100  # a weight


class GridList(RowList[Row]):
    """A grid's rows, in the order that the user chose."""

    def __init__(self) -> None:
        super().__init__(identity=lambda row: row.name, weight=2, fitted=True)
        self.placeholder = "There is nothing to show for these tasks."
        self.grid: Grid | None = None
        self.sorting = UNSORTED

    def show_grid(self, grid: Grid) -> None:
        if grid is not self.grid:
            self.grid, self.title = grid, grid.title
            self._show_sorted(grid)

    def sort(self, column: int | None) -> None:
        """With None, the rows are as the question listed them."""
        if self.grid:
            is_figure = column is not None and not self.grid.columns[column].is_name
            self.sorting = self.sorting.after_choosing(column, descending=is_figure)
            self._show_sorted(self.grid)

    def _show_sorted(self, grid: Grid) -> None:
        rows = grid.rows
        column, descending = self.sorting
        if column is not None and column < len(grid.columns):
            rows = sort_by(rows, lambda row: row.cells[column].order, descending=descending)
        draw = partial(grid_drawing, grid, self.sorting, sort=self.sort)
        self.show(rows, draw, subject=(grid.title, self.sorting))


class QuestionTab(View[Browser]):
    """The views take turns, and a tall screen shows as many beside each other as fit.

    A view that needs more to be read is asked for only once it is to be shown.
    """

    def __init__(
        self, host: Browser, name: str, question: Question, ask: Callable[[], None]
    ) -> None:
        super().__init__(host)
        self._ask = ask
        self.name, self.title, self.question = name, name.capitalize(), question
        self.sheet: Sheet | None = None
        self.is_current = False
        """Whether the sheet, or the failure, is of what is chosen now."""
        self.option_hints: list[Hint] = []
        self._findings = Document("Findings", weight=3, fitted=True)
        self._lists = {view: GridList() for view in question.views if not view.lists_details}
        self.view = question.views[0]
        """The one whose turn it is."""
        self._detail, self._plot = GridList(), Document(fitted=True)
        self._detailed: tuple[Row | None, Grid | Titled | None] = None, None
        self._facts = Document(fitted=True)
        self._note = Document("How to read it", weight=0.7, fitted=True)
        self._tasks = TaskList(host)
        self._waiting, self._failure = Document(), ""

    @property
    def is_answered(self) -> bool:
        """Whether keys can act on the view whose turn it is."""
        return self.is_current and (self.sheet is None or self.view in self.sheet.answers)

    def views_to_ask(self) -> list[QuestionView]:
        """The next to be worked out, with the main one and all others that take no more reading.

        Raw prompts are slow to read, so a view of those waits for its turn on a tall screen too.
        """
        main, sheet = self.question.views[0], self.sheet
        if not self.is_current:
            wanted = [self.view]
        elif sheet is None:
            wanted = []
        elif self._lacks(sheet, self.view):
            wanted = [self.view]
        else:
            others = sheet.offered if self.host.rows >= _ROWS_FOR_MORE_VIEWS else ()
            light = (v for v in others if all(t.depth is not Depth.WHOLE for t in v.tables))
            wanted = [view for view in light if self._lacks(sheet, view)]
        tables = {table for view in (main, *wanted) for table in view.tables}
        return [v for v in self.question.views if tables.issuperset(v.tables)] if wanted else []

    def show(self, sheet: Sheet) -> None:
        """The answers join those that are there, unless something else has been chosen since."""
        known = {**(self.sheet.answers if self.sheet and self.is_current else {}), **sheet.answers}
        answers = {view: known[view] for view in sheet.offered if view in known}
        self.sheet, self.is_current = replace(sheet, answers=answers), True
        for view in self._answered:
            self._lists[view].show_grid(answers[view].grid)
        if self.view not in sheet.offered:
            self.view, self.active = self.question.views[0], None
        if self.active in (None, self._waiting):
            self.active = self._lists[self.view]

    def fail(self, reason: str) -> None:
        self.sheet, self.is_current, self._failure = None, True, reason
        self.view = self.question.views[0]  # so that a view that fails can be left

    @property
    def grid(self) -> Grid | None:
        return self._list.grid if self.view in self._answered else None

    @property
    def selected(self) -> Row | None:
        return self._list.selected if self.view in self._answered else None

    def arrange(self) -> list[Pane]:
        self.view = next((v for v in self._answered if self._lists[v] is self.active), self.view)
        if self.sheet is None or self.view not in self.sheet.answers:
            said = self._failure if self.is_current and not self.sheet else "Reading the tasks…"
            self._waiting.title = self.view.help.capitalize() if self.sheet else "Findings"
            self._waiting.show(partial(wrap, (said, "dim")), subject=said)
            return [self._waiting]
        sheet, current = self.sheet, self._lists[self.view]
        views = self._views_that_fit(sheet)
        findings = self._sentences(sheet, views)
        self._findings.show(partial(finding_lines, findings), version=tuple(findings))
        panes: list[Pane] = [self._findings] if findings else []
        # There is one pane for details, and the view whose turn it is has the first claim.
        answers = sheet.answers
        claims = (v for v in (self.view, *views) if self._details_of(self._lists[v], answers[v]))
        detailed = next(claims, None)
        for view in views:
            panes += self._with_plot(self._lists[view])
            if view is detailed:
                panes += self._details_of(self._lists[view], answers[view])
        if findings and self._plot in panes and self.host.rows < _ROWS_FOR_PLOT_AND_WORDS:
            panes.remove(self._findings)
        note = current.grid.note if current.grid and current.items else ""
        self._note.show(partial(wrap, (note, "dim")), subject=note)
        if note:
            panes.append(self._note)
        details = len(self._detail.items) + _FRAME_ROWS if self._detail in panes else _DETAIL_ROWS
        spare = self._spare_rows(sheet, views) - (details if detailed else 0)
        if spare >= LEAST_ROWS and (row := current.selected) and row.tasks:
            self._tasks.show_tasks(row)
            panes.append(self._tasks)
        return panes

    def legend(self) -> Legend:
        panes = [*(self._lists[view] for view in self._answered), self._detail]
        grids = [pane.grid for pane in panes if pane.grid]
        return sheet_legend(grids) | (TASKS_LEGEND if self._tasks.items else {})

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(TabKey.TAB_1, "tabs"), *self.option_hints]
        if self.sheet and self._following is not self.view:
            hints.append((Action.VIEW, self._following.name))
        tasks = f"{self.selected.only} tasks".strip() if self.selected else "tasks"
        hints.append((Basic.OPEN, "open" if self.active is self._tasks else tasks))
        if self.selected and self._detailed[0] is self.selected and self._detail.grid:
            hints.append((Basic.NEXT_PANE, "details"))
        hints += [(Action.SORT, "sort"), (Action.COPY, "copy"), (Action.SAVE, "export")]
        return [*hints, (Basic.RELOAD, "refresh"), (Basic.BACK, "back")]

    def do_view(self) -> None:
        if self.sheet and self._following is not self.view:
            self.view = self._following
            self.active = self._lists[self.view]
            self._ask()

    def do_open(self) -> None:
        if self.active is self._tasks:
            self._tasks.open_selected((self.selected and self.selected.places) or {})
        elif (row := self.selected) and row.tasks:
            # Only labels are shortened, and not the words that say what the list holds.
            title = f"{row.only}, {row.name}" if row.only else row.name
            grids = (self.sheet.answers[self.view].grid,) if self.sheet else ()
            (short,) = with_short_names((Toned(title),), grids, self.host.columns // 3)
            self.host.go(routes.Index(short.text, row.tasks, places=row.places))
        elif row and self.grid:
            self.host.say(self.grid.why_no_tasks)

    def do_sort(self) -> None:
        if grid := self.grid:
            pane = self._list
            titled = [number for number in grid.filled_columns if grid.columns[number].title]
            choices = [Choice(grid.columns[n].title, partial(pane.sort, n)) for n in titled]
            choices.append(Choice("as listed", partial(pane.sort, None)))
            sorted_by = pane.sorting.column
            current = titled.index(sorted_by) if sorted_by in titled else 0
            self.host.choose("Sort by (again to reverse)", choices, current)

    @property
    def _list(self) -> GridList:
        return self._detail if self.active is self._detail else self._lists[self.view]

    @property
    def _answered(self) -> list[QuestionView]:
        return [view for view in self._lists if self.sheet and view in self.sheet.answers]

    @property
    def _following(self) -> QuestionView:
        views = [view for view in self._lists if self.sheet and view in self.sheet.offered]
        return views[(views.index(self.view) + 1) % len(views)]

    def _lacks(self, sheet: Sheet, view: QuestionView) -> bool:
        return view not in sheet.answers or bool(sheet.answers[view].pending)

    def _views_that_fit(self, sheet: Sheet) -> list[QuestionView]:
        """They stay the same while the turn is among those that fit with the main one."""
        if self.host.rows < _ROWS_FOR_MORE_VIEWS:
            return [self.view]
        filled = [view for view in self._answered if self._lists[view].items]
        filled.sort(key=lambda view: not sheet.answers[view].grid.plot)
        for first in (self.question.views[0], self.view):
            views = [first]
            for view in filled:
                more = [*views, view]
                if (
                    view is not first
                    and self._spare_rows(sheet, more, _ENOUGH_ROWS) >= _DETAIL_ROWS
                ):
                    views = more
            if self.view in views:
                break
        return [view for view in self._lists if view in views]

    def _sentences(self, sheet: Sheet, views: Sequence[QuestionView]) -> list[Toned]:
        """A long label is shortened as in a table, but for when the pane is zoomed."""
        findings = sheet.only(views).findings
        if self.zoomed:
            return findings
        grids = tuple(sheet.answers[view].grid for view in views)
        return with_short_names(tuple(findings), grids, self.host.columns // 3)

    def _with_plot(self, pane: GridList) -> list[Pane]:
        panes: list[Pane] = [pane]
        if pane.grid and (plot := pane.grid.plot):
            self._plot.title = f"{plot.y.title} against the {plot.x.title}"
            self._plot.weight = _NEVER_CUT if self.host.rows >= _ROWS_FOR_PLOT_AND_WORDS else 3
            self._plot.show(partial(plot_lines, plot), version=plot)
            panes.insert(0, self._plot)
        return panes

    def _details_of(self, pane: GridList, answer: Answer) -> list[Pane]:
        if (row := pane.selected) is None:
            return []
        if self._detailed[0] is not row and (found := answer.details(row)):
            self._detailed = row, found
        detailed, details = self._detailed
        if detailed is not row or details is None:
            return []
        if isinstance(details, Grid):
            self._detail.show_grid(details)
            is_short = len(details.rows) <= self.host.rows // 4
            self._detail.weight = _NEVER_CUT if is_short else 3
            return [self._detail]
        self._facts.title = text_of(details.title)
        self._facts.show(partial(draw, details.blocks), subject=row.name, version=details)
        return [self._facts]

    def _spare_rows(
        self, sheet: Sheet, views: Sequence[QuestionView], most_rows: float = inf
    ) -> float:
        """Roughly what these views leave of the screen's height, with so many rows of each."""
        width = self.host.columns - _FRAME_COLUMNS
        taken: float = _OTHER_ROWS + sum(
            len(each.text) // width + 1 for each in sheet.only(views).findings
        )
        for grid in (sheet.answers[view].grid for view in views):
            taken += min(len(grid.rows), most_rows) + _FRAME_ROWS + (_PLOT_ROWS if grid.plot else 0)
        return self.host.rows - taken
