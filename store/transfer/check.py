"""Everything that is wrong with a source: in each task, and beyond any one."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from slowtui.store.backends.protocol import Progress, Reader, pages
from slowtui.store.catalog.workers import Workers
from slowtui.store.derive.checks import find_problems
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.notes import key_notes
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, summarize
from slowtui.store.transfer.settled import settled, settled_runs


class TaskProblem(NamedTuple):
    task_id: str | None
    problem: Problem


def check_source(
    reader: Reader, only: Sequence[str] | None, progress: Progress
) -> tuple[list[Summary], list[TaskProblem]]:
    """Returns the tasks that were checked, and what was found. With `only`, just in those."""
    keys = settled(reader, reader.keys, lambda _: reader.problems()) if only is None else only
    found, summaries, key_of = [], [], dict[str, str]()
    for checked in Workers(reader).run([(_check_tasks, b) for b in pages(keys, reader.batch)]):
        for task, problems in checked:
            if (first := key_of.setdefault(task.task_id, task.key)) != task.key:
                problems.append(_duplicate(reader.path_of(task.key), reader.path_of(first)))
            found += [TaskProblem(task.task_id, problem) for problem in problems]
            summaries.append(task)
        progress(len(summaries), len(keys))
    ids = {task.key: task.task_id for task in summaries}
    for problem in settled(reader, partial(reader.audit, summaries), iter) if only is None else ():
        folders = (str(folder) for folder in PurePosixPath(problem.where).parents)
        found.append(TaskProblem(next(filter(None, map(ids.get, folders)), None), problem))
    return summaries, found


def _duplicate(path: str, first: str) -> Problem:
    if path == first:
        return Problem("note", path, "holds this task twice; it is listed once")
    return Problem("note", path, f"has the same task_id as {first}; the task is listed once")


def _check_tasks(reader: Reader, keys: Sequence[str]) -> list[tuple[Summary, list[Problem]]]:
    checked = []
    for run in settled_runs(reader, keys):
        problems = find_problems(run)
        if run.format.name == SLOW_THINKER.name:
            problems += key_notes(run)
        # Without the records that they hold on to, so that memory stays flat.
        checked.append((summarize(run), [Problem(p.kind, p.where, p.message) for p in problems]))
    return checked
