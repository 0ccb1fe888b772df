"""How does each model behave?"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import plural
from slowtui.store.output.sheet import Cell, Column, Finding, Grid, Row, Sheet
from slowtui.store.output.units import count, fractional
from slowtui.store.questions import cells
from slowtui.store.questions.cells import percent, ratio
from slowtui.store.questions.counts import FEWEST_CASES, share_or_count
from slowtui.store.questions.matrix import matrix
from slowtui.store.questions.models_figures import Behaviour, behaviours
from slowtui.store.sources.collection import Task

_COLUMNS = [
    Column("model", is_name=True),
    Column("runs", priority=6),
    Column("wins/seats"),
    Column("won", priority=4),
    Column("chance", priority=3),
    Column("new steps", priority=5),
    Column("in plan"),
    Column("copied"),
    Column("top copier", is_name=True, priority=2),
    Column("changes"),
    Column("right"),
    Column("no answer"),
]
_KEYS = (
    *("model", "tasks", "seats", "wins", "expected_wins", "first_seen_steps", "reached_plan"),
    *("wordings", "copied_wordings", "most_copied_by", "revisions", "change", "scored", "right"),
    "unanswered",
)
_NOTE = (
    "Chance is its share of wins in an even draw; a tie is one win, shared. Changes is how much "
    "of its proposal differs from one round to the next. Models that sat in different councils "
    "had different rivals, and may have had different prompts."
)
_NOTE_ON_PLANS = (
    "In plan is the share of the steps that it proposed first which reach the plan (estimated). "
    "Copied is the share of its own wordings that another agent then took word for word."
)
_NOTE_ON_ANSWERS = "Right is of its agents' last replies, and no answer is a wrong one."


class _Share(NamedTuple):
    model: str
    part: float
    whole: int
    remark: str = ""


def models_sheet(tasks: Sequence[Task]) -> Sheet:
    found = behaviours(tasks)
    findings = [Finding("No model is recorded.", "warning")]
    if found:
        unnamed = Counter(["no model recorded" for task in tasks if not task.summary.models])
        findings = [*_findings(found), *cells.left_out(unnamed, len(tasks))]
    table = Grid("models", "Each model", _COLUMNS, list(map(_row, found)), _KEYS, note=_note(found))
    return Sheet("How does each model behave?", findings, [table, _copying(found, tasks)])


def _findings(found: Sequence[Behaviour]) -> Iterator[Finding]:
    measures: list[tuple[str, str, Callable[[Behaviour], _Share]]] = [
        ("How often it wins", "of {} seats", _wins),
        ("How much others copy it", "of {} wordings", _copied),
        ("How much it changes a round", "over {} revisions", _changes),
        ("How often it ends up right", "of {} last replies", _right),
    ]
    ranges = [_range(title, basis, list(map(share, found))) for title, basis, share in measures]
    yield from map(Finding, filter(None, ranges))
    if not any(ranges):
        yield Finding("These runs are too few to say how a model behaves.", "warning")
    elif len(found) > 1:
        yield Finding("These gaps are not tested, and may be chance.", "quiet")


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


def _right(found: Behaviour) -> _Share:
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


def _row(found: Behaviour) -> Row:
    result, conduct = found.result, found.conduct
    keenest = next(iter(found.copied_by), None)
    wins = Cell(f"{fractional(result.wins)}/{result.seats:,}", result.wins)
    shown = [
        cells.name(found.model),
        cells.figure(len(found.tasks)),
        wins if result.seats else cells.UNKNOWN,
        cells.rate(result.wins, result.seats) if result.seats >= FEWEST_CASES else Cell(),
        cells.rate(result.expected_wins, result.seats)._replace(tone="quiet"),
        cells.figure(conduct.first_seen or None),
        share_or_count(conduct.reached_plan, conduct.first_seen),
        share_or_count(conduct.copied, conduct.copiable),
        cells.name(keenest, "quiet") if keenest else Cell(),
        cells.rate(conduct.change, conduct.revisions),
        share_or_count(conduct.right, conduct.scored),
        cells.figure(conduct.unanswered if conduct.scored else None),
    ]
    values = (
        *(found.model, len(found.tasks), result.seats, result.wins, result.expected_wins),
        *((conduct.first_seen, conduct.reached_plan) if conduct.first_seen else (None, None)),
        *((conduct.copiable, conduct.copied) if conduct.copiable else (None, None)),
        *(keenest, conduct.revisions, ratio(conduct.change, conduct.revisions)),
        conduct.scored,
        *((conduct.right, conduct.unanswered) if conduct.scored else (None, None)),
    )
    return Row(found.model, shown, found.tasks, [dict(zip(_KEYS, values, strict=True))])


def _copying(found: Sequence[Behaviour], tasks: Sequence[Task]) -> Grid:
    keys = ("author", "copier", "steps")
    copies: dict[tuple[str, str], tuple[Cell, Json]] = {}
    for author in found:
        for copier, steps in author.copied_by.items():
            record = dict(zip(keys, (author.model, copier, steps), strict=True))
            copies[author.model, copier] = cells.figure(steps, fractional), record
    note = (
        "A row is the model that wrote a wording first, and a column the model that copied it. "
        "Figures count steps, so they grow with the runs that two models shared."
    )
    summaries = [task.summary for task in tasks]
    return matrix("copying", "Who is copied by whom", "author", copies, keys, summaries, note)
