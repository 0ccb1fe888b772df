"""Where a screen may send the user: each route names its screen, and holds what that needs.

To add a screen, write a `Page` whose constructor takes the host and the route, and declare the
route here. `host.go(route)` opens it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from slowtui.store.catalog.filters import Filter
from slowtui.store.model.place import Place
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.tui.items import Item
from slowtui.tui.kit.text import Legend

if TYPE_CHECKING:
    from pathlib import Path

    from slowtui.store.derive.examined import CheckedRun
    from slowtui.store.derive.exchanges import RunExchange
    from slowtui.store.derive.steps.evolution import Evolution, Idea
    from slowtui.store.model.records import Proposal
    from slowtui.store.model.run import Run

Route = tuple[object, ...]
R = TypeVar("R", bound=Route)

SCREENS: dict[type[Route], str] = {}
"""Each route's screen, as `module:Class` in `screens`. It is imported when first visited."""
OPEN_IN_BLIND_MODE: set[type[Route]] = set()
"""Any other route is refused there, since its screen may be about what blind mode hides."""


def opens(screen: str, *, in_blind_mode: bool = False) -> Callable[[type[R]], type[R]]:
    """Declare a route to a screen."""

    def declare(route: type[R]) -> type[R]:
        SCREENS[route] = screen
        if in_blind_mode:
            OPEN_IN_BLIND_MODE.add(route)
        return route

    return declare


@opens("index.screen:IndexScreen", in_blind_mode=True)
class Index(NamedTuple):
    title: str = ""
    only: Sequence[Summary] | None = None
    """The tasks to list, if not all."""
    filter: str = ""
    selected: TaskRef | None = None
    places: Mapping[str, Place] | None = None
    """By task id, where Enter opens it."""


@opens("task.screen:TaskScreen", in_blind_mode=True)
class Task(NamedTuple):
    ref: TaskRef
    place: Place = Place()
    phrase: str = ""
    siblings: Sequence[Summary] = ()
    """The list that J and K move through."""
    places: Mapping[str, Place] | None = None
    """By task id, where they open each of that list."""


@opens("raw.screen:RawScreen", in_blind_mode=True)
class Raw(NamedTuple):
    item: Item
    phrase: str = ""
    in_response: bool = False


@opens("lineage:LineageScreen", in_blind_mode=True)
class Lineage(NamedTuple):
    ref: TaskRef
    run: Run
    evolution: Evolution
    idea: Idea


@opens("compare:CompareScreen", in_blind_mode=True)
class CompareTasks(NamedTuple):
    before: TaskRef
    after: TaskRef


@opens("compare:CompareScreen", in_blind_mode=True)
class CompareProposals(NamedTuple):
    before: Proposal
    after: Proposal


@opens("raw.compare:CompareExchangesScreen")
class CompareExchanges(NamedTuple):
    before: RunExchange
    after: RunExchange


@opens("experiment.screen:ExperimentScreen")
class Experiment(NamedTuple):
    only: Sequence[Summary] | None = None
    """The tasks to choose from, if not all."""
    where: Filter = Filter()
    marked: bool = False
    """Whether the user picked them one by one."""
    question: str = "compare"


@opens("experiment.screen:ExperimentScreen", in_blind_mode=True)
class Stats(Experiment):
    """The same screen, at the tab that blind mode can answer too."""

    question = "stats"


@opens("search:SearchScreen", in_blind_mode=True)
class Search(NamedTuple):
    phrase: str


@opens("problems:ProblemsScreen", in_blind_mode=True)
class Problems(NamedTuple):
    examined: CheckedRun | None = None
    """None stands for all the sources."""


@opens("draft:DraftScreen")
class Draft(NamedTuple):
    logs: Sequence[Path]
    """Those that have no mapping."""


@opens("help:HelpScreen", in_blind_mode=True)
class Help(NamedTuple):
    legend: Legend
    """The legend of the screen on which help was asked for."""
    tab_titles: Sequence[str] = ()
