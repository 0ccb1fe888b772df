"""Shares that may rest on very few cases. One win in one seat must not read as 100%."""

from slowtui.store.output.sheet import Cell
from slowtui.store.output.units import fractional
from slowtui.store.questions import cells

FEWEST_CASES = 5
"""With fewer, a share is given as a count."""


def share_or_count(part: float, whole: int) -> Cell:
    if 0 < whole < FEWEST_CASES:
        return Cell(f"{fractional(part)}/{whole}", part / whole)
    return cells.rate(part, whole)
