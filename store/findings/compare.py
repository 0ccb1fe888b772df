"""Is this configuration better, or is it noise?"""

from collections.abc import Iterator, Sequence
from statistics import fmean

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.collection import Task
from slowtui.store.experiment.compare import (
    Arm,
    Contrast,
    GroupComparison,
    compare_groups,
)
from slowtui.store.experiment.conditions import Conditions, conditions_of, differing, mixed
from slowtui.store.experiment.estimates import FEWEST_UNITS, is_significant
from slowtui.store.findings import cells
from slowtui.store.findings.compare_views import cost_grid, prompt_grid
from slowtui.store.findings.metric_units import MetricUnits
from slowtui.store.reports import units
from slowtui.store.reports.sheet import (
    Cell,
    Column,
    Finding,
    Grid,
    Interval,
    Row,
    Sheet,
    Tone,
)

_KEYS = (
    *("group", "tasks", "prompts", "mean", "low", "high", "pairs"),
    *("difference", "difference_low", "difference_high", "p_value", "p_adjusted"),
    *("is_baseline", "total", "failed", "left_out", "also_differs_in"),
)


_Unlike = dict[Arm, list[str]]
"""For each arm, the conditions in which it differs from the baseline, beside the grouping."""


def compare_sheet(tasks: Sequence[Task], metric: Field, by: Field, baseline: str | None) -> Sheet:
    comparison = compare_groups([task.summary for task in tasks], metric, by, baseline)
    arms = [contrast.arm for contrast in comparison.contrasts]
    means = [mean for arm in arms for mean in arm.means.values()]
    written, conditions = MetricUnits.of(metric, means), conditions_of(tasks, by)
    unlike = {arm: _unlike(arm, comparison.baseline, conditions) for arm in arms}
    costs = cost_grid(arms, tasks, metric, by, written)

    findings = [*_findings(comparison, metric, by, written, unlike)]
    repeats = (runs for arm in arms for runs in arm.by_prompt.values())
    findings += _cautions(unlike, mixed(conditions, repeats))
    if metric.name != "cost" and not any(unlike.values()):
        findings += _price_of_the_highest(costs)
    findings += cells.left_out(comparison.left_out, len(tasks))
    grids = [_differences(comparison, by, written, unlike), prompt_grid(arms, by, written), costs]
    return Sheet(f"{metric.name} by {by.name}", findings, grids)


def _unlike(arm: Arm, baseline: Arm, conditions: Conditions) -> list[str]:
    shared = arm.shared_prompts(baseline)
    return differing(conditions, ((arm.by_prompt[key], baseline.by_prompt[key]) for key in shared))


def _cautions(unlike: _Unlike, varying: list[str]) -> Iterator[Finding]:
    if names := list(dict.fromkeys(name for names in unlike.values() for name in names)):
        groups = [arm.group.name for arm, own in unlike.items() if own]
        who = " and ".join(groups) if len(groups) <= 2 else plural(len(groups), "group")
        said = f"Not like for like: the baseline and {who} also differ in {' and '.join(names)}."
        yield Finding(f"{said} Filter on that.", "warning")
    elif varying:
        yield cells.mixing(varying)


def _price_of_the_highest(costs: Grid) -> Iterator[Finding]:
    records = costs.records
    if len(records) > 1 and costs.plot and len(costs.plot.points) == len(records):
        base, top = records[0], max(records, key=lambda record: record["mean"])
        if top is not base:
            own, other = (units.dollars(each["council_cost_usd"]) for each in (top, base))
            yield Finding(f"Highest: {top['group']}. Council's cost: {own} against {other}.")


def _findings(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits, unlike: _Unlike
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
    sentences = [_sentence(each, comparison, written, unlike[each.arm]) for each in paired]
    yield from cells.at_most(sentences, "group")
    if unpaired := len(others) - len(paired):
        yield Finding(f"Not paired, for want of a shared prompt: {plural(unpaired, 'group')}.")


def _sentence(
    contrast: Contrast, comparison: GroupComparison, written: MetricUnits, unlike: list[str]
) -> Finding:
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
    if is_significant(contrast.p_adjusted) and unlike:
        return Finding(f"{said}, but {' or '.join(unlike)} may be the cause.")
    if is_significant(contrast.p_adjusted):
        return Finding(f"{said}.", "strong")
    if is_significant(found.p_value):
        among = plural(comparison.tests, "comparison")
        return Finding(f"{said}, but among {among} that may be chance (adjusted p {adjusted}).")
    return Finding(f"{said}: these runs cannot tell them apart.")


def _differences(
    comparison: GroupComparison, by: Field, written: MetricUnits, unlike: _Unlike
) -> Grid:
    rows = [
        _difference_row(contrast, comparison.baseline, written, unlike[contrast.arm])
        for contrast in comparison.contrasts
    ]
    columns = [
        Column(by.name, is_name=True),
        Column("runs", priority=3),
        Column("failed"),
        Column("prompts", priority=6),
        Column("mean"),
        Column("its interval", priority=7),
        Column("where paired"),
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
    if len({frozenset(contrast.arm.means) for contrast in comparison.contrasts}) > 1:
        note = f"Each mean is of the group's own prompts, so compare them where paired. {note}"
    axis = cells.axis_around(drawn, "gap", written.signed)
    return Grid("groups", "Gap from the baseline", columns, rows, _KEYS, axis, note=note)


def _difference_row(
    contrast: Contrast, baseline: Arm, written: MetricUnits, unlike: list[str]
) -> Row:
    arm, found, is_baseline = contrast.arm, contrast.difference, contrast.arm is baseline
    mean, group, used = arm.mean, arm.group, len(arm.used)
    tone: Tone = "strong" if is_significant(contrast.p_adjusted) and not unlike else "plain"
    nothing = Cell("base" if is_baseline else "unpaired", tone="quiet")
    drawn = Interval(found.mean, found.low, found.high) if found else None
    total = sum(map(arm.metric.value, arm.used))
    runs = f"{total:,}/{used:,} right" if arm.metric.name == "correct" and used else f"{used:,}"
    shown = [
        cells.name(group.name),
        Cell(runs, used),
        Cell(f"{arm.failed:,}", arm.failed, "warning" if arm.failed else "quiet"),
        cells.figure(len(arm.means)),
        cells.figure(mean and mean.mean, written.negative_or_not),
        written.span(mean, written.negative_or_not),
        _paired_means(arm, baseline, written),
        cells.figure(found.mean, written.signed, tone) if found else nothing,
        written.span(found, written.signed) if found else Cell(),
        Cell("", found.mean, tone, interval=drawn) if found else Cell(),
        cells.figure(found.p_value, cells.p_value) if found else Cell(),
        cells.figure(contrast.p_adjusted, cells.p_value, tone) if found else Cell(),
    ]
    return Row(group.name, shown, group.tasks, [_record(contrast, baseline, unlike)])


def _record(contrast: Contrast, baseline: Arm, unlike: list[str]) -> Json:
    arm, mean, difference = contrast.arm, contrast.arm.mean, contrast.difference
    return {
        "group": arm.group.name,
        "tasks": len(arm.used),
        "prompts": len(arm.means),
        "mean": mean and mean.mean,
        "low": mean and mean.low,
        "high": mean and mean.high,
        "pairs": None if arm is baseline else len(arm.shared_prompts(baseline)),
        "difference": difference and difference.mean,
        "difference_low": difference and difference.low,
        "difference_high": difference and difference.high,
        "p_value": difference and difference.p_value,
        "p_adjusted": contrast.p_adjusted,
        "is_baseline": arm is baseline,
        "total": len(arm.group.tasks),
        "failed": arm.failed,
        "left_out": len(arm.group.tasks) - len(arm.used),
        "also_differs_in": unlike,
    }


def _paired_means(arm: Arm, baseline: Arm, written: MetricUnits) -> Cell:
    """The two means whose difference is the gap, where those are not the groups' own means."""
    shared = arm.shared_prompts(baseline)
    if not shared or arm.means.keys() == baseline.means.keys():
        return Cell()
    own, base = (fmean(each.means[key] for key in shared) for each in (arm, baseline))
    return Cell(" vs ".join(map(written.negative_or_not, (own, base))), own)
