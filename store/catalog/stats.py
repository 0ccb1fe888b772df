"""Tasks grouped by configuration, prompt or model."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from slowtui.store.formats.slow_thinker.stored import Json
from slowtui.store.model.summary import Standing, Summary

GROUPINGS = ("configuration", "prompt", "model")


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
        """From each task's figure, and the number of calls that it lacks."""
        known = [(figure, lacking) for figure, lacking in totals if figure is not None]
        if not known:
            return Spread()
        figures, partial = [figure for figure, _ in known], sum(bool(n) for _, n in known)
        return Spread(median(figures), min(figures), max(figures), len(known), partial)


@dataclass(frozen=True)
class Group:
    by: str
    key: str
    name: str
    tasks: list[Summary]

    @cached_property
    def completed(self) -> int:
        return sum(task.state == "complete" for task in self.tasks)

    @cached_property
    def tokens(self) -> Spread:
        return Spread.of((task.totals.tokens, task.totals.unreported) for task in self.tasks)

    @cached_property
    def cost(self) -> Spread:
        return Spread.of((task.totals.cost, task.totals.unpriced) for task in self.tasks)

    @cached_property
    def seconds(self) -> Spread:
        return Spread.of((task.totals.wall_seconds, 0) for task in self.tasks)

    @cached_property
    def standing(self) -> Standing:
        details = (task.details for task in self.tasks if task.details)
        own = [s[1:] for d in details for s in d.standings if s.model == self.key]
        return Standing(self.key, *map(sum, zip(*own, strict=True)))

    def as_json(self) -> Json:
        row = {
            "group": self.name,
            "key": self.key or None,
            "tasks": len(self.tasks),
            "completed": self.completed,
            "total_tokens": self.tokens._asdict(),
            "cost_usd": self.cost._asdict(),
            "duration_seconds": self.seconds._asdict(),
        }
        return row | self.standing._asdict() if self.by == "model" else row


def group_tasks(summaries: Iterable[Summary], by: str) -> list[Group]:
    """The largest group first. By model, a task belongs to each model in its council."""
    members = defaultdict(list)
    names: dict[str, str] = {}
    for task in summaries:
        for key, name in _memberships(task, by):
            members[key].append(task)
            names[key] = name or names.get(key) or key or f"unknown {by}"
    # One label may have been given to several configurations, or one name to several prompts.
    uses = Counter(names.values())
    groups = [
        Group(by, key, f"{name} ({key[:6]})" if uses[name] > 1 else name, members[key])
        for key, name in names.items()
    ]
    return sorted(groups, key=lambda group: (-len(group.tasks), group.name))


def _memberships(task: Summary, by: str) -> list[tuple[str, str]]:
    if by == "model":
        return [(model, model) for model in task.models or [""]]
    if by == "prompt":
        return [(task.prompt_key, task.prompt_name)]
    return [(task.configuration_key, task.label)]
