"""Where a screen may send the user. The app turns a route into a screen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from slowtui.store.catalog.stats import Group
    from slowtui.store.derive.examined import Insight
    from slowtui.store.derive.steps.evolution import Evolution, Idea
    from slowtui.store.formats.slow_thinker.models import Proposal
    from slowtui.store.formats.slow_thinker.trace import Trace
    from slowtui.store.model.summary import Summary
    from slowtui.tui.screens.common.items import Item


class Index(NamedTuple):
    group: Group | None = None


class Task(NamedTuple):
    key: str
    place: str = "task"
    """As `--at` spells it."""
    phrase: str = ""
    siblings: Sequence[Summary] = ()
    """The list that J and K move through."""


class Raw(NamedTuple):
    item: Item
    phrase: str = ""
    in_response: bool = False


class Lineage(NamedTuple):
    trace: Trace
    evolution: Evolution
    idea: Idea


class CompareTasks(NamedTuple):
    before: str
    after: str


class CompareProposals(NamedTuple):
    before: Proposal
    after: Proposal


class Stats(NamedTuple):
    by: str
    keys: Sequence[str] | None = None
    """None for all tasks."""


class Search(NamedTuple):
    phrase: str


class Problems(NamedTuple):
    insight: Insight | None = None
    """None for the whole source."""


class Help(NamedTuple):
    pass


Route = (
    Index
    | Task
    | Raw
    | Lineage
    | CompareTasks
    | CompareProposals
    | Stats
    | Search
    | Problems
    | Help
)
