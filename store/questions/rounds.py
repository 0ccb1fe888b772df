"""Are more rounds worth it?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.stats import Spread
from slowtui.store.output import units
from slowtui.store.output.sheet import Cell, Column, Finding, Grid, Row, Sheet
from slowtui.store.questions import cells
from slowtui.store.questions.cells import Unit, percent
from slowtui.store.questions.estimates import holm, is_significant
from slowtui.store.questions.rounds_figures import (
    RoundTrend,
    Series,
    VoteChange,
    has_whole_rounds,
    round_series,
)
from slowtui.store.sources.collection import Task

_FEW_GROUPS = 4
_ROUNDING = 1e-9
_KEYS = (
    *("group", "round", "tasks", "stopped", "scored_prompts", "vote_right", "tied", "any_right"),
    *("scored", "right", "accuracy", "unanswered", "right_to_wrong", "wrong_to_right"),
    *("changed", "overlap", "agreement", "cost_usd", "total_tokens", "partial"),
)
_COLUMNS = [
    Column("round"),
    Column("runs", priority=3),
    Column("stopped", priority=2),
    Column("vote"),
    Column("tied", priority=2),
    Column("any", priority=4),
    Column("right", priority=1),
    Column("no answer"),
    Column("✓→✗", priority=5),
    Column("✗→✓", priority=5),
    Column("changed", priority=1),
    Column("overlap", priority=2),
    Column("agree", priority=6),
    Column("cost", priority=1),
    Column("tokens", priority=7),
]


def rounds_sheet(tasks: Sequence[Task], by: Field) -> Sheet:
    whole, left_out = [], Counter[str]()
    for task in tasks:
        if not has_whole_rounds(task.summary):
            left_out[task.summary.state] += 1
        elif not task.rows["rounds"]:
            left_out["no proposals"] += 1
        else:
            whole.append(task)
    all_series = sorted(round_series(whole, by), key=lambda series: not series.trends[0].votes)
    rows = [_row(series.name, trend) for series in all_series for trend in series.trends]
    findings = [*_findings(all_series), *cells.left_out(left_out, len(tasks))]
    columns = [Column(by.name, is_name=True), *_COLUMNS]
    grid = Grid("rounds", "Each round", columns, rows, _KEYS, note=_note(rows))
    return Sheet("Are more rounds worth it?", findings, [grid])


def _findings(all_series: Sequence[Series]) -> Iterator[Finding]:
    longer = [series for series in all_series if len(series.trends) > 1]
    longer.sort(key=lambda series: -len(series.trends[0].runs))
    if voted := [(series, change) for series in longer if (change := series.vote_change())]:
        yield from _votes(voted)
    elif longer:
        yield from cells.at_most(list(map(_last_round, longer)), "group")
        yield Finding("Change is not quality: compare a score by rounds for that.", "quiet")
    else:
        yield Finding("None of these runs has a second round.", "warning")


def _votes(voted: Sequence[tuple[Series, VoteChange]]) -> Iterator[Finding]:
    """Among many groups, only one whose change is beyond chance has a sentence of its own."""
    adjusted = holm([change.gap.p_value for _, change in voted])
    if len(voted) > 1:
        yield _overview([change.gap.mean for _, change in voted], adjusted)
    sentences = [
        _vote(series, change, p)
        for (series, change), p in zip(voted, adjusted, strict=True)
        if len(voted) <= _FEW_GROUPS or is_significant(p)
    ]
    yield from cells.at_most(sentences, "group")
    if any(task.format.has_ballots for series, _ in voted for task in series.trends[0].tasks):
        said = "The vote is the agents' commonest answer. The council may have decided otherwise."
        yield Finding(said, "quiet")


def _overview(gaps: Sequence[float], adjusted: Sequence[float | None]) -> Finding:
    rose, fell = sum(gap > _ROUNDING for gap in gaps), sum(gap < -_ROUNDING for gap in gaps)
    said = (
        f"From the first round to the last, the vote gets better in {rose:,} of {len(gaps):,} "
        f"groups, worse in {fell:,}, and is right as often in {len(gaps) - rose - fell:,}."
    )
    if clear := sum(map(is_significant, adjusted)):
        return Finding(f"{said} In {clear:,}, the change is beyond chance.")
    return Finding(f"{said} No group's change can be told from chance." if rose or fell else said)


def _vote(series: Series, change: VoteChange, p_adjusted: float | None) -> Finding:
    first, last = series.trends[0], series.trends[-1]
    before, after = (
        units.fractional(sum(map(fmean, trend.votes.values()))) for trend in (first, last)
    )
    prompts = plural(len(first.votes), "prompt")
    if len(first.runs) > len(first.votes):
        prompts += " (averaging repeats)"
    said = (
        f"{series.name}: the vote is right on {before} of {prompts} "
        f"in round {first.round}, and on {after} by round {last.round}. "
        f"With {change.gained:,} gained and {change.lost:,} lost, {_verdict(change, p_adjusted)}."
    )
    lacking = [trend.total(lambda facts: facts.unanswered) or 0 for trend in (first, last)]
    if any(lacking):
        said += f" Replies with no answer: {lacking[0]:,}, then {lacking[1]:,}."
    return Finding(said, "strong" if is_significant(p_adjusted) else "plain")


def _verdict(change: VoteChange, p_adjusted: float | None) -> str:
    gap = change.gap
    if gap.low is None or gap.high is None:
        return "that is too few prompts to tell"
    low, high = (cells.signed(100 * end, "{:.1f}".format) for end in (gap.low, gap.high))
    interval = f"({low} to {high} points)"
    if is_significant(p_adjusted):
        return f"the {'rise' if gap.mean > 0 else 'fall'} is beyond chance {interval}"
    if is_significant(gap.p_value):
        return f"that may be chance among so many groups {interval}"
    return f"no change can be told from chance {interval}"


def _last_round(series: Series) -> Finding:
    last = series.trends[-1]
    changed = last.share(lambda facts: facts.changed)
    if changed is None:
        return Finding(f"{series.name}: what round {last.round} changes is unknown.")
    noun = "steps" if last.tasks[0].format.has_plans else "answers"
    said = f"{series.name}: its last round changes {percent(changed)} of the {noun}"
    if last.cost.tasks:
        said += f", for {_spent(last.cost, units.dollars).text} a run"
    if last.stopped:
        said += f". {last.stopped:,} of its {plural(len(last.runs), 'run')} had stopped by then"
    return Finding(f"{said}.")


def _row(name: str, trend: RoundTrend) -> Row:
    cost, tokens = trend.cost, trend.tokens
    shares = {
        "vote_right": trend.share(lambda facts: facts.vote_right),
        "any_right": trend.share(lambda facts: facts.any_right),
        "accuracy": trend.share(lambda facts: facts.accuracy),
        "changed": trend.share(lambda facts: facts.changed),
        "overlap": trend.share(lambda facts: facts.overlap),
        "agreement": trend.share(lambda facts: facts.agreement),
    }
    counts = {
        "tied": trend.total(lambda facts: facts.tied),
        "scored": trend.total(lambda facts: facts.scored),
        "right": trend.total(lambda facts: facts.right),
        "unanswered": trend.total(lambda facts: facts.unanswered),
        "right_to_wrong": trend.total(lambda facts: facts.right_to_wrong),
        "wrong_to_right": trend.total(lambda facts: facts.wrong_to_right),
    }
    shown = [
        cells.name(name),
        cells.figure(trend.round),
        cells.figure(len(trend.runs)),
        cells.figure(trend.stopped) if trend.stopped else Cell(),
        cells.share(shares["vote_right"], drawn=True),
        cells.figure(counts["tied"]),
        cells.share(shares["any_right"]),
        cells.share(shares["accuracy"]),
        cells.figure(counts["unanswered"]),
        cells.figure(counts["right_to_wrong"]),
        cells.figure(counts["wrong_to_right"]),
        cells.share(shares["changed"], drawn=not trend.votes),
        cells.share(shares["overlap"], drawn=True),
        cells.share(shares["agreement"]),
        _spent(cost, units.dollars),
        _spent(tokens, units.short_count),
    ]
    record = {
        "group": name,
        "round": trend.round,
        "tasks": len(trend.runs),
        "stopped": trend.stopped,
        "scored_prompts": len(trend.votes),
        **shares,
        **counts,
        "cost_usd": cost.median,
        "total_tokens": tokens.median,
        "partial": bool(cost.partial or tokens.partial),
    }
    ordered = {key: record[key] for key in _KEYS}
    return Row(f"{name}, round {trend.round}", shown, trend.tasks, [ordered])


def _spent(spread: Spread, unit: Unit) -> Cell:
    return cells.figure(spread.median, lambda value: units.at_least(unit(value), spread.partial))


def _note(rows: Sequence[Row]) -> str:
    records = [record for row in rows for record in row.records]
    notes = []
    if any(record["scored"] for record in records):
        notes.append(
            "Vote is how often the agents' commonest answer is right, with a tie going to the "
            "earliest agent. Any is how often some agent is, and right is the share of agents that "
            "are. No answer is a wrong one. The arrows count agents."
        )
    if any(task.format.has_plans for row in rows for task in row.tasks):
        notes.append(
            "Changed is the share of an agent's steps not kept word for word from its last round. "
            "Overlap is the share that two plans have in common (estimated). "
            "Cost and tokens are medians for one run."
        )
    if any(record["tied"] is not None for record in records):
        notes.append(
            "For answers, changed is the share of agents that gave another one, and agree is the "
            "share of pairs of agents that gave the same."
        )
    if any(record["stopped"] for record in records):
        notes.append("A run that has stopped stands as it ended.")
    return " ".join(notes)
