"""Tasks that are far from their repeats: the completed tasks of one prompt and configuration."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.model.summary import Summary

FEWEST_REPEATS = 3
FAR = 2.5
"""A figure is far when it is this many times its repeats' median, or as many times smaller."""
_FIGURES = ("cost", "tokens", "duration")


class Outlier(NamedTuple):
    figure: str
    ratio: float
    """The figure divided by the median of its repeats."""
    repeats: int
    """How many tasks that median is of, this one included."""
    typical: Summary
    """The repeat in the middle."""


def repeats(tasks: Iterable[Summary]) -> dict[tuple[str, str], list[Summary]]:
    """The completed tasks of each prompt and configuration that has enough of them to compare."""
    cells = defaultdict(list)
    for task in tasks:
        if task.state == "complete" and task.prompt_key and task.configuration_key:
            cells[task.prompt_key, task.configuration_key].append(task)
    return {keys: cell for keys, cell in cells.items() if len(cell) >= FEWEST_REPEATS}


def find_outliers(tasks: Iterable[Summary]) -> dict[str, Outlier]:
    return outliers_in(repeats(tasks).values())


def outliers_in(cells: Iterable[list[Summary]]) -> dict[str, Outlier]:
    """The outliers by task id. Of several far figures, cost comes first, then tokens, then time."""
    found: dict[str, Outlier] = {}
    for cell in cells:
        for name in _FIGURES if all(task.filled for task in cell) else ():
            for task, outlier in _far_ones(cell, FIELDS[name]):
                found.setdefault(task.task_id, outlier)
    return found


def compared(tasks: Iterable[Summary]) -> set[str]:
    """The ids of the tasks that could be outliers. Of any other, that is unknown."""
    cells = (cell for cell in repeats(tasks).values() if all(task.filled for task in cell))
    sets = (_whole(cell, FIELDS[name]) for cell in cells for name in _FIGURES)
    return {task.task_id for whole in sets for task in whole}


def _whole(cell: list[Summary], field: Field) -> list[Summary]:
    """A total that lacks calls would pass for a small one. If too few are left, none counts."""
    whole = [task for task in cell if field.value(task) and not field.is_partial(task)]
    return whole if len(whole) >= FEWEST_REPEATS else []


def _far_ones(cell: list[Summary], field: Field) -> Iterator[tuple[Summary, Outlier]]:
    if not (whole := _whole(cell, field)):
        return
    whole.sort(key=field.value)
    if field.value(whole[-1]) < FAR * field.value(whole[0]):
        return
    usual = median(map(field.value, whole))
    for task in whole:
        ratio = field.value(task) / usual
        if max(ratio, 1 / ratio) >= FAR:
            typical = whole[len(whole) // 2]
            yield task, Outlier(field.name, ratio, len(whole), typical)
