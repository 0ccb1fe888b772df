"""Groups of runs compared on one metric, prompt by prompt.

Repeats of a prompt are not independent, so they are averaged first. Prompts differ far more than
configurations do, so a difference is always between two means of the same prompt.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from slowtui.store.catalog.fields import Field, as_number
from slowtui.store.catalog.filters import FilterError
from slowtui.store.catalog.stats import Group, group_tasks
from slowtui.store.experiment.estimates import Estimate, estimate, holm
from slowtui.store.model.summary import Summary

RATES = ("correct", "overlap")
"""The metrics that lie between 0 and 1."""
_VERDICTS = ("correct",)
"""The built-in metrics that do not grow as a run goes on, and so count in any run that has them."""


@dataclass(frozen=True, eq=False)
class Arm:
    """One group, and its runs that have the metric."""

    group: Group
    metric: Field
    by_prompt: dict[str, list[Summary]]

    @cached_property
    def means(self) -> dict[str, float]:
        """The mean of each prompt's runs, by prompt key."""
        return {key: fmean(map(self.metric.value, runs)) for key, runs in self.by_prompt.items()}

    @cached_property
    def mean(self) -> Estimate | None:
        """The mean of its prompts' means, so that a prompt with more repeats weighs no more."""
        if not self.means:
            return None
        found = estimate(list(self.means.values()))
        return found.within(*_range_of(self.metric))

    @property
    def used(self) -> list[Summary]:
        return [task for runs in self.by_prompt.values() for task in runs]

    @property
    def failed(self) -> int:
        return sum(task.state == "failed" for task in self.group.tasks)

    def on(self, prompts: Iterable[str]) -> "Arm":
        """The same arm, with only these of its prompts."""
        return Arm(self.group, self.metric, {key: self.by_prompt[key] for key in prompts})

    def shared_prompts(self, other: "Arm") -> list[str]:
        return [key for key in self.by_prompt if key in other.by_prompt]


@dataclass(frozen=True)
class Contrast:
    """An arm against the baseline. The difference is None for itself, and with no shared prompt."""

    arm: Arm
    difference: Estimate | None = None
    p_adjusted: float | None = None


@dataclass(frozen=True)
class GroupComparison:
    contrasts: list[Contrast]
    """The baseline's comes first."""
    left_out: Counter[str]
    """How many runs take no part, by the reason."""

    @property
    def baseline(self) -> Arm:
        return self.contrasts[0].arm

    @property
    def tests(self) -> int:
        return sum(contrast.p_adjusted is not None for contrast in self.contrasts)


def is_rate(metric: Field) -> bool:
    return metric.name in RATES or metric.name.startswith("tag.")


def compare_groups(
    tasks: Sequence[Summary], metric: Field, by: Field, baseline: str | None = None
) -> GroupComparison:
    """`baseline` is a group's name. By default it is the one with the most pairs."""
    if metric.units is None:
        raise FilterError(f"{metric.name} is not a number, so it cannot be a metric.")
    left_out: Counter[str] = Counter()
    arms = []
    for group in separate_groups(tasks, by):
        if group.key:
            arms.append(_arm(group, metric, left_out))
        else:
            left_out[f"no {by.name}"] += len(group.tasks)
    if not arms:
        return GroupComparison([], left_out)

    first = _usual_baseline(arms) if baseline is None else _named(arms, baseline)
    others = [arm for arm in arms if arm is not first]
    others.sort(key=lambda arm: not arm.shared_prompts(first))
    differences = [_difference(arm, first) for arm in others]
    adjusted = holm([difference and difference.p_value for difference in differences])
    contrasts = map(Contrast, others, differences, adjusted)
    return GroupComparison([Contrast(first), *contrasts], left_out)


def separate_groups(tasks: Iterable[Summary], by: Field) -> list[Group]:
    """Groups that share no run, in an order that does not depend on their sizes.

    A run has several models, and may have several tags. Here its whole set is its group.
    """
    whole = replace(by, name=f"{by.name}s") if by.name in ("model", "tag") else by
    groups = group_tasks(tasks, whole)
    return groups if by.units is not None else sorted(groups, key=lambda group: group.name)


def _range_of(metric: Field) -> tuple[float, float]:
    if is_rate(metric):
        return 0, 1
    return (1, 5) if metric.name == "rating" else (-math.inf, math.inf)


def _arm(group: Group, metric: Field, left_out: Counter[str]) -> Arm:
    by_prompt = defaultdict(list)
    for task in group.tasks:
        if reason := _why_left_out(task, metric):
            left_out[reason] += 1
        else:
            by_prompt[task.prompt_key].append(task)
    return Arm(group, metric, dict(by_prompt))


def _why_left_out(task: Summary, metric: Field) -> str:
    """A run that stopped early has spent less, and that must not pass for a saving."""
    value = metric.value(task)
    grows = not (metric.is_stored or metric.from_review or metric.name in _VERDICTS)
    if task.state != "complete" and (grows or value is None):
        return task.state
    if value is None:
        return f"no {metric.name}"
    if as_number(value) is None or not math.isfinite(value):
        return f"{metric.name} is not a number"
    if metric.is_partial(task):
        return f"{metric.name} lacks some calls"
    return "" if task.prompt_key else "unknown prompt"


def _usual_baseline(arms: list[Arm]) -> Arm:
    holders = defaultdict(list)
    for arm in arms:
        for key in arm.by_prompt:
            holders[key].append(arm)

    def reach(arm: Arm) -> tuple[int, int]:
        return sum(len(holders[key]) - 1 for key in arm.by_prompt), len(arm.by_prompt)

    return max(arms, key=reach)


def _named(arms: list[Arm], name: str) -> Arm:
    """The group of that name, or the only one whose name holds it."""
    exact = [arm for arm in arms if name in (arm.group.name, arm.group.key)]
    found = exact or [arm for arm in arms if name.casefold() in arm.group.name.casefold()]
    if len(found) != 1:
        names = ", ".join(arm.group.name for arm in (found or arms)[:20])
        raise FilterError(f"The baseline “{name}” names {len(found)} groups. Choose from {names}.")
    return found[0]


def _difference(arm: Arm, baseline: Arm) -> Estimate | None:
    pairs = [(arm.means[key], baseline.means[key]) for key in arm.shared_prompts(baseline)]
    if not pairs:
        return None
    scale = max(abs(mean) for pair in pairs for mean in pair)
    found = estimate([own - base for own, base in pairs], scale=scale)
    lowest, highest = _range_of(arm.metric)
    return found.within(lowest - highest, highest - lowest)
