"""A sheet as a file. The form follows the file's ending, and its renderer is loaded only then."""

from collections.abc import Callable, Collection
from pathlib import Path

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import StoreError
from slowtui.store.base.jsontext import pretty
from slowtui.store.output.delimited import BOM, csv_text
from slowtui.store.output.sheet import Grid, Sheet
from slowtui.store.output.sheet_blocks import sheet_blocks
from slowtui.store.privacy.masking import Masker
from slowtui.store.transfer.masked_run import masked_copy, masking_notices
from slowtui.store.transfer.output import save_text


def _html(sheet: Sheet, grid: Grid) -> str:
    from slowtui.store.output.html import as_html

    return as_html(sheet_blocks(sheet))


def _markdown(sheet: Sheet, grid: Grid) -> str:
    from slowtui.store.output.markdown import as_markdown

    return as_markdown(sheet_blocks(sheet))


SHEET_FORMS: dict[str, Callable[[Sheet, Grid], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".csv": lambda sheet, grid: csv_text(grid.keys, grid.records),
    ".json": lambda sheet, grid: pretty(grid.records) + "\n",
}
"""A report holds the whole sheet, and a file of rows holds one of its grids."""


def require_sheet_form(path: Path) -> None:
    if path.suffix.lower() not in SHEET_FORMS:
        raise StoreError(f"Cannot tell the format of {path}. End it in {', '.join(SHEET_FORMS)}.")


def save_sheet(
    sources: Collection[Source],
    path: Path,
    sheet: Sheet,
    grid: Grid,
    *,
    overwrite: bool,
    bom: bool = False,
) -> list[str]:
    """Returns notices. A label, a title or a field's value may hold a credential."""
    require_sheet_form(path)
    masker = Masker()
    sheet, grid = masked_copy((sheet, grid), masker)
    text = SHEET_FORMS[path.suffix.lower()](sheet, grid)
    if bom and path.suffix.lower() == ".csv":
        text = BOM + text
    save_text(sources, path, text, overwrite=overwrite)
    return masking_notices(["the names of rows or columns"] if masker.places else [])
