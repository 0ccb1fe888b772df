"""Is this configuration better, or is it noise?"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from string import ascii_letters
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.stats import group_tasks
from slowtui.store.catalog.summaries import subtotals_of
from slowtui.store.collection import Task
from slowtui.store.experiment.compare import (
    Arm,
    Contrast,
    GroupComparison,
    compare_groups,
    is_rate,
)
from slowtui.store.experiment.estimates import FEWEST_UNITS, Estimate, is_significant
from slowtui.store.findings import cells
from slowtui.store.findings.cells import Unit
from slowtui.store.model.totals import Totals
from slowtui.store.reports import units
from slowtui.store.reports.sheet import (
    Axis,
    Cell,
    Column,
    Finding,
    Grid,
    Interval,
    Plot,
    Point,
    Row,
    Sheet,
    Tone,
)

_UNITS: dict[str, Unit] = {
    "cost": units.dollars,
    "tokens": units.short_count,
    "duration": units.duration,
}
_KEYS = (
    *("group", "tasks", "prompts", "mean", "low", "high", "pairs"),
    *("difference", "difference_low", "difference_high", "p_value", "p_adjusted"),
    *("is_baseline", "total", "failed", "left_out"),
)
_LETTERS = ascii_letters.swapcase()


class _Units(NamedTuple):
    """How to write a metric, and a difference in it. Between rates, that is in points."""

    value: Unit
    gap: Unit
    gap_noun: str = ""

    def span(self, found: Estimate | None, unit: Unit) -> Cell:
        if found is None or found.low is None or found.high is None:
            return cells.UNKNOWN
        return Cell(f"{unit(found.low)} to {unit(found.high)}", found.low, "quiet")

    def signed(self, gap: float) -> str:
        return cells.signed(gap, self.gap)

    def negative_or_not(self, value: float) -> str:
        return f"−{self.value(-value)}" if value < 0 else self.value(value)


def compare_sheet(tasks: Sequence[Task], metric: Field, by: Field, baseline: str | None) -> Sheet:
    comparison = compare_groups([task.summary for task in tasks], metric, by, baseline)
    arms = [contrast.arm for contrast in comparison.contrasts]
    means = [mean for arm in arms for mean in arm.means.values()]
    if is_rate(metric):
        written = _Units(cells.percent, lambda gap: f"{100 * gap:.0f}", " points")
    else:
        unit = _UNITS.get(metric.name) or cells.plain_unit(means)
        written = _Units(unit, unit)

    findings = [*_findings(comparison, metric, by, written)]
    findings += cells.left_out(comparison.left_out, len(tasks))
    grids = [
        _differences(comparison, by, written),
        _prompts(arms, by, written),
        _costs(arms, tasks, metric, by, written),
    ]
    return Sheet(f"{metric.name} by {by.name}", findings, grids)


def _findings(
    comparison: GroupComparison, metric: Field, by: Field, written: _Units
) -> Iterator[Finding]:
    if not any(contrast.arm.means for contrast in comparison.contrasts):
        yield Finding(f"None of these runs has a {metric.name} to compare.", "warning")
        return
    if len(comparison.contrasts) == 1:
        yield Finding(f"These runs have one {by.name}, so there is nothing to compare.", "warning")
        return
    base, others = comparison.baseline, comparison.contrasts[1:]
    paired = [contrast for contrast in others if contrast.difference]
    if not paired:
        yield Finding(
            f"No group shares a prompt with {base.group.name}: none is paired.", "warning"
        )
        return
    paired.sort(key=lambda contrast: 1 if contrast.p_adjusted is None else contrast.p_adjusted)
    yield Finding(f"Against {base.group.name}:", "quiet")
    yield from cells.at_most([_sentence(each, comparison, written) for each in paired], "group")
    if unpaired := len(others) - len(paired):
        yield Finding(f"Not paired, for want of a shared prompt: {plural(unpaired, 'group')}.")


def _sentence(contrast: Contrast, comparison: GroupComparison, written: _Units) -> Finding:
    found, name = contrast.difference, contrast.arm.group.name
    assert found is not None
    on = f"on {plural(found.units, 'prompt')}"
    if unshared := len({*contrast.arm.means, *comparison.baseline.means}) - found.units:
        on += f" ({unshared:,} unshared left out)"
    direction = -1 if found.mean < 0 else 1
    gap = (
        f"{written.gap(abs(found.mean))}{written.gap_noun} {'lower' if direction < 0 else 'higher'}"
    )
    gap = gap if found.mean else "the same on average"

    if found.low is None or found.high is None or contrast.p_adjusted is None:
        why = "too few to" if found.units < FEWEST_UNITS else "with no spread by which to"
        return Finding(f"{name} is {gap} {on}, {why} tell it from chance.")
    ends = sorted((direction * found.low, direction * found.high))
    span = " to ".join(written.signed(end).removeprefix("+") for end in ends)
    said, adjusted = f"{name} is {gap} ({span}) {on}", cells.p_value(contrast.p_adjusted)
    if is_significant(contrast.p_adjusted):
        return Finding(f"{said}.", "strong")
    if is_significant(found.p_value):
        among = plural(comparison.tests, "comparison")
        return Finding(f"{said}, but among {among} that may be chance (adjusted p {adjusted}).")
    return Finding(f"{said}: these runs cannot tell them apart.")


def _differences(comparison: GroupComparison, by: Field, written: _Units) -> Grid:
    rows = [
        _difference_row(contrast, written, is_baseline=not number)
        for number, contrast in enumerate(comparison.contrasts)
    ]
    columns = [
        Column(by.name, is_name=True),
        Column("runs", priority=3),
        Column("failed"),
        Column("prompts", priority=6),
        Column("mean"),
        Column("its interval", priority=7),
        Column("gap" + written.gap_noun.replace(" points", " (pt)")),
        Column("95% interval", priority=5),
        Column(""),
        Column("p", priority=2),
        Column("Holm", priority=1),
    ]
    drawn = [cell.interval for row in rows for cell in row.cells if cell.interval]
    note = (
        "Repeats are averaged within each prompt. The gap is the mean difference from the baseline "
        "on the prompts that both have, with its 95% t interval. Holm is p, adjusted for the "
        "number of groups. Runs are those that have the metric."
    )
    axis = cells.axis_around(drawn, "gap", written.signed)
    return Grid("groups", "Gap from the baseline", columns, rows, _KEYS, axis, note=note)


def _difference_row(contrast: Contrast, written: _Units, *, is_baseline: bool) -> Row:
    arm, found = contrast.arm, contrast.difference
    mean, group, used = arm.mean, arm.group, len(arm.used)
    tone: Tone = "strong" if is_significant(contrast.p_adjusted) else "plain"
    nothing = Cell("base" if is_baseline else "unpaired", tone="quiet")
    drawn = Interval(found.mean, found.low, found.high) if found else None
    values = (
        *(group.name, used, len(arm.means)),
        *((mean.mean, mean.low, mean.high) if mean else (None, None, None)),
        None if is_baseline else found.units if found else 0,
        *((found.mean, found.low, found.high, found.p_value) if found else (None,) * 4),
        *(contrast.p_adjusted, is_baseline, len(group.tasks), arm.failed, len(group.tasks) - used),
    )
    total = sum(map(arm.metric.value, arm.used))
    runs = f"{total:,}/{used:,} right" if arm.metric.name == "correct" and used else f"{used:,}"
    shown = [
        cells.name(group.name),
        Cell(runs, used),
        Cell(f"{arm.failed:,}", arm.failed, "warning" if arm.failed else "quiet"),
        cells.figure(len(arm.means)),
        cells.figure(mean and mean.mean, written.negative_or_not),
        written.span(mean, written.negative_or_not),
        cells.figure(found.mean, written.signed, tone) if found else nothing,
        written.span(found, written.signed) if found else Cell(),
        Cell("", found.mean, tone, interval=drawn) if found else Cell(),
        cells.figure(found.p_value, cells.p_value) if found else Cell(),
        cells.figure(contrast.p_adjusted, cells.p_value, tone) if found else Cell(),
    ]
    return Row(group.name, shown, group.tasks, [dict(zip(_KEYS, values, strict=True))])


def _prompts(arms: Sequence[Arm], by: Field, written: _Units) -> Grid:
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
            }
            for arm in arms
            if prompt.key in arm.means
        ]
        rows.append(Row(prompt.name, [cells.name(prompt.name), *shown], prompt.tasks, records))
    columns = [Column(_letter(number), priority=number) for number in range(len(arms))]
    legend = ", ".join(f"{_letter(number)} is {arm.group.name}" for number, arm in enumerate(arms))
    return Grid(
        "prompts",
        f"Each prompt, by {by.name}",
        [Column("prompt", is_name=True), *columns],
        rows,
        ("prompt", "prompt_key", "group", "tasks", "mean"),
        note=f"{legend}. A figure is the mean of its repeats.",
    )


def _costs(
    arms: Sequence[Arm], tasks: Sequence[Task], metric: Field, by: Field, written: _Units
) -> Grid:
    spent = {
        (task.summary.task_id, part.by_analyst): part.totals
        for task in tasks
        for part in subtotals_of(task.rows["by_task"])
    }
    rows, points = [], []
    keys = ("group", "mean", "council_cost_usd", "analyst_cost_usd")
    for number, arm in enumerate(arms):
        mean = arm.mean and arm.mean.mean
        council, analyst = (_mean_cost(arm, spent, by_analyst=side) for side in (False, True))
        shown = [
            cells.name(_letter(number), "strong"),
            cells.name(arm.group.name),
            cells.figure(mean, written.negative_or_not),
            cells.figure(council, units.dollars),
            cells.figure(analyst, units.dollars),
        ]
        record = dict(zip(keys, (arm.group.name, mean, council, analyst), strict=True))
        rows.append(Row(arm.group.name, shown, arm.group.tasks, [record]))
        if mean is not None and council is not None:
            points.append(Point(_letter(number), council, mean))

    note = (
        "Costs are estimates for one run, averaged as the metric is. "
        "A group has none if any of its runs has a call with no price."
    )
    if len({frozenset(arm.means) for arm in arms if arm.means}) > 1:
        note += " The groups ran different prompts, so only their paired gaps compare fairly."
    columns = [
        Column(""),
        Column(by.name, is_name=True),
        *map(Column, ("mean", "council", "analyst")),
    ]
    plot = _plot(points, metric, written) if points else None
    rows = rows if any(task.summary.format.has_usage for task in tasks) else []
    return Grid("cost", "Against the council's cost", columns, rows, keys, plot=plot, note=note)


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


def _plot(points: Sequence[Point], metric: Field, written: _Units) -> Plot:
    dearest = max(point.x for point in points)
    low, high = min(point.y for point in points), max(point.y for point in points)
    x = Axis("council's cost per run", 0, dearest, units.dollars(0), units.dollars(dearest))
    y = Axis(metric.name, low, high, written.negative_or_not(low), written.negative_or_not(high))
    return Plot(x, y, points)


def _letter(number: int) -> str:
    return _LETTERS[number] if number < len(_LETTERS) else f"#{number + 1}"
