"""Groups of like tasks, round by round, which every view of the rounds starts from.

Every round of a series is of the same tasks. Otherwise a late round would differ from an early
one merely by who reaches it, and it is the hard questions that are debated longest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.table import Table
from slowtui.store.derive import behaviour
from slowtui.store.derive.behaviour import RoundFacts
from slowtui.store.derive.usage import PricedCall, add_up, known_mean, round_calls
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary
from slowtui.store.questions.estimates import Estimate, Pair, rate_gap
from slowtui.store.questions.groups import Spread, has_whole_rounds, separate_groups
from slowtui.store.questions.question import BY, Study
from slowtui.store.sources.collection import Task

Fact = Callable[[RoundFacts], float | None]
FEW_GROUPS = 4
"""With more, an answer begins with all of them together."""


class RoundUsage(NamedTuple):
    """What the calls that proposed in a round took, and how many are missing from each sum."""

    round: int
    cost: float | None = None
    unpriced: int = 0
    tokens: int | None = None
    unreported: int = 0


def _usage_rows(calls: Sequence[PricedCall]) -> Iterator[RoundUsage]:
    for number in {call.round for call in calls if call.round is not None}:
        spent = add_up(round_calls(calls, number))
        yield RoundUsage(number, spent.cost, spent.unpriced, spent.tokens, spent.unreported)


USAGE = Table("round_usage", RoundUsage, _usage_rows, Depth.USAGE, of_calls=True)
ROUNDS = Table("rounds", RoundFacts, behaviour.round_facts, reads_steps=True)
OVERLAPS = Table("overlaps", behaviour.PlanOverlap, behaviour.round_overlaps, effort=4)
CONDUCT = Table("conduct", behaviour.Conduct, behaviour.conduct, effort=4)
COPYING = Table("copying", behaviour.Copying, behaviour.copying, effort=4)
FROM_FOLLOWING_STEPS = (ROUNDS, OVERLAPS, CONDUCT, COPYING)
"""Following each step through its task is the costly part, so these are filled together."""


class TaskRound(NamedTuple):
    """One task, as it stood after a round."""

    task: Summary
    facts: RoundFacts
    spent: RoundUsage | None
    """None if it did not hold the round, having stopped before."""
    overlap: float | None
    """None too where the view does not read `OVERLAPS`."""


@dataclass(frozen=True)
class RoundTrend:
    """One round, over all the tasks of a series."""

    series: str
    round: int
    standings: Sequence[TaskRound]

    @property
    def tasks(self) -> list[Summary]:
        return [each.task for each in self.standings]

    @property
    def stopped(self) -> int:
        return sum(each.spent is None for each in self.standings)

    @cached_property
    def votes(self) -> dict[str, list[float]]:
        """For each prompt with a truth, whether each task's vote is correct: 1 or 0."""
        return self._by_prompt(lambda each: each.facts.vote_right)

    @cached_property
    def cost(self) -> Spread:
        return Spread.of((spent.cost, spent.unpriced) for spent in self._spent)

    @cached_property
    def tokens(self) -> Spread:
        return Spread.of((spent.tokens, spent.unreported) for spent in self._spent)

    @property
    def overlap(self) -> float | None:
        return self._mean(lambda each: each.overlap)

    def share(self, fact: Fact) -> float | None:
        return self._mean(lambda each: fact(each.facts))

    def total(self, fact: Fact) -> float | None:
        """The sum over the tasks that have the figure, or None if none has."""
        known = [value for each in self.standings if (value := fact(each.facts)) is not None]
        return sum(known) if known else None

    @property
    def _spent(self) -> list[RoundUsage]:
        return [each.spent for each in self.standings if each.spent]

    def _mean(self, value_of: Callable[[TaskRound], float | None]) -> float | None:
        """The mean over prompts, so that one with more repeats weighs no more."""
        return known_mean(map(fmean, self._by_prompt(value_of).values()))

    def _by_prompt(self, value_of: Callable[[TaskRound], float | None]) -> dict[str, list[float]]:
        values = defaultdict(list)
        for each in self.standings:
            if (value := value_of(each)) is not None:
                values[each.task.prompt_key].append(value)
        return dict(values)


class VoteChange(NamedTuple):
    """The last round's vote against the first's, prompt by prompt."""

    gained: int
    lost: int
    gap: Estimate


class Series(NamedTuple):
    """The rounds of one group of tasks."""

    name: str
    trends: list[RoundTrend]

    @staticmethod
    def of(name: str, tasks: Sequence[Task]) -> "Series":
        numbers = sorted({row.round for task in tasks for row in task.rows[ROUNDS]})
        by_round = zip(*(_task_rounds(task, numbers) for task in tasks), strict=True)
        return Series(name, list(map(partial(RoundTrend, name), numbers, by_round)))

    @property
    def tasks(self) -> list[Summary]:
        return self.trends[0].tasks

    def vote_change(self) -> VoteChange | None:
        """None without a truth, or a second round."""
        first, last = self.trends[0].votes, self.trends[-1].votes
        pairs = [Pair(prompt, last[prompt], first[prompt]) for prompt in first if prompt in last]
        if not pairs or len(self.trends) < 2:
            return None
        gained = sum(fmean(after) > fmean(before) for _, after, before in pairs)
        lost = sum(fmean(after) < fmean(before) for _, after, before in pairs)
        return VoteChange(gained, lost, rate_gap(pairs))


def _series_of(tasks: Sequence[Task], by: Field) -> Iterator[Series]:
    """One for each group, or several if its tasks are unlike. Every task must have a round."""
    by_id = {task.summary.task_id: task for task in tasks}
    for group in separate_groups((task.summary for task in tasks), by):
        parts = _by_length_and_truth([by_id[task.task_id] for task in group.tasks])
        lengths, truths = map(set, zip(*parts, strict=True))
        for (length, has_truth), alike in sorted(parts.items()):
            marks = [plural(length, "round")] if len(lengths) > 1 else []
            if not has_truth and len(truths) > 1:
                marks.append("not scored")
            label = f"{group.name} ({', '.join(marks)})" if marks else group.name
            yield Series.of(label, alike)


def _by_length_and_truth(tasks: Sequence[Task]) -> dict[tuple[int, bool], list[Task]]:
    """A task's length is that of the longest in its configuration, as it may have stopped early."""
    lengths: dict[str, int] = defaultdict(int)
    for task in tasks:
        key = task.summary.configuration_key
        lengths[key] = max(lengths[key], len(task.rows[ROUNDS]))
    parts = defaultdict(list)
    for task in tasks:
        has_truth = task.rows[ROUNDS][0].scored > 0
        parts[lengths[task.summary.configuration_key], has_truth].append(task)
    return dict(parts)


def _task_rounds(task: Task, numbers: Sequence[int]) -> Iterator[TaskRound]:
    """A task that stopped early, as when its agents agreed, stands as it ended."""
    held = {facts.round: facts for facts in task.rows[ROUNDS]}
    spent = {usage.round: usage for usage in task.rows[USAGE]}
    overlaps = dict(task.rows.get(OVERLAPS, ()))
    latest = held[min(held)]
    for number in numbers:
        if number in held:
            latest = facts = held[number]
            usage = spent.get(number, RoundUsage(number))
        else:
            facts, usage = latest.unchanged(), None
        yield TaskRound(task.summary, facts, usage, overlaps.get(latest.round))


def round_series(study: Study) -> tuple[list[Series], Counter[str]]:
    """The series, and how many tasks take no part, by the reason.

    Plans come first, and then the answers that have a truth.
    """
    whole, left_out = [], Counter[str]()
    for task in study.tasks:
        if not has_whole_rounds(task.summary):
            left_out[task.summary.state] += 1
        elif not task.rows[ROUNDS]:
            left_out["no proposals"] += 1
        else:
            whole.append(task)
    found = _series_of(whole, study.scope[BY])
    return sorted(found, key=_rank), left_out


def pools(study: Study, groups: Iterable[Iterable[Summary]]) -> Iterator[tuple[str, list[Task]]]:
    """The tasks of many groups together, under a name that says so. Formats are kept apart."""
    by_id = {task.summary.task_id: task for task in study.tasks}
    by_format: dict[str, list[tuple[int, Task]]] = defaultdict(list)
    for number, group in enumerate(groups):
        for task in group:
            by_format[task.format.name].append((number, by_id[task.task_id]))
    for name, members in by_format.items():
        if (count := len({number for number, _ in members})) > FEW_GROUPS:
            which = f"{count:,} {name} groups" if len(by_format) > 1 else f"{count:,} groups"
            yield f"{which} pooled ({len(members):,} tasks)", [task for _, task in members]


def _rank(series: Series) -> tuple[bool, bool]:
    first = series.trends[0]
    return not first.tasks[0].format.has_plans, not first.votes
