"""The questions that an experiment can be asked, and what each must read to be answered."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from slowtui.store.backends.protocol import Progress
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS, Field, as_number, find_field
from slowtui.store.catalog.filters import NO_FILTER, Filter
from slowtui.store.catalog.task_rows import TASK_TABLES
from slowtui.store.model.summary import Summary
from slowtui.store.output.sheet import Sheet
from slowtui.store.questions.bias import bias_sheet
from slowtui.store.questions.compare import compare_sheet
from slowtui.store.questions.models import models_sheet
from slowtui.store.questions.rounds import rounds_sheet
from slowtui.store.questions.stability import stability_sheets
from slowtui.store.sources.collection import Task, read_tasks, rows_of
from slowtui.store.sources.store import Store

_FOLLOWED = ("rounds", "conduct", "copying")
"""These all rest on following each step through its run, so they are filled together."""
_SAMPLED_TASKS = 100


@dataclass(frozen=True)
class Scope:
    """Which runs a question is about, and what it compares."""

    where: Filter = NO_FILTER
    task_ids: Collection[str] | None = None
    """The runs to choose from, if not all."""
    together: bool = False
    """Whether the user picked these runs, so that they are one set whatever their prompts."""
    metric: Field = FIELDS["cost"]
    by: Field = FIELDS["configuration"]
    baseline: str | None = None


class Question(NamedTuple):
    name: str
    """Its command's name, and its tab's."""
    tables: Sequence[str]
    sheets: Callable[[Sequence[Task], Scope], Iterable[Sheet]]
    fields: Callable[[Scope], Sequence[Field]] = lambda scope: ()
    needs: Sequence[str] = ()


QUESTIONS = {
    question.name: question
    for question in (
        Question(
            "compare",
            ("by_task", "setup"),
            lambda tasks, scope: [compare_sheet(tasks, scope.metric, scope.by, scope.baseline)],
            lambda scope: (scope.metric, scope.by),
        ),
        Question(
            "rounds",
            (*_FOLLOWED, "by_stage"),
            lambda tasks, scope: [rounds_sheet(tasks, scope.by)],
            lambda scope: (scope.by,),
        ),
        Question("bias", ("leanings", "support"), lambda tasks, scope: [bias_sheet(tasks)]),
        Question("models", _FOLLOWED, lambda tasks, scope: [models_sheet(tasks)], needs=["models"]),
        Question(
            "stability",
            ("plan", "setup"),
            lambda tasks, scope: stability_sheets(tasks, together=scope.together),
        ),
    )
}


def answer(
    store: Store,
    question: Question,
    scope: Scope,
    progress: Progress = lambda done, total: None,
) -> Iterator[Sheet]:
    """Ever fuller sheets, of which the last is whole."""
    fields = [*question.fields(scope), *scope.where.fields]
    is_narrowed = bool(scope.where.clauses) or scope.task_ids is not None
    tables = () if is_narrowed else question.tables
    tasks = read_tasks(store, needs=question.needs, fields=fields, tables=tables, progress=progress)
    if is_narrowed:
        tasks = _chosen(store, [task.summary for task in tasks], question, scope, progress)
    narrowed = f", filtered by {scope.where.text}" if scope.where.text else ""
    about = f"{plural(len(tasks), 'run')} from “{store.name}”{narrowed}"
    unread = store.left_out()
    for sheet in question.sheets(tasks, scope):
        yield replace(sheet, about=about, unread=unread)


def _chosen(
    store: Store, offered: list[Summary], question: Question, scope: Scope, progress: Progress
) -> list[Task]:
    """The runs are chosen first, so that the costly tables are filled only for those."""
    scope.where.require_known_keys(offered)
    if scope.task_ids is not None:
        offered = [task for task in offered if task.task_id in scope.task_ids]
    chosen = scope.where.apply(offered)
    read: dict[str, Task] = {}
    for page in rows_of(store, chosen, question.tables):
        read |= {task.summary.task_id: task for task in page}
        progress(len(read), len(chosen))
    return [read[task.task_id] for task in chosen if task.task_id in read]


def likely_metric(store: Store, tasks: Sequence[Summary]) -> Field:
    """What to compare until the user chooses: the truth, a figure of the analyst's, or the cost.

    Of the analyst's numbers it is the one with the most values, which a version or a flag is not.
    """
    sample = tasks[:: len(tasks) // _SAMPLED_TASKS + 1]
    values = defaultdict(set)
    for page in rows_of(store, sample, ["tasks", "fields"]):
        for task in page:
            if (
                task.rows["tasks"][0][list(TASK_TABLES["tasks"].columns).index("correct")]
                is not None
            ):
                return FIELDS["correct"]
            for path, value, _ in task.rows["fields"]:
                if (
                    path.startswith("analysis.")
                    and "[" not in path
                    and as_number(value) is not None
                ):
                    values[path].add(value)
    path = max(sorted(values), key=lambda path: len(values[path]), default="")
    return (find_field(path) if len(values[path]) > 2 else None) or FIELDS["cost"]
