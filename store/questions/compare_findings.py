"""The sentences of `compare`: what is claimed of each gap, and what is not."""

from collections import Counter
from collections.abc import Iterator, Sequence

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.output.blocks import (
    Toned,
)
from slowtui.store.questions import cells
from slowtui.store.questions.compare_cost import price_of_the_clearest
from slowtui.store.questions.compare_setup import (
    METRIC,
    also_differs_in,
    clearest_first,
    comparison_of,
    conditions_for,
    unanswered,
)
from slowtui.store.questions.conditions import (
    FILE,
    START_OF_FILE,
    Condition,
    Conditions,
    mixed,
)
from slowtui.store.questions.estimates import is_significant
from slowtui.store.questions.groups import spelled
from slowtui.store.questions.metric_units import MetricUnits
from slowtui.store.questions.pairing import Arm, Contrast, GroupComparison
from slowtui.store.questions.question import (
    BY,
    Study,
)


def findings(study: Study) -> Iterator[Toned]:
    metric = study.scope[METRIC]
    comparison, written = study.once(comparison_of)
    yield from _of_gaps(comparison, metric, study.scope[BY], written)
    yield from _cautions(comparison, study.once(conditions_for))
    yield from price_of_the_clearest(study)
    if metric.name == "correct":
        yield from _without_an_answer(comparison.arms)
    yield from cells.left_out(comparison.left_out, len(study.tasks))


def _of_gaps(
    comparison: GroupComparison, metric: Field, by: Field, written: MetricUnits
) -> Iterator[Toned]:
    if obstacle := _why_none_is_paired(comparison, metric, by):
        yield Toned(obstacle, "warning")
        return
    others = comparison.contrasts[1:]
    paired = sorted((each for each in others if each.difference), key=clearest_first)
    yield Toned(f"Against {spelled(comparison.baseline.group, by)}:", "quiet")
    yield from cells.at_most([_sentence(each, comparison, by, written) for each in paired], "group")
    if apart := [each.arm for each in others if each.arm.means and not each.difference]:
        said = f"Not paired, for want of a shared prompt with a value for {metric.name}"
        yield Toned(f"{said}: {plural(len(apart), 'group')}.{_other_baseline(apart)}")
    if empty := sum(not each.arm.means for each in others):
        yield Toned(f"Without any value for {metric.name}: {plural(empty, 'group')}.", "quiet")


def _other_baseline(unpaired: Sequence[Arm]) -> str:
    holders = Counter(prompt for arm in unpaired for prompt in arm.means)
    is_shared = max(holders.values(), default=0) > 1
    return " To compare those with each other, make one of them the baseline." if is_shared else ""


def _why_none_is_paired(comparison: GroupComparison, metric: Field, by: Field) -> str:
    if not comparison.contrasts and comparison.left_out:
        return "There are no groups to compare."
    if not any(contrast.arm.means for contrast in comparison.contrasts):
        return f"None of these tasks has a value for {metric.name} to compare."
    base, others = comparison.baseline, comparison.contrasts[1:]
    if not others:
        return f"By {by.name} these tasks are one group, so there is nothing to compare."
    if not base.means:
        return f"The baseline, {spelled(base.group, by)}, has no value for {metric.name}."
    if not any(contrast.arm.means for contrast in others):
        only = spelled(base.group, by)
        return f"Only {only} has values for {metric.name}: there is nothing to compare."
    if not any(contrast.difference for contrast in others):
        return f"No group shares a prompt with {spelled(base.group, by)}: none is paired."
    return ""


def _sentence(
    contrast: Contrast, comparison: GroupComparison, by: Field, written: MetricUnits
) -> Toned:
    found, group, base = contrast.difference, spelled(contrast.arm.group, by), comparison.baseline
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
        return f"it also differs in {cells.listed(also_differs_in(contrast))}"
    if "survivors" in contrast.doubts:
        lost = f"{len(contrast.arm.lost):,} against the baseline's {len(baseline.lost):,}"
        return f"tasks that failed or are unfinished ({lost}) may be the cause"
    return (
        "the shared prompts are those where one side had unusual results, "
        "and a second try would differ by chance alone"
    )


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


def _without_an_answer(arms: Sequence[Arm]) -> Iterator[Toned]:
    tasks = [task for arm in arms for task in arm.used]
    said = []
    if replies := unanswered(tasks):
        of = sum(task.proposals or 0 for task in tasks)
        said.append(f"No answer was found in {replies:,} of {of:,} replies.")
    if silent := sum(not task.answer and not task.correct for task in tasks):
        said.append(f"{plural(silent, 'task')} ended with no answer, counted as incorrect.")
    if said:
        yield Toned(" ".join(said), "quiet")
