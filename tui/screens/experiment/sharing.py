"""Taking a sheet away: to the clipboard, the pager or a file."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from slowtui.store.output.blocks import Grid
from slowtui.store.questions.export import REPORT_ENDINGS, ending_of, save_sheet, sheet_text
from slowtui.store.questions.groups import single_fields
from slowtui.store.questions.question import FieldOption, Scope
from slowtui.store.questions.sheet import Sheet, answer
from slowtui.store.sources.store import Store
from slowtui.tui.keys import Action
from slowtui.tui.kit.view import Choice
from slowtui.tui.render.blocks import report_lines
from slowtui.tui.screens.common.sharing import ask_path, copy_text, in_brief
from slowtui.tui.screens.experiment.tab import QuestionTab

_TEXT_WIDTH, _TABLE_WIDTH = 100, 200
_TEXT_FORMS = (
    ("m", ".md", "Markdown", "the sentences and every table"),
    ("c", ".csv", "CSV", "this table"),
    ("j", ".json", "JSON", "this table"),
)
_FORMS = (
    ("h", ".html", "HTML page", "the sentences, every table and the charts"),
    ("t", ".tex", "LaTeX", "this table"),
    ("s", ".svg", "SVG", "this table's chart"),
    *_TEXT_FORMS,
)


class SheetSharing:
    def __init__(self, tab: QuestionTab, scope: Scope, sheet: Sheet, grid: Grid) -> None:
        self._host, self._tab, self._scope = tab.host, tab, scope
        self._sheet, self._grid = sheet, grid

    def do_copy(self) -> None:
        offers: list[tuple[str, str, Callable[[], str]]] = [("y", "text", self._text)]
        for key, ending, name, _ in _TEXT_FORMS:
            offers.append((key, name, partial(sheet_text, ending, self._sheet, self._grid)))
        # A list of tasks that came from another table has no filter that would name it.
        scope = self._scope
        can_be_named = scope.task_ids is None or (scope.picked and self._tab.question.picking)
        if can_be_named and not self._host.store.is_blind:
            offers.append(("l", "command that prints this", self._command))
        choices = [
            Choice(name, partial(copy_text, self._host, name, text), key)
            for key, name, text in offers
        ]
        self._host.choose("Copy", choices)

    def do_pager(self) -> None:
        self._host.open_pager(self._text())

    def do_save(self) -> None:
        async def write(path: Path, overwrite: bool, *, bom: bool) -> str:
            sheet = self._sheet
            if ending_of(path) in REPORT_ENDINGS and len(sheet.answers) < len(sheet.offered):
                sheet = await self._host.store.call(self._whole_sheet)
            notices = await self._host.store.call(
                save_sheet, path, sheet, self._grid, overwrite=overwrite, bom=bom
            )
            return f"Exported to {path}. {in_brief(self._host, notices)}".strip()

        if self._host.store.is_blind:
            key = self._host.keymap.key(Action.COPY)
            self._host.say(f"Blind mode exports only tasks. {key} copies this table.")
            return

        def ask(ending: str, *, bom: bool = False) -> None:
            required = [
                each
                for each in self._tab.question.options
                if isinstance(each, FieldOption) and each.default is None
            ]
            name = "-".join(
                ["slowtui", self._tab.name, *(self._scope[each].name for each in required)]
            )
            ask_path(self._host, "Export to", name + ending, partial(write, bom=bom))

        choices = [
            Choice(name, partial(ask, ending), key, note) for key, ending, name, note in _FORMS
        ]
        for_excel = Choice("CSV for Excel", partial(ask, ".csv", bom=True), "e", "this table")
        self._host.choose("Export", [*choices, for_excel])

    def _whole_sheet(self, store: Store) -> Sheet:
        """A report holds the views that the screen has not yet shown, too."""
        *_, sheet = answer(store, self._tab.question, self._scope, lambda done, total: None)
        return sheet

    def _text(self) -> str:
        shown = self._sheet.answers[self._tab.view]._replace(grid=self._grid)
        blocks = replace(self._sheet, answers={self._tab.view: shown}).blocks()
        lines = report_lines(blocks, _TEXT_WIDTH, _TABLE_WIDTH)
        return "".join(f"{text.plain.rstrip()}\n" for text in lines)

    def _command(self) -> str:
        tab, scope = self._tab, self._scope
        words = ["slowtui", tab.name, *self._host.store.arguments()]
        for option in tab.question.options:
            if isinstance(option, FieldOption):
                for field in single_fields(scope[option]):
                    words += (
                        [field.name] if option.is_argument else [f"--{option.name}", field.name]
                    )
            elif scope[option]:
                words += [f"--{option.name}", scope[option]]
        words += [] if tab.view is tab.question.views[0] else ["--view", tab.view.name]
        words += [word for task_id in sorted(scope.task_ids or ()) for word in ("--task", task_id)]
        words += [f"--filter={scope.where.text}"] if scope.where.text else []
        return shlex.join(words)
