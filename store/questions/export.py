"""A sheet as the text of a file: a report of all its views, or one view's table or chart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.jsontext import pretty
from slowtui.store.output.blocks import Grid, Row, Title
from slowtui.store.output.delimited import BOM, csv_text
from slowtui.store.output.latex import as_latex
from slowtui.store.privacy.masking import Masker
from slowtui.store.questions.figures import json_rows
from slowtui.store.questions.sheet import Sheet
from slowtui.store.sources.store import Store
from slowtui.store.transfer.output import save_text

REPORT_ENDINGS, _TABLE_ENDINGS = (".html", ".md"), (".csv", ".json")
_ENDINGS = (*REPORT_ENDINGS, *_TABLE_ENDINGS, ".tex", ".svg")


def ending_of(path: Path) -> str:
    """It tells the format. Raises if it is no format's."""
    if (ending := path.suffix.lower()) not in _ENDINGS:
        endings = ", ".join(_ENDINGS)
        raise StoreError(f"Cannot tell the format of {path}. End it in {endings}.")
    return ending


def sheet_text(
    ending: str, sheet: Sheet, grid: Grid, mask: Callable[[Any], Any] = lambda value: value
) -> str:
    """`grid` is the table for a file that holds only one."""
    if ending in _TABLE_ENDINGS:
        # The keys are ours, so the values are masked alone: one under "key" is no credential.
        values = mask([[record[key] for key in grid.keys] for record in grid.records])
        records = [dict(zip(grid.keys, own, strict=True)) for own in values]
        if ending == ".csv":
            return csv_text(grid.keys, records)
        return pretty(json_rows(grid.keys, records)) + "\n"

    if ending not in REPORT_ENDINGS:
        return _for_a_paper(ending, sheet, grid, mask)

    # Jinja and the Markdown parser each take longer to load than most answers take to give.
    from slowtui.store.output.html import as_html
    from slowtui.store.output.markdown import as_markdown

    answers = {view: each._replace(grid=_drawn(each.grid)) for view, each in sheet.answers.items()}
    blocks = mask([Title(sheet.title, sheet.about), *replace(sheet, answers=answers).blocks()])
    return as_html(blocks) if ending == ".html" else as_markdown(blocks)


def save_sheet(
    store: Store, path: Path, sheet: Sheet, grid: Grid, *, overwrite: bool, bom: bool = False
) -> list[str]:
    """Returns notices. A label, a title or a field's value may hold a credential."""
    # 75 ms for pydantic, which the experiment screen should not wait for.
    from slowtui.store.transfer.masked_run import masked_copy, masking_notices

    masker, ending = Masker(), ending_of(path)
    text = sheet_text(ending, sheet, grid, partial(masked_copy, masker=masker))
    if bom and ending == ".csv":
        text = BOM + text
    save_text([opened.source for opened in store.sources], path, text, overwrite=overwrite)
    return masking_notices(["the names of rows or columns"] if masker.places else [])


def _for_a_paper(ending: str, sheet: Sheet, grid: Grid, mask: Callable[[Any], Any]) -> str:
    """The sentences go with it, unseen, so that its cautions are not lost."""
    if not grid.filled_columns:
        raise StoreError("These tasks leave the table empty, so there is nothing to save.")
    said = [*(finding.text for finding in sheet.findings), grid.note]
    if sheet.pending:
        said.insert(0, f"Not finished: {sheet.pending}.")
    title, about, said, grid = mask([sheet.title, sheet.about, said, _drawn(grid)])
    if ending == ".tex":
        return as_latex(grid, [f"{title} · {grid.title}", _caption(grid, about), *said])

    from slowtui.store.output.svg import as_svg, has_chart  # it loads Jinja

    for each in (grid, grid.breakdown):
        if each and has_chart(each):
            return as_svg(each, title, _caption(each, about), said)
    raise StoreError(f"“{grid.title}” has no chart. A .tex file would hold its table.")


def _caption(grid: Grid, about: str) -> str:
    """`about` counts all the tasks that were read, of which a table may use only some."""
    return f"Out of {about}" if grid.task_count is None else f"{grid.task_count:,} of {about}"


def _drawn(grid: Grid) -> Grid:
    """Only what a report shows of it, so that no notice is about anything else."""
    rows = [Row(row.name, row.cells) for row in grid.rows]
    return replace(grid, rows=rows, breakdown=grid.breakdown and _drawn(grid.breakdown))
