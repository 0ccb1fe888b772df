"""Where a screen may send the user. The app turns a route into a screen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slowtui.store.derive.evolution import Evolution, Idea
    from slowtui.store.derive.insight import Insight
    from slowtui.store.derive.stats import Group
    from slowtui.store.records.models import Proposal
    from slowtui.store.records.summary import Summary
    from slowtui.store.records.trace import Trace
    from slowtui.tui.items import Item


@dataclass(frozen=True)
class Index:
    group: Group | None = None


@dataclass(frozen=True)
class Task:
    key: str
    place: str = "task"
    """As `--at` spells it."""
    phrase: str = ""
    siblings: Sequence[Summary] = ()
    """The list that J and K move through."""


@dataclass(frozen=True)
class Raw:
    item: Item
    phrase: str = ""
    in_response: bool = False


@dataclass(frozen=True)
class Lineage:
    trace: Trace
    evolution: Evolution
    idea: Idea


@dataclass(frozen=True)
class CompareTasks:
    before: str
    after: str


@dataclass(frozen=True)
class CompareProposals:
    before: Proposal
    after: Proposal


@dataclass(frozen=True)
class Stats:
    by: str
    keys: Sequence[str] | None = None
    """None for all tasks."""


@dataclass(frozen=True)
class Search:
    phrase: str


@dataclass(frozen=True)
class Problems:
    insight: Insight | None = None
    """None for the whole source."""


@dataclass(frozen=True)
class Help:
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
