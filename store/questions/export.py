"""A sheet as blocks, as text or as a file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from slowtui.store.base.errors import StoreError
from slowtui.store.base.jsontext import pretty
from slowtui.store.output.blocks import (
    Block,
    Grid,
    Paragraph,
    Title,
    Titled,
    paragraph,
    quiet,
    warning,
)
from slowtui.store.output.delimited import BOM, csv_text
from slowtui.store.privacy.masking import Masker
from slowtui.store.questions.figures import json_rows
from slowtui.store.questions.sheet import Sheet
from slowtui.store.sources.store import Store
from slowtui.store.transfer.masked_run import masked_copy, masking_notices
from slowtui.store.transfer.output import save_text


def answer_blocks(sheet: Sheet) -> list[Block]:
    """The sentences and the tables, for someone who has just asked and needs no title."""
    unfinished = [warning(f"Not finished: {sheet.pending}.")] if sheet.pending else []
    return [
        *map(Paragraph, [*unfinished, *sheet.findings]),
        *(Titled(grid.title, [grid, *paragraph(quiet(grid.note))]) for grid in sheet.printed_grids),
    ]


def _report_blocks(sheet: Sheet) -> list[Block]:
    return [Title(sheet.title, sheet.about), *answer_blocks(sheet)]


def _html(sheet: Sheet, grid: Grid) -> str:
    from slowtui.store.output.html import as_html  # Jinja takes longer to load than most answers

    return as_html(_report_blocks(sheet))


def _markdown(sheet: Sheet, grid: Grid) -> str:
    from slowtui.store.output.markdown import as_markdown  # and so does the Markdown parser

    return as_markdown(_report_blocks(sheet))


SHEET_FORMS: dict[str, Callable[[Sheet, Grid], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".csv": lambda sheet, grid: csv_text(grid.keys, grid.records),
    ".json": lambda sheet, grid: pretty(json_rows(grid)) + "\n",
}
"""By the file's ending. A report holds the whole sheet, and a file of rows holds one table."""


def require_sheet_form(path: Path) -> None:
    if path.suffix.lower() not in SHEET_FORMS:
        raise StoreError(f"Cannot tell the format of {path}. End it in {', '.join(SHEET_FORMS)}.")


def save_sheet(
    store: Store, path: Path, sheet: Sheet, grid: Grid, *, overwrite: bool, bom: bool = False
) -> list[str]:
    """Returns notices. A label, a title or a field's value may hold a credential."""
    require_sheet_form(path)
    masker = Masker()
    unanswered = replace(sheet, answers={})
    masked, answers, grid = masked_copy((unanswered, [*sheet.answers.values()], grid), masker)
    masked = replace(masked, answers=dict(zip(sheet.answers, answers, strict=True)))
    text = SHEET_FORMS[path.suffix.lower()](masked, grid)
    if bom and path.suffix.lower() == ".csv":
        text = BOM + text
    save_text([opened.source for opened in store.sources], path, text, overwrite=overwrite)
    return masking_notices(["the names of rows or columns"] if masker.places else [])
