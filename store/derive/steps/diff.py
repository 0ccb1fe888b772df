"""Two plans aligned step by step. Which steps correspond is an estimate: see `matching`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from slowtui.store.base.jsontext import Json
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.derive.steps.matching import Match, match_steps, wording
from slowtui.store.model.records import Step

StepFate = Literal["same", "changed", "added", "dropped"]


@dataclass(frozen=True)
class StepChange:
    before: int | None
    after: int | None
    score: float | None = None
    ways: tuple[str, ...] = ()
    """Any of reworded, moved and rewired."""
    uncertain: bool = False
    """Whether the two steps are only weakly alike, and so may be different steps."""

    @property
    def change(self) -> StepFate:
        if self.before is None or self.after is None:
            return "added" if self.before is None else "dropped"
        return "changed" if self.ways else "same"


@dataclass(frozen=True, eq=False)
class Diff:
    before: Sequence[Step]
    after: Sequence[Step]
    matches: Sequence[Match]

    @cached_property
    def changes(self) -> list[StepChange]:
        """They are in the later plan's order, each dropped step after the step that it followed."""
        return _changes(self)

    @cached_property
    def needs(self) -> tuple[list[list[int]], list[list[int]]]:
        """For each step of each plan, the positions of the steps that it needs."""
        return dependencies(self.before), dependencies(self.after)

    def count(self, change: StepFate) -> int:
        return sum(step.change == change for step in self.changes)

    def steps_of(self, change: StepChange) -> tuple[Step | None, Step | None]:
        return (
            None if change.before is None else self.before[change.before],
            None if change.after is None else self.after[change.after],
        )

    def as_json(self) -> list[Json]:
        return [
            {
                "change": change.change,
                "before": old.id if old else None,
                "after": new.id if new else None,
                "score": None if change.score is None else round(change.score, 3),
                "ways": list(change.ways),
                "uncertain": change.uncertain,
                "title": next(step.title for step in (new, old) if step),
            }
            for change in self.changes
            for old, new in [self.steps_of(change)]
        ]


def diff_steps(before: Sequence[Step], after: Sequence[Step]) -> Diff:
    return Diff(before, after, match_steps(before, after))


def _changes(diff: Diff) -> list[StepChange]:
    before, after = diff.before, diff.after
    matches = {match.after: match for match in diff.matches}
    became = {match.before: match.after for match in matches.values()}
    kept = list(became)
    in_place = {kept[position] for position in longest_increasing(kept)}  # the others moved
    old_needs, new_needs = diff.needs

    dropped_after: dict[int | None, list[StepChange]] = defaultdict(list)
    anchor = None
    for old in range(len(before)):
        if old in in_place:
            anchor = became[old]
        elif old not in became:
            dropped_after[anchor].append(StepChange(old, None))

    changes = dropped_after[None]
    for new, step in enumerate(after):
        if match := matches.get(new):
            old = match.before
            ways = {
                "reworded": wording(before[old]) != wording(step),
                "moved": old not in in_place,
                "rewired": {became.get(need) for need in old_needs[old]} != set(new_needs[new]),
            }
            changes.append(
                StepChange(old, new, match.score, tuple(filter(ways.get, ways)), match.uncertain)
            )
        else:
            changes.append(StepChange(None, new))
        changes += dropped_after[new]
    return changes


def longest_increasing(values: Sequence[int]) -> list[int]:
    """The positions of the most values that are in increasing order."""
    ends: list[int] = []  # where the best run of each length ends
    previous: list[int | None] = []
    for position, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [position]
    run, last = [], ends[-1] if ends else None
    while last is not None:
        run.append(last)
        last = previous[last]
    return run[::-1]
