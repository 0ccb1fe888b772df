"""What a question declares, what it is given, and what it gives back.

A question's module ends with `QUESTION = Question(...)`, and is named in `QUESTIONS`. Its command,
its tab, its exports and its row in the docs all come from that declaration.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, NamedTuple, TypeVar

from slowtui.store.catalog.cache import Cache
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.filters import NO_FILTER, Filter
from slowtui.store.catalog.table import Table
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Grid, Row, Titled, Toned
from slowtui.store.questions.groups import single_fields
from slowtui.store.sources.collection import Task
from slowtui.store.sources.store import Store

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class Option(Generic[T]):
    """Something that the user chooses. Tabs that declare the same object share its value."""

    name: str
    """It is `--name` in the command, and the word in the screen's hint."""
    help: str
    title: str
    """That of its menu on the screen."""
    key: str
    """The key that opens that menu, by its name in docs/keys.md."""
    default: T | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldOption(Option[Field]):
    """Any field. Without a default the command requires it, and the screen calls `suggest`."""

    only_numbers: bool = False
    takes_two: bool = False
    """Whether two fields may be chosen. Its value is then a `FieldPair`."""
    is_argument: bool = False
    """Whether the command takes it after the sources, with no `--name`."""
    suggest: Callable[[Store, Sequence[Summary]], Field] | None = None
    usual: Sequence[Field] = ()
    """The fields that the `group` key steps through."""
    usual_when_blind: Sequence[Field] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupOption(Option[str | None]):
    """The name of a group, which is a row of the first view. It may be left unset."""

    grouping: FieldOption
    """The option that makes the groups. Changing that unsets this one."""


BY = FieldOption(
    name="by",
    help="Any field to group by. Given twice, each pair of values is a group.",
    title="Group by",
    key="columns",
    default=FIELDS["configuration"],
    takes_two=True,
)


@dataclass(frozen=True)
class Scope:
    """Which tasks a question is about, and what was chosen: `scope[BY]` is a field."""

    where: Filter = NO_FILTER
    task_ids: Collection[str] | None = None
    """The tasks to choose from, if not all."""
    picked: bool = False
    """Whether the user picked those one by one."""
    chosen: Mapping[Option[Any], Any] = field(default_factory=dict)

    def __getitem__(self, option: Option[T]) -> T:
        value: T = self.chosen.get(option, option.default)
        return value


class Study:
    """What a view is given: the tasks, with their rows in its tables, and what was chosen."""

    def __init__(
        self,
        tasks: Sequence[Task],
        scope: Scope,
        prices_revision: str,
        caches: Sequence[Cache] = (),
    ) -> None:
        self.tasks, self.scope, self.prices_revision = tasks, scope, prices_revision
        self.caches = caches
        """By a task's `origin`, for costly work on several tasks, which no table can hold."""
        self.summaries = [task.summary for task in tasks]
        self._results: dict[object, Any] = {}

    def once(self, work: Callable[[Study], T]) -> T:
        """The result of work that several views need. It is done for the first that asks."""
        if work not in self._results:
            self._results[work] = work(self)
        result: T = self._results[work]
        return result


class Answer(NamedTuple):
    """What a view gives: its sentences, and its table."""

    findings: Sequence[Toned]
    grid: Grid
    details: Callable[[Row], Grid | Titled | None] = lambda row: None
    """More about one row, which the screen shows while that row is selected."""
    pending: str = ""
    """What is still being worked out, if a fuller answer is to follow."""


@dataclass(frozen=True, eq=False)
class QuestionView:
    name: str
    """One word, by which `--view` asks for it."""
    help: str
    answer: Callable[[Study], Answer | Iterator[Answer]]
    """If it is slow, it yields ever fuller answers."""
    tables: Sequence[Table[Any]] = ()
    """The catalog's tables that it reads, beyond the tasks' summaries."""
    applies: Callable[[Summary], bool] = lambda task: True
    """Whether such a task could fill it. It is offered only if some task could."""
    lists_details: bool = False
    """Whether it gathers the details of the first view's rows. The screen has no need of it, and
    it is printed unasked only if there is a single row."""

    def applies_to(self, tasks: Sequence[Summary]) -> bool:
        return not tasks or any(map(self.applies, tasks))


@dataclass(frozen=True, eq=False)
class Question:
    title: str
    """The question in words."""
    help: str
    """The command's help. Its first sentence stands in lists of commands."""
    examples: Sequence[str]
    """Each is what follows the command's name."""
    views: Sequence[QuestionView]
    """The first is the main one. Where it does not apply, the tab is not offered."""
    options: Sequence[Option[Any]] = ()
    heading: Callable[[Scope], str] | None = None
    """What an answer is headed with, if not the title."""
    needs: Callable[[Scope], Iterable[str]] = lambda scope: ()
    """What must be filled in on each summary, beyond what the chosen fields need."""
    picking: str = ""
    """The help for `--task`, if it means something to pick tasks one by one."""

    @property
    def reads_only_summaries(self) -> bool:
        """If so, the screen answers it from the index: live, and in blind mode too."""
        return not any(view.tables for view in self.views)

    def views_for(self, tasks: Sequence[Summary]) -> list[QuestionView]:
        """The main view, which can say why it is empty, and the others that apply."""
        main, *others = self.views
        return [main, *(view for view in others if view.applies_to(tasks))]

    def fields(self, scope: Scope) -> list[Field]:
        chosen = (scope[option] for option in self.options if isinstance(option, FieldOption))
        return [each for field in chosen for each in single_fields(field)]


def find_question(name: str) -> Question:
    """Its module is imported only now, so that one command does not pay for the others."""
    question: Question = import_module(f"{__package__}.{name}").QUESTION
    return question
