"""Two more views of a comparison: each prompt, and the metric against the cost."""

from collections.abc import Sequence
from statistics import fmean
from string import ascii_letters

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.stats import group_tasks
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.derive.usage import known_sum
from slowtui.store.model.call import Totals
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.sheet import (
    Axis,
    Cell,
    Column,
    Grid,
    Plot,
    Point,
    Row,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_figures import Arm
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.sources.collection import Task

_LETTERS = ascii_letters.swapcase()


def prompt_grid(arms: Sequence[Arm], metric: Field, by: Field, written: MetricUnits) -> Grid:
    """Long names would not fit above columns of figures, so the groups go by letter."""
    rows = []
    prompts = group_tasks((task for arm in arms for task in arm.group.tasks), FIELDS["prompt"])
    for prompt in sorted(prompts, key=lambda group: group.name):
        means = [arm.means.get(prompt.key) for arm in arms]
        known = {mean for mean in means if mean is not None}
        top = max(known) if len(known) > 1 else None
        shown = [
            cells.figure(mean, written.negative_or_not, "strong" if mean == top else "plain")
            for mean in means
        ]
        records = [
            {
                "prompt": prompt.name,
                "prompt_key": prompt.key,
                "group": arm.group.name,
                "tasks": len(arm.by_prompt[prompt.key]),
                "mean": arm.means[prompt.key],
                "unanswered": unanswered(arm.by_prompt[prompt.key]),
            }
            for arm in arms
            if prompt.key in arm.means
        ]
        runs = [run for arm in arms for run in arm.by_prompt.get(prompt.key, ())]
        shown.append(unanswered_cell(runs, metric))
        rows.append(Row(prompt.name, [cells.name(prompt.name), *shown], prompt.tasks, records))
    columns = [Column(_letter(number), priority=number) for number in range(len(arms))]
    legend = ", ".join(f"{_letter(number)} is {arm.group.name}" for number, arm in enumerate(arms))
    return Grid(
        "prompts",
        f"Each prompt, by {by.name}",
        [Column("prompt", is_name=True), *columns, Column("no answer", priority=1)],
        rows,
        ("prompt", "prompt_key", "group", "tasks", "mean", "unanswered"),
        note=f"{legend}. A figure is the mean of its repeats.",
    )


def cost_grid(
    arms: Sequence[Arm], tasks: Sequence[Task], metric: Field, by: Field, written: MetricUnits
) -> Grid:
    spent = {
        (task.summary.task_id, part.by_analyst): part.totals
        for task in tasks
        for part in subtotals_of(task.rows["by_task"])
    }
    # Prompts differ more than groups do, so a fair plot takes only those that all groups ran.
    ran = [set(arm.means) for arm in arms if arm.means]
    common = set.intersection(*ran) if ran else set()
    title = "Against the council's cost"
    if any(prompts != common for prompts in ran):
        title += f", on the {plural(len(common), 'prompt')} that all groups ran"
    arms = [arm.on(key for key in arm.by_prompt if key in common) for arm in arms]

    rows, points = [], []
    keys = ("group", "mean", "council_cost_usd", "analyst_cost_usd", "unanswered")
    for number, arm in enumerate(arms):
        mean = arm.mean and arm.mean.mean
        council, analyst = (_mean_cost(arm, spent, by_analyst=side) for side in (False, True))
        shown = [
            cells.name(_letter(number), "strong"),
            cells.name(arm.group.name),
            cells.figure(mean, written.negative_or_not),
            cells.figure(council, units.dollars),
            cells.figure(analyst, units.dollars),
            unanswered_cell(arm.used, metric),
        ]
        figures = mean, council, analyst, unanswered(arm.used)
        record = dict(zip(keys, (arm.group.name, *figures), strict=True))
        rows.append(Row(arm.group.name, shown, arm.group.tasks, [record]))
        if mean is not None and council is not None:
            points.append(Point(_letter(number), council, mean))

    note = (
        "Costs are estimates for one run, averaged as the metric is. "
        "A group has none if any of its runs has a call with no price."
    )
    columns = [
        Column(""),
        Column(by.name, is_name=True),
        *map(Column, ("mean", "council", "analyst", "no answer")),
    ]
    plot = _plot(points, metric, written) if points else None
    rows = rows if any(task.summary.format.has_usage for task in tasks) else []
    return Grid("cost", title, columns, rows, keys, plot=plot, note=note)


def unanswered(runs: Sequence[Summary]) -> int | None:
    """The replies in which no answer was found. None where no short answers are looked for."""
    return known_sum([run.unanswered for run in runs])


def unanswered_cell(runs: Sequence[Summary], metric: Field) -> Cell:
    """It stands beside an accuracy, and is empty for any other metric."""
    count = unanswered(runs) if metric.name == "correct" else None
    return cells.figure(count, tone="warning" if count else "quiet")


def _mean_cost(
    arm: Arm, spent: dict[tuple[str, bool], Totals], *, by_analyst: bool
) -> float | None:
    """Over the completed runs. One that was never analysed has no say in what an analysis costs."""
    means = []
    for runs in arm.by_prompt.values():
        completed = [(task.task_id, by_analyst) for task in runs if task.state == "complete"]
        parts = [spent[key] for key in completed if key in spent]
        if any(part.cost is None or part.unpriced for part in parts):
            return None
        if parts:
            means.append(fmean(part.cost or 0 for part in parts))
    return fmean(means) if means else None


def _plot(points: Sequence[Point], metric: Field, written: MetricUnits) -> Plot:
    dearest = max(point.x for point in points)
    low, high = min(point.y for point in points), max(point.y for point in points)
    x = Axis("council's cost per run", 0, dearest, units.dollars(0), units.dollars(dearest))
    y = Axis(metric.name, low, high, written.negative_or_not(low), written.negative_or_not(high))
    return Plot(x, y, points)


def _letter(number: int) -> str:
    return _LETTERS[number] if number < len(_LETTERS) else f"#{number + 1}"
