"""What each round changes, costs and gets right, across runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slowtui.store.catalog.stats import Spread
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.collection import Task
from slowtui.store.derive.conduct import RoundFacts
from slowtui.store.derive.usage import known_mean
from slowtui.store.model.summary import Summary
from slowtui.store.model.totals import Totals


@dataclass(frozen=True)
class RoundTrend:
    """One round, over the runs that reached it. Shares are means of runs, and counts are sums."""

    round: int
    tasks: list[Summary]
    changed: float | None
    overlap: float | None
    agreement: float | None
    cost: Spread
    tokens: Spread
    scored: int
    right: int
    right_to_wrong: int
    wrong_to_right: int

    @property
    def accuracy(self) -> float | None:
        return self.right / self.scored if self.scored else None


def has_whole_rounds(task: Summary) -> bool:
    """A run that broke off has half a round. A debate that ended undecided has whole ones."""
    undecided = task.state == "failed" and not task.format.has_plans
    return task.state == "complete" or undecided


def round_trends(tasks: Iterable[Task]) -> list[RoundTrend]:
    by_round = defaultdict(list)
    for task in tasks:
        stages = {part.name: part.totals for part in subtotals_of(task.rows["by_stage"])}
        for facts in map(RoundFacts._make, task.rows["rounds"]):
            spent = stages.get(f"round {facts.round}", Totals())
            by_round[facts.round].append((task.summary, facts, spent))
    return [_trend(number, *zip(*by_round[number], strict=True)) for number in sorted(by_round)]


def _trend(
    number: int, tasks: Sequence[Summary], facts: Sequence[RoundFacts], spent: Sequence[Totals]
) -> RoundTrend:
    return RoundTrend(
        round=number,
        tasks=list(tasks),
        changed=known_mean(each.changed for each in facts),
        overlap=known_mean(each.overlap for each in facts),
        agreement=known_mean(each.agreement for each in facts),
        cost=Spread.of((totals.cost, totals.unpriced) for totals in spent),
        tokens=Spread.of((totals.tokens, totals.unreported) for totals in spent),
        scored=sum(each.scored for each in facts),
        right=sum(each.right for each in facts),
        right_to_wrong=sum(each.right_to_wrong for each in facts),
        wrong_to_right=sum(each.wrong_to_right for each in facts),
    )
