"""The main table of `compare`: each group's gap from the baseline."""

from collections.abc import Callable

from slowtui.store.catalog.fields import Field
from slowtui.store.output.blocks import (
    Cell,
    Grid,
    Tone,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_moves import move_column, move_keys
from slowtui.store.questions.compare_setup import (
    also_differs_in,
    count_column,
    mean_title,
    unanswered,
    unanswered_cell,
)
from slowtui.store.questions.estimates import Estimate
from slowtui.store.questions.figures import Figure, recorded, shown, tabulate
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm, Contrast, GroupComparison


def gaps_grid(comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits) -> Grid:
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
    drawn = [cells.interval(each.difference) for each in contrasts if each.difference]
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
        task_count=sum(len(contrast.arm.used) for contrast in contrasts),
    )


def _gap_columns(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits
) -> list[Figure[Contrast]]:
    def gap(contrast: Contrast) -> Cell:
        if found := contrast.difference:
            return cells.figure(found.mean, written.signed, _tone(contrast))
        if len(comparison.contrasts) < 2:
            return Cell()
        if contrast.arm is comparison.baseline:
            return Cell("base", tone="quiet")
        return Cell("unpaired" if contrast.arm.means else "", tone="quiet")

    def paired(
        title: str, cell: Callable[[Contrast, Estimate], Cell], priority: int
    ) -> Figure[Contrast]:
        """A column that is blank for the baseline, and for a group with no pair."""
        return shown(
            title, lambda c: cell(c, c.difference) if c.difference else Cell(), priority=priority
        )

    value = written.negative_or_not
    has_failed = any(arm.failed for arm in comparison.arms)
    return [
        shown(by.name, lambda c: cells.name(c.arm.group.name), is_name=True),
        count_column(comparison.arms, lambda c: c.arm),
        shown("failed", lambda c: cells.troubles(c.arm.failed), priority=0 if has_failed else 3),
        shown("no answer", lambda c: unanswered_cell(c.arm.used, c.arm.metric), priority=4),
        shown("prompts", lambda c: cells.figure(len(c.arm.means)), priority=6),
        shown(
            mean_title(comparison.arms),
            lambda c: cells.figure(c.arm.mean and c.arm.mean.mean, value),
        ),
        shown("its interval", lambda c: cells.span(c.arm.mean, value), priority=7),
        shown("where paired", lambda c: _paired_means(c, comparison.baseline, written)),
        shown("gap (pt)" if written.in_points else "gap", gap),
        paired("95% interval", lambda c, found: cells.span(found, written.signed), 5),
        paired("", lambda c, found: cells.drawn(found, _tone(c)), 0),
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
        recorded("also_differs_in", also_differs_in),
        recorded("unanswered", lambda c: unanswered(c.arm.used)),
        recorded("paired_mean", lambda c: c.paired_means and c.paired_means[0]),
        recorded("paired_baseline_mean", lambda c: c.paired_means and c.paired_means[1]),
        recorded("matched_on", lambda c: c.matching.matched_on),
        recorded("doubts", lambda c: list(c.doubts)),
        recorded("is_claimed", lambda c: c.is_claimed),
        recorded("smallest_detectable", lambda c: c.smallest_detectable),
        recorded("yes", lambda c: c.arm.yes),
    ]


def _tone(contrast: Contrast) -> Tone:
    return "strong" if contrast.is_claimed else "plain"


def _is_partly_paired(contrast: Contrast, baseline: Arm) -> bool:
    """Whether the gap may be other than that between the two groups' own means."""
    own = contrast.arm.means.keys()
    return bool(contrast.matching.matched_on) or bool(own and own != baseline.means.keys())


def _paired_means(contrast: Contrast, baseline: Arm, written: MetricUnits) -> Cell:
    means = contrast.paired_means
    if means is None or not _is_partly_paired(contrast, baseline):
        return Cell()
    return Cell(" vs ".join(map(written.negative_or_not, means)), means[0])
