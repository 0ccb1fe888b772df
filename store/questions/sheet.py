"""Asking a question: reading the tasks that it needs, and gathering its views' answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slowtui.store.backends.protocol import Progress
from slowtui.store.base.text import plural
from slowtui.store.catalog.table import Rows, Table
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import (
    Block,
    Grid,
    Paragraph,
    Titled,
    Toned,
    paragraph,
    quiet,
    warning,
)
from slowtui.store.questions.groups import unknown_to_all
from slowtui.store.questions.question import BY, Answer, Question, QuestionView, Scope, Study
from slowtui.store.sources.collection import Task, read_tasks, rows_of
from slowtui.store.sources.store import Store


@dataclass(frozen=True, eq=False)
class Sheet:
    title: str
    about: str
    """Which tasks it is of, for a reader who was not there."""
    answers: Mapping[QuestionView, Answer]
    unread: Sequence[str] = ()
    """Sentences on the files and tasks that could not be read, and so take no part."""
    pending: str = ""
    """What is still being worked out, if a fuller sheet is to follow."""
    offered: Sequence[QuestionView] = ()
    """The views that these tasks could fill, whether or not they were asked for."""

    @property
    def first(self) -> Answer:
        return next(iter(self.answers.values()))

    @property
    def findings(self) -> list[Toned]:
        """Every answer's sentences, each once, and then what could not be read."""
        said = (finding for each in self.answers.values() for finding in each.findings)
        return [*dict.fromkeys(said), *(Toned(text, "warning") for text in self.unread)]

    @property
    def printed_grids(self) -> list[Grid]:
        """The tables that have something in them. Many rows' details would bury the answer."""
        first, *others = self.answers
        is_brief = len(self.first.grid.rows) == 1
        views = [first, *(view for view in others if is_brief or not view.lists_details)]
        return [grid for view in views if (grid := self.answers[view].grid).filled_columns]

    def blocks(self) -> list[Block]:
        """The sentences and the tables, without the title."""
        unfinished = [warning(f"Not finished: {self.pending}.")] if self.pending else []
        grids = [each for grid in self.printed_grids for each in (grid, grid.breakdown) if each]
        tables = [Titled(grid.title, [grid, *paragraph(quiet(grid.note))]) for grid in grids]
        return [*map(Paragraph, [*unfinished, *self.findings]), *tables]

    def only(self, views: Sequence[QuestionView]) -> "Sheet":
        return replace(self, answers={view: self.answers[view] for view in views})


def answer(
    store: Store,
    question: Question,
    scope: Scope,
    progress: Progress,
    among: Sequence[QuestionView] = (),
) -> Iterator[Sheet]:
    """The sheets of the views that these tasks can fill: all, or only those `among` some."""
    among = among or question.views
    study = read_study(store, question, among, scope, progress)
    views = [view for view in question.views_for(study.summaries) if view in among]
    yield from sheets(question, views, study, store.name, store.left_out())


def read_study(
    store: Store,
    question: Question,
    views: Sequence[QuestionView],
    scope: Scope,
    progress: Progress,
) -> Study:
    """The tasks in scope, with all that these views read."""
    tables = list(dict.fromkeys(table for view in views for table in view.tables))
    is_narrowed = bool(scope.where.clauses) or scope.task_ids is not None
    tasks = read_tasks(
        store,
        needs=question.needs(scope),
        fields=[*question.fields(scope), *scope.where.fields],
        tables=() if is_narrowed else tables,
        progress=progress,
    )
    if is_narrowed:  # the tasks are chosen first, so that costly tables are filled only for those
        chosen = _in_scope([task.summary for task in tasks], scope)
        tasks = _with_rows(store, chosen, tables, progress)
    caches = [source.catalog.cache for source in store.sources]
    return Study(tasks, scope, store.prices.revision, caches)


def sheets(
    question: Question,
    views: Sequence[QuestionView],
    study: Study,
    source: str,
    unread: Sequence[str] = (),
) -> Iterator[Sheet]:
    """Ever fuller sheets, of which the last has the whole answer of each view."""
    scope = study.scope
    title = question.heading(scope) if question.heading else question.title
    narrowed = f", filtered by {scope.where.text}" if scope.where.text else ""
    about = f"{plural(len(study.tasks), 'task')} from “{source}”{narrowed}"
    sheet = Sheet(title, about, {}, unread, offered=question.views_for(study.summaries))
    groupings = [scope[each] for each in question.options if each.name == BY.name]
    unknown = [warning(said) for by in groupings for said in unknown_to_all(study.summaries, by)]
    answers: dict[QuestionView, Answer] = {}
    for view in views:
        given = view.answer(study)
        for each in [given] if isinstance(given, Answer) else given:
            answers[view] = each._replace(
                findings=[*unknown, *each.findings], grid=replace(each.grid, name=view.name)
            )
            if each.pending:
                yield replace(sheet, answers=dict(answers), pending=each.pending)
    yield replace(sheet, answers=answers)


def _in_scope(tasks: list[Summary], scope: Scope) -> list[Summary]:
    scope.where.require_known_keys(tasks)
    if scope.task_ids is not None:
        tasks = [task for task in tasks if task.task_id in scope.task_ids]
    return scope.where.apply(tasks)


def _with_rows(
    store: Store, tasks: Sequence[Summary], tables: Sequence[Table[Any]], progress: Progress
) -> list[Task]:
    if not tables:
        return [Task(task, Rows()) for task in tasks]
    read: dict[str, Task] = {}
    for page in rows_of(store, tasks, tables):
        read |= {task.summary.task_id: task for task in page}
        progress(len(read), len(tasks))
    return [read[task.task_id] for task in tasks if task.task_id in read]
