"""How does each model behave?"""

from collections.abc import Callable, Iterator, Sequence

from slowtui.store.base.jsontext import Json
from slowtui.store.collection import Task
from slowtui.store.experiment.models import Behaviour, behaviours
from slowtui.store.findings import cells
from slowtui.store.findings.cells import percent, ratio
from slowtui.store.findings.matrix import matrix
from slowtui.store.reports.sheet import Cell, Column, Finding, Grid, Row, Sheet
from slowtui.store.reports.units import fractional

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
]
_KEYS = (
    *("model", "tasks", "seats", "wins", "expected_wins", "first_seen_steps", "reached_plan"),
    *("wordings", "copied_wordings", "most_copied_by", "revisions", "change", "scored", "right"),
)
_NOTE = (
    "Chance is its share of wins in an even draw; a tie is one win, shared. In plan is the share "
    "of the steps that it proposed first which reach the plan (estimated). Copied is the share of "
    "its own wordings that another agent then took word for word. Changes is how much of its "
    "proposal differs from one round to the next. Models that sat in different councils had "
    "different rivals."
)


def models_sheet(tasks: Sequence[Task]) -> Sheet:
    found = behaviours(tasks)
    findings = list(_findings(found)) if found else [Finding("No model is recorded.", "warning")]
    table = Grid("models", "Each model", _COLUMNS, list(map(_row, found)), _KEYS, note=_NOTE)
    return Sheet("How does each model behave?", findings, [table, _copying(found, tasks)])


def _findings(found: Sequence[Behaviour]) -> Iterator[Finding]:
    """They describe these runs, and test nothing."""
    extremes: list[tuple[str, Callable[[Behaviour], float | None]]] = [
        ("How often it wins", lambda b: ratio(b.result.wins, b.result.seats)),
        ("How much others copy it", lambda b: ratio(b.conduct.copied, b.conduct.copiable)),
        ("How much it changes a round", lambda b: ratio(b.conduct.change, b.conduct.revisions)),
        ("How often it ends up right", lambda b: ratio(b.conduct.right, b.conduct.scored)),
    ]
    for title, share_of in extremes:
        known = sorted((share, b.model) for b in found if (share := share_of(b)) is not None)
        if known and known[0][0] < known[-1][0]:
            least, most = (
                f"{percent(share)} for {model}" for share, model in (known[0], known[-1])
            )
            yield Finding(f"{title}: from {least} to {most}.")
        elif known:
            whose = known[0][1] if len(known) == 1 else "each model"
            yield Finding(f"{title}: {percent(known[0][0])} for {whose}.")


def _row(found: Behaviour) -> Row:
    result, conduct = found.result, found.conduct
    keenest = next(iter(found.copied_by), None)
    wins = Cell(f"{fractional(result.wins)}/{result.seats:,}", result.wins)
    shown = [
        cells.name(found.model),
        cells.figure(len(found.tasks)),
        wins if result.seats else cells.UNKNOWN,
        cells.rate(result.wins, result.seats),
        cells.rate(result.expected_wins, result.seats)._replace(tone="quiet"),
        cells.figure(conduct.first_seen or None),
        cells.rate(conduct.reached_plan, conduct.first_seen),
        cells.rate(conduct.copied, conduct.copiable),
        cells.name(keenest, "quiet") if keenest else Cell(),
        cells.rate(conduct.change, conduct.revisions),
        cells.rate(conduct.right, conduct.scored),
    ]
    values = (
        *(found.model, len(found.tasks), result.seats, result.wins, result.expected_wins),
        *((conduct.first_seen, conduct.reached_plan) if conduct.first_seen else (None, None)),
        *((conduct.copiable, conduct.copied) if conduct.copiable else (None, None)),
        *(keenest, conduct.revisions, ratio(conduct.change, conduct.revisions)),
        *(conduct.scored, conduct.right if conduct.scored else None),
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
