"""A sheet as lines: its sentences, its tables with their bars and intervals, and its plot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.reports.sheet import Axis, Cell, Finding, Grid, Interval, Plot, Row, Sheet, Tone
from slowtui.tui.kit import styles
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column, Drawing, sorted_column, table
from slowtui.tui.kit.text import BLANK, Part, bar, fit, line, spread, wrap

_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": f"bold {styles.ACCENT}",
    "quiet": "dim",
    "warning": styles.WARNING,
}
_BAR_WIDTH = 8
_ROOM_FOR_BARS = 100
_PLOT_ROWS = 7
_WIDEST_PLOT = 72


def sheet_lines(
    sheet: Sheet, grids: Sequence[Grid], width: int, table_width: int
) -> Iterator[Text]:
    """For a command. Its tables may be wider than its sentences."""
    yield from finding_lines(sheet.findings, width)
    for grid in grids:
        if grid.rows:
            yield from (BLANK, line((grid.title, "bold")))
            yield from plot_lines(grid.plot, width) if grid.plot else ()
            yield from grid_drawing(grid, None, table_width).lines(grid.rows)
            yield from wrap((grid.note, "dim"), width) if grid.note else ()


def finding_lines(findings: Sequence[Finding], width: int) -> Iterator[Text]:
    for text, tone in findings:
        yield from wrap((text, "bold" if tone == "strong" else _STYLES[tone]), width, "", "  ")


def grid_drawing(
    grid: Grid,
    order: tuple[int, bool] | None,
    width: int,
    sort: Callable[[int], None] | None = None,
) -> Drawing[Row]:
    """`order` is the position of the column that it is sorted by, and whether that descends."""
    columns = []
    for number in grid.filled_columns:
        column = _column(grid, number, width)
        if sort and grid.columns[number].title:
            column = replace(column, on_sort=partial(sort, number))
        columns.append(sorted_column(column, order[1]) if order and order[0] == number else column)
    return table(columns, grid.rows, width)


def plot_lines(plot: Plot, width: int) -> Iterator[Text]:
    """Points that fall on one cell stand side by side."""
    margin = max(len(plot.y.low_text), len(plot.y.high_text))
    columns = max(min(width - margin - 2, _WIDEST_PLOT), 10)
    field = [[" "] * columns for _ in range(_PLOT_ROWS)]
    for label, x, y in plot.points:
        row = field[round((1 - plot.y.share(y)) * (_PLOT_ROWS - 1))]
        wanted = round(plot.x.share(x) * (columns - 1))
        free = [column for column in range(columns) if row[column] == " "] or [wanted]
        row[min(free, key=lambda column: abs(column - wanted))] = label[0]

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


def _column(grid: Grid, number: int, width: int) -> Column[Row]:
    title, is_name, priority = grid.columns[number]
    own = [row.cells[number] for row in grid.rows]
    if grid.axis and any(cell.interval for cell in own):
        size = min(max(width // 6, 13), 41)
        scale = spread((grid.axis.low_text, "dim"), (grid.axis.high_text, "dim"), size)
        return Column(scale, partial(_interval_cell, grid.axis, number, size), width=size)

    def cell(row: Row) -> Part:
        return _cell(row.cells[number], with_bar=has_bars)

    has_bars = width >= _ROOM_FOR_BARS and any(each.share is not None for each in own)
    if not is_name:
        return Column(title, cell, right=not has_bars, priority=priority)
    names = Names({each.text for each in own})
    return Column(title, cell, min_width=10 if priority else 18, priority=priority, names=names)


def _cell(cell: Cell, *, with_bar: bool) -> Part:
    text = cell.text, _STYLES[cell.tone]
    if not with_bar:
        return text
    drawn = bar(cell.share, _BAR_WIDTH, styles.CODE) if cell.share is not None else ""
    return line(fit(text, 4, right=True), " ", drawn)


def _interval_cell(axis: Axis, number: int, size: int, row: Row) -> Part:
    cell = row.cells[number]
    return _interval(cell.interval, axis, size, _STYLES[cell.tone]) if cell.interval else ""


def _interval(interval: Interval, axis: Axis, size: int, style: str) -> Text:
    """The line crosses the upright only if the interval holds what the upright stands for."""
    value, low, high, reference = interval
    upright = round(axis.share(reference) * (size - 1))

    def column(figure: float) -> int:
        found = round(axis.share(figure) * (size - 1))
        if low is not None and low > reference:
            found = max(found, upright + 1)
        elif high is not None and high < reference:
            found = min(found, upright - 1)
        return max(min(found, size - 1), 0)

    marks: list[Part] = [" "] * size
    marks[upright] = "│", "dim"
    if low is not None and high is not None:
        for position in range(column(low), column(high) + 1):
            marks[position] = "┼" if position == upright else "─", style
    marks[column(value)] = "○" if low is None else "●", style
    return line(*marks)
