"""Everything that is wrong with a source: in each task, and beyond any one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from slowtui.store.backends.protocol import Progress, Reader
from slowtui.store.catalog.catalog import Catalog, TaskRows
from slowtui.store.catalog.new_files import list_keys
from slowtui.store.catalog.table import Table
from slowtui.store.catalog.task_rows import TASK_TABLES, summary_from
from slowtui.store.derive.checks import find_problems
from slowtui.store.formats.slow_thinker.head import SLOW_THINKER
from slowtui.store.formats.slow_thinker.problems import key_notes
from slowtui.store.model.depth import Depth
from slowtui.store.model.identity import TaskIds
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary, summarize
from slowtui.store.transfer.in_use import settled, settled_runs


class TaskProblem(NamedTuple):
    task: Summary | None
    problem: Problem


class ProblemRow(NamedTuple):
    kind: Literal["damage", "note"]
    where: str
    message: str


def _problem_rows(run: Run) -> list[ProblemRow]:
    problems = find_problems(run)
    if run.format.name == SLOW_THINKER.name:
        problems += key_notes(run)
    return [ProblemRow(problem.kind, problem.where, problem.message) for problem in problems]


PROBLEMS = Table("problems", ProblemRow, _problem_rows, Depth.WHOLE)


def check_source(
    catalog: Catalog, only: Sequence[str] | None, progress: Progress
) -> tuple[list[Summary], list[TaskProblem]]:
    """Returns the tasks that were checked, and what was found. With `only`, just in those."""
    reader, tables = catalog.reader, [TASK_TABLES["tasks"], PROBLEMS]
    all_keys = partial(list_keys, catalog, tables, progress)
    keys = settled(reader, all_keys, lambda _: reader.problems()) if only is None else only
    checked: dict[str, tuple[Summary, Sequence[ProblemRow]]] = {}
    for page in catalog.rows(keys, tables):
        checked |= {each[0].key: each for task in page for each in _checked(reader, task)}
        progress(len(checked), len(keys))
    in_order = [checked[key] for key in keys if key in checked]
    summaries = [task for task, _ in in_order]
    found = [TaskProblem(task, Problem(*row)) for task, rows in in_order for row in rows]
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


def _checked(reader: Reader, task: TaskRows) -> list[tuple[Summary, Sequence[ProblemRow]]]:
    """Nothing, if the task has gone. One that may be half written is read again."""
    if not task.rows:
        return []
    [row] = task.rows[TASK_TABLES["tasks"]]
    summary = summary_from(task.key, task.stamp, {"tasks": row}, frozenset())
    if not summary.torn:
        return [(summary, task.rows[PROBLEMS])]
    return [(summarize(run), _problem_rows(run)) for run in settled_runs(reader, [task.key])]
