"""Is this configuration better, or is it noise? `pairing` has the statistics."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from statistics import fmean
from string import ascii_letters
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog import tables
from slowtui.store.catalog.fields import FIELDS, Field, find_field
from slowtui.store.catalog.summaries import subtotals_of, summary_of, tables_for
from slowtui.store.derive.usage import known_sum
from slowtui.store.model.call import Totals
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Axis,
    Cell,
    Grid,
    GridColumn,
    Interval,
    Plot,
    Point,
    Row,
    Tone,
    Toned,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_crossed import crossed_answer
from slowtui.store.questions.compare_moves import move_column, move_keys, moves_grid
from slowtui.store.questions.conditions import (
    FILE,
    SETUP,
    START_OF_FILE,
    Condition,
    Conditions,
    conditions_of,
    mixed,
)
from slowtui.store.questions.estimates import Estimate, is_significant
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import group_tasks
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm, Contrast, GroupComparison, compare_groups
from slowtui.store.questions.question import (
    ACROSS,
    BY,
    Answer,
    FieldOption,
    GroupOption,
    Question,
    QuestionView,
    Scope,
    Study,
)
from slowtui.store.sources.store import Store

_SAMPLED_TASKS = 100
_LETTERS = ascii_letters.swapcase()


def _likely_metric(store: Store, tasks: Sequence[Summary]) -> Field:
    """What to compare until the user chooses: the truth, a figure of the analyst's, or the cost.

    Of the analyst's numbers it is the one with the most values, which a version or a flag is not.
    """
    sample = tasks[:: len(tasks) // _SAMPLED_TASKS + 1]
    wanted, values = {*tables_for([]), tables.FIELDS}, defaultdict(set)
    for source in store.sources:
        keys = [task.key for task in sample if task.origin == source.number]
        for task in chain.from_iterable(source.catalog.rows(keys, wanted)):
            if task.rows and summary_of(task, frozenset()).correct is not None:
                return FIELDS["correct"]
            for path, _, number in task.rows.get(tables.FIELDS, ()):
                if path.startswith("analysis.") and "[" not in path and number is not None:
                    values[path].add(number)
    path = max(sorted(values), key=lambda path: len(values[path]), default="")
    return (find_field(path) if len(values[path]) > 2 else None) or FIELDS["cost"]


METRIC = FieldOption(
    name="metric",
    help="Any field that is a number.",
    title="Metric",
    key="metric",
    only_numbers=True,
    suggest=_likely_metric,
)
BASELINE = GroupOption(
    name="baseline",
    help="The group to hold the others against.",
    title="Baseline",
    key="baseline",
    grouping=BY,
)


def _conditions(study: Study) -> Conditions:
    return conditions_of(study.tasks, study.scope[BY], study.scope[METRIC])


def _comparison(study: Study) -> tuple[GroupComparison, MetricUnits]:
    scope, conditions = study.scope, study.once(_conditions)
    found = compare_groups(study.summaries, scope[METRIC], scope[BY], conditions, scope[BASELINE])
    return found, MetricUnits.of(scope[METRIC], found)


def _groups(study: Study) -> Answer:
    metric, by = study.scope[METRIC], study.scope[BY]
    comparison, written = study.once(_comparison)
    findings = [
        *_findings(comparison, metric, by, written),
        *_cautions(comparison, study.once(_conditions)),
        *_price_of_the_clearest(study),
    ]
    if metric.name == "correct":
        findings += _without_an_answer(comparison.arms)
    findings += cells.left_out(comparison.left_out, len(study.tasks))
    grid = _gaps(comparison, metric, by, written)
    contrasts = dict(zip(grid.rows, comparison.contrasts, strict=True))
    return Answer(findings, grid, lambda row: moves_grid(contrasts[row], metric))


def _findings(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits
) -> Iterator[Toned]:
    if obstacle := _why_none_is_paired(comparison, metric, by):
        yield Toned(obstacle, "warning")
        return
    others = comparison.contrasts[1:]
    paired = sorted((each for each in others if each.difference), key=_clearest_first)
    yield Toned(f"Against {_name(comparison.baseline, by)}:", "quiet")
    yield from cells.at_most([_sentence(each, comparison, by, written) for each in paired], "group")
    if unpaired := len(others) - len(paired):
        lacking = f"a shared prompt with a value for {metric.name}"
        yield Toned(f"Not paired, for want of {lacking}: {plural(unpaired, 'group')}.")


def _why_none_is_paired(comparison: GroupComparison, metric: Field, by: Field) -> str:
    if not comparison.contrasts and comparison.left_out:
        return f"None of these tasks has a value for {by.name}, so there are no groups."
    if not any(contrast.arm.means for contrast in comparison.contrasts):
        return f"None of these tasks has a value for {metric.name} to compare."
    base, others = comparison.baseline, comparison.contrasts[1:]
    if not others:
        return f"By {by.name} these tasks are one group, so there is nothing to compare."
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
) -> Toned:
    found, group, base = contrast.difference, _name(contrast.arm, by), comparison.baseline
    assert found is not None
    on = f"on {plural(found.units, 'prompt')}"
    if unshared := len({*contrast.arm.means, *base.means}) - found.units:
        on += f" ({unshared:,} unshared left out)"
    if found.low is not None:
        on = f"({cells.span(found, written.signed).text}) {on}"

    if contrast.doubts:
        gap = written.with_noun(written.signed(found.mean))
        why = _why_in_doubt(contrast, base)
        return Toned(f"No claim for {group}: {why}. The gap is {gap} {on}.")
    size = written.with_noun(written.gap(abs(found.mean)))
    gap = f"{size} {'lower' if found.mean < 0 else 'higher'}" if found.mean else "level on average"
    said = f"{group} is {gap} {on}"
    if contrast.p_adjusted is None:
        return Toned(f"{said}, too few to tell it from chance." if found.mean else f"{said}.")
    if contrast.is_claimed:
        return Toned(f"{said}, by as much on each." if found.low is None else f"{said}.", "strong")
    if is_significant(found.p_value):
        among, adjusted = plural(comparison.tests, "comparison"), cells.p_value(contrast.p_adjusted)
        said += f", but among {among} that may be chance (adjusted p {adjusted})."
    else:
        said += ": these tasks cannot tell them apart."
    if contrast.smallest_detectable is not None:
        smallest = written.with_noun(written.gap(contrast.smallest_detectable))
        said += f" A gap under {smallest} could well be missed."
    return Toned(said)


def _why_in_doubt(contrast: Contrast, baseline: Arm) -> str:
    if "unlike" in contrast.doubts:
        return f"it also differs in {cells.listed(_unlike(contrast))}"
    if "survivors" in contrast.doubts:
        lost = f"{len(contrast.arm.lost):,} against the baseline's {len(baseline.lost):,}"
        return f"tasks that failed or are unfinished ({lost}) may be the cause"
    return (
        "the shared prompts are those where one side had unusual results, "
        "and a second try would differ by chance alone"
    )


def _unlike(contrast: Contrast) -> list[str]:
    names = (FILE if name == START_OF_FILE else name for name in contrast.matching.unlike)
    return list(dict.fromkeys(names))


def _cautions(comparison: GroupComparison, conditions: Conditions) -> Iterator[Toned]:
    matchings = [contrast.matching for contrast in comparison.contrasts]
    matched = list(dict.fromkeys(name for each in matchings for name in each.matched_on))
    if START_OF_FILE in matched:
        yield Toned("The groups pool files, so only files whose names start alike are paired.")
    if named := [name for name in matched if name != START_OF_FILE]:
        names = cells.listed(named)
        yield Toned(f"The groups are uneven in {names}, so only tasks alike in that are paired.")
    if any(FILE in each.unlike for each in matchings):
        advice = "Group by configuration to compare the files themselves."
        yield Toned(f"Files may differ in models or settings that they do not record. {advice}")
    if any(each.unlike for each in matchings):
        return

    repeats = [side for each in matchings for _, *sides in each.matches for side in sides]
    repeats = repeats or [tasks for arm in comparison.arms for tasks in arm.by_prompt.values()]
    keys = {task.task_id: task.configuration_key for tasks in repeats for task in tasks}
    varying = mixed({"configuration": Condition(keys)}, repeats) or mixed(conditions, repeats)
    if varying := [name for name in varying if name not in matched]:
        yield cells.mixing(varying)


def _price_of_the_clearest(study: Study) -> Iterator[Toned]:
    """What the clearest difference costs. The costs are of all tasks, so it must be of all too."""
    comparison, _ = study.once(_comparison)
    claimed = [c for c in comparison.contrasts if c.is_claimed and not c.matching.matched_on]
    if not claimed or study.scope[METRIC].name == "cost":
        return
    arm = min(claimed, key=_clearest_first).arm
    by_group = {cost.arm.group.key: cost.council for cost in study.once(_costs)}
    own, base = (by_group[each.group.key] for each in (arm, comparison.baseline))
    if own is not None and base is not None:
        prices = f"{units.dollars(own)} a task, against {units.dollars(base)}"
        yield Toned(f"The council of {_name(arm, study.scope[BY])} costs an estimated {prices}.")


def _without_an_answer(arms: Sequence[Arm]) -> Iterator[Toned]:
    tasks = [task for arm in arms for task in arm.used]
    said = []
    if replies := _unanswered(tasks):
        of = sum(task.proposals or 0 for task in tasks)
        said.append(f"No answer was found in {replies:,} of {of:,} replies.")
    if silent := sum(not task.answer and not task.correct for task in tasks):
        said.append(f"{plural(silent, 'task')} ended with no answer, counted as incorrect.")
    if said:
        yield Toned(" ".join(said), "quiet")


def _gaps(comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits) -> Grid:
    contrasts = comparison.contrasts
    test = "a paired t test"
    if comparison.scale.is_binary:
        test = "an exact paired test (with repeats, a t test must agree)"
    note = (
        "Repeats are averaged within each prompt. The gap is the mean difference from the baseline "
        f"on the prompts that both have, and p is from {test}. Holm is p, adjusted for the "
        "number of groups. Tasks are those that have the metric."
    )
    if any(_is_partly_paired(contrast, comparison.baseline) for contrast in contrasts):
        note = f"Each mean is of all the group's tasks, so compare them where paired. {note}"
    title = "Gap from the baseline"
    if len(contrasts) < 2:
        title = "The group's mean"
        note = "Repeats are averaged within each prompt. Tasks are those that have the metric."
    drawn = filter(None, map(_interval, contrasts))
    return tabulate(
        title,
        [
            *_gap_columns(comparison, metric, by, written),
            *_gap_keys(comparison),
            *move_keys(metric),
        ],
        contrasts,
        lambda contrast: (contrast.arm.group.name, contrast.arm.group.tasks),
        note=note,
        axis=cells.axis_around(drawn, "gap", written.signed),
    )


def _gap_columns(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits
) -> list[Figure[Contrast]]:
    def gap(contrast: Contrast) -> Cell:
        if found := contrast.difference:
            return cells.figure(found.mean, written.signed, _tone(contrast))
        if len(comparison.contrasts) < 2:
            return Cell()
        return Cell("base" if contrast.arm is comparison.baseline else "unpaired", tone="quiet")

    def paired(
        title: str, cell: Callable[[Contrast, Estimate], Cell], priority: int
    ) -> Figure[Contrast]:
        """A column that is blank for the baseline, and for a group with no pair."""
        return shown(
            title, lambda c: cell(c, c.difference) if c.difference else Cell(), priority=priority
        )

    value = written.negative_or_not
    return [
        shown(by.name, lambda c: cells.name(c.arm.group.name), is_name=True),
        shown("tasks", lambda c: cells.figure(len(c.arm.used)), priority=3),
        shown("correct", lambda c: _correct_count(c.arm), priority=3),
        shown("failed", lambda c: _warning_count(c.arm.failed)),
        shown("no answer", lambda c: _unanswered_cell(c.arm.used, c.arm.metric), priority=4),
        shown("prompts", lambda c: cells.figure(len(c.arm.means)), priority=6),
        shown("mean", lambda c: cells.figure(c.arm.mean and c.arm.mean.mean, value)),
        shown("its interval", lambda c: cells.span(c.arm.mean, value), priority=7),
        shown("where paired", lambda c: _paired_means(c, comparison.baseline, written)),
        shown("gap (pt)" if written.in_points else "gap", gap),
        paired("95% interval", lambda c, found: cells.span(found, written.signed), 5),
        paired("", lambda c, found: Cell("", found.mean, _tone(c), interval=_interval(c)), 0),
        paired("p", lambda c, found: cells.figure(found.p_value, cells.p_value), 2),
        paired("Holm", lambda c, _: cells.figure(c.p_adjusted, cells.p_value, _tone(c)), 1),
        move_column(metric),
        shown("doubt", lambda c: cells.name(c.doubts[0], "warning") if c.doubts else Cell()),
    ]


def _gap_keys(comparison: GroupComparison) -> list[Figure[Contrast]]:
    def pairs(contrast: Contrast) -> int | None:
        if contrast.arm is comparison.baseline:
            return None
        return contrast.difference.units if contrast.difference else 0

    return [
        recorded("group", lambda c: c.arm.group.name),
        recorded("tasks", lambda c: len(c.arm.used)),
        recorded("prompts", lambda c: len(c.arm.means)),
        recorded("mean", lambda c: c.arm.mean and c.arm.mean.mean),
        recorded("low", lambda c: c.arm.mean and c.arm.mean.low),
        recorded("high", lambda c: c.arm.mean and c.arm.mean.high),
        recorded("pairs", pairs),
        recorded("difference", lambda c: c.difference and c.difference.mean),
        recorded("difference_low", lambda c: c.difference and c.difference.low),
        recorded("difference_high", lambda c: c.difference and c.difference.high),
        recorded("p_value", lambda c: c.difference and c.difference.p_value),
        recorded("p_adjusted", lambda c: c.p_adjusted),
        recorded("is_baseline", lambda c: c.arm is comparison.baseline),
        recorded("total", lambda c: len(c.arm.group.tasks)),
        recorded("failed", lambda c: c.arm.failed),
        recorded("left_out", lambda c: len(c.arm.group.tasks) - len(c.arm.used)),
        recorded("also_differs_in", _unlike),
        recorded("unanswered", lambda c: _unanswered(c.arm.used)),
        recorded("paired_mean", lambda c: c.paired_means and c.paired_means[0]),
        recorded("paired_baseline_mean", lambda c: c.paired_means and c.paired_means[1]),
        recorded("matched_on", lambda c: c.matching.matched_on),
        recorded("doubts", lambda c: list(c.doubts)),
        recorded("is_claimed", lambda c: c.is_claimed),
        recorded("smallest_detectable", lambda c: c.smallest_detectable),
    ]


def _tone(contrast: Contrast) -> Tone:
    return "strong" if contrast.is_claimed else "plain"


def _interval(contrast: Contrast) -> Interval | None:
    found = contrast.difference
    return found and Interval(found.mean, found.low, found.high)


def _correct_count(arm: Arm) -> Cell:
    if arm.metric.name != "correct":
        return Cell()
    return cells.out_of(sum(arm.values(arm.used)), len(arm.used))


def _warning_count(count: int | None) -> Cell:
    return cells.figure(count, tone="warning" if count else "quiet")


def _unanswered(tasks: Sequence[Summary]) -> int | None:
    """The replies in which no answer was found. None where no short answers are looked for."""
    return known_sum([task.unanswered for task in tasks])


def _unanswered_cell(tasks: Sequence[Summary], metric: Field) -> Cell:
    """It stands beside an accuracy, and is empty for any other metric."""
    return _warning_count(_unanswered(tasks) if metric.name == "correct" else None)


def _is_partly_paired(contrast: Contrast, baseline: Arm) -> bool:
    """Whether the gap may be other than that between the two groups' own means."""
    return bool(contrast.matching.matched_on) or contrast.arm.means.keys() != baseline.means.keys()


def _paired_means(contrast: Contrast, baseline: Arm, written: MetricUnits) -> Cell:
    means = contrast.paired_means
    if means is None or not _is_partly_paired(contrast, baseline):
        return Cell()
    return Cell(" vs ".join(map(written.negative_or_not, means)), means[0])


def _prompts(study: Study) -> Answer:
    """Long names would not fit above columns of figures, so the groups go by letter."""
    comparison, written = study.once(_comparison)
    arms, rows = comparison.arms, []
    prompts = group_tasks((task for arm in arms for task in arm.group.tasks), FIELDS["prompt"])
    for prompt in sorted(prompts, key=lambda group: group.name):
        means = [arm.means.get(prompt.key) for arm in arms]
        known = {mean for mean in means if mean is not None}
        top = max(known) if len(known) > 1 else None
        row = [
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
                "unanswered": _unanswered(arm.by_prompt[prompt.key]),
            }
            for arm in arms
            if prompt.key in arm.means
        ]
        tasks = [task for arm in arms for task in arm.by_prompt.get(prompt.key, ())]
        row.append(_unanswered_cell(tasks, study.scope[METRIC]))
        rows.append(Row(prompt.name, [cells.name(prompt.name), *row], prompt.tasks, records))
    columns = [GridColumn(_letter(number), priority=number) for number in range(len(arms))]
    legend = ", ".join(f"{_letter(number)} is {arm.group.name}" for number, arm in enumerate(arms))
    grid = Grid(
        "",
        f"Each prompt, by {study.scope[BY].name}",
        [GridColumn("prompt", is_name=True), *columns, GridColumn("no answer", priority=1)],
        rows,
        ("prompt", "prompt_key", "group", "tasks", "mean", "unanswered"),
        note=f"{legend}. A figure is the mean of its repeats.",
    )
    return Answer(cells.left_out(comparison.left_out, len(study.tasks)), grid)


class GroupCost(NamedTuple):
    """A group on the prompts that all groups ran, and the mean cost of one of those tasks."""

    letter: str
    arm: Arm
    council: float | None
    analyst: float | None

    @property
    def mean(self) -> float | None:
        return self.arm.mean and self.arm.mean.mean


def _costs(study: Study) -> list[GroupCost]:
    """Prompts differ more than groups do, so it is fair to take only those that all groups ran."""
    comparison, _ = study.once(_comparison)
    spent = {
        (task.summary.task_id, part.by_analyst): part.totals
        for task in study.tasks
        for part in subtotals_of(task.rows[tables.SUBTOTALS["task"]])
    }
    ran = [set(arm.means) for arm in comparison.arms if arm.means]
    common = set.intersection(*ran) if ran else set()
    costs = []
    for number, whole in enumerate(comparison.arms):
        arm = whole.on(key for key in whole.by_prompt if key in common)
        council, analyst = (_mean_cost(arm, spent, by_analyst=side) for side in (False, True))
        costs.append(GroupCost(_letter(number), arm, council, analyst))
    return costs


def _cost(study: Study) -> Answer:
    comparison, written = study.once(_comparison)
    metric = study.scope[METRIC]
    costs = study.once(_costs) if any(task.format.has_usage for task in study.summaries) else []
    title = "Against the council's cost"
    common = max((len(cost.arm.means) for cost in costs), default=0)
    if any(len(arm.means) > common for arm in comparison.arms):
        title += f", on the {plural(common, 'prompt')} that all groups ran"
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
        shown("no answer", lambda cost: _unanswered_cell(cost.arm.used, metric)),
        recorded("unanswered", lambda cost: _unanswered(cost.arm.used)),
        recorded("low", lambda cost: cost.arm.mean and cost.arm.mean.low),
        recorded("high", lambda cost: cost.arm.mean and cost.arm.mean.high),
    ]
    grid = tabulate(
        title,
        figures,
        costs,
        lambda cost: (cost.arm.group.name, cost.arm.group.tasks),
        plot=_plot(costs, metric, written),
        note="Costs are estimates for one task, averaged as the metric is. "
        "A group has none if any of its tasks has a call with no price. "
        "A line is the mean's 95% interval. Lines may overlap though the paired gap is clear.",
    )
    if not costs:
        return Answer([Toned("These tasks record no costs.", "warning")], grid)
    left_out = cells.left_out(comparison.left_out, len(study.tasks))
    return Answer([*_price_of_the_clearest(study), *left_out], grid)


def _mean_cost(
    arm: Arm, spent: dict[tuple[str, bool], Totals], *, by_analyst: bool
) -> float | None:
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


def _letter(number: int) -> str:
    return _LETTERS[number] if number < len(_LETTERS) else f"#{number + 1}"


def _heading(scope: Scope) -> str:
    across = f" × {scope[ACROSS].name}" if ACROSS in scope.chosen else ""
    return f"{scope[METRIC].name} by {scope[BY].name}{across}"


_TABLES = (tables.SUBTOTALS["task"], SETUP)
QUESTION = Question(
    title="Is this configuration better, or is it noise?",
    help="Tell whether a configuration is better, or it is noise.\n\n"
    "Averages the repeats of each prompt, pairs the groups by prompt, and gives the mean "
    "difference from the baseline with its 95% interval and p.",
    examples=[
        "tasks/ --metric analysis.outcome.score",
        "tasks/ tasks-v2/ --metric cost --by source --baseline tasks",
        "tasks/ --metric correct --by model --by agents",
    ],
    options=[METRIC, BY, BASELINE],
    heading=_heading,
    crossed=QuestionView(
        "crossed",
        "the mean for each pair of values",
        lambda study: crossed_answer(study, study.scope[METRIC]),
        [SETUP],
    ),
    views=[
        QuestionView("groups", "each group's gap from the baseline", _groups, _TABLES),
        QuestionView("prompts", "each prompt's mean in each group", _prompts, _TABLES),
        QuestionView(
            "cost",
            "the metric against the council's cost",
            _cost,
            _TABLES,
            applies=lambda task: task.format.has_usage,
        ),
    ],
)
