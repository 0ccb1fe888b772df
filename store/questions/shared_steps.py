"""The steps that the plans of several tasks share. All is an estimate, as it rests on matching.

It is costly, and belongs to no single task. So one task of a set holds the result in the cache,
under a hash of all the plans. Only numbers are kept, and never a plan's words.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.ids import content_id
from slowtui.store.catalog.cache import Cache, Entry
from slowtui.store.catalog.table import Table
from slowtui.store.derive.steps.matching import Matcher
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.sources.collection import Task


class PlanRow(NamedTuple):
    title: str
    description: str


def _plan_rows(run: Run) -> Iterator[PlanRow]:
    return (PlanRow(step.title, step.description) for step in run.outcome.steps)


PLAN = Table("plan", PlanRow, _plan_rows, reads_steps=True)


class _Matched(NamedTuple):
    numbers: str
    """As JSON, a list for each plan. Steps that are the same have the same number."""
    overlap: float


_MATCHED = Table("matched_plans", _Matched, iter)


@dataclass(eq=False)
class SharedStep:
    """A step followed across plans, in the wording of the first that has it."""

    step: PlanRow
    tasks: list[Summary] = field(default_factory=list)


@dataclass(frozen=True)
class SharedSteps:
    plans: list[Summary]
    """The tasks that have a plan."""
    steps: list[SharedStep]
    """The most widely shared first."""
    overlap: float
    """The share of steps that two plans have in common, as a mean over all pairs."""

    @cached_property
    def reaches(self) -> Counter[str]:
        return Counter(map(self.reach, self.steps))

    def reach(self, step: SharedStep) -> str:
        """In how many of the plans a step is: all, most, some or one."""
        if len(step.tasks) == len(self.plans):
            return "all"
        if len(step.tasks) == 1:
            return "one"
        return "most" if 2 * len(step.tasks) > len(self.plans) else "some"


def shared_steps(tasks: Sequence[Task], caches: Sequence[Cache]) -> SharedSteps | None:
    """None with fewer than two plans. It is for the caller to save the caches."""
    planned = [task for task in tasks if task.rows[PLAN]]
    if len(planned) < 2:
        return None
    matched = _cached_or_matched(planned, caches)
    steps: list[SharedStep] = []
    for task, numbers in zip(planned, json.loads(matched.numbers), strict=True):
        for step, number in zip(task.rows[PLAN], numbers, strict=True):
            if number == len(steps):
                steps.append(SharedStep(step))
            steps[number].tasks.append(task.summary)
    steps.sort(key=lambda each: -len(each.tasks))
    return SharedSteps([task.summary for task in planned], steps, matched.overlap)


def _cached_or_matched(tasks: Sequence[Task], caches: Sequence[Cache]) -> _Matched:
    plans = [task.rows[PLAN] for task in tasks]
    # The oldest task of a source holds it. A database goes first, so that nothing of one is saved.
    oldest = {caches[task.summary.origin]: task.summary for task in tasks}
    cache = min(oldest, key=lambda cache: cache.is_on_disk(_MATCHED))
    of_plans = content_id([list(map(tuple, plan)) for plan in plans])
    key, stamp = oldest[cache].key, f"{oldest[cache].stamp} {of_plans}"
    entry = cache.get(_MATCHED, [key]).get(key)
    if entry is None or entry.stamp != stamp:
        entry = Entry(stamp, [_match(plans)])
        cache.put(_MATCHED, {key: entry})
    matched: _Matched = entry.rows[0]
    return matched


def _match(plans: Sequence[Sequence[PlanRow]]) -> _Matched:
    """Each plan is matched with all the steps that came before. A weak match does not count."""
    matcher = Matcher(chain.from_iterable(plans))
    known: list[PlanRow] = []
    numbers = []
    for plan in plans:
        same = {m.after: m.before for m in matcher.match(known, plan) if not m.uncertain}
        for position, step in enumerate(plan):
            if position not in same:
                same[position] = len(known)
                known.append(step)
        numbers.append([same[position] for position in range(len(plan))])
    pairs = combinations(map(set, numbers), 2)
    overlap = fmean(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs)
    return _Matched(json.dumps(numbers), overlap)
