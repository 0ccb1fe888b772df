"""Is this configuration better, or is it noise?"""

from collections.abc import Iterator, Sequence

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.output import units
from slowtui.store.output.sheet import Cell, Column, Finding, Grid, Interval, Row, Sheet, Tone
from slowtui.store.questions import cells
from slowtui.store.questions.compare_figures import Arm, Contrast, GroupComparison, compare_groups
from slowtui.store.questions.compare_views import (
    cost_grid,
    prompt_grid,
    unanswered,
    unanswered_cell,
)
from slowtui.store.questions.conditions import (
    FILE,
    START_OF_FILE,
    Condition,
    Conditions,
    conditions_of,
    mixed,
)
from slowtui.store.questions.estimates import is_significant
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.sources.collection import Task

_KEYS = (
    *("group", "tasks", "prompts", "mean", "low", "high", "pairs"),
    *("difference", "difference_low", "difference_high", "p_value", "p_adjusted"),
    *("is_baseline", "total", "failed", "left_out", "also_differs_in"),
    *("unanswered", "paired_mean", "paired_baseline_mean", "matched_on", "doubts", "is_claimed"),
)


def compare_sheet(tasks: Sequence[Task], metric: Field, by: Field, baseline: str | None) -> Sheet:
    conditions = conditions_of(tasks, by, metric)
    comparison = compare_groups([task.summary for task in tasks], metric, by, conditions, baseline)
    arms = [contrast.arm for contrast in comparison.contrasts]
    written = MetricUnits.of(metric, comparison)
    costs = cost_grid(arms, tasks, metric, by, written)

    findings = [*_findings(comparison, metric, by, written), *_cautions(comparison, conditions)]
    if metric.name != "cost":
        findings += _price_of_the_clearest(comparison, by, costs)
    if metric.name == "correct":
        findings += _without_an_answer(arms)
    findings += cells.left_out(comparison.left_out, len(tasks))
    grids = [_differences(comparison, by, written), prompt_grid(arms, metric, by, written), costs]
    return Sheet(f"{metric.name} by {by.name}", findings, grids)


def _findings(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits
) -> Iterator[Finding]:
    if obstacle := _why_none_is_paired(comparison, metric, by):
        yield Finding(obstacle, "warning")
        return
    others = comparison.contrasts[1:]
    paired = sorted((each for each in others if each.difference), key=_clearest_first)
    yield Finding(f"Against {_name(comparison.baseline, by)}:", "quiet")
    yield from cells.at_most([_sentence(each, comparison, by, written) for each in paired], "group")
    if unpaired := len(others) - len(paired):
        lacking = f"a shared prompt with a value for {metric.name}"
        yield Finding(f"Not paired, for want of {lacking}: {plural(unpaired, 'group')}.")


def _why_none_is_paired(comparison: GroupComparison, metric: Field, by: Field) -> str:
    if not comparison.contrasts and comparison.left_out:
        return f"None of these runs has a value for {by.name}, so there are no groups."
    if not any(contrast.arm.means for contrast in comparison.contrasts):
        return f"None of these runs has a value for {metric.name} to compare."
    base, others = comparison.baseline, comparison.contrasts[1:]
    if not others:
        return f"By {by.name} these runs are one group, so there is nothing to compare."
    if not base.means:
        return f"The baseline, {_name(base, by)}, has no value for {metric.name}."
    if not any(contrast.arm.means for contrast in others):
        return f"Only {_name(base, by)} has values for {metric.name}: there is nothing to compare."
    if not any(contrast.difference for contrast in others):
        return f"No group shares a prompt with {_name(base, by)}: none is paired."
    return ""


def _clearest_first(contrast: Contrast) -> tuple[bool, float]:
    p_value = contrast.difference and contrast.difference.p_value
    return not contrast.is_claimed, 2 if p_value is None else p_value


def _name(arm: Arm, by: Field) -> str:
    """A bare number would not read as a group's name."""
    return arm.group.name if by.units is None else f"{by.name}={arm.group.name}"


def _sentence(
    contrast: Contrast, comparison: GroupComparison, by: Field, written: MetricUnits
) -> Finding:
    found, name, base = contrast.difference, _name(contrast.arm, by), comparison.baseline
    assert found is not None
    on = f"on {plural(found.units, 'prompt')}"
    if unshared := len({*contrast.arm.means, *base.means}) - found.units:
        on += f" ({unshared:,} unshared left out)"
    if found.low is not None:
        on = f"({written.span(found, written.signed).text}) {on}"

    if contrast.doubts:
        gap = written.with_noun(written.signed(found.mean))
        why = _why_in_doubt(contrast, base)
        return Finding(f"No claim for {name}: {why}. The gap is {gap} {on}.")
    size = written.with_noun(written.gap(abs(found.mean)))
    gap = f"{size} {'lower' if found.mean < 0 else 'higher'}" if found.mean else "level on average"
    said = f"{name} is {gap} {on}"
    if contrast.p_adjusted is None:
        return Finding(f"{said}, too few to tell it from chance." if found.mean else f"{said}.")
    if contrast.is_claimed:
        return Finding(
            f"{said}, by as much on each." if found.low is None else f"{said}.", "strong"
        )
    if is_significant(found.p_value):
        among, adjusted = plural(comparison.tests, "comparison"), cells.p_value(contrast.p_adjusted)
        return Finding(f"{said}, but among {among} that may be chance (adjusted p {adjusted}).")
    return Finding(f"{said}: these runs cannot tell them apart.")


def _why_in_doubt(contrast: Contrast, baseline: Arm) -> str:
    if "unlike" in contrast.doubts:
        return f"it also differs in {cells.listed(_unlike(contrast))}"
    if "survivors" in contrast.doubts:
        lost = f"{len(contrast.arm.lost):,} against the baseline's {len(baseline.lost):,}"
        return f"runs that failed or are unfinished ({lost}) may be the cause"
    return (
        "the shared prompts are those where one side had unusual results, "
        "and a second try would differ by chance alone"
    )


def _unlike(contrast: Contrast) -> list[str]:
    names = (FILE if name == START_OF_FILE else name for name in contrast.matching.unlike)
    return list(dict.fromkeys(names))


def _cautions(comparison: GroupComparison, conditions: Conditions) -> Iterator[Finding]:
    matchings = [contrast.matching for contrast in comparison.contrasts]
    matched = list(dict.fromkeys(name for each in matchings for name in each.matched_on))
    if START_OF_FILE in matched:
        yield Finding("The groups pool files, so only files whose names start alike are paired.")
    if named := [name for name in matched if name != START_OF_FILE]:
        names = cells.listed(named)
        yield Finding(f"The groups are uneven in {names}, so only runs alike in that are paired.")
    if any(FILE in each.unlike for each in matchings):
        advice = "Group by configuration to compare the files themselves."
        yield Finding(f"Files may differ in models or settings that they do not record. {advice}")
    if any(each.unlike for each in matchings):
        return

    repeats = [side for each in matchings for _, *sides in each.matches for side in sides]
    arms = [contrast.arm for contrast in comparison.contrasts]
    repeats = repeats or [runs for arm in arms for runs in arm.by_prompt.values()]
    keys = {run.task_id: run.configuration_key for runs in repeats for run in runs}
    varying = mixed({"configuration": Condition(keys)}, repeats) or mixed(conditions, repeats)
    if varying := [name for name in varying if name not in matched]:
        yield cells.mixing(varying)


def _price_of_the_clearest(
    comparison: GroupComparison, by: Field, costs: Grid
) -> Iterator[Finding]:
    """What the clearest difference costs. The costs are of all runs, so it must be of all too."""
    claimed = [c for c in comparison.contrasts if c.is_claimed and not c.matching.matched_on]
    if not claimed:
        return
    arm = min(claimed, key=_clearest_first).arm
    by_group = {record["group"]: record["council_cost_usd"] for record in costs.records}
    own, base = (by_group.get(each.group.name) for each in (arm, comparison.baseline))
    if own is not None and base is not None:
        prices = f"{units.dollars(own)} a run, against {units.dollars(base)}"
        yield Finding(f"The council of {_name(arm, by)} costs an estimated {prices}.")


def _without_an_answer(arms: Sequence[Arm]) -> Iterator[Finding]:
    runs = [run for arm in arms for run in arm.used]
    said = []
    if replies := unanswered(runs):
        of = sum(run.proposals or 0 for run in runs)
        said.append(f"No answer was found in {replies:,} of {of:,} replies.")
    if silent := sum(not run.answer and not run.correct for run in runs):
        said.append(f"{plural(silent, 'run')} ended with no answer, counted as wrong.")
    if said:
        yield Finding(" ".join(said), "quiet")


def _differences(comparison: GroupComparison, by: Field, written: MetricUnits) -> Grid:
    contrasts = comparison.contrasts
    rows = [_difference_row(contrast, comparison.baseline, written) for contrast in contrasts]
    columns = [
        Column(by.name, is_name=True),
        Column("runs", priority=3),
        Column("failed"),
        Column("no answer", priority=4),
        Column("prompts", priority=6),
        Column("mean"),
        Column("its interval", priority=7),
        Column("where paired"),
        Column("gap (pt)" if written.in_points else "gap"),
        Column("95% interval", priority=5),
        Column(""),
        Column("p", priority=2),
        Column("Holm", priority=1),
        Column("doubt"),
    ]
    drawn = [cell.interval for row in rows for cell in row.cells if cell.interval]
    test = "a paired t test"
    if comparison.scale.is_binary:
        test = "an exact paired test (with repeats, a t test must agree)"
    note = (
        "Repeats are averaged within each prompt. The gap is the mean difference from the baseline "
        f"on the prompts that both have, and p is from {test}. Holm is p, adjusted for the "
        "number of groups. Runs are those that have the metric."
    )
    if any(_is_partly_paired(contrast, comparison.baseline) for contrast in contrasts):
        note = f"Each mean is of all the group's runs, so compare them where paired. {note}"
    axis = cells.axis_around(drawn, "gap", written.signed)
    return Grid("groups", "Gap from the baseline", columns, rows, _KEYS, axis, note=note)


def _difference_row(contrast: Contrast, baseline: Arm, written: MetricUnits) -> Row:
    arm, found, is_baseline = contrast.arm, contrast.difference, contrast.arm is baseline
    mean, group, used = arm.mean, arm.group, len(arm.used)
    tone: Tone = "strong" if contrast.is_claimed else "plain"
    nothing = Cell("base" if is_baseline else "unpaired", tone="quiet")
    drawn = Interval(found.mean, found.low, found.high) if found else None
    total = sum(arm.values(arm.used))
    runs = f"{total:,}/{used:,} right" if arm.metric.name == "correct" and used else f"{used:,}"
    doubt = contrast.doubts[0] if contrast.doubts else ""
    shown = [
        cells.name(group.name),
        Cell(runs, used),
        Cell(f"{arm.failed:,}", arm.failed, "warning" if arm.failed else "quiet"),
        unanswered_cell(arm.used, arm.metric),
        cells.figure(len(arm.means)),
        cells.figure(mean and mean.mean, written.negative_or_not),
        written.span(mean, written.negative_or_not),
        _paired_means(contrast, baseline, written),
        cells.figure(found.mean, written.signed, tone) if found else nothing,
        written.span(found, written.signed) if found else Cell(),
        Cell("", found.mean, tone, interval=drawn) if found else Cell(),
        cells.figure(found.p_value, cells.p_value) if found else Cell(),
        cells.figure(contrast.p_adjusted, cells.p_value, tone) if found else Cell(),
        Cell(doubt, doubt or None, "warning"),
    ]
    return Row(group.name, shown, group.tasks, [_record(contrast, baseline)])


def _record(contrast: Contrast, baseline: Arm) -> Json:
    arm, mean, difference = contrast.arm, contrast.arm.mean, contrast.difference
    paired_mean, paired_baseline_mean = contrast.paired_means or (None, None)
    return {
        "group": arm.group.name,
        "tasks": len(arm.used),
        "prompts": len(arm.means),
        "mean": mean and mean.mean,
        "low": mean and mean.low,
        "high": mean and mean.high,
        "pairs": None if arm is baseline else difference.units if difference else 0,
        "difference": difference and difference.mean,
        "difference_low": difference and difference.low,
        "difference_high": difference and difference.high,
        "p_value": difference and difference.p_value,
        "p_adjusted": contrast.p_adjusted,
        "is_baseline": arm is baseline,
        "total": len(arm.group.tasks),
        "failed": arm.failed,
        "left_out": len(arm.group.tasks) - len(arm.used),
        "also_differs_in": _unlike(contrast),
        "unanswered": unanswered(arm.used),
        "paired_mean": paired_mean,
        "paired_baseline_mean": paired_baseline_mean,
        "matched_on": contrast.matching.matched_on,
        "doubts": list(contrast.doubts),
        "is_claimed": contrast.is_claimed,
    }


def _is_partly_paired(contrast: Contrast, baseline: Arm) -> bool:
    """Whether the gap may be other than that between the two groups' own means."""
    return bool(contrast.matching.matched_on) or contrast.arm.means.keys() != baseline.means.keys()


def _paired_means(contrast: Contrast, baseline: Arm, written: MetricUnits) -> Cell:
    means = contrast.paired_means
    if means is None or not _is_partly_paired(contrast, baseline):
        return Cell()
    return Cell(" vs ".join(map(written.negative_or_not, means)), means[0])
