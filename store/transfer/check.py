"""Everything that is wrong with a source: in each task, and beyond any one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from slowtui.store.backends.protocol import Progress, Reader, pages
from slowtui.store.catalog.workers import Workers
from slowtui.store.derive.checks import find_problems
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.problems import key_notes
from slowtui.store.model.identity import TaskIds
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary, summarize
from slowtui.store.transfer.in_use import settled, settled_runs


class TaskProblem(NamedTuple):
    task: Summary | None
    problem: Problem


def check_source(
    reader: Reader, only: Sequence[str] | None, progress: Progress
) -> tuple[list[Summary], list[TaskProblem]]:
    """Returns the tasks that were checked, and what was found. With `only`, just in those."""
    keys = settled(reader, reader.keys, lambda _: reader.problems()) if only is None else only
    found, summaries = [], []
    for checked in Workers(reader).run([(_check_tasks, b) for b in pages(keys, reader.batch)]):
        for task, problems in checked:
            found += [TaskProblem(task, problem) for problem in problems]
            summaries.append(task)
        progress(len(summaries), len(keys))
    by_key = {task.key: task for task in summaries}
    for problem in settled(reader, partial(reader.audit, summaries), iter) if only is None else ():
        folders = (str(folder) for folder in PurePosixPath(problem.where).parents)
        found.append(TaskProblem(next(filter(None, map(by_key.get, folders)), None), problem))
    return summaries, found


def shared_ids(
    tasks: Sequence[Summary], ids: TaskIds, path_of: Callable[[Summary], str]
) -> Iterator[TaskProblem]:
    """A note on each copy of a task, and on each task that has the id of a different one."""
    first_by_stored_id: dict[str, Summary] = {}
    first_by_own_id: dict[str, Summary] = {}
    for task in tasks:
        namesake = first_by_stored_id.setdefault(task.task_id, task)
        original = first_by_own_id.setdefault(ids.named(task).task_id, task)
        if original is not task and path_of(original) == path_of(task):
            message = "holds this task twice; it is listed once"
        elif original is not task:
            message = f"has the same task_id as {path_of(original)}; the task is listed once"
        elif namesake is not task and task.format.has_own_ids:
            message = (
                f"has the task_id of a different task, {path_of(namesake)};"
                " both are listed, under new ids"
            )
        else:
            continue
        yield TaskProblem(task, Problem("note", path_of(task), message))


def _check_tasks(reader: Reader, keys: Sequence[str]) -> list[tuple[Summary, list[Problem]]]:
    checked = []
    for run in settled_runs(reader, keys):
        problems = find_problems(run)
        if run.format.name == SLOW_THINKER.name:
            problems += key_notes(run)
        # Without the records that they hold on to, so that memory stays flat.
        checked.append((summarize(run), [Problem(p.kind, p.where, p.message) for p in problems]))
    return checked
