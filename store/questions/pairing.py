"""Groups of tasks compared on one metric, prompt by prompt.

Repeats of a prompt are not independent, so they are averaged first. Prompts differ far more than
configurations do, so a difference is always between two means of the same prompt. Where
something else is unevenly mixed, such as a template, tasks are paired by that too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from slowtui.store.catalog.fields import Field, as_number
from slowtui.store.catalog.filters import FilterError
from slowtui.store.model.summary import Summary
from slowtui.store.questions.conditions import Conditions, Values
from slowtui.store.questions.estimates import (
    FEWEST_UNITS,
    Estimate,
    Pair,
    estimate,
    holm,
    is_significant,
    mean_gap,
    moved_prompts,
    rate_estimate,
    rate_gap,
    smallest_detectable,
)
from slowtui.store.questions.groups import Group, separate_groups

_CHOSEN = 0.01
"""The p below which the shared prompts are taken to have been chosen by their results."""
_UNEVEN = 0.2
"""The p below which a mix is uneven. It is lax, as a miss costs more than a false alarm."""

Tasks = Sequence[Summary]
Doubt = Literal["unlike", "survivors", "selection"]
"""Why a gap may not be the grouping's doing, however small its p."""


class LikeTasks(NamedTuple):
    """Like tasks of one prompt, in a group and in the baseline. Each side has some."""

    prompt: str
    own: Tasks
    base: Tasks


class Matching(NamedTuple):
    matches: list[LikeTasks]
    matched_on: list[str]
    """The conditions that are unevenly mixed, and so were held equal in each match."""
    unlike: list[str]
    """Those that could not be: the sides have too little in common, or it may be a result."""


class Scale(NamedTuple):
    """What values a metric can take."""

    lowest: float = -math.inf
    highest: float = math.inf
    is_binary: bool = False

    @staticmethod
    def of(metric: Field, tasks: Iterable[Summary]) -> "Scale":
        if metric.type == "boolean":
            return Scale(0, 1, is_binary=True)
        if metric.type == "any":  # true and false are stored as 1 and 0
            values = {as_number(metric.value(task)) for task in tasks} - {None}
            return Scale(0, 1, is_binary=True) if values <= {0, 1} else Scale()
        return Scale(*metric.bounds) if metric.bounds else Scale(0)

    @property
    def is_rate(self) -> bool:
        return (self.lowest, self.highest) == (0, 1)

    def mean(self, prompts: Sequence[Sequence[float]]) -> Estimate:
        if self.is_binary:
            return rate_estimate(prompts)
        return estimate(list(map(fmean, prompts))).within(self.lowest, self.highest)

    def gap(self, pairs: Sequence[Pair]) -> Estimate:
        found = rate_gap(pairs) if self.is_binary else mean_gap(pairs)
        return found.within(self.lowest - self.highest, self.highest - self.lowest)


@dataclass(frozen=True, eq=False)
class Arm:
    """One group, and its tasks that have the metric."""

    group: Group
    metric: Field
    scale: Scale
    by_prompt: dict[str, list[Summary]]

    @cached_property
    def means(self) -> dict[str, float]:
        """The mean of each prompt's tasks, by prompt key."""
        return {key: fmean(map(self.metric.value, tasks)) for key, tasks in self.by_prompt.items()}

    @cached_property
    def mean(self) -> Estimate | None:
        """The mean of its prompts' means, so that a prompt with more repeats weighs no more."""
        prompts = [self.values(tasks) for tasks in self.by_prompt.values()]
        return self.scale.mean(prompts) if prompts else None

    @property
    def used(self) -> list[Summary]:
        return [task for tasks in self.by_prompt.values() for task in tasks]

    @property
    def yes(self) -> int | None:
        """For a rate, how many of the used tasks have a 1."""
        return int(sum(self.values(self.used))) if self.scale.is_binary else None

    @property
    def failed(self) -> int:
        return sum(task.state == "failed" for task in self.group.tasks)

    @property
    def lost(self) -> list[Summary]:
        """Its tasks that broke off, and so take no part."""
        tasks = self.group.tasks
        return [t for t in tasks if t.state != "complete" and _why_left_out(t, self.metric)]

    def values(self, tasks: Iterable[Summary]) -> list[float]:
        return [self.metric.value(task) for task in tasks]

    def on(self, prompts: Iterable[str]) -> "Arm":
        """The same arm, with only these of its prompts."""
        return replace(self, by_prompt={key: self.by_prompt[key] for key in prompts})

    def among(self, task_ids: Collection[str]) -> "Arm":
        """The same arm, with only these of its tasks."""
        tasks = [task for task in self.group.tasks if task.task_id in task_ids]
        return _arm(replace(self.group, tasks=tasks), self.metric, self.scale, Counter())


@dataclass(frozen=True)
class Contrast:
    """An arm against the baseline. The difference is None for itself, and with no shared prompt."""

    arm: Arm
    matching: Matching
    difference: Estimate | None = None
    p_adjusted: float | None = None
    paired_means: tuple[float, float] | None = None
    """The arm's and the baseline's, over the paired tasks. The difference is between these."""
    doubts: Sequence[Doubt] = ()
    higher: Sequence[str] = ()
    lower: Sequence[str] = ()
    """The keys of the paired prompts on which the arm is above the baseline, and below it."""
    smallest_detectable: float | None = None

    def tasks_on(self, prompts: Iterable[str]) -> list[Summary]:
        """Both sides' paired tasks of these prompts."""
        wanted = set(prompts)
        matches = (match for match in self.matching.matches if match.prompt in wanted)
        return [task for match in matches for task in (*match.own, *match.base)]

    @property
    def is_claimed(self) -> bool:
        return is_significant(self.p_adjusted) and not self.doubts


@dataclass(frozen=True)
class GroupComparison:
    contrasts: list[Contrast]
    """The baseline's comes first."""
    scale: Scale
    left_out: Counter[str]
    """How many tasks take no part, by the reason."""

    @property
    def arms(self) -> list[Arm]:
        return [contrast.arm for contrast in self.contrasts]

    @property
    def baseline(self) -> Arm:
        return self.contrasts[0].arm

    @property
    def tests(self) -> int:
        return sum(contrast.p_adjusted is not None for contrast in self.contrasts)


def compare_groups(
    tasks: Sequence[Summary],
    metric: Field,
    by: Field,
    conditions: Conditions,
    baseline: str | None = None,
) -> GroupComparison:
    """`baseline` is a group's name. By default it is the one with the most pairs."""
    if metric.units is None:
        raise FilterError(f"{metric.name} is not a number, so it cannot be a metric.")
    left_out: Counter[str] = Counter()
    arms, scale = [], Scale.of(metric, tasks)
    for group in separate_groups(tasks, by):
        if group.key:
            arms.append(_arm(group, metric, scale, left_out))
        else:
            left_out[lacking(by)] += len(group.tasks)
    if not arms:
        return GroupComparison([], scale, left_out)

    first = _usual_baseline(arms) if baseline is None else _named(arms, baseline)
    others = [_contrast(arm, first, conditions) for arm in arms if arm is not first]
    others.sort(key=lambda contrast: contrast.difference is None)
    adjusted = holm([each.difference and each.difference.p_value for each in others])
    others = [replace(each, p_adjusted=p) for each, p in zip(others, adjusted, strict=True)]
    return GroupComparison([Contrast(first, Matching([], [], [])), *others], scale, left_out)


def _arm(group: Group, metric: Field, scale: Scale, left_out: Counter[str]) -> Arm:
    by_prompt = defaultdict(list)
    for task in group.tasks:
        if reason := _why_left_out(task, metric):
            left_out[reason] += 1
        else:
            by_prompt[task.prompt_key].append(task)
    return Arm(group, metric, scale, dict(by_prompt))


def _why_left_out(task: Summary, metric: Field) -> str:
    """A task that stopped early has spent less, and that must not pass for a saving."""
    value = metric.value(task)
    if task.state != "complete" and (metric.grows or value is None):
        return task.state
    if value is None:
        return lacking(metric)
    if as_number(value) is None or not math.isfinite(value):
        return f"{metric.name} is not a number"
    if metric.is_partial(task):
        return f"{metric.name} lacks some calls"
    return "" if task.prompt_key else "unknown prompt"


def lacking(field: Field) -> str:
    """What to say of a task without the field. "No correct" would read as incorrect."""
    return "not scored" if field.name == "correct" else f"no {field.name}"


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


def _contrast(arm: Arm, baseline: Arm, conditions: Conditions) -> Contrast:
    matching = _match_tasks(arm.by_prompt, baseline.by_prompt, conditions)
    pairs = [Pair(key, arm.values(own), arm.values(base)) for key, own, base in matching.matches]
    if not pairs:
        return Contrast(arm, matching)
    found = arm.scale.gap(pairs)
    sharing = Counter(pair.prompt for pair in pairs)
    weights = [1 / sharing[pair.prompt] for pair in pairs]
    own_mean = fmean([fmean(pair.own) for pair in pairs], weights)
    base_mean = fmean([fmean(pair.base) for pair in pairs], weights)

    doubts: list[Doubt] = ["unlike"] if matching.unlike else []
    if is_significant(found.p_value):
        if _rests_on_survivors(arm, baseline, pairs, found.mean):
            doubts.append("survivors")
        higher, lower = (arm, baseline) if found.mean > 0 else (baseline, arm)
        if _were_chosen(lower, higher, "less") or _were_chosen(higher, lower, "greater"):
            doubts.append("selection")
    above, below = moved_prompts(pairs)
    return Contrast(
        arm,
        matching,
        found,
        paired_means=(own_mean, base_mean),
        doubts=doubts,
        higher=above,
        lower=below,
        smallest_detectable=smallest_detectable(pairs),
    )


def _match_tasks(
    own: Mapping[str, Tasks], base: Mapping[str, Tasks], among: Conditions
) -> Matching:
    """`own` and `base` hold each side's tasks by prompt key."""
    matches = [
        LikeTasks(prompt, tasks, base[prompt]) for prompt, tasks in own.items() if prompt in base
    ]
    fewest = min(len(matches), FEWEST_UNITS)
    matched_on: list[str] = []
    # Holding one condition equal leaves tasks out, which can even out another, or unsettle it.
    while True:
        uneven = [name for name, each in among.items() if _is_uneven(each.values, matches)]
        for name in uneven:
            narrower = _holding_equal(among[name].values, matches)
            if among[name].is_planned and len({match.prompt for match in narrower}) >= fewest:
                matches = narrower
                matched_on.append(name)
                break
        else:
            return Matching(matches, matched_on, uneven)


def _is_uneven(values: Values, matches: Sequence[LikeTasks]) -> bool:
    """Whether a value leans to one side. What falls at random, as a host may, is only noise."""
    leads = defaultdict(list)
    for _, *sides in matches:
        own, base = (Counter(values.get(task.task_id) for task in side) for side in sides)
        for value in own.keys() | base.keys():
            if lead := own[value] / own.total() - base[value] / base.total():
                leads[value].append(lead)
    return any(
        min(each) > 0 or max(each) < 0 or (estimate(each).p_value or 0) * len(leads) < _UNEVEN
        for each in leads.values()
    )


def _holding_equal(values: Values, matches: Sequence[LikeTasks]) -> list[LikeTasks]:
    narrower = []
    for prompt, own, base in matches:
        for value in dict.fromkeys(values.get(task.task_id) for task in own):
            sides = [[r for r in side if values.get(r.task_id) == value] for side in (own, base)]
            if all(sides):
                narrower.append(LikeTasks(prompt, *sides))
    return narrower


def _rests_on_survivors(arm: Arm, baseline: Arm, pairs: Sequence[Pair], gap: float) -> bool:
    """Whether the gap would go, had the tasks that one side lost beyond the other gone against it.

    Each is put as far from the other side as any pair's two sides are, and no further than the
    metric goes. Losses at the rate that both sides have are taken to affect both alike.
    """
    lost = {
        side: [task for task in side.lost if task.prompt_key in other.by_prompt]
        for side, other in ((arm, baseline), (baseline, arm))
    }
    kept = {arm: sum(len(p.own) for p in pairs), baseline: sum(len(p.base) for p in pairs)}
    other, side = sorted(lost, key=lambda each: len(lost[each]) / kept[each])
    excess = len(lost[side]) - round(kept[side] * len(lost[other]) / kept[other])
    if not excess:
        return False

    scale = arm.scale
    widest = 1 if scale.is_binary else max(abs(fmean(p.own) - fmean(p.base)) for p in pairs)
    against = math.copysign(widest, -gap if side is arm else gap)
    whole = list(pairs)
    position = {pair.prompt: number for number, pair in enumerate(whole)}
    for task in lost[side][:excess]:
        key = task.prompt_key
        value = min(max(other.means[key] + against, scale.lowest), scale.highest)
        if key not in position:
            rivals = other.values(other.by_prompt[key])
            position[key] = len(whole)
            whole.append(Pair(key, [], rivals) if side is arm else Pair(key, rivals, []))
        _, own, base = whole[position[key]]
        whole[position[key]] = (
            Pair(key, [*own, value], base) if side is arm else Pair(key, own, [*base, value])
        )
    found = scale.gap(whole)
    return not (is_significant(found.p_value) and found.mean * gap > 0)


def _were_chosen(arm: Arm, other: Arm, direction: Literal["less", "greater"]) -> bool:
    """Whether the other group ran only those prompts where this one is unusually low, or high.

    A second try at the prompts that failed does better by chance alone.
    """
    tried = {task.prompt_key for task in other.group.tasks}
    shared = [mean for key, mean in arm.means.items() if key in tried]
    rest = [mean for key, mean in arm.means.items() if key not in tried]
    if not rest:
        return False

    from scipy.stats import mannwhitneyu  # it takes half a second, and is seldom needed

    return bool(mannwhitneyu(shared, rest, alternative=direction).pvalue < _CHOSEN)
