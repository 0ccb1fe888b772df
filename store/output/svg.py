"""A grid's chart as a file of its own: its plot, or its intervals, bars or shaded cells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from slowtui.store.base.text import one_line
from slowtui.store.output.blocks import Cell, Grid, text_of
from slowtui.store.output.html import template

# In pixels. The font is the viewer's, so a letter is given more than it usually takes.
_LETTER, _GUTTER, _INTERVAL, _BAR, _PLOT = 7.6, 18, 260, 90, 640
_NOT_IN_XML = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")


class PlacedColumn(NamedTuple):
    number: int
    left: int
    right: int
    """Where its text ends. A bar stands after that."""
    is_intervals: bool
    is_shaded: bool


def has_chart(grid: Grid) -> bool:
    return bool(grid.plot or grid.matrix) or any(
        _is_drawn(cell) for row in grid.rows for cell in row.cells
    )


def as_svg(grid: Grid, title: str, about: str, description: Sequence[str]) -> str:
    """`description` is not drawn. It is what a screen reader is given."""
    columns = list(_placed(grid))
    headings = [f"{title} · {grid.title}", about]
    widths = [columns[-1].right + _BAR + _GUTTER, *(_width(text) + _GUTTER for text in headings)]
    drawing = template("chart.svg").render(
        grid=grid,
        headings=headings,
        description=" ".join(description),
        columns=columns,
        width=max(*widths, _PLOT + _GUTTER if grid.plot or grid.curves else 0),
        bar_width=_BAR - _GUTTER,
    )
    return drawing.translate(_NOT_IN_XML) + "\n"


def _placed(grid: Grid) -> Iterator[PlacedColumn]:
    """The columns that are drawn, and those that even the narrowest table keeps."""
    left = _GUTTER
    for number in grid.filled_columns:
        column, cells = grid.columns[number], [row.cells[number] for row in grid.rows]
        is_shaded = number >= len(grid.columns) - grid.matrix
        if column.priority and not (column.is_name or is_shaded or any(map(_is_drawn, cells))):
            continue
        is_intervals = bool(grid.axis) and any(cell.interval for cell in cells)
        texts = [column.title, *(text_of(cell.text) for cell in cells)]
        right = left + (_INTERVAL if is_intervals else max(map(_width, texts)))
        yield PlacedColumn(number, left, right, is_intervals, is_shaded)
        left = right + _GUTTER + (_BAR if any(cell.share is not None for cell in cells) else 0)


def _is_drawn(cell: Cell) -> bool:
    return cell.interval is not None or cell.share is not None


def _width(text: str) -> int:
    letters = sum(2 if east_asian_width(each) in "WF" else 1 for each in one_line(text))
    return round(letters * _LETTER)
