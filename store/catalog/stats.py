"""Tasks grouped by any field."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median
from typing import NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import fold
from slowtui.store.catalog.fields import Field, sort_value
from slowtui.store.derive.usage import known_sum
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.model.summary import Summary

USUAL_GROUPINGS = ("configuration", "prompt", "model")


class Spread(NamedTuple):
    median: float | None = None
    min: float | None = None
    max: float | None = None
    tasks: int = 0
    """How many tasks the figures rest on."""
    partial: int = 0
    """How many of those lack some calls. If any do, each figure is a lower bound."""

    @staticmethod
    def of(totals: Iterable[tuple[float | None, int]]) -> "Spread":
        """The spread, given each task's figure and the number of calls that it lacks."""
        known = [(figure, lacking) for figure, lacking in totals if figure is not None]
        if not known:
            return Spread()
        figures, partial = [figure for figure, _ in known], sum(bool(n) for _, n in known)
        return Spread(median(figures), min(figures), max(figures), len(known), partial)


class Spent(NamedTuple):
    """What some tasks spent together."""

    tasks: int = 0
    total_tokens: int | None = None
    cost_usd: float | None = None
    partial: int = 0
    """How many of the tasks lack some calls. If any do, each figure is a lower bound."""


@dataclass(frozen=True)
class Group:
    """Its spreads rest on the completed tasks, since a run that stopped early costs less."""

    by: str
    key: str
    name: str
    tasks: list[Summary]

    @cached_property
    def completed(self) -> int:
        return len(self._completed)

    @cached_property
    def tokens(self) -> Spread:
        return Spread.of((totals.tokens, totals.unreported) for totals in self._completed)

    @cached_property
    def cost(self) -> Spread:
        return Spread.of((totals.cost, totals.unpriced) for totals in self._completed)

    @cached_property
    def seconds(self) -> Spread:
        """Wall time. A model's is its own calls summed, which leaves out its wait for others."""
        if self.by == "model":
            return Spread.of((totals.summed_seconds, totals.untimed) for totals in self._completed)
        return Spread.of((totals.wall_seconds, 0) for totals in self._completed)

    @cached_property
    def not_completed(self) -> Spent:
        others = [self._totals(task) for task in self.tasks if task.state != "complete"]
        return Spent(
            tasks=len(others),
            total_tokens=known_sum([totals.tokens for totals in others]),
            cost_usd=known_sum([totals.cost for totals in others]),
            partial=sum(bool(totals.unpriced or totals.unreported) for totals in others),
        )

    @cached_property
    def scored(self) -> list[bool]:
        """Whether it was right, for each task whose truth is known."""
        return [task.correct for task in self.tasks if task.correct is not None]

    @cached_property
    def unanswered(self) -> int | None:
        """The replies in which no answer was found. None if none was looked for."""
        return known_sum([task.unanswered for task in self.tasks])

    @cached_property
    def replies(self) -> int:
        """The replies that `unanswered` is out of."""
        return sum(task.proposals or 0 for task in self.tasks if task.unanswered is not None)

    @cached_property
    def ratings(self) -> list[int]:
        return [task.review.rating for task in self.tasks if task.review.rating]

    @cached_property
    def result(self) -> ModelResult:
        own = [r[1:] for task in self.tasks for r in task.results if r.model == self.key]
        return ModelResult(self.key, *map(sum, zip(*own, strict=True)))

    def as_json(self) -> Json:
        row = {
            "group": self.name,
            "key": self.key or None,
            "tasks": len(self.tasks),
            "completed": self.completed,
            "total_tokens": self.tokens._asdict(),
            "cost_usd": self.cost._asdict(),
            "duration_seconds": self.seconds._asdict(),
            "not_completed": self.not_completed._asdict(),
            "scored": len(self.scored),
            "correct": sum(self.scored) if self.scored else None,
            "unanswered": self.unanswered,
            "rated": len(self.ratings),
            "mean_rating": fmean(self.ratings) if self.ratings else None,
        }
        return row | _result_json(self.result) if self.by == "model" else row

    @cached_property
    def _completed(self) -> list[Totals]:
        return [self._totals(task) for task in self.tasks if task.state == "complete"]

    def _totals(self, task: Summary) -> Totals:
        if self.by != "model":
            return task.totals
        return task.totals_by_model.get(self.key, Totals())


def _result_json(result: ModelResult) -> Json:
    """The same-model votes cover the same ballots as their expected number, if there is one."""
    row = result._asdict()
    compared = row.pop("compared_same_model_votes")
    if result.compared_votes:
        return row | {"same_model_votes": compared}
    return row | {"expected_same_model_votes": None}


def grouping_needs(field: Field) -> frozenset[str]:
    return field.needs | ({"models"} if field.name == "model" else {"tasks"})


def group_tasks(summaries: Iterable[Summary], field: Field) -> list[Group]:
    """The largest group first, but days, months and numbers in their own order.

    By model, a task belongs to each model in its council. By tag, to each of its tags.
    """
    by = field.name
    members = defaultdict(list)
    names: dict[str, str] = {}
    for task in summaries:
        for key, name in _memberships(task, field):
            members[key].append(task)
            names[key] = name or names.get(key) or key or f"unknown {by}"
    # One label may have been given to several configurations, or one name to several prompts.
    uses = Counter(names.values())
    groups = [
        Group(by, key, f"{name} ({key[:6]})" if uses[name] > 1 else name, members[key])
        for key, name in names.items()
    ]
    if by in ("day", "month") or field.units is not None:
        known = [group for group in groups if group.key]
        known.sort(key=lambda group: sort_value(field, group.tasks[0]))
        return known + [group for group in groups if not group.key]
    return sorted(groups, key=lambda group: (-len(group.tasks), group.name))


def _memberships(task: Summary, field: Field) -> list[tuple[str, str]]:
    """The key and the name of each group that a task is in."""
    if field.name == "model":
        return [(model, model) for model in task.models or [""]]
    if field.name == "tag":
        return [(fold(tag), tag) for tag in task.review.tags] or [("", "no tag")]
    if field.name == "rating" and task.review.rating is None:
        return [("", "unrated")]
    if field.name == "prompt":
        return [(task.prompt_key, task.prompt_name)]
    if field.name == "configuration":
        return [(task.configuration_key, task.label)]
    return [(field.shown(task), field.shown(task))]
