"""The metric against what a council costs."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog import tables
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.model.call import Totals
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Axis,
    Plot,
    Point,
    Toned,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_common import CommonPrompts
from slowtui.store.questions.compare_setup import (
    METRIC,
    clearest_first,
    comparison_of,
    letter,
    unanswered,
    unanswered_cell,
)
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import FieldPair, spelled
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm
from slowtui.store.questions.question import (
    BY,
    Answer,
    Study,
)

Spent = dict[tuple[str, bool], Totals]
"""By a task's id, and whether it is the analyst's part."""


class GroupCost(NamedTuple):
    """A group on the prompts in common, and the mean cost of one of those tasks."""

    letter: str
    arm: Arm
    council: float | None
    analyst: float | None

    @property
    def mean(self) -> float | None:
        return self.arm.mean and self.arm.mean.mean


def _spent(study: Study) -> Spent:
    return {
        (task.summary.task_id, part.by_analyst): part.totals
        for task in study.tasks
        for part in subtotals_of(task.rows[tables.SUBTOTALS["task"]])
    }


def _costs(study: Study, arms: Sequence[Arm], common: CommonPrompts) -> list[GroupCost]:
    """Prompts differ more than groups do, so it is fair to take only those in common."""
    costs, spent = [], study.once(_spent)
    for number, arm in enumerate(map(common.held, arms)):
        council, analyst = (_mean_cost(arm, spent, by_analyst=side) for side in (False, True))
        costs.append(GroupCost(letter(number), arm, council, analyst))
    return costs


def price_of_the_clearest(study: Study) -> Iterator[Toned]:
    """What the clearest difference costs. The costs are of all tasks, so it must be of all too."""
    comparison, _ = study.once(comparison_of)
    claimed = [c for c in comparison.contrasts if c.is_claimed and not c.matching.matched_on]
    if not claimed or study.scope[METRIC].name == "cost" or isinstance(study.scope[BY], FieldPair):
        return
    arm = min(claimed, key=clearest_first).arm
    pair = arm, comparison.baseline
    own, base = (cost.council for cost in _costs(study, pair, CommonPrompts.of(pair)))
    if own is not None and base is not None:
        prices = f"{units.dollars(own)} a task, against {units.dollars(base)}"
        yield Toned(
            f"The council of {spelled(arm.group, study.scope[BY])} costs an estimated {prices}."
        )


def cost_answer(study: Study) -> Answer:
    comparison, written = study.once(comparison_of)
    metric = study.scope[METRIC]
    common = CommonPrompts.of(comparison.arms)
    has_usage = any(task.format.has_usage for task in study.summaries)
    costs = _costs(study, comparison.arms, common) if has_usage else []
    title = "Against the council's cost"
    if any(len(arm.means) > len(common.keys) for arm in common.kept):
        title += f", on the {plural(len(common.keys), 'prompt')} in common"
    dollars = partial(cells.figure, unit=units.dollars)
    figures: list[Figure[GroupCost]] = [
        shown("", lambda cost: cells.name(cost.letter, "strong")),
        name(study.scope[BY].name, "group", lambda cost: cost.arm.group.name),
        figure(
            "mean",
            "mean",
            lambda cost: cost.mean,
            partial(cells.figure, unit=written.negative_or_not),
        ),
        shown("95% interval", lambda cost: cells.span(cost.arm.mean, written.negative_or_not)),
        figure("council", "council_cost_usd", lambda cost: cost.council, dollars),
        figure("analyst", "analyst_cost_usd", lambda cost: cost.analyst, dollars),
        shown("no answer", lambda cost: unanswered_cell(cost.arm.used, metric)),
        recorded("unanswered", lambda cost: unanswered(cost.arm.used)),
        recorded("low", lambda cost: cost.arm.mean and cost.arm.mean.low),
        recorded("high", lambda cost: cost.arm.mean and cost.arm.mean.high),
    ]
    grid = tabulate(
        title,
        figures,
        costs,
        lambda cost: (cost.arm.group.name, cost.arm.group.tasks),
        plot=_plot(costs, metric, written),
        task_count=sum(len(cost.arm.used) for cost in costs),
        note="Costs are estimates for one task, averaged as the metric is. "
        "A group has none if any of its tasks has a call with no price. "
        "A line is the mean's 95% interval. Lines may overlap though the paired gap is clear.",
    )
    if not costs:
        return Answer([Toned("These tasks record no costs.", "warning")], grid)
    left_out = cells.left_out(comparison.left_out, len(study.tasks))
    limits = common.findings({arm: spelled(arm.group, study.scope[BY]) for arm in comparison.arms})
    return Answer([*price_of_the_clearest(study), *limits, *left_out], grid)


def _mean_cost(arm: Arm, spent: Spent, *, by_analyst: bool) -> float | None:
    """Over the completed tasks. One with no analysis has no say in what an analysis costs."""
    means = []
    for tasks in arm.by_prompt.values():
        completed = [(task.task_id, by_analyst) for task in tasks if task.state == "complete"]
        parts = [spent[key] for key in completed if key in spent]
        if any(part.cost is None or part.unpriced for part in parts):
            return None
        if parts:
            means.append(fmean(part.cost or 0 for part in parts))
    return fmean(means) if means else None


def _plot(costs: Sequence[GroupCost], metric: Field, written: MetricUnits) -> Plot | None:
    points = [
        Point(cost.letter, cost.council, found.mean, found.low, found.high)
        for cost in costs
        if cost.council is not None and (found := cost.arm.mean)
    ]
    if not points:
        return None
    dearest = max(point.x for point in points)
    ends = [end for point in points for end in (point.y, point.low, point.high) if end is not None]
    low, high = min(ends), max(ends)
    x = Axis("council's cost per task", 0, dearest, units.dollars(0), units.dollars(dearest))
    y = Axis(metric.name, low, high, written.negative_or_not(low), written.negative_or_not(high))
    return Plot(x, y, points)
