"""Can that judge be trusted? How far two fields agree, such as a score and the user's rating."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from slowtui.store.base.text import fold, plural
from slowtui.store.catalog.fields import FIELDS, Field, as_number
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Axis, Cell, Grid, GridColumn, Row, Toned, warning
from slowtui.store.questions import cells
from slowtui.store.questions.compare_setup import METRIC, likely_measures
from slowtui.store.questions.estimates import Estimate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.question import Answer, FieldOption, Question, QuestionView, Study
from slowtui.store.sources.store import Store


def _likely_second(store: Store, tasks: Sequence[Summary]) -> Field:
    """The user's ratings or, until there are any, a joined grade or another of the analyst's."""
    if any(store.reviews.of(task.task_id).rating is not None for task in tasks):
        return FIELDS["rating"]
    joined = [each for each in store.joined_fields if each.units]
    return [*joined, *likely_measures(store, tasks)[1:], FIELDS["rating"]][0]


FIRST = FieldOption(
    name="judge",
    help="Any field, such as the analyst's score.",
    title="The field to check",
    key="metric",
    is_argument=True,
    suggest=METRIC.suggest,
    usual_when_blind=[FIELDS["margin"], FIELDS["steps"], FIELDS["correct"]],
)
SECOND = FieldOption(
    name="against",
    help="Any other field, such as your rating.",
    title="Set it against",
    key="columns",
    is_argument=True,
    suggest=_likely_second,
    usual_when_blind=[FIELDS["rating"]],
)

_HIGHEST_RATING = 10
_MOST_BANDS = 10
_MOST_DIFFERENCES = 20
_AXIS = Axis("agreement", -1, 1, "−1", "1")
_NOTE = (
    "1 is full agreement and 0 is chance. Spearman asks whether the two put the tasks in the same "
    "order, and kappa whether they give the same values (for ratings, with quadratic weights). "
    "The 95% intervals are by prompt."
)


class Judged(NamedTuple):
    """A task that has both values."""

    task: Summary
    gap: float
    """In points on one scale, or else in percentiles. Between categories it is 0 or 1."""


@dataclass
class Findings:
    judged: list[Judged] = field(default_factory=list)
    are_numbers: bool = False
    is_by_rank: bool = False
    """Whether the gaps are in percentiles."""
    spearman: Estimate | None = None
    kappa: Estimate | None = None
    kappa_name: str = "kappa"
    cautions: list[Toned] = field(default_factory=list)


def _number(of: Field, task: Summary) -> float | None:
    value = as_number(of.value(task)) if of.units else None
    return float(value) if value is not None and math.isfinite(value) else None


def _numbers(of: Field, tasks: Sequence[Summary]) -> list[float]:
    return [value for task in tasks if (value := _number(of, task)) is not None]


def _holds_numbers(of: Field, tasks: Sequence[Summary]) -> bool:
    """A few words, such as "n/a", do not turn a column of grades into categories."""
    return 2 * len(_numbers(of, tasks)) > sum(bool(of.shown(task)) for task in tasks)


def _why_left_out(task: Summary, pair: Sequence[Field], *, are_numbers: bool) -> str:
    """It is empty for a task that takes part."""
    for each in pair:
        if not each.shown(task):
            return f"no {each.name}"
        if are_numbers and _number(each, task) is None:
            return f"{each.name} is not a number"
        if each.is_partial(task) or (each.units and each.grows and task.state != "complete"):
            return f"{each.name} is incomplete"
    return ""


def _prompt(task: Summary) -> str:
    return task.prompt_key or task.task_id


class RatingScale(NamedTuple):
    low: float
    high: float
    is_whole: bool
    is_declared: bool


def _scale(of: Field, tasks: Sequence[Summary]) -> RatingScale:
    """The field's own, if it declares one. Otherwise all its values tell, on any task."""
    values = _numbers(of, tasks)
    bounds = (0, 1) if of.type == "boolean" else of.bounds
    low, high = bounds or (min(values), max(values))
    return RatingScale(low, high, all(map(float.is_integer, values)), bool(bounds))


def _are_one_scale(*pair: RatingScale) -> bool:
    """One may leave the top point unused, but 0 to 4 is not 1 to 5, nor is yes or no 0 to 2."""
    low, high = min(each.low for each in pair), max(each.high for each in pair)
    widest = [each for each in pair if (each.low, each.high) == (low, high)]
    return (
        bool(widest)
        and max(-low, high) <= _HIGHEST_RATING
        and all(each.is_whole and (each in widest or not each.is_declared) for each in pair)
        and all(each.high == high or 1 < each.high == high - 1 for each in pair)
    )


def _measure(study: Study) -> Findings:
    pair = first, second = study.scope[FIRST], study.scope[SECOND]
    are_numbers = all(_holds_numbers(each, study.summaries) for each in pair)
    reasons = [_why_left_out(task, pair, are_numbers=are_numbers) for task in study.summaries]
    tasks = [task for task, reason in zip(study.summaries, reasons, strict=True) if not reason]
    found, gaps = Findings(are_numbers=are_numbers), [0.0] * len(tasks)

    def varies(each: Field) -> bool:
        return len({_number(each, t) if are_numbers else fold(each.shown(t)) for t in tasks}) > 1

    if first.name == second.name:
        found.cautions.append(warning(f"Both fields are {first.name}. Choose two that differ."))
    elif not tasks:
        found.cautions.append(warning(f"No task has both {first.name} and {second.name}."))
    elif constant := [each.name for each in pair if not varies(each)]:
        said = f"Agreement is unknown: there is only one value of {cells.listed(constant)}."
        found.cautions.append(warning(said))
    else:
        gaps = (_measure_numbers if are_numbers else _measure_categories)(found, study, tasks)
    found.judged = list(map(Judged, tasks, gaps))
    found.cautions += cells.left_out(Counter(filter(None, reasons)), len(reasons))
    return found


def _measure_numbers(found: Findings, study: Study, tasks: list[Summary]) -> list[float]:
    """Fills in the coefficients, and gives each task's gap."""
    from slowtui.store.questions import coefficients  # the other tabs must not wait for SciPy

    pair = study.scope[FIRST], study.scope[SECOND]
    x, y = (_numbers(each, tasks) for each in pair)
    scales = [_scale(each, study.summaries) for each in pair]
    prompts = list(map(_prompt, tasks))
    found.spearman = coefficients.spearman(x, y, prompts)
    if _are_one_scale(*scales):
        is_weighted = len({*x, *y}) > 2
        found.kappa = coefficients.kappa(x, y, prompts, is_weighted=is_weighted)
        found.kappa_name = "weighted kappa" if is_weighted else "kappa"
    else:
        spans = " and ".join(f"{scale.low:g} to {scale.high:g}" for scale in scales)
        said = f"No kappa: it takes whole ratings on one scale, and these run {spans}."
        found.cautions.append(Toned(said, "quiet"))
        found.is_by_rank = True
        x, y = coefficients.percentiles(x), coefficients.percentiles(y)
    return [round(abs(a - b), 9) for a, b in zip(x, y, strict=True)]


def _measure_categories(found: Findings, study: Study, tasks: list[Summary]) -> list[float]:
    """Fills in kappa, and gives each task's gap."""
    from slowtui.store.questions import coefficients  # the other tabs must not wait for SciPy

    pair = study.scope[FIRST], study.scope[SECOND]
    x, y = ([fold(each.shown(task)) for task in tasks] for each in pair)
    if len(set(x) & set(y)) < 2:
        said = "Agreement is unknown: they are not both numbers, nor named in the same categories."
        found.cautions.append(warning(said))
        return [0] * len(tasks)
    found.kappa = coefficients.kappa(x, y, list(map(_prompt, tasks)), is_weighted=False)
    return [float(a != b) for a, b in zip(x, y, strict=True)]


def _written(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


def _sentences(study: Study, found: Findings) -> Iterator[Toned]:
    both = f"{study.scope[FIRST].name} and {study.scope[SECOND].name}"
    named = (("Spearman", found.spearman), (found.kappa_name, found.kappa))
    known = [(title, each) for title, each in named if each]
    if not known:
        return
    lead = known[0][1]
    figures = ", ".join(
        f"{title} {_written(each.mean)}{cells.bracketed(each, _written)}" for title, each in known
    )
    basis = f"{plural(len(found.judged), 'task')} of {plural(lead.units, 'prompt')}"
    if lead.low is None or lead.high is None:
        yield Toned(f"{both}: {figures}, on {basis}.")
    elif lead.low > 0:
        verb = "rise together" if found.spearman else "agree more than by chance"
        yield Toned(f"{both} {verb}: {figures}, on {basis}.", "strong")
    elif lead.high < 0:
        yield Toned(f"{both} go against each other: {figures}, on {basis}.", "strong")
    else:
        yield Toned(f"These tasks do not show whether {both} agree: {figures}, on {basis}.")
    for title, each in known:
        if each.low is None:
            is_perfect = each is found.spearman and abs(each.mean) == 1
            why = "the order matches exactly" if is_perfect else "it rests on too few prompts"
            yield warning(f"There is no interval for {title}, as {why}.")


def _coefficient_figures(key: str, found: Estimate | None) -> list[Figure[Findings]]:
    return [
        figure(key, key, lambda _: found and found.mean, lambda v: cells.figure(v, _written)),
        shown("95%", lambda _: cells.span(found, _written), priority=2),
        recorded(f"{key}_low", lambda _: found and found.low),
        recorded(f"{key}_high", lambda _: found and found.high),
    ]


def _figures(study: Study) -> Answer:
    found = study.once(_measure)
    tasks = [each.task for each in found.judged]
    figures: list[Figure[Findings]] = [
        figure("tasks", "tasks", lambda _: len(tasks)),
        *_coefficient_figures("spearman", found.spearman),
        *_coefficient_figures("kappa", found.kappa),
        shown("", lambda _: cells.drawn(found.spearman or found.kappa)),
    ]
    grid = tabulate(
        "Agreement", figures, [found], lambda _: ("with both values", tasks), note=_NOTE, axis=_AXIS
    )
    differing = study.once(_differences).grid
    findings = [*_sentences(study, found), *found.cautions]
    return Answer(findings, grid, lambda row: differing if differing.rows else None)


def _differences(study: Study) -> Answer:
    found, first, second = study.once(_measure), study.scope[FIRST], study.scope[SECOND]
    unit = cells.percent if found.is_by_rank else "{:g}".format

    def side(of: Field, key: str) -> list[Figure[Judged]]:
        def cell(each: Judged) -> Cell:
            text = of.shown(each.task)
            return Cell(text, _number(of, each.task)) if found.are_numbers else cells.name(text)

        return [
            shown(of.name, cell, is_name=not found.are_numbers),
            recorded(key, lambda each: of.exported(each.task)),
        ]

    figures: list[Figure[Judged]] = [
        recorded("task_id", lambda each: each.task.task_id),
        shown("task", lambda each: cells.name(each.task.task_id[:8], "quiet"), is_name=True),
        name("prompt", "prompt", lambda each: each.task.prompt_name),
        *side(first, "first"),
        *side(second, "second"),
        figure(
            "rank gap" if found.is_by_rank else "gap",
            "gap",
            lambda each: each.gap,
            lambda gap: cells.figure(gap, unit) if found.are_numbers else Cell(),
        ),
    ]
    differing = sorted((each for each in found.judged if each.gap), key=lambda each: -each.gap)
    most = differing[:_MOST_DIFFERENCES]
    grid = tabulate(
        f"Where they differ most ({len(most)} of {len(differing):,} that differ)",
        figures,
        most,
        lambda each: (each.task.task_id, [each.task]),
        note="A rank gap is how far apart the two put a task, as a share of all the tasks."
        if found.is_by_rank
        else "",
    )
    return Answer(found.cautions, grid)


def _bands(of: Field, tasks: Sequence[Summary], *, are_numbers: bool) -> dict[str, list[Summary]]:
    """The tasks by value. Many numbers are put in ranges, and rare categories together."""
    by_value = defaultdict(list)
    for task in tasks:
        by_value[_number(of, task) if are_numbers else fold(of.shown(task))].append(task)
    sets = list(by_value.values())
    if are_numbers:
        sets.sort(key=lambda same: _numbers(of, same[:1]))
        size = math.ceil(len(sets) / (_MOST_BANDS / 2)) if len(sets) > _MOST_BANDS + 1 else 1
        ranges = [sets[start : start + size] for start in range(0, len(sets), size)]
        sets = [[task for same in each for task in same] for each in ranges]
    else:
        sets.sort(key=lambda same: (-len(same), of.shown(same[0])))
    bands: dict[str, list[Summary]] = defaultdict(list)
    for number, same in enumerate(sets):
        ends = [same[0], same[-1]] if are_numbers else [same[0]]
        title = "–".join(dict.fromkeys(map(of.shown, ends)))
        bands[title if are_numbers or number < _MOST_BANDS else "(others)"] += same
    return bands


def _counts(study: Study) -> Answer:
    found, first, second = study.once(_measure), study.scope[FIRST], study.scope[SECOND]
    tasks = [each.task for each in found.judged]
    down, across = (_bands(of, tasks, are_numbers=found.are_numbers) for of in (first, second))
    column_of = {task.task_id: title for title, band in across.items() for task in band}
    keys, rows = ("first", "second", "tasks"), []
    for number, (title, band) in enumerate(down.items()):
        counts = Counter(column_of[task.task_id] for task in band)
        row = [
            cells.figure(counts[column]) if counts[column] else Cell("·", 0, "quiet")
            for column in across
        ]
        records = [dict(zip(keys, (title, each, counts[each]), strict=True)) for each in across]
        rows.append(Row(title, [Cell(title, number), *row], band, records))
    columns = [GridColumn(title, priority=number) for number, title in enumerate(across, 1)]
    columns.insert(0, GridColumn(first.name, is_name=True))
    grid = Grid(
        "", f"Tasks, with {second.name} along the top", columns, rows, keys, matrix=len(across)
    )
    return Answer(found.cautions, grid)


QUESTION = Question(
    title="Can that judge be trusted?",
    help="Tell how far two fields agree, such as the analyst's score and your ratings.\n\n"
    "Gives Spearman's correlation for numbers, and Cohen's kappa for categories and for ratings "
    "on one scale, each with its 95% interval.",
    examples=[
        "runs/ analysis.outcome.score rating",
        "runs/ grades.quality rating --join grades.csv",
    ],
    options=[FIRST, SECOND],
    heading=lambda scope: f"{scope[FIRST].name} against {scope[SECOND].name}",
    views=[
        QuestionView("figures", "the correlation and kappa", _figures),
        QuestionView("counts", "the tasks with each pair of values", _counts),
        QuestionView(
            "differences",
            f"the {_MOST_DIFFERENCES} tasks on which they differ most",
            lambda study: study.once(_differences),
            lists_details=True,
        ),
    ],
)
