"""Sentences for a narrow screen, where a label that is spelt out would take a line of its own."""

import re
from collections.abc import Sequence
from functools import lru_cache

from slowtui.store.output.blocks import Grid, Toned, text_of
from slowtui.tui.kit.shorten import Names

_NARROWEST = 26
_WORD = re.compile(r"\S*[^\s.,:;]")  # without the punctuation that follows it


@lru_cache(4)  # it is asked before every frame
def with_short_names(findings: tuple[Toned, ...], grids: Sequence[Grid], width: int) -> list[Toned]:
    """Each long label of the grids is shortened, as far as it can still be told from the rest."""
    width = max(width, _NARROWEST)
    labels = {
        label
        for grid in grids
        for row in grid.rows
        for cell, column in zip(row.cells, grid.columns, strict=True)
        if column.is_name
        for label in text_of(cell.text).split()
    }
    long = {label for label in labels if len(label) > width}
    names = Names(long)

    def shortened(found: re.Match[str]) -> str:
        return names.shorten(found[0], width).plain if found[0] in long else found[0]

    return [each._replace(text=_WORD.sub(shortened, each.text)) for each in findings]
