"""What does each configuration cost? Tasks grouped by any field, with no pairing and no test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.derive.usage import known_sum
from slowtui.store.model.call import ModelResult, Totals
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Fields, Titled, Toned
from slowtui.store.output.units import fractional
from slowtui.store.questions import cells
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import (
    PARTS_OF_A_CONFIGURATION,
    Group,
    Spread,
    group_tasks,
    model_result,
    with_broken_tasks_regrouped,
)
from slowtui.store.questions.question import BY, Answer, Question, QuestionView, Study

GROUPING = replace(
    BY,
    usual=[FIELDS[each] for each in ("configuration", "prompt", "model")],
    usual_when_blind=[FIELDS[each] for each in ("prompt", "rating", "tag")],
)


class Spent(NamedTuple):
    """What some tasks spent together."""

    tasks: int
    total_tokens: int | None
    cost_usd: float | None
    partial: int
    """How many of the tasks lack some calls. If any do, each figure is a lower bound."""

    @staticmethod
    def of(totals: Sequence[Totals]) -> "Spent":
        return Spent(
            tasks=len(totals),
            total_tokens=known_sum([each.tokens for each in totals]),
            cost_usd=known_sum([each.cost for each in totals]),
            partial=sum(bool(each.unpriced or each.unreported) for each in totals),
        )


class GroupStats:
    """Its spreads rest on the completed tasks, since one that stopped early costs less."""

    def __init__(self, group: Group, *, of_model: bool) -> None:
        self.group, tasks = group, group.tasks
        done: list[Totals] = []
        others: list[Totals] = []
        for task in tasks:
            totals = task.totals_by_model.get(group.key, Totals()) if of_model else task.totals
            (done if task.state == "complete" else others).append(totals)
        self.completed, self.not_completed = len(done), Spent.of(others)
        self.tokens = Spread.of((each.tokens, each.unreported) for each in done)
        self.cost = Spread.of((each.cost, each.unpriced) for each in done)
        # A model's time is its own calls summed, which leaves out its wait for the others.
        self.seconds = Spread.of(
            (each.summed_seconds, each.untimed) if of_model else (each.wall_seconds, 0)
            for each in done
        )
        self.scored = [task.correct for task in tasks if task.correct is not None]
        self.unanswered = known_sum([task.unanswered for task in tasks])
        self.replies = sum(task.proposals or 0 for task in tasks if task.unanswered is not None)
        """The replies that `unanswered` is out of."""
        self.ratings = [task.review.rating for task in tasks if task.review.rating]
        self.result = model_result(group) if of_model else ModelResult(group.key)


class Resource(NamedTuple):
    """Something that a task uses up."""

    title: str
    key: str
    spread: Callable[[GroupStats], Spread]
    unit: Callable[[float | None], str]
    not_done: Callable[[Spent], float | None] = lambda spent: None

    def median(self, stats: GroupStats) -> Cell:
        spread = self.spread(stats)
        if spread.median is None:
            return cells.UNKNOWN
        text = units.at_least(self.unit(spread.median), spread.partial)
        return Cell(f"{text}*" if spread.tasks < stats.completed else text, spread.median)

    def range(self, stats: GroupStats) -> Cell:
        spread = self.spread(stats)
        if not spread.tasks:
            return Cell()
        return Cell(f"{self.unit(spread.min)}–{self.unit(spread.max)}", spread.max, "quiet")

    def spent_by_others(self, stats: GroupStats) -> Cell:
        others = stats.not_completed
        amount = self.not_done(others)
        text = units.at_least(self.unit(amount), others.partial)
        return Cell(text if others.tasks else "", amount)


_COST = Resource("cost", "cost_usd", lambda s: s.cost, units.dollars, lambda spent: spent.cost_usd)
_RESOURCES = [
    Resource(
        "tokens",
        "total_tokens",
        lambda stats: stats.tokens,
        units.short_count,
        lambda spent: spent.total_tokens,
    ),
    _COST,
    Resource("time", "duration_seconds", lambda stats: stats.seconds, units.wall_time),
]


def _groups(study: Study) -> Answer:
    by = study.scope[GROUPING]
    of_model = by.name == "model"
    groups = group_tasks(study.summaries, by)
    if by.name in PARTS_OF_A_CONFIGURATION and not of_model:
        groups = with_broken_tasks_regrouped(groups)
    found = [GroupStats(group, of_model=of_model) for group in groups]
    grid = tabulate(
        f"By {by.name}",
        _figures(by),
        found,
        lambda stats: (stats.group.name, stats.group.tasks),
        note=" ".join(_notes(found, study.prices_revision, of_model=of_model)),
    )
    by_row = dict(zip(grid.rows, found, strict=True))
    return Answer([*_findings(study, found)], grid, lambda row: _details(by_row[row]))


def _findings(study: Study, found: Sequence[GroupStats]) -> Iterator[Toned]:
    if not found:
        yield Toned("There are no tasks to group.", "warning")
        return
    completed = sum(task.state == "complete" for task in study.summaries)
    said = f"{plural(len(study.tasks), 'task')} in {plural(len(found), 'group')}"
    said += f"; {completed:,} completed."
    if scored := [task.correct for task in study.summaries if task.correct is not None]:
        said += f" Of {len(scored):,} scored, {sum(scored):,} ended correct."
    costs = sorted(filter(lambda s: s.cost.tasks, found), key=lambda s: s.cost.median or 0)
    if costs:
        least, most = (_COST.median(stats).text for stats in (costs[0], costs[-1]))
        span = least if least == most else f"{least} to {most}"
        said += f" Median cost, where known: {span}."
    yield Toned(said)


def _figures(by: Field) -> list[Figure[GroupStats]]:
    """A column that no group fills gives way, so those on models can be here for any grouping."""
    figures: list[Figure[GroupStats]] = [
        name(by.name, "group", lambda s: s.group.name),
        recorded("key", lambda s: s.group.key or None),
        figure("tasks", "tasks", lambda s: len(s.group.tasks)),
        shown("done", lambda s: cells.rate(s.completed, len(s.group.tasks))),
        recorded("completed", lambda s: s.completed),
        shown("correct", lambda s: cells.out_of(sum(s.scored), len(s.scored))),
        shown(
            "unanswered", lambda s: cells.out_of(s.unanswered or 0, s.replies if s.scored else 0)
        ),
        shown("rating", _rating),
        shown("wins/seats", lambda s: cells.out_of(s.result.wins, s.result.seats)),
        shown("own (others)", lambda s: _own_votes(s.result)),
    ]
    for each in _RESOURCES:
        figures.append(shown(each.title, each.median))
        figures.append(shown("range", each.range, priority=2 if each is _COST else 3))
        figures += _nested(each.key, Spread._fields, each.spread)
    figures += [
        shown("not done", _COST.spent_by_others, priority=1),
        *_nested("not_completed", Spent._fields, lambda s: s.not_completed),
        recorded("scored", lambda s: len(s.scored)),
        recorded("correct", lambda s: sum(s.scored) if s.scored else None),
        recorded("unanswered", lambda s: s.unanswered),
        recorded("rated", lambda s: len(s.ratings)),
        recorded("mean_rating", lambda s: fmean(s.ratings) if s.ratings else None),
    ]
    return figures + _MODEL_KEYS if by.name == "model" else figures


def _nested(
    key: str, parts: Sequence[str], whole: Callable[[GroupStats], Spread | Spent]
) -> list[Figure[GroupStats]]:
    def value(part: str, stats: GroupStats) -> object:
        return getattr(whole(stats), part)

    return [recorded(f"{key}.{part}", partial(value, part)) for part in parts]


def _same_model_votes(result: ModelResult) -> float:
    """Of the same ballots as their expected number, if there is one."""
    return result.compared_same_model_votes if result.compared_votes else result.same_model_votes


_MODEL_KEYS: list[Figure[GroupStats]] = [
    recorded("model", lambda s: s.result.model),
    recorded("seats", lambda s: s.result.seats),
    recorded("wins", lambda s: s.result.wins),
    recorded("ties", lambda s: s.result.ties),
    recorded("expected_wins", lambda s: s.result.expected_wins),
    recorded("votes", lambda s: s.result.votes),
    recorded("same_model_votes", lambda s: _same_model_votes(s.result)),
    recorded("compared_votes", lambda s: s.result.compared_votes),
    recorded(
        "expected_same_model_votes",
        lambda s: s.result.expected_same_model_votes if s.result.compared_votes else None,
    ),
]


def _rating(stats: GroupStats) -> Cell:
    if not stats.ratings:
        return cells.UNKNOWN
    mean = fmean(stats.ratings)
    return Cell(f"{mean:.1f} ({len(stats.ratings):,})", mean)


def _own_votes(result: ModelResult) -> Cell:
    if not result.votes:
        return cells.UNKNOWN
    expected = f"{result.expected_same_model_votes:.1f}" if result.compared_votes else units.UNKNOWN
    return Cell(f"{fractional(_same_model_votes(result))} ({expected})", _same_model_votes(result))


def _details(stats: GroupStats) -> Titled | None:
    """What a narrow table has no room for."""
    facts = [*_resource_facts(stats), *_model_facts(stats.result)]
    return Titled(stats.group.name, [Fields(facts)]) if facts else None


def _resource_facts(stats: GroupStats) -> Iterator[tuple[str, str]]:
    for each in _RESOURCES:
        if counted := each.spread(stats).tasks:
            figures = f"median {each.median(stats).text}, {each.range(stats).text}"
            yield each.title, f"{figures}, over {plural(counted, 'task')}"
    if stats.not_completed.total_tokens is not None:
        tokens, cost, _ = (each.spent_by_others(stats).text for each in _RESOURCES)
        others = plural(stats.not_completed.tasks, "task")
        yield "not done", f"{others} took {tokens} tokens and {cost}"


def _model_facts(result: ModelResult) -> Iterator[tuple[str, str]]:
    if result.seats:
        ties = f", {plural(result.ties, 'tie')} shared" if result.ties else ""
        wins = f"{fractional(result.wins)} from {plural(result.seats, 'seat')}{ties}"
        yield "wins", f"{wins}; chance would give {result.expected_wins:.1f}"
    if result.votes:
        votes = plural(result.compared_votes or result.votes, "vote")
        others = "it had no rival, or no other model voted beside it"
        if result.compared_votes:
            others = f"voting as the others did would give {result.expected_same_model_votes:.1f}"
        yield (
            "own",
            f"{fractional(_same_model_votes(result))} of {votes} went to the same model; {others}",
        )


def _notes(found: Sequence[GroupStats], revision: str, *, of_model: bool) -> Iterator[str]:
    """How to read the table, as far as this one needs it."""
    if any(each.spread(stats).tasks for stats in found for each in _RESOURCES):
        if of_model:
            yield "Figures are medians of each model's own calls in a completed task."
            yield "Its time is summed."
        else:
            yield "Figures are medians of completed tasks."
        yield "≥ means that some totals lack calls, and * that some tasks lack the figure."
    if any(stats.not_completed.cost_usd is not None for stats in found):
        yield "“Not done” is what the failed and unfinished tasks cost together."
    if any(stats.scored for stats in found):
        yield (
            "“Correct” is out of the tasks that were scored. “Unanswered” counts the replies, of "
            "all rounds, in which no answer was found. They abstain, and a task that ends with no "
            "answer is incorrect."
        )
    if any(stats.ratings for stats in found):
        yield "“Rating” is the mean of your ratings, with how many there are."
    if any(stats.result.votes for stats in found):
        yield (
            "Own is its votes for the same model, beside what the other voters' choices would "
            "lead one to expect."
        )
    if any(stats.result.ties for stats in found):
        yield "A tie is one win, shared."
    if any(stats.cost.tasks for stats in found):
        yield f"Costs are estimated from {revision}."


QUESTION = Question(
    title="What does each configuration cost?",
    help="Group tasks by configuration, prompt, model or any other field.\n\n"
    "Gives completion, and the median and range of tokens, cost and time.",
    examples=["runs/ --by model", "runs/ --by month --filter 'rounds>2'"],
    options=[GROUPING],
    heading=lambda scope: f"Tasks by {scope[GROUPING].name}",
    needs=lambda scope: ["models"] if scope[GROUPING].name == "model" else [],
    views=[QuestionView("groups", "each group", _groups)],
)
