"""Did the debate beat a plain vote, and at what cost? The last round's vote against the first's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.table import Table
from slowtui.store.model.depth import Depth
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Axis, Bar, Cell, Curves, Grid, Panel, Row, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.cells import Unit, percent
from slowtui.store.questions.estimates import Estimate, holm, is_significant, rate_estimate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.question import BY, Answer, QuestionView, Study
from slowtui.store.questions.rounds_series import (
    FEW_GROUPS,
    ROUNDS,
    USAGE,
    Fact,
    RoundTrend,
    Series,
    VoteChange,
    pools,
    round_series,
)

_ROUNDING = 1e-9
_BAR_LENGTH = 10
_CHOOSERS: dict[str, Fact] = {
    "one agent": lambda facts: facts.accuracy,
    "vote": lambda facts: facts.vote_right,
    "best choice": lambda facts: facts.any_right,
}
_NOTE = (
    "The last round's vote against the first's. Gained and lost count prompts. One agent is the "
    "mean agent, and the best choice is correct if any agent is. Calls (saved replies) and cost "
    "are means for a task, up to each vote. A plain vote with as many calls as the debate was not "
    "run, and might do better."
)


class RoundReplies(NamedTuple):
    round: int
    replies: int


def _reply_rows(run: Run) -> Iterator[RoundReplies]:
    counts = Counter(proposal.round for proposal in run.proposals)
    return (RoundReplies(*count) for count in counts.items())


REPLIES = Table("round_replies", RoundReplies, _reply_rows, Depth.USAGE)


class Gain(NamedTuple):
    """What one series gained. Each pair is up to the first vote, and up to the last."""

    series: Series
    change: VoteChange
    p_adjusted: float | None
    calls: tuple[float, float]
    cost: tuple[float | None, float | None]


def _gain(study: Study) -> Answer:
    all_series, left_out = study.once(round_series)
    voted = [(series, change) for series in all_series if (change := series.vote_change())]
    replies = {task.summary.task_id: task.rows[REPLIES] for task in study.tasks}
    adjusted = holm([change.gap.p_value for _, change in voted])
    gains = [
        Gain(series, change, p, _calls(series, replies), _costs(series))
        for (series, change), p in zip(voted, adjusted, strict=True)
    ]
    grid = tabulate(
        "The debate against its first vote",
        _figures(study.scope[BY]),
        gains,
        lambda gain: (gain.series.name, _moved(gain.series, gain.series.trends[-1])),
        note=_NOTE,
        axis=cells.axis_around((cells.interval(each.change.gap) for each in gains), "gain", points),
        task_count=sum(len(series.tasks) for series, _ in voted),
    )
    grid = replace(
        grid,
        rows=[replace(row, only="gained or lost") for row in grid.rows],
        why_no_tasks="No task's vote went from correct to incorrect, or the other way.",
    )
    by, series_of = study.scope[BY], {gain.series.name: gain.series for gain in gains}
    if gains:
        trends = [trend for gain in gains for trend in gain.series.trends]
        breakdown = _by_round("Correct by round", by, trends)
        grid = replace(grid, breakdown=breakdown, curves=_curves(list(series_of.values())))

    def details(row: Row) -> Grid:
        return _by_round(f"Correct by round: {row.name}", by, series_of[row.name].trends)

    findings = [*_findings(study, gains), *cells.left_out(left_out, len(study.tasks))]
    if voted and (others := len(all_series) - len(voted)):
        said = f"Not shown, for want of a truth or a second round: {plural(others, 'group')}."
        findings.append(Toned(said, "quiet"))
    return Answer(findings, grid, details)


def _calls(series: Series, replies: dict[str, Sequence[RoundReplies]]) -> tuple[float, float]:
    first = series.trends[0]
    rows = [row for task in first.tasks for row in replies[task.task_id]]
    opening = sum(row.replies for row in rows if row.round <= first.round)
    return opening / len(first.tasks), sum(row.replies for row in rows) / len(first.tasks)


def _costs(series: Series) -> tuple[float | None, float | None]:
    """Both are unknown unless every call is priced, as their ratio would mislead."""
    by_round = []
    for trend in series.trends:
        held = [each.spent for each in trend.standings if each.spent]
        if any(spent.cost is None or spent.unpriced for spent in held):
            return None, None
        by_round.append(sum(spent.cost or 0 for spent in held) / len(trend.standings))
    return by_round[0], sum(by_round)


def _moved(series: Series, trend: RoundTrend) -> list[Summary]:
    """The tasks whose vote has turned correct or incorrect since the first round."""
    pairs = zip(series.trends[0].standings, trend.standings, strict=True)
    return [now.task for first, now in pairs if first.facts.vote_right != now.facts.vote_right]


def _findings(study: Study, gains: Sequence[Gain]) -> Iterator[Toned]:
    if not gains:
        yield Toned("A gain needs a stored truth and a second round. No group has both.", "quiet")
        return
    yield from vote_findings(study, [(gain.series, gain.change) for gain in gains])
    ratios = sorted(gain.calls[1] / gain.calls[0] for gain in gains)
    times = " to ".join(dict.fromkeys(f"{ratio:.1f}" for ratio in (ratios[0], ratios[-1])))
    yield Toned(f"The debate took {times} times the calls of its first vote.")
    if any(task.format.name == "mallm" for gain in gains for task in gain.series.tasks):
        said = "MALLM's agents can hear each other within a round, even before the first vote."
        yield Toned(said, "warning")


def vote_findings(study: Study, voted: Sequence[tuple[Series, VoteChange]]) -> Iterator[Toned]:
    """Many groups are pooled. Of those, only one that is beyond chance has its own sentence."""
    together = (Series.of(*pool) for pool in pools(study, (series.tasks for series, _ in voted)))
    pooled = [(series, change) for series in together if (change := series.vote_change())]
    for each, p in zip(pooled, holm([change.gap.p_value for _, change in pooled]), strict=True):
        yield _vote(*each, p)
    adjusted = holm([change.gap.p_value for _, change in voted])
    if len(voted) > FEW_GROUPS:
        yield _overview([change.gap.mean for _, change in voted], adjusted)
    tested = sorted(zip(voted, adjusted, strict=True), key=lambda each: not is_significant(each[1]))
    sentences = [
        _vote(series, change, p)
        for (series, change), p in tested
        if len(voted) <= FEW_GROUPS or is_significant(p)
    ]
    yield from cells.at_most(sentences, "group")
    if any(task.format.has_ballots for series, _ in voted for task in series.tasks):
        said = "The vote is the agents' commonest answer. The council may have decided otherwise."
        yield Toned(said, "quiet")


def _overview(gaps: Sequence[float], adjusted: Sequence[float | None]) -> Toned:
    rose, fell = sum(gap > _ROUNDING for gap in gaps), sum(gap < -_ROUNDING for gap in gaps)
    said = (
        f"From the first round to the last, the vote gets better in {rose:,} of {len(gaps):,} "
        f"groups, worse in {fell:,}, and is correct as often in {len(gaps) - rose - fell:,}."
    )
    if clear := sum(map(is_significant, adjusted)):
        return Toned(f"{said} In {clear:,}, the change is beyond chance.")
    return Toned(f"{said} No group's change can be told from chance." if rose or fell else said)


def _vote(series: Series, change: VoteChange, p_adjusted: float | None) -> Toned:
    first, last = series.trends[0], series.trends[-1]
    before, after = (
        units.fractional(sum(map(fmean, trend.votes.values()))) for trend in (first, last)
    )
    prompts = plural(len(first.votes), "prompt")
    if len(first.standings) > len(first.votes):
        prompts += " (averaging repeats)"
    said = (
        f"{series.name}: the vote is correct on {before} of {prompts} "
        f"in round {first.round}, and on {after} by round {last.round}. "
        f"With {change.gained:,} gained and {change.lost:,} lost, {_verdict(change, p_adjusted)}."
    )
    lacking = [trend.total(lambda facts: facts.unanswered) or 0 for trend in (first, last)]
    if any(lacking):
        said += f" Replies with no answer: {lacking[0]:,}, then {lacking[1]:,}."
    return Toned(said, "strong" if is_significant(p_adjusted) else "plain")


def _verdict(change: VoteChange, p_adjusted: float | None) -> str:
    gap = change.gap
    if gap.low is None or gap.high is None:
        return "that is too few prompts to tell"
    interval = f"({points(gap.low)} to {points(gap.high)} points)"
    if is_significant(p_adjusted):
        return f"the {'rise' if gap.mean > 0 else 'fall'} is beyond chance {interval}"
    if is_significant(gap.p_value):
        return f"that may be chance among so many groups {interval}"
    return f"no change can be told from chance {interval}"


def _figures(by: Field) -> list[Figure[Gain]]:
    def ends(title: str, priority: int) -> Figure[Gain]:
        def cell(gain: Gain) -> Cell:
            first, *_, last = gain.series.trends
            return from_to(first.share(_CHOOSERS[title]), last.share(_CHOOSERS[title]), percent)

        return shown(title, cell, priority=priority)

    return [
        name(by.name, "group", lambda g: g.series.name),
        figure("tasks", "tasks", lambda g: len(g.series.tasks), priority=4),
        figure("prompts", "prompts", lambda g: g.change.gap.units),
        ends("one agent", 6),
        ends("vote", 3),
        ends("best choice", 7),
        figure("gained", "gained", lambda g: g.change.gained),
        figure("lost", "lost", lambda g: g.change.lost),
        figure(
            "points", "difference", lambda g: g.change.gap.mean, partial(cells.figure, unit=points)
        ),
        shown("", lambda g: cells.drawn(g.change.gap)),
        shown("95% interval", lambda g: cells.span(g.change.gap, points), priority=2),
        recorded("difference_low", lambda g: g.change.gap.low),
        recorded("difference_high", lambda g: g.change.gap.high),
        recorded("p_value", lambda g: g.change.gap.p_value),
        figure(
            "p (Holm)",
            "p_adjusted",
            lambda g: g.p_adjusted,
            partial(cells.figure, unit=cells.p_value),
            priority=5,
        ),
        shown("calls", lambda g: from_to(*g.calls, units.fractional), priority=1),
        recorded("first_calls", lambda g: g.calls[0]),
        recorded("calls", lambda g: g.calls[1]),
        shown("cost", lambda g: from_to(*g.cost, units.dollars), priority=2),
        recorded("first_cost_usd", lambda g: g.cost[0]),
        recorded("cost_usd", lambda g: g.cost[1]),
    ]


def _by_round(title: str, by: Field, trends: Sequence[RoundTrend]) -> Grid:
    def drawn(chooser: str) -> Figure[RoundTrend]:
        def cell(trend: RoundTrend) -> Cell:
            share = _accuracy(trend, chooser).mean
            return Cell([Bar(share, length=_BAR_LENGTH), f" {percent(share):>4}"], share)

        return shown(chooser, cell)

    figures: list[Figure[RoundTrend]] = [
        name(by.name, "group", lambda trend: trend.series),
        figure("round", "round", lambda trend: trend.round),
        *map(drawn, _CHOOSERS),
        shown("vote's interval", lambda t: cells.span(_accuracy(t, "vote"), percent), priority=1),
    ]
    if len({trend.series for trend in trends}) == 1:
        del figures[0]
    return tabulate(title, figures, trends, lambda t: (f"{t.series}, round {t.round}", t.tasks))


def _curves(all_series: Sequence[Series]) -> Curves:
    def panel(series: Series) -> Panel:
        lines = [[cells.interval(_accuracy(t, each)) for t in series.trends] for each in _CHOOSERS]
        return Panel(series.name, [str(trend.round) for trend in series.trends], lines)

    panels = list(map(panel, all_series))
    ends = [end for each in panels for line in each.lines for point in line for end in point[:3]]
    return Curves("round", _axis([end for end in ends if end is not None]), list(_CHOOSERS), panels)


def _axis(shares: Sequence[float]) -> Axis:
    """It runs between the nearest fifths that hold all the shares, so that curves stand apart."""
    low = min(floor(min(shares) * 5), 4) / 5
    high = max(ceil(max(shares) * 5) / 5, low + 0.2)
    return Axis("correct", low, high, percent(low), percent(high))


def _accuracy(trend: RoundTrend, chooser: str) -> Estimate:
    """Only the vote, which is what a council gives, has its interval worked out."""
    if chooser == "vote":
        return rate_estimate(list(trend.votes.values()))
    return Estimate(trend.share(_CHOOSERS[chooser]) or 0, len(trend.votes))


def points(gap: float) -> str:
    """A gap between two shares, in percentage points."""
    return cells.signed(round(100 * gap, 7), "{:.1f}".format)


def from_to(first: float | None, last: float | None, unit: Unit) -> Cell:
    if first is None or last is None:
        return cells.UNKNOWN
    return Cell(f"{unit(first)}→{unit(last)}", last)


GAIN = QuestionView(
    "gain",
    "the last vote against the first",
    _gain,
    (ROUNDS, USAGE, REPLIES),
    applies=lambda task: task.correct is not None or task.unanswered is not None,
)
