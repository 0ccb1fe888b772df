"""Taking a sheet away: to the clipboard, the pager or a file."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

from slowtui.store.output.sheet import Grid, Sheet
from slowtui.store.output.sheet_blocks import answer_blocks
from slowtui.store.questions.questions import Scope
from slowtui.store.sources.store import Store
from slowtui.store.transfer.sheets import SHEET_FORMS, save_sheet
from slowtui.tui.kit.menu import Choice
from slowtui.tui.render.report import report_lines
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.sharing import ask_path, copy_text, in_brief

_TEXT_WIDTH, _TABLE_WIDTH = 100, 200
_TEXT_FORMS = (
    ("m", ".md", "Markdown", "the sentences and every table"),
    ("c", ".csv", "CSV", "this table"),
    ("j", ".json", "JSON", "this table"),
)
_FORMS = (("h", ".html", "HTML page", "the sentences, every table and the charts"), *_TEXT_FORMS)


class SheetSharing:
    def __init__(
        self, host: Browser, question: str, scope: Scope, sheet: Sheet, grid: Grid
    ) -> None:
        self._host, self._question, self._scope = host, question, scope
        self._sheet, self._grid = sheet, grid

    def do_copy(self) -> None:
        offers: list[tuple[str, str, Callable[[], str]]] = [("y", "text", self._text)]
        for key, ending, name, _ in _TEXT_FORMS:
            offers.append((key, name, partial(SHEET_FORMS[ending], self._sheet, self._grid)))
        # A list of runs that came from another table has no filter that would name it.
        if self._scope.task_ids is None or (self._scope.together and self._question == "stability"):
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
            def save(store: Store) -> list[str]:
                sources = [opened.source for opened in store.sources]
                return save_sheet(
                    sources, path, self._sheet, self._grid, overwrite=overwrite, bom=bom
                )

            notices = await self._host.store.call(save)
            return f"Exported to {path}. {in_brief(self._host, notices)}".strip()

        def ask(ending: str, *, bom: bool = False) -> None:
            metric = f"-{self._scope.metric.name}" if self._question == "compare" else ""
            name = f"slowtui-{self._question}{metric}{ending}"
            ask_path(self._host, "Export to", name, partial(write, bom=bom))

        choices = [
            Choice(name, partial(ask, ending), key, note) for key, ending, name, note in _FORMS
        ]
        for_excel = Choice("CSV for Excel", partial(ask, ".csv", bom=True), "e", "this table")
        self._host.choose("Export", [*choices, for_excel])

    def _text(self) -> str:
        lines = report_lines(answer_blocks(self._sheet, [self._grid]), _TEXT_WIDTH, _TABLE_WIDTH)
        return "".join(f"{text.plain.rstrip()}\n" for text in lines)

    def _command(self) -> str:
        scope, store = self._scope, self._host.store
        words = ["slowtui", self._question]
        words += store.arguments()
        if self._question == "compare":
            words += ["--metric", scope.metric.name]
            words += ["--baseline", scope.baseline] if scope.baseline else []
        if self._question in ("compare", "rounds"):
            words += ["--by", scope.by.name]
        words += [word for task_id in sorted(scope.task_ids or ()) for word in ("--task", task_id)]
        words += [f"--filter={scope.where.text}"] if scope.where.text else []
        return shlex.join(words)
