"""Are more rounds worth it? What each round changes, costs and gets correct.

Every round of a series is of the same tasks. Otherwise a late round would differ from an early
one merely by who reaches it, and it is the hard questions that are debated longest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.catalog.table import Table
from slowtui.store.derive import behaviour
from slowtui.store.derive.behaviour import RoundFacts
from slowtui.store.derive.usage import PricedCall, add_up, known_mean, round_calls
from slowtui.store.model.depth import Depth
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.cells import Unit, percent
from slowtui.store.questions.estimates import Estimate, Pair, holm, is_significant, rate_gap
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import Spread, has_whole_rounds, separate_groups
from slowtui.store.questions.question import BY, Answer, Question, QuestionView, Study
from slowtui.store.sources.collection import Task

_FEW_GROUPS = 4
_ROUNDING = 1e-9

Fact = Callable[[RoundFacts], float | None]


class RoundUsage(NamedTuple):
    """What the calls that proposed in a round took, and how many are missing from each sum."""

    round: int
    cost: float | None = None
    unpriced: int = 0
    tokens: int | None = None
    unreported: int = 0


def _usage_rows(calls: Sequence[PricedCall]) -> Iterator[RoundUsage]:
    for number in {call.round for call in calls if call.round is not None}:
        spent = add_up(round_calls(calls, number))
        yield RoundUsage(number, spent.cost, spent.unpriced, spent.tokens, spent.unreported)


USAGE = Table("round_usage", RoundUsage, _usage_rows, Depth.USAGE, of_calls=True)
ROUNDS = Table("rounds", RoundFacts, behaviour.round_facts, effort=20, reads_steps=True)
CONDUCT = Table("conduct", behaviour.Conduct, behaviour.conduct, effort=20)
COPYING = Table("copying", behaviour.Copying, behaviour.copying, effort=20)
FROM_FOLLOWING_STEPS = (ROUNDS, CONDUCT, COPYING)
"""Following each step through its task is the costly part, so these are filled together."""


class TaskRound(NamedTuple):
    """One task, as it stood after a round."""

    task: Summary
    facts: RoundFacts
    spent: RoundUsage | None
    """None if it did not hold the round, having stopped before."""


@dataclass(frozen=True)
class RoundTrend:
    """One round, over all the tasks of a series."""

    series: str
    round: int
    standings: Sequence[TaskRound]

    @property
    def tasks(self) -> list[Summary]:
        return [each.task for each in self.standings]

    @property
    def stopped(self) -> int:
        return sum(each.spent is None for each in self.standings)

    @cached_property
    def votes(self) -> dict[str, list[float]]:
        """For each prompt with a truth, whether each task's vote is correct: 1 or 0."""
        return self._by_prompt(lambda facts: facts.vote_right)

    @cached_property
    def cost(self) -> Spread:
        return Spread.of((spent.cost, spent.unpriced) for *_, spent in self.standings if spent)

    @cached_property
    def tokens(self) -> Spread:
        return Spread.of((spent.tokens, spent.unreported) for *_, spent in self.standings if spent)

    def share(self, fact: Fact) -> float | None:
        """The mean over prompts, so that one with more repeats weighs no more."""
        return known_mean(map(fmean, self._by_prompt(fact).values()))

    def total(self, fact: Fact) -> float | None:
        """The sum over the tasks that have the figure, or None if none has."""
        known = [value for each in self.standings if (value := fact(each.facts)) is not None]
        return sum(known) if known else None

    def _by_prompt(self, fact: Fact) -> dict[str, list[float]]:
        values = defaultdict(list)
        for each in self.standings:
            if (value := fact(each.facts)) is not None:
                values[each.task.prompt_key].append(value)
        return dict(values)


class VoteChange(NamedTuple):
    """The last round's vote against the first's, prompt by prompt."""

    gained: int
    lost: int
    gap: Estimate


class Series(NamedTuple):
    """The rounds of one group of tasks."""

    name: str
    trends: list[RoundTrend]

    def vote_change(self) -> VoteChange | None:
        """None without a truth, or a second round."""
        first, last = self.trends[0].votes, self.trends[-1].votes
        pairs = [Pair(prompt, last[prompt], first[prompt]) for prompt in first if prompt in last]
        if not pairs or len(self.trends) < 2:
            return None
        gained = sum(fmean(after) > fmean(before) for _, after, before in pairs)
        lost = sum(fmean(after) < fmean(before) for _, after, before in pairs)
        return VoteChange(gained, lost, rate_gap(pairs))


def _series_of(tasks: Sequence[Task], by: Field) -> Iterator[Series]:
    """One for each group, or several if its tasks are unlike. Every task must have a round."""
    by_id = {task.summary.task_id: task for task in tasks}
    for group in separate_groups((task.summary for task in tasks), by):
        parts = _by_length_and_truth([by_id[task.task_id] for task in group.tasks])
        lengths, truths = map(set, zip(*parts, strict=True))
        for (length, has_truth), alike in sorted(parts.items()):
            marks = [plural(length, "round")] if len(lengths) > 1 else []
            if not has_truth and len(truths) > 1:
                marks.append("not scored")
            label = f"{group.name} ({', '.join(marks)})" if marks else group.name
            yield Series(label, _trends(label, alike))


def _by_length_and_truth(tasks: Sequence[Task]) -> dict[tuple[int, bool], list[Task]]:
    """A task's length is that of the longest in its configuration, as it may have stopped early."""
    lengths: dict[str, int] = defaultdict(int)
    for task in tasks:
        key = task.summary.configuration_key
        lengths[key] = max(lengths[key], len(task.rows[ROUNDS]))
    parts = defaultdict(list)
    for task in tasks:
        has_truth = task.rows[ROUNDS][0].scored > 0
        parts[lengths[task.summary.configuration_key], has_truth].append(task)
    return dict(parts)


def _trends(series: str, tasks: Sequence[Task]) -> list[RoundTrend]:
    numbers = sorted({row.round for task in tasks for row in task.rows[ROUNDS]})
    by_round = zip(*(_task_rounds(task, numbers) for task in tasks), strict=True)
    return list(map(partial(RoundTrend, series), numbers, by_round))


def _task_rounds(task: Task, numbers: Sequence[int]) -> Iterator[TaskRound]:
    """A task that stopped early, as when its agents agreed, stands as it ended."""
    held = {facts.round: facts for facts in task.rows[ROUNDS]}
    spent = {usage.round: usage for usage in task.rows[USAGE]}
    latest = held[min(held)]
    for number in numbers:
        if number in held:
            latest = held[number]
            yield TaskRound(task.summary, latest, spent.get(number, RoundUsage(number)))
        else:
            yield TaskRound(task.summary, latest.unchanged(), None)


def round_series(study: Study) -> tuple[list[Series], Counter[str]]:
    """The series, those with a truth first, and how many tasks take no part, by the reason."""
    whole, left_out = [], Counter[str]()
    for task in study.tasks:
        if not has_whole_rounds(task.summary):
            left_out[task.summary.state] += 1
        elif not task.rows[ROUNDS]:
            left_out["no proposals"] += 1
        else:
            whole.append(task)
    found = _series_of(whole, study.scope[BY])
    return sorted(found, key=lambda series: not series.trends[0].votes), left_out


def _rounds(study: Study) -> Answer:
    all_series, left_out = study.once(round_series)
    trends = [trend for series in all_series for trend in series.trends]
    grid = tabulate(
        "Each round",
        _figures(study.scope[BY]),
        trends,
        lambda trend: (f"{trend.series}, round {trend.round}", trend.tasks),
        note=_note(trends),
    )
    return Answer([*_findings(all_series), *cells.left_out(left_out, len(study.tasks))], grid)


def _findings(all_series: Sequence[Series]) -> Iterator[Toned]:
    longer = [series for series in all_series if len(series.trends) > 1]
    longer.sort(key=lambda series: -len(series.trends[0].standings))
    if voted := [(series, change) for series in longer if (change := series.vote_change())]:
        yield from _votes(voted)
    elif longer:
        yield from cells.at_most(list(map(_last_round, longer)), "group")
        yield Toned("Change is not quality: compare a score by rounds for that.", "quiet")
    else:
        yield Toned("None of these tasks has a second round.", "warning")


def _votes(voted: Sequence[tuple[Series, VoteChange]]) -> Iterator[Toned]:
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
    low, high = (cells.signed(100 * end, "{:.1f}".format) for end in (gap.low, gap.high))
    interval = f"({low} to {high} points)"
    if is_significant(p_adjusted):
        return f"the {'rise' if gap.mean > 0 else 'fall'} is beyond chance {interval}"
    if is_significant(gap.p_value):
        return f"that may be chance among so many groups {interval}"
    return f"no change can be told from chance {interval}"


def _last_round(series: Series) -> Toned:
    last = series.trends[-1]
    changed = last.share(lambda facts: facts.changed)
    if changed is None:
        return Toned(f"{series.name}: what round {last.round} changes is unknown.")
    noun = "steps" if last.tasks[0].format.has_plans else "answers"
    said = f"{series.name}: its last round changes {percent(changed)} of the {noun}"
    if last.cost.tasks:
        said += f", for {_spent(last.cost, units.dollars).text} a task"
    if last.stopped:
        said += (
            f". {last.stopped:,} of its {plural(len(last.standings), 'task')} had stopped by then"
        )
    return Toned(f"{said}.")


def _figures(by: Field) -> list[Figure[RoundTrend]]:
    def share(
        title: str, key: str, fact: Fact, priority: int, *, drawn: bool = False
    ) -> Figure[RoundTrend]:
        written = partial(cells.share, drawn=drawn)
        return figure(title, key, lambda trend: trend.share(fact), written, priority=priority)

    def total(title: str, key: str, fact: Fact, priority: int) -> Figure[RoundTrend]:
        return figure(title, key, lambda trend: trend.total(fact), priority=priority)

    def changed(trend: RoundTrend) -> float | None:
        return trend.share(lambda facts: facts.changed)

    return [
        name(by.name, "group", lambda t: t.series),
        figure("round", "round", lambda t: t.round),
        figure("tasks", "tasks", lambda t: len(t.standings), priority=3),
        figure("stopped", "stopped", lambda t: t.stopped, _unless_zero, priority=2),
        recorded("scored_prompts", lambda t: len(t.votes)),
        share("vote", "vote_right", lambda facts: facts.vote_right, 0, drawn=True),
        total("tied", "tied", lambda facts: facts.tied, 2),
        share("any", "any_right", lambda facts: facts.any_right, 4),
        recorded("scored", lambda t: t.total(lambda facts: facts.scored)),
        recorded("right", lambda t: t.total(lambda facts: facts.right)),
        share("correct", "accuracy", lambda facts: facts.accuracy, 1),
        total("no answer", "unanswered", lambda facts: facts.unanswered, 0),
        shown("✓→✗ · ✗→✓", _turns, priority=5),
        recorded("right_to_wrong", lambda t: t.total(lambda facts: facts.right_to_wrong)),
        recorded("wrong_to_right", lambda t: t.total(lambda facts: facts.wrong_to_right)),
        shown("changed", lambda t: cells.share(changed(t), drawn=not t.votes), priority=1),
        recorded("changed", changed),
        share("overlap", "overlap", lambda facts: facts.overlap, 2, drawn=True),
        share("agree", "agreement", lambda facts: facts.agreement, 6),
        shown("cost", lambda t: _spent(t.cost, units.dollars), priority=1),
        recorded("cost_usd", lambda t: t.cost.median),
        shown("tokens", lambda t: _spent(t.tokens, units.short_count), priority=7),
        recorded("total_tokens", lambda t: t.tokens.median),
        recorded("partial", lambda t: bool(t.cost.partial or t.tokens.partial)),
    ]


def _turns(trend: RoundTrend) -> Cell:
    """Both ways share a column, as either would mislead if a narrow table dropped the other."""
    lost = trend.total(lambda facts: facts.right_to_wrong)
    gained = trend.total(lambda facts: facts.wrong_to_right)
    if lost is None or gained is None:
        return cells.UNKNOWN
    return Cell(f"{units.count(lost)} · {units.count(gained)}", lost)


def _unless_zero(count: int) -> Cell:
    return cells.figure(count) if count else Cell()


def _spent(spread: Spread, unit: Unit) -> Cell:
    return cells.figure(spread.median, lambda value: units.at_least(unit(value), spread.partial))


def _note(trends: Sequence[RoundTrend]) -> str:
    held = [each for trend in trends for each in trend.standings]
    notes = []
    if any(each.facts.scored for each in held):
        notes.append(
            "Vote is how often the agents' commonest answer is correct, with a tie going to the "
            "earliest agent. Any is how often some agent is, and correct is the share of agents "
            "that are. No answer counts as incorrect. The arrows count agents."
        )
    if any(each.task.format.has_plans for each in held):
        notes.append(
            "Changed is the share of an agent's steps not kept word for word from its last round. "
            "Overlap is the share that two plans have in common (estimated). "
            "Cost and tokens are medians for one task."
        )
    if any(each.facts.tied is not None for each in held):
        notes.append(
            "For answers, changed is the share of agents that gave another one, and agree is the "
            "share of pairs of agents that gave the same."
        )
    if any(trend.stopped for trend in trends):
        notes.append("A task that has stopped stands as it ended.")
    return " ".join(notes)


QUESTION = Question(
    title="Are more rounds worth it?",
    help="Show how often each round's vote is correct, and what the round changes and costs.",
    examples=["runs/", "runs/ --by agents --csv"],
    options=[BY],
    views=[
        QuestionView("rounds", "each round", _rounds, (*FROM_FOLLOWING_STEPS, USAGE)),
    ],
)
