"""One question on the screen: its sentences above its tables, with the method below."""

from collections.abc import Callable
from functools import partial

from slowtui.store.model.depth import Depth
from slowtui.store.output.blocks import Grid, Row, Titled, text_of
from slowtui.store.questions.question import Answer, Question, QuestionView
from slowtui.store.questions.sheet import Sheet
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import sort_by
from slowtui.tui.kit.text import Legend, wrap
from slowtui.tui.kit.view import Choice, Hint, View
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.grid import UNSORTED, finding_lines, grid_drawing, plot_lines, sheet_legend
from slowtui.tui.render.index import TASKS_LEGEND
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.common.task_list import LEAST_ROWS, TaskList

_ROWS_FOR_ALL_GRIDS = 44
_ROWS_FOR_PLOT_AND_WORDS = 34
_OTHER_ROWS = 9  # the bars, and the note with its frame
_FRAME_ROWS, _PLOT_ROWS, _FACT_ROWS = 3, 11, 6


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
    """A tall screen shows all the views at once. Otherwise they take turns.

    Raw prompts are slow to read, so a further view that needs them waits until it is turned to.
    """

    def __init__(
        self, host: Browser, name: str, question: Question, ask_again: Callable[[], None]
    ) -> None:
        super().__init__(host)
        self._ask_again = ask_again
        self.name, self.title, self.question = name, name.capitalize(), question
        self.sheet: Sheet | None = None
        self.is_answered = False
        self.option_hints: list[Hint] = []
        self._findings = Document("Findings", weight=2, fitted=True)
        self._all_lists = {view: GridList() for view in question.views if not view.lists_details}
        self._lists: dict[QuestionView, GridList] = {}
        """Those of the views that have an answer."""
        self.view = question.views[0]
        """The one whose turn it is."""
        self._read = set(self.view.tables)
        """The tables of the views that have had a turn."""
        self.waiting: list[QuestionView] = []
        """The views that apply to these tasks, but have not been asked for."""
        self._awaited: QuestionView | None = None
        self._detail, self._plot = GridList(), Document(weight=3, fitted=True)
        self._detailed: tuple[Row | None, Grid | Titled | None] = None, None
        self._facts = Document(fitted=True)
        self._note = Document("How to read it", weight=0.7, fitted=True)
        self._tasks = TaskList(host)
        self._say("Reading the tasks…")

    def must_wait(self, view: QuestionView) -> bool:
        return any(table.depth is Depth.WHOLE for table in set(view.tables) - self._read)

    def show(self, sheet: Sheet) -> None:
        self._lists = {
            view: pane for view, pane in self._all_lists.items() if view in sheet.answers
        }
        for view, pane in self._lists.items():
            pane.show_grid(sheet.answers[view].grid)
        if self.view not in self._lists:
            self.view = self.question.views[0]
        if self.sheet is None:
            self.active = self._lists[self.view]
        if self._awaited in self._lists:
            self.active, self._awaited = self._lists[self._awaited], None
        self.sheet, self.is_answered = sheet, True

    def fail(self, reason: str) -> None:
        self.sheet, self.is_answered = None, True
        self._say(reason)

    @property
    def grid(self) -> Grid | None:
        return self._list.grid if self.sheet else None

    @property
    def selected(self) -> Row | None:
        return self._list.selected if self.sheet else None

    def arrange(self) -> list[Pane]:
        if self.sheet is None:
            return [self._findings]
        self.view = next((v for v, pane in self._lists.items() if pane is self.active), self.view)
        current, is_tall = self._lists[self.view], self.host.rows >= _ROWS_FOR_ALL_GRIDS
        views = [
            v for v, pane in self._lists.items() if pane is current or (is_tall and pane.items)
        ]
        findings = self.sheet.only(views).findings
        self._findings.show(partial(finding_lines, findings), version=tuple(findings))
        panes: list[Pane] = [self._findings] if findings else []
        # There is one pane for details, and the view whose turn it is has the first claim.
        answers = self.sheet.answers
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
        spare = self._spare_rows(len(findings), panes)
        if note:
            panes.append(self._note)
        if spare >= LEAST_ROWS and (row := current.selected) and row.tasks:
            self._tasks.show_tasks(row.name, row.tasks)
            panes.append(self._tasks)
        return panes

    def legend(self) -> Legend:
        grids = [pane.grid for pane in (*self._lists.values(), self._detail) if pane.grid]
        return sheet_legend(grids) | (TASKS_LEGEND if self._tasks.items else {})

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(TabKey.TAB_1, "tabs"), *self.option_hints]
        if self.sheet and self._following is not self.view:
            hints.append((Action.VIEW, self._following.name))
        hints.append((Basic.OPEN, "open" if self.active is self._tasks else "tasks"))
        if self.selected and self._detailed[0] is self.selected and self._detail.grid:
            hints.append((Basic.NEXT_PANE, "details"))
        hints += [(Action.SORT, "sort"), (Action.COPY, "copy"), (Action.SAVE, "export")]
        return [*hints, (Basic.RELOAD, "refresh"), (Basic.BACK, "back")]

    def do_view(self) -> None:
        if self.sheet is None or (view := self._following) is self.view:
            return
        if view in self._lists:
            self.active = self._lists[view]
        else:
            self._read.update(view.tables)
            self._awaited = view
            self._ask_again()

    def do_open(self) -> None:
        if self.active is self._tasks:
            self._tasks.open_selected((self.selected and self.selected.places) or {})
        elif (row := self.selected) and row.tasks:
            names = Names(other.name for other in self._list.items)
            title = names.shorten(row.name, self.host.columns // 2)
            self.host.go(routes.Index(title.plain, row.tasks, places=row.places))
        elif row:
            self.host.say("No task stands behind this row.")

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
    def _following(self) -> QuestionView:
        views = [view for view in self._all_lists if view in self._lists or view in self.waiting]
        return views[(views.index(self.view) + 1) % len(views)]

    def _with_plot(self, pane: GridList) -> list[Pane]:
        panes: list[Pane] = [pane]
        if pane.grid and (plot := pane.grid.plot):
            self._plot.title = f"{plot.y.title} against the {plot.x.title}"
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
            return [self._detail]
        self._facts.title = text_of(details.title)
        self._facts.show(partial(draw, details.blocks), subject=row.name, version=details)
        return [self._facts]

    def _spare_rows(self, findings: int, panes: list[Pane]) -> int:
        """Roughly what the panes leave of the screen's height."""
        taken = _OTHER_ROWS + findings + _FRAME_ROWS
        taken += sum(len(pane.items) + _FRAME_ROWS for pane in panes if isinstance(pane, GridList))
        taken += _FACT_ROWS if self._facts in panes else 0
        return self.host.rows - taken - (_PLOT_ROWS if self._plot in panes else 0)

    def _say(self, text: str) -> None:
        self._findings.show(partial(wrap, (text, "dim")), subject=text)
