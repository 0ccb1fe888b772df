"""A grid as lines, with its bars, its intervals and its plot."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rich.text import Text

from slowtui.store.output.blocks import (
    Axis,
    Cell,
    Grid,
    Interval,
    Phrase,
    Plot,
    Row,
    Toned,
    strong,
    text_of,
)
from slowtui.tui.kit import styles, wrapping_table
from slowtui.tui.kit.table import Column, Drawing, Sorting, sorted_column, table, table_lines
from slowtui.tui.kit.text import BLANK, Legend, Part, bar, beside, fit, line, wrap
from slowtui.tui.render.phrases import TONE_STYLES, phrase_line, phrase_rows

UNSORTED = Sorting[int | None](None)
_STYLES = TONE_STYLES | {"strong": f"bold {styles.ACCENT}"}
_INTERVAL_LEGEND: Legend = {
    "──●──": "A figure and its 95% interval, on the scale in the column's heading",
    "│": "What it is held against: no gap, or what chance would give",
    "─┼─●─": "The interval includes that, so the difference may be noise",
    "○": "A figure with too few tasks for an interval",
}
_CELL_LEGEND: Legend = {
    "●●·": "Which of the tasks' plans have the step",
    "≥": "A figure that lacks some calls",
}
_ROOM_FOR_BARS, _ROOM_FOR_MORE = 100, 160
_NARROWEST_INTERVAL, _WIDEST_INTERVAL = 13, 41
_NARROWEST_NAMES, _ROOM_FOR_VALUES = 15, 54
_PLOT_ROWS = 7
_WIDEST_PLOT = 120


class _Lengths(NamedTuple):
    bar: int
    parts: int
    """An interval's scale takes one of so many parts of the width."""


_USUAL, _ROOMY = _Lengths(bar=8, parts=6), _Lengths(bar=20, parts=4)


def chart_lines(grid: Grid, width: int, table_width: int) -> Iterator[Text]:
    """The grid with no cursor. A table of one line a row may be wider than all else."""
    yield from plot_lines(grid.plot, width) if grid.plot else ()
    if grid.layout == "beside":
        yield from _beside(grid, width)
    elif grid.layout == "wrapped":
        yield from _wrapped(grid, width)
    else:
        columns = _columns(grid, UNSORTED, table_width, _USUAL)
        yield from table_lines(columns, grid.rows, table_width)


def finding_lines(findings: Sequence[Toned], width: int) -> Iterator[Text]:
    for text, tone, _ in findings:
        yield from wrap((text, TONE_STYLES[tone]), width - 2, "", "  ")


def grid_drawing(
    grid: Grid,
    sorting: Sorting[int | None],
    width: int,
    sort: Callable[[int], None] | None = None,
) -> Drawing[Row]:
    """`sorting` names a column by its position in the grid."""
    lengths = _ROOMY if width >= _ROOM_FOR_MORE else _USUAL
    columns = _columns(grid, sorting, width, lengths)
    for position, number in enumerate(grid.filled_columns):
        if sort and grid.columns[number].title:
            columns[position] = replace(columns[position], on_sort=partial(sort, number))
    return table(columns, grid.rows, width)


def sheet_legend(grids: Sequence[Grid]) -> Legend:
    """The marks that these tables draw, and then what their columns mean."""
    cells = [cell for grid in grids for row in grid.rows for cell in row.cells]
    legend: Legend = {}
    if any(cell.interval for cell in cells):
        legend |= _INTERVAL_LEGEND
    if any(cell.share is not None for cell in cells):
        legend["■■■·····"] = "The share that stands beside it, out of 100%"
    if any(grid.plot for grid in grids):
        legend["A B"] = (
            "The groups, in the plot and as columns. The table under the plot names them"
        )
    for mark, meaning in _CELL_LEGEND.items():
        if any(mark[0] in text_of(cell.text) for cell in cells):
            legend[mark] = meaning
    return legend | {grid.name: grid.note for grid in grids if grid.note}


def plot_lines(plot: Plot, width: int) -> Iterator[Text]:
    """Points that fall on one cell stand side by side, and so do intervals if there are few."""
    margin = max(len(plot.y.low_text), len(plot.y.high_text))
    columns = max(min(width - margin - 2, _WIDEST_PLOT), 10)
    field = [[" "] * columns for _ in range(_PLOT_ROWS)]

    def row_of(value: float) -> int:
        return round((1 - plot.y.share(value)) * (_PLOT_ROWS - 1))

    for label, x, y, low, high in plot.points:
        ends = [row_of(end) for end in (y, low, high) if end is not None]
        rows = field[min(ends) : max(ends) + 1]
        wanted = round(plot.x.share(x) * (columns - 1))
        own = field[row_of(y)]
        free = [column for column in range(columns) if own[column] in " │"]
        near = (column for column in free if abs(column - wanted) <= 1)
        clear = [column for column in near if all(row[column] == " " for row in rows)]
        place = min(clear or free or [wanted], key=lambda column: abs(column - wanted))
        for row in rows:
            if row[place] == " ":
                row[place] = "│"
        own[place] = label[0]

    ticks = {0: plot.y.high_text, _PLOT_ROWS - 1: plot.y.low_text}
    if plot.y.low == plot.y.high:
        ticks = {_PLOT_ROWS // 2: plot.y.low_text}
    for number, row in enumerate(field):
        edge = f"{ticks.get(number, ''):>{margin}} {'┤' if number in ticks else '│'}"
        yield line((edge, "dim"), ("".join(row), _STYLES["strong"]))
    yield line((f"{'':{margin}} └{'─' * columns}", "dim"))
    middle = columns - len(plot.x.low_text) - len(plot.x.high_text)
    scale = f"{plot.x.low_text}{plot.x.title:^{max(middle, 0)}}{plot.x.high_text}"
    yield line((f"{'':{margin}}  {scale}", "dim"))


def _wrapped(grid: Grid, width: int) -> Iterator[Text]:
    shown = grid.filled_columns
    head = [line(grid.columns[number].title) for number in shown]
    rows = [[phrase_line(row.cells[number].text) for number in shown] for row in grid.rows]
    right = [not grid.columns[number].is_name for number in shown]
    return wrapping_table.grid(head, rows, width, right) if shown else iter(())


def _beside(grid: Grid, width: int) -> Iterator[Text]:
    """A name that is too long for its column stands on a line of its own."""
    rows = [[cell.text for cell in row.cells] for row in grid.rows]
    longest = max(phrase_line(row[0]).cell_len for row in rows)
    names = min(max(longest, _NARROWEST_NAMES), max(width - _ROOM_FOR_VALUES, _NARROWEST_NAMES))
    side = (width - names) // (len(grid.columns) - 1) - 2
    sizes = [names, *(side for _ in grid.columns[1:])]
    head: list[Phrase] = [strong(column.title) for column in grid.columns]
    for name, *values in (head, *rows):
        label = phrase_line(name)
        if label.cell_len > names:
            yield from wrap(label, width)
            label = BLANK
        yield from beside([[label], *(phrase_rows(value, side) for value in values)], sizes)


def _columns(
    grid: Grid, sorting: Sorting[int | None], width: int, lengths: _Lengths
) -> list[Column[Row]]:
    columns = []
    for number in grid.filled_columns:
        column = _column(grid, number, width, lengths)
        if number == sorting.column:
            column = sorted_column(column, sorting.descending)
        columns.append(column)
    return columns


def _column(grid: Grid, number: int, width: int, lengths: _Lengths) -> Column[Row]:
    title, is_name, priority, narrowest = grid.columns[number]
    title = "" if grid.layout == "list" else title
    own = [row.cells[number] for row in grid.rows]
    if grid.axis and any(cell.interval for cell in own):
        ends = len(grid.axis.low_text) + len(grid.axis.high_text) + 2
        size = max(min(width // lengths.parts, _WIDEST_INTERVAL), _NARROWEST_INTERVAL, ends)
        scale = line(
            (grid.axis.low_text + grid.axis.high_text.rjust(size - len(grid.axis.low_text)), "dim")
        )
        drawn = partial(_interval_cell, grid.axis, number, size)
        return Column(scale, drawn, width=size, priority=priority)

    def cell(row: Row) -> Part:
        return _cell(row.cells[number], lengths.bar if has_bars else 0)

    has_bars = width >= _ROOM_FOR_BARS and any(each.share is not None for each in own)
    if not is_name:
        return Column(title, cell, right=not has_bars, priority=priority)
    least = narrowest or (12 if priority else 18)
    return Column(title, cell, min_width=least, priority=priority, is_name=True)


def _cell(cell: Cell, bar_width: int) -> Part:
    style = _STYLES[cell.tone]
    text = (cell.text, style) if isinstance(cell.text, str) else phrase_line(cell.text)
    if not bar_width:
        return text
    drawn = bar(cell.share, bar_width, styles.CODE) if cell.share is not None else ""
    return line(fit(text, max(line(text).cell_len, 4), right=True), " ", drawn)


def _interval_cell(axis: Axis, number: int, size: int, row: Row) -> Part:
    cell = row.cells[number]
    return _interval(cell.interval, axis, size, _STYLES[cell.tone]) if cell.interval else ""


def _interval(interval: Interval, axis: Axis, size: int, style: str) -> Text:
    """The line crosses the upright only if the interval holds what the upright stands for."""
    value, low, high, reference = interval
    if reference is None:  # the upright then stands off the scale
        reference, upright = -math.inf, -1
    else:
        upright = round(axis.share(reference) * (size - 1))

    def column(figure: float) -> int:
        found = round(axis.share(figure) * (size - 1))
        if low is not None and low > reference:
            found = max(found, upright + 1)
        elif high is not None and high < reference:
            found = min(found, upright - 1)
        return max(min(found, size - 1), 0)

    marks: list[Part] = [" "] * size
    if upright >= 0:
        marks[upright] = "│", "dim"
    if low is not None and high is not None:
        for position in range(column(low), column(high) + 1):
            marks[position] = "┼" if position == upright else "─", style
    dot = column(value)
    if dot == upright and value != reference:  # beside the upright, so that both show
        dot = max(min(upright + (1 if value > reference else -1), size - 1), 0)
    marks[dot] = "○" if low is None else "●", style
    return line(*marks)
