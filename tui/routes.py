"""Where a screen may send the user. The app turns a route into a screen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.catalog.filters import Filter
from slowtui.store.model.place import Place
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui.items import Item
from slowtui.tui.kit.text import Legend

if TYPE_CHECKING:
    from slowtui.store.derive.examined import CheckedRun
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.derive.steps.evolution import Evolution, Idea
    from slowtui.store.model.records import Proposal
    from slowtui.store.model.run import Run


class Index(NamedTuple):
    title: str = ""
    only: Sequence[Summary] | None = None
    """The tasks to list, if not all."""
    filter: str = ""
    selected: TaskRef | None = None


class Task(NamedTuple):
    ref: TaskRef
    place: Place = Place()
    phrase: str = ""
    siblings: Sequence[Summary] = ()
    """The list that J and K move through."""


class Raw(NamedTuple):
    item: Item
    phrase: str = ""
    in_response: bool = False


class Lineage(NamedTuple):
    ref: TaskRef
    run: Run
    evolution: Evolution
    idea: Idea


class CompareTasks(NamedTuple):
    before: TaskRef
    after: TaskRef


class CompareProposals(NamedTuple):
    before: Proposal
    after: Proposal


class CompareExchanges(NamedTuple):
    before: RunExchange
    after: RunExchange


class Stats(NamedTuple):
    only: Sequence[Summary] | None = None
    """The tasks to group, if not all."""


class Experiment(NamedTuple):
    only: Sequence[Summary] | None = None
    """The tasks to choose from, if not all."""
    where: Filter = Filter()
    marked: bool = False
    """Whether the user picked them one by one."""
    question: str = "compare"


class Search(NamedTuple):
    phrase: str


class Problems(NamedTuple):
    examined: CheckedRun | None = None
    """None stands for all the sources."""


class Help(NamedTuple):
    legend: Legend
    """The legend of the screen on which help was asked for."""


Route = (
    Index
    | Task
    | Raw
    | Lineage
    | CompareTasks
    | CompareProposals
    | CompareExchanges
    | Stats
    | Experiment
    | Search
    | Problems
    | Help
)

OPEN_IN_BLIND_MODE = (
    *(Index, Task, Raw, Lineage, CompareTasks, CompareProposals),
    *(Stats, Search, Problems, Help),
)
"""Any other screen is refused there, since it would be about what blind mode hides."""
