"""What each round changes, costs and gets right, across runs.

Every round of a series is of the same runs. Otherwise a late round would differ from an early
one merely by who reaches it, and it is the hard questions that are debated longest.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.stats import Spread
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.derive.behaviour import RoundFacts
from slowtui.store.derive.usage import known_mean
from slowtui.store.model.call import Totals
from slowtui.store.model.summary import Summary
from slowtui.store.questions.compare_figures import separate_groups
from slowtui.store.questions.estimates import Estimate, Pair, rate_gap
from slowtui.store.sources.collection import Task

Figure = Callable[[RoundFacts], float | None]


class RunRound(NamedTuple):
    """One run, as it stood after a round."""

    task: Summary
    facts: RoundFacts
    spent: Totals | None
    """None if it did not hold the round, having stopped before."""


@dataclass(frozen=True)
class RoundTrend:
    """One round, over all the runs of a series."""

    round: int
    runs: Sequence[RunRound]

    @property
    def tasks(self) -> list[Summary]:
        return [run.task for run in self.runs]

    @property
    def stopped(self) -> int:
        return sum(run.spent is None for run in self.runs)

    @cached_property
    def votes(self) -> dict[str, list[float]]:
        """For each prompt with a truth, 1 for each run whose vote is right, and 0 for the rest."""
        return self._by_prompt(lambda facts: facts.vote_right)

    @property
    def cost(self) -> Spread:
        return Spread.of((spent.cost, spent.unpriced) for *_, spent in self.runs if spent)

    @property
    def tokens(self) -> Spread:
        return Spread.of((spent.tokens, spent.unreported) for *_, spent in self.runs if spent)

    def share(self, figure: Figure) -> float | None:
        """The mean over prompts, so that one with more repeats weighs no more."""
        return known_mean(map(fmean, self._by_prompt(figure).values()))

    def total(self, figure: Figure) -> float | None:
        """The sum over the runs that have the figure, or None if none has."""
        known = [value for run in self.runs if (value := figure(run.facts)) is not None]
        return sum(known) if known else None

    def _by_prompt(self, figure: Figure) -> dict[str, list[float]]:
        values = defaultdict(list)
        for run in self.runs:
            if (value := figure(run.facts)) is not None:
                values[run.task.prompt_key].append(value)
        return dict(values)


class VoteChange(NamedTuple):
    """The last round's vote against the first's, prompt by prompt."""

    gained: int
    lost: int
    gap: Estimate


class Series(NamedTuple):
    """The rounds of one group of runs."""

    name: str
    trends: list[RoundTrend]

    def vote_change(self) -> VoteChange | None:
        """None without a truth, or a second round."""
        first, last = self.trends[0].votes, self.trends[-1].votes
        pairs = [Pair(prompt, last[prompt], first[prompt]) for prompt in first if prompt in last]
        if not pairs or len(self.trends) < 2:
            return None
        gained = sum(fmean(after) > fmean(before) for _, after, before in pairs)
        lost = sum(fmean(after) < fmean(before) for _, after, before in pairs)
        return VoteChange(gained, lost, rate_gap(pairs))


def has_whole_rounds(task: Summary) -> bool:
    """A run that broke off has half a round. A debate that ended undecided has whole ones."""
    undecided = task.state == "failed" and not task.format.has_plans
    return task.state == "complete" or undecided


def round_series(tasks: Sequence[Task], by: Field) -> Iterator[Series]:
    """One for each group, or several if its runs are unlike. Every task must have a round."""
    by_id = {task.summary.task_id: task for task in tasks}
    for group in separate_groups((task.summary for task in tasks), by):
        parts = _by_length_and_truth([by_id[task.task_id] for task in group.tasks])
        lengths, truths = map(set, zip(*parts, strict=True))
        for (length, has_truth), runs in sorted(parts.items()):
            marks = [plural(length, "round")] if len(lengths) > 1 else []
            if not has_truth and len(truths) > 1:
                marks.append("no truth")
            yield Series(
                f"{group.name} ({', '.join(marks)})" if marks else group.name, _trends(runs)
            )


def _by_length_and_truth(tasks: Sequence[Task]) -> dict[tuple[int, bool], list[Task]]:
    """A run's length is that of the longest in its configuration, as it may have stopped early."""
    lengths: dict[str, int] = defaultdict(int)
    for task in tasks:
        key = task.summary.configuration_key
        lengths[key] = max(lengths[key], len(task.rows["rounds"]))
    parts = defaultdict(list)
    for task in tasks:
        has_truth = RoundFacts._make(task.rows["rounds"][0]).scored > 0
        parts[lengths[task.summary.configuration_key], has_truth].append(task)
    return dict(parts)


def _trends(tasks: Sequence[Task]) -> list[RoundTrend]:
    numbers = sorted({RoundFacts._make(row).round for task in tasks for row in task.rows["rounds"]})
    by_round = zip(*(_run_rounds(task, numbers) for task in tasks), strict=True)
    return list(map(RoundTrend, numbers, by_round))


def _run_rounds(task: Task, numbers: Sequence[int]) -> Iterator[RunRound]:
    """A run that stopped early, as when its agents agreed, stands as it ended."""
    held = {facts.round: facts for facts in map(RoundFacts._make, task.rows["rounds"])}
    stages = {part.name: part.totals for part in subtotals_of(task.rows["by_stage"])}
    latest = held[min(held)]
    for number in numbers:
        if number in held:
            latest = held[number]
            yield RunRound(task.summary, latest, stages.get(f"round {number}", Totals()))
        else:
            yield RunRound(task.summary, latest.unchanged(), None)
