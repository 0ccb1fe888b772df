"""A question's table, from a list of figures that gives both its columns and its JSON keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from slowtui.store.base.jsontext import Json
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Axis, Cell, Grid, GridColumn, Plot, Row
from slowtui.store.questions import cells

T = TypeVar("T")


@dataclass(frozen=True)
class Figure(Generic[T]):
    """One thing that is said of each row: in a column, under a key of its record, or both."""

    column: GridColumn | None = None
    cell: Callable[[T], Cell] = lambda item: Cell()
    key: str = ""
    """With a dot, as in cost_usd.median, it is nested in JSON."""
    value: Callable[[T], Any] = lambda item: None


def figure(
    title: str,
    key: str,
    value: Callable[[T], Any],
    written: Callable[[Any], Cell] = cells.figure,
    *,
    priority: int = 0,
    is_name: bool = False,
) -> Figure[T]:
    """A column and a key. By default the value is written as a count."""
    return Figure(
        GridColumn(title, is_name, priority), lambda item: written(value(item)), key, value
    )


def name(title: str, key: str, value: Callable[[T], str]) -> Figure[T]:
    """The same for a name, which stands to the left and may be shortened."""
    return figure(title, key, value, cells.name, is_name=True)


def shown(
    title: str, cell: Callable[[T], Cell], *, priority: int = 0, is_name: bool = False
) -> Figure[T]:
    """Only a column."""
    return Figure(GridColumn(title, is_name, priority), cell)


def recorded(key: str, value: Callable[[T], Any]) -> Figure[T]:
    """Only a key."""
    return Figure(key=key, value=value)


def tabulate(
    title: str,
    figures: Sequence[Figure[T]],
    items: Iterable[T],
    behind: Callable[[T], tuple[str, Sequence[Summary]]],
    *,
    note: str = "",
    axis: Axis | None = None,
    plot: Plot | None = None,
    task_count: int | None = None,
) -> Grid:
    """A row for each item. `behind` gives a row's own name, and the tasks that Enter lists."""
    columns = [each.column for each in figures if each.column]
    writers = [each.cell for each in figures if each.column]
    values = {each.key: each.value for each in figures if each.key}
    rows = []
    for item in items:
        row_name, tasks = behind(item)
        record = {key: value(item) for key, value in values.items()}
        rows.append(Row(row_name, [write(item) for write in writers], tasks, [record]))
    return Grid("", title, columns, rows, list(values), axis, plot, note, task_count=task_count)


def matrix(
    title: str,
    side: str,
    found: Mapping[tuple[str, str], tuple[Cell, Sequence[Any]]],
    keys: Sequence[str],
    tasks: Sequence[Summary],
    note: str,
) -> Grid:
    """A table with the same models down the side and, by their numbers, along the top.

    `found` has a cell and some values, by row and column. A record is the two models and those.
    """
    models = sorted({model for pair in found for model in pair})
    rows = []
    for number, model in enumerate(models, 1):
        own = {other: found[model, other] for other in models if (model, other) in found}
        row = [own[other][0] if other in own else cells.UNKNOWN for other in models]
        row[number - 1] = row[number - 1]._replace(tone="strong" if model in own else "quiet")
        records = [
            dict(zip(keys, (model, other, *values), strict=True))
            for other, (_, values) in own.items()
        ]
        labels = [cells.figure(number, tone="quiet"), cells.name(model)]
        seated = [task for task in tasks if model in (task.models or ())]
        rows.append(Row(model, [*labels, *row], seated, records))
    numbers = [GridColumn(str(number), priority=number) for number in range(1, len(models) + 1)]
    columns = [GridColumn(""), GridColumn(side, is_name=True), *numbers]
    return Grid("", title, columns, rows, keys, note=note, matrix=len(models))


def json_rows(keys: Sequence[str], records: Iterable[Json]) -> list[Json]:
    """The records, with each dotted key nested."""
    paths = [(key, *key.partition(".")[::2]) for key in keys]
    rows = []
    for record in records:
        row: Json = {}
        for key, outer, inner in paths:
            if inner:
                row.setdefault(outer, {})[inner] = record[key]
            else:
                row[key] = record[key]
        rows.append(row)
    return rows
