"""An experiment's sheet as blocks."""

from collections.abc import Sequence

from slowtui.store.output.blocks import Block, Chart, Heading, Paragraph, Title, Toned, quiet
from slowtui.store.output.sheet import Grid, Sheet


def sheet_blocks(sheet: Sheet) -> list[Block]:
    return [Title(0, sheet.title, sheet.about), *answer_blocks(sheet, sheet.all_grids)]


def answer_blocks(sheet: Sheet, grids: Sequence[Grid]) -> list[Block]:
    """The answer for someone who has just asked, and may want only some of the grids."""
    blocks: list[Block] = []
    if sheet.pending:
        blocks.append(Paragraph(0, Toned(f"Not finished: {sheet.pending}.", "warning")))
    blocks += [Paragraph(0, Toned(*finding)) for finding in sheet.all_findings]
    for grid in grids:
        if grid.filled_columns:
            blocks += [Heading(0, grid.title), Chart(1, grid)]
            blocks += [Paragraph(1, quiet(grid.note))] if grid.note else []
    return blocks
