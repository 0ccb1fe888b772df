"""An experiment's sheet as blocks."""

from collections.abc import Sequence

from slowtui.store.output.blocks import Block, Paragraph, Title, Titled, Toned, paragraph, quiet
from slowtui.store.output.sheet import Grid, Sheet


def sheet_blocks(sheet: Sheet) -> list[Block]:
    return [Title(sheet.title, sheet.about), *answer_blocks(sheet, sheet.all_grids)]


def answer_blocks(sheet: Sheet, grids: Sequence[Grid]) -> list[Block]:
    """The answer for someone who has just asked, and may want only some of the grids."""
    blocks: list[Block] = []
    if sheet.pending:
        blocks.append(Paragraph(Toned(f"Not finished: {sheet.pending}.", "warning")))
    blocks += [Paragraph(Toned(*finding)) for finding in sheet.all_findings]
    for grid in grids:
        if grid.filled_columns:
            blocks.append(Titled(grid.title, [grid, *paragraph(quiet(grid.note))]))
    return blocks
