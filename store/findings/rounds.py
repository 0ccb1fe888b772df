"""Are more rounds worth it?"""

from collections import Counter
from collections.abc import Sequence

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.stats import Spread
from slowtui.store.collection import Task
from slowtui.store.experiment.compare import separate_groups
from slowtui.store.experiment.rounds import RoundTrend, has_whole_rounds, round_trends
from slowtui.store.findings import cells
from slowtui.store.findings.cells import Unit, percent
from slowtui.store.reports import units
from slowtui.store.reports.sheet import Cell, Column, Finding, Grid, Row, Sheet

_KEYS = (
    *("group", "round", "tasks", "changed", "overlap", "agreement", "cost_usd", "total_tokens"),
    *("partial", "scored", "right", "accuracy", "right_to_wrong", "wrong_to_right"),
)


def rounds_sheet(tasks: Sequence[Task], by: Field) -> Sheet:
    """Groups stand apart, or a late round would be told from an early one by who reaches it."""
    whole = {task.summary.task_id: task for task in tasks if has_whole_rounds(task.summary)}
    rows, sentences = [], []
    for group in separate_groups((task.summary for task in whole.values()), by):
        trends = round_trends(whole[task.task_id] for task in group.tasks)
        rows += [_row(group.name, trend) for trend in trends]
        if len(trends) > 1:
            sentences.append((len(group.tasks), Finding(f"{group.name}: {_sentence(trends)}")))

    sentences.sort(key=lambda each: -each[0])
    findings = cells.at_most([finding for _, finding in sentences], "group")
    findings = findings or [Finding("None of these runs has a second round.", "warning")]
    if sentences and all(task.summary.correct is None for task in tasks):
        findings.append(
            Finding("Change is not quality: compare a score by rounds for that.", "quiet")
        )
    broken_off = Counter[str](t.summary.state for t in tasks if t.summary.task_id not in whole)
    findings += cells.left_out(broken_off, len(tasks))
    columns = [
        Column(by.name, is_name=True),
        Column("round"),
        Column("runs", priority=3),
        Column("changed"),
        Column("overlap", priority=1),
        Column("agree", priority=2),
        Column("cost"),
        Column("tokens", priority=4),
        Column("right"),
        Column("✓→✗"),
        Column("✗→✓"),
    ]
    grid = Grid("rounds", "Each round", columns, rows, _KEYS, note=_note(rows))
    return Sheet("Are more rounds worth it?", findings, [grid])


def _sentence(trends: Sequence[RoundTrend]) -> str:
    first, last = trends[0], trends[-1]
    reached = ""
    if len(last.tasks) < len(first.tasks):
        reached = f" Only {len(last.tasks):,} of {plural(len(first.tasks), 'run')} got that far."
    if first.accuracy is not None and last.accuracy is not None:
        gained = plural(sum(trend.wrong_to_right for trend in trends), "answer")
        lost = sum(trend.right_to_wrong for trend in trends)
        return (
            f"{percent(first.accuracy)} of agents are right in round {first.round}, and "
            f"{percent(last.accuracy)} in round {last.round}. "
            f"{gained} went from wrong to right, and {lost:,} from right to wrong.{reached}"
        )
    if last.changed is None:
        return f"what round {last.round} changes is unknown."
    noun = "steps" if last.tasks[0].format.has_plans else "answers"
    cost = f", for {_spent(last.cost, units.dollars).text} a run" if last.cost.tasks else ""
    changed = f"{percent(last.changed)} of the {noun}"
    return f"its last round changes {changed}{cost}.{reached}"


def _row(name: str, trend: RoundTrend) -> Row:
    scored, can_turn = bool(trend.scored), bool(trend.scored) and trend.changed is not None
    turns = (trend.right_to_wrong, trend.wrong_to_right) if can_turn else (None, None)
    shown = [
        cells.name(name),
        cells.figure(trend.round),
        cells.figure(len(trend.tasks)),
        cells.share(trend.changed, drawn=True),
        cells.share(trend.overlap, drawn=True),
        cells.share(trend.agreement),
        _spent(trend.cost, units.dollars),
        _spent(trend.tokens, units.short_count),
        cells.share(trend.accuracy, drawn=True),
        *map(cells.figure, turns),
    ]
    values = (
        *(name, trend.round, len(trend.tasks), trend.changed, trend.overlap, trend.agreement),
        *(trend.cost.median, trend.tokens.median, bool(trend.cost.partial or trend.tokens.partial)),
        *(trend.scored, trend.right if scored else None, trend.accuracy, *turns),
    )
    record = dict(zip(_KEYS, values, strict=True))
    return Row(f"{name}, round {trend.round}", shown, trend.tasks, [record])


def _spent(spread: Spread, unit: Unit) -> Cell:
    return cells.figure(spread.median, lambda value: units.at_least(unit(value), spread.partial))


def _note(rows: Sequence[Row]) -> str:
    kinds = {task.format.has_plans for row in rows for task in row.tasks}
    notes = []
    if True in kinds:
        notes.append(
            "Changed is the share of an agent's steps not kept word for word from its last round. "
            "Overlap is the share that two plans have in common (estimated). "
            "Cost and tokens are medians for one run."
        )
    if False in kinds:
        notes.append(
            "For answers, changed is the share of agents that gave another one, and agree is the "
            "share of pairs of agents that gave the same. Right is out of the answers that were "
            "scored, and the arrows count agents."
        )
    return " ".join(notes)
