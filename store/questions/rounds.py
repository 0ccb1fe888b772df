"""Are more rounds worth it? What each round changes, costs and gets correct."""

from collections.abc import Iterator, Sequence
from functools import partial

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import Field
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Toned
from slowtui.store.questions import cells, influence
from slowtui.store.questions.cells import Unit, percent
from slowtui.store.questions.estimates import Estimate, rate_estimate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import Spread
from slowtui.store.questions.question import BY, Answer, Question, QuestionView, Study
from slowtui.store.questions.rounds_follows import FOLLOWS
from slowtui.store.questions.rounds_gain import GAIN, vote_findings
from slowtui.store.questions.rounds_rules import RULES
from slowtui.store.questions.rounds_series import (
    FROM_FOLLOWING_STEPS,
    USAGE,
    Fact,
    RoundTrend,
    Series,
    round_series,
)


def _rounds(study: Study) -> Answer:
    all_series, left_out = study.once(round_series)
    trends = [trend for series in all_series for trend in series.trends]
    grid = tabulate(
        "Each round",
        _figures(study.scope[BY]),
        trends,
        lambda trend: (f"{trend.series}, round {trend.round}", trend.tasks),
        note=_note(trends),
        task_count=sum(len(series.tasks) for series in all_series),
    )
    findings = [
        *_findings(study, all_series),
        *_losses(trends),
        *cells.left_out(left_out, len(study.tasks)),
    ]
    return influence.leading_to_turns(Answer(findings, grid), trends)


def _findings(study: Study, all_series: Sequence[Series]) -> Iterator[Toned]:
    longer = [series for series in all_series if len(series.trends) > 1]
    longer.sort(key=lambda series: -len(series.tasks))
    voted = [(series, change) for series in longer if (change := series.vote_change())]
    of_plans = [series for series in longer if series.tasks[0].format.has_plans]
    if unscored := of_plans if voted else longer:
        yield from cells.at_most(list(map(_last_round, unscored)), "group")
        yield Toned("Change is not quality: compare a score by rounds for that.", "quiet")
    yield from vote_findings(study, voted)
    if not longer:
        yield Toned("None of these tasks has a second round.", "warning")


def _losses(trends: Sequence[RoundTrend]) -> Iterator[Toned]:
    lost = sum(trend.total(lambda facts: facts.right_to_wrong) or 0 for trend in trends)
    to_none = sum(trend.total(lambda facts: facts.right_to_none) or 0 for trend in trends)
    if to_none:
        yield Toned(
            f"Of {lost:,} ✓→✗ in all, {to_none:,} went to a reply with no answer and "
            f"{lost - to_none:,} to another answer. Of the latter, “follows” counts those that "
            "took a peer's, and “influence” those that took the peers' commonest."
        )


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

    def vote(trend: RoundTrend) -> Estimate | None:
        return rate_estimate(list(trend.votes.values())) if trend.votes else None

    return [
        name(by.name, "group", lambda t: t.series),
        figure("round", "round", lambda t: t.round),
        figure("tasks", "tasks", lambda t: len(t.standings), priority=3),
        figure("stopped", "stopped", lambda t: t.stopped, _unless_zero, priority=2),
        recorded("scored_prompts", lambda t: len(t.votes)),
        share("vote", "vote_right", lambda facts: facts.vote_right, 0, drawn=True),
        shown("its interval", lambda t: cells.span(vote(t), percent), priority=5),
        total("tied", "tied", lambda facts: facts.tied, 3),
        share("any", "any_right", lambda facts: facts.any_right, 4),
        recorded("scored", lambda t: t.total(lambda facts: facts.scored)),
        recorded("right", lambda t: t.total(lambda facts: facts.right)),
        share("correct", "accuracy", lambda facts: facts.accuracy, 1),
        total("no answer", "unanswered", lambda facts: facts.unanswered, 0),
        shown("✓→✗ (none) · ✗→✓", _turns, priority=0),
        recorded("right_to_wrong", lambda t: t.total(lambda facts: facts.right_to_wrong)),
        recorded("wrong_to_right", lambda t: t.total(lambda facts: facts.wrong_to_right)),
        recorded("right_to_none", lambda t: t.total(lambda facts: facts.right_to_none)),
        recorded("none_to_right", lambda t: t.total(lambda facts: facts.none_to_right)),
        shown("changed", lambda t: cells.share(changed(t), drawn=not t.votes), priority=1),
        recorded("changed", changed),
        figure(
            "overlap", "overlap", lambda t: t.overlap, partial(cells.share, drawn=True), priority=1
        ),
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
    to_none = trend.total(lambda facts: facts.right_to_none)
    return Cell(f"{lost:,} ({to_none:,}) · {gained:,}", lost)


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
            "that are. No answer counts as incorrect. The arrows count agents, and in brackets "
            "are those of ✓→✗ in whose reply no answer was found."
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
        GAIN,
        influence.INFLUENCE,
        FOLLOWS,
        RULES,
    ],
)
