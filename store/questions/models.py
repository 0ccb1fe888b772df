"""How does each model behave? Its wins, its wordings and its answers, summed over tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS
from slowtui.store.derive.behaviour import Conduct
from slowtui.store.model.call import ModelResult
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Cell, Toned
from slowtui.store.output.units import count, fractional
from slowtui.store.questions import cells
from slowtui.store.questions.cells import FEWEST_CASES, percent, ratio, share_or_count
from slowtui.store.questions.figures import Figure, figure, matrix, name, recorded, shown, tabulate
from slowtui.store.questions.groups import group_tasks, model_result
from slowtui.store.questions.question import Answer, Question, QuestionView, Study
from slowtui.store.questions.rounds_series import CONDUCT, COPYING, FROM_FOLLOWING_STEPS

_NOTE = (
    "Chance is its share of wins in an even draw; a tie is one win, shared. Changes is how much "
    "of its proposal differs from one round to the next. Models that sat in different councils "
    "had different rivals, and may have had different prompts."
)
_NOTE_ON_PLANS = (
    "In plan is the share of the steps that it proposed first which reach the plan (estimated). "
    "Copied is the share of its own wordings that another agent then took word for word."
)
_NOTE_ON_ANSWERS = "Correct is of its agents' last replies, and no answer counts as incorrect."


@dataclass(frozen=True)
class Behaviour:
    model: str
    tasks: list[Summary]
    result: ModelResult
    conduct: Conduct
    copied_by: dict[str, float]
    """How many times each model took its wording, the keenest first."""


class _Share(NamedTuple):
    model: str
    part: float
    whole: int
    remark: str = ""


def _behaviours(study: Study) -> list[Behaviour]:
    counts = defaultdict(list)
    copies: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for task in study.tasks:
        for model, *figures in task.rows[CONDUCT]:
            counts[model].append(figures)
        for row in task.rows[COPYING]:
            copies[row.author][row.copier] += row.steps

    return [
        Behaviour(
            model=group.key,
            tasks=group.tasks,
            result=model_result(group),
            conduct=Conduct(group.key, *map(sum, zip(*counts[group.key], strict=True))),
            copied_by=dict(sorted(copies[group.key].items(), key=lambda item: -item[1])),
        )
        for group in group_tasks(study.summaries, FIELDS["model"])
        if group.key
    ]


def _models(study: Study) -> Answer:
    found = study.once(_behaviours)
    findings = [Toned("No model is recorded.", "warning")]
    if found:
        unnamed = Counter(["no model recorded" for task in study.summaries if not task.models])
        findings = [*_findings(found), *cells.left_out(unnamed, len(study.tasks))]
    grid = tabulate("Each model", _FIGURES, found, lambda b: (b.model, b.tasks), note=_note(found))
    return Answer(findings, grid)


def _findings(found: Sequence[Behaviour]) -> Iterator[Toned]:
    measures: list[tuple[str, str, Callable[[Behaviour], _Share]]] = [
        ("How often it wins", "of {} seats", _wins),
        ("How much others copy it", "of {} wordings", _copied),
        ("How much it changes a round", "over {} revisions", _changes),
        ("How often it ends up correct", "of {} last replies", _correct),
    ]
    ranges = [_range(title, basis, list(map(share, found))) for title, basis, share in measures]
    yield from map(Toned, filter(None, ranges))
    if not any(ranges):
        yield Toned("These tasks are too few to say how a model behaves.", "warning")
    elif len(found) > 1:
        yield Toned("These gaps are not tested, and may be chance.", "quiet")


def _range(title: str, basis: str, shares: Sequence[_Share]) -> str:
    """The lowest share and the highest, among the models that have enough cases for one."""
    enough = [share for share in shares if share.whole >= FEWEST_CASES]
    enough.sort(key=lambda share: share.part / share.whole)
    if not enough:
        return ""
    least, most = (
        f"{percent(part / whole)} {basis.format(count(whole))} for {model}{remark}"
        for model, part, whole, remark in (enough[0], enough[-1])
    )
    said = f"{title}: from {least} to {most}." if len(enough) > 1 else f"{title}: {least}."
    if few := sum(0 < share.whole < FEWEST_CASES for share in shares):
        said += f" Not counted: {plural(few, 'model')} with fewer than {FEWEST_CASES}."
    return said


def _wins(found: Behaviour) -> _Share:
    """A model that only ever met itself wins just as often as chance has it."""
    result = found.result
    if all(len(task.models or ()) < 2 for task in found.tasks):
        return _Share(found.model, 0, 0)
    chance = percent(ratio(result.expected_wins, result.seats) or 0)
    return _Share(found.model, result.wins, result.seats, f" (chance is {chance})")


def _copied(found: Behaviour) -> _Share:
    return _Share(found.model, found.conduct.copied, found.conduct.copiable)


def _changes(found: Behaviour) -> _Share:
    return _Share(found.model, found.conduct.change, found.conduct.revisions)


def _correct(found: Behaviour) -> _Share:
    conduct = found.conduct
    remark = f" ({conduct.unanswered:,} with no answer)" if conduct.unanswered else ""
    return _Share(found.model, conduct.right, conduct.scored, remark)


def _note(found: Sequence[Behaviour]) -> str:
    notes = [_NOTE]
    if any(task.format.has_plans for each in found for task in each.tasks):
        notes.append(_NOTE_ON_PLANS)
    if any(each.conduct.scored for each in found):
        notes.append(_NOTE_ON_ANSWERS)
    return " ".join(notes)


def _wins_of_seats(result: ModelResult) -> Cell:
    cell = cells.out_of(result.wins, result.seats)
    return cell._replace(order=result.wins) if result.seats else cell


def _won(result: ModelResult) -> Cell:
    return (
        cells.rate(result.wins, result.seats, drawn=True)
        if result.seats >= FEWEST_CASES
        else Cell()
    )


def _chance(result: ModelResult) -> Cell:
    return cells.rate(result.expected_wins, result.seats)._replace(tone="quiet")


def _known(part: int, whole: int) -> int | None:
    """A part of nothing is unknown, and not zero."""
    return part if whole else None


_FIGURES: list[Figure[Behaviour]] = [
    name("model", "model", lambda b: b.model),
    figure("tasks", "tasks", lambda b: len(b.tasks), priority=6),
    shown("wins/seats", lambda b: _wins_of_seats(b.result)),
    recorded("seats", lambda b: b.result.seats),
    shown("won", lambda b: _won(b.result), priority=4),
    recorded("wins", lambda b: b.result.wins),
    shown("chance", lambda b: _chance(b.result), priority=3),
    recorded("expected_wins", lambda b: b.result.expected_wins),
    figure("new steps", "first_seen_steps", lambda b: b.conduct.first_seen or None, priority=5),
    shown("in plan", lambda b: share_or_count(b.conduct.reached_plan, b.conduct.first_seen)),
    recorded("reached_plan", lambda b: _known(b.conduct.reached_plan, b.conduct.first_seen)),
    recorded("wordings", lambda b: b.conduct.copiable or None),
    shown("copied", lambda b: share_or_count(b.conduct.copied, b.conduct.copiable)),
    recorded("copied_wordings", lambda b: _known(b.conduct.copied, b.conduct.copiable)),
    figure(
        "top copier",
        "most_copied_by",
        lambda b: next(iter(b.copied_by), None),
        lambda model: cells.name(model, "quiet") if model else Cell(),
        is_name=True,
        priority=2,
    ),
    recorded("revisions", lambda b: b.conduct.revisions),
    figure(
        "changes",
        "change",
        lambda b: ratio(b.conduct.change, b.conduct.revisions),
        partial(cells.share, drawn=True),
    ),
    recorded("scored", lambda b: b.conduct.scored),
    shown("correct", lambda b: share_or_count(b.conduct.right, b.conduct.scored)),
    recorded("right", lambda b: _known(b.conduct.right, b.conduct.scored)),
    figure("no answer", "unanswered", lambda b: _known(b.conduct.unanswered, b.conduct.scored)),
]


def _copying(study: Study) -> Answer:
    copies = {
        (author.model, copier): (cells.figure(steps, fractional), [steps])
        for author in study.once(_behaviours)
        for copier, steps in author.copied_by.items()
    }
    note = (
        "A row is the model that wrote a wording first, and a column the model that copied it. "
        "Figures count steps, so they grow with the tasks that two models shared."
    )
    keys = ("author", "copier", "steps")
    grid = matrix("Who is copied by whom", "author", copies, keys, study.summaries, note)
    return Answer([] if copies else [Toned("No step was seen to be copied.", "quiet")], grid)


QUESTION = Question(
    title="How does each model behave?",
    help="Show how each model wins, is copied, and changes its proposals.",
    examples=["runs/", "runs/ --filter 'agents>3' --view copying"],
    needs=lambda scope: ["models"],
    views=[
        QuestionView(
            "models",
            "each model",
            _models,
            FROM_FOLLOWING_STEPS,
            applies=lambda task: task.models != (),
        ),
        QuestionView(
            "copying",
            "who is copied by whom",
            _copying,
            FROM_FOLLOWING_STEPS,
            applies=lambda task: task.format.has_plans,
        ),
    ],
)
