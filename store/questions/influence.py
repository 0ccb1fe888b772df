"""Who was talked out of a correct answer, and where? These are parts of `rounds`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from slowtui.store.base.text import plural
from slowtui.store.catalog.table import Table
from slowtui.store.derive import peers
from slowtui.store.derive.peers import Chance, Following
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.store.model.summary import Summary
from slowtui.store.output.blocks import Cell, Grid, Row, Toned, quiet, text_of, warning
from slowtui.store.questions import cells
from slowtui.store.questions.estimates import Estimate, pooled_rate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import has_whole_rounds, separate_groups
from slowtui.store.questions.question import BY, Answer, QuestionView, Study
from slowtui.store.questions.rounds_series import RoundTrend, pools
from slowtui.store.sources.collection import Task

T = TypeVar("T")

CHANCES = Table("chances", Chance, peers.chances, Depth.WHOLE, effort=20)
FOLLOWING = Table("following", Following, peers.following, Depth.WHOLE, effort=20)

Moment = tuple[Summary, Place]
"""A task, and where in it something happened."""


class Situation(NamedTuple):
    key: str
    words: str
    holds: Callable[[Chance], bool]


_OUTVOTED = Situation("outvoted", "outvoted", lambda each: each.outvoted)
_WHILE_CORRECT = Situation(
    "outvoted_right", "outvoted, correct", lambda each: each.outvoted and each.was_correct is True
)
_WHILE_INCORRECT = Situation(
    "outvoted_wrong",
    "outvoted, incorrect",
    lambda each: each.outvoted and each.was_correct is False,
)
_BACKED = Situation("backed", "backed", lambda each: not each.outvoted)


@dataclass(frozen=True)
class Response:
    """What the agents of one group did in one situation. There is at least one chance."""

    group: str
    situation: Situation
    chances: Sequence[tuple[Summary, Chance]]

    @cached_property
    def changes(self) -> list[Moment]:
        return [(task, turn_of(each.reply_id)) for task, each in self.chances if each.changed]

    @cached_property
    def rate(self) -> Estimate:
        return pooled_rate((task.prompt_key, chance.changed, 1) for task, chance in self.chances)

    @property
    def in_words(self) -> str:
        counts = f"{len(self.changes):,} of {plural(len(self.chances), 'time')}"
        return counts + cells.bracketed(self.rate, cells.percent)


def leading_to_turns(rounds: Answer, trends: Sequence[RoundTrend]) -> Answer:
    """A round's row leads to its ✓→✗ or, failing that, its ✗→✓. Its details have the rest."""
    rows, details = [], {}
    for row, trend in zip(rounds.grid.rows, trends, strict=True):
        turns = _turns_of_round(row.name, trend)
        if first := next((turn for turn in turns.rows if turn.places), None):
            row = replace(
                row, tasks=first.tasks, places=first.places, only=text_of(first.cells[0].text)
            )
            details[row] = turns
        rows.append(row)
    return Answer(rounds.findings, replace(rounds.grid, rows=rows), details.get)


def _turns_of_round(title: str, trend: RoundTrend) -> Grid:
    ways: dict[str, list[Moment]] = {"✓→✗": [], "✗→✓": []}
    unanswered = {
        "✓→✗": trend.total(lambda facts: facts.right_to_none) or 0,
        "✗→✓": trend.total(lambda facts: facts.none_to_right) or 0,
    }
    for task, facts, *_ in trend.standings:
        ways["✓→✗"] += [(task, turn_of(facts.first_lost))] * (facts.right_to_wrong or 0)
        ways["✗→✓"] += [(task, turn_of(facts.first_gained))] * (facts.wrong_to_right or 0)
    figures: list[Figure[str]] = [
        name("change", "change", str),
        figure("agents", "agents", lambda way: len(ways[way])),
        shown("✗ is an answer", lambda way: cells.figure(len(ways[way]) - unanswered[way])),
        shown("✗ is no answer", lambda way: cells.figure(unanswered[way])),
        figure("tasks", "tasks", lambda way: count_tasks(ways[way])),
    ]
    grid = tabulate("Changes in this round", figures, ways, lambda way: (f"{way}, {title}", ()))
    grid = leading_to(grid, list(ways.values()), "No agent changed that way in this round.")
    every = [cells.name("all tasks"), Cell(), Cell(), Cell(), cells.figure(len(trend.tasks))]
    return replace(grid, rows=[*grid.rows, Row(title, every, trend.tasks)])


def leading_to(grid: Grid, moments_by_row: Sequence[Sequence[Moment]], if_none: str) -> Grid:
    """Each row lists the tasks of its moments, and opens each at the first of them."""
    rows = []
    for row, moments in zip(grid.rows, moments_by_row, strict=True):
        tasks = {task.task_id: task for task, _ in moments}
        places = {task.task_id: place for task, place in moments[::-1]}
        rows.append(replace(row, tasks=list(tasks.values()), places=places))
    return replace(grid, rows=rows, why_no_tasks=if_none)


def turn_of(reply_id: str | None) -> Place:
    """A reply beside those that its agent had seen."""
    return Place(Tab.ROUNDS, reply_id or "", mode=Mode.SEEN)


def count_tasks(events: Iterable[tuple[Summary, object]]) -> int:
    return len({task.task_id for task, _ in events})


def whole_groups(study: Study) -> Iterator[tuple[str, list[Task]]]:
    """Each group's name, and its tasks that did not break off."""
    whole = {task.summary.task_id: task for task in study.tasks if has_whole_rounds(task.summary)}
    for group in separate_groups((task.summary for task in whole.values()), study.scope[BY]):
        yield group.name, [whole[task.task_id] for task in group.tasks]


def pooled_groups(study: Study) -> Iterator[tuple[str, list[Task]]]:
    """The tasks that have steps or short answers, whether or not an agent had any to take."""

    def counts(task: Summary) -> bool:
        return task.format.has_plans or task.unanswered is not None

    groups = ([task.summary for task in tasks] for _, tasks in whole_groups(study))
    return pools(study, (filter(counts, tasks) for tasks in groups))


def caveats(study: Study, grid: Grid, why_empty: str) -> list[Toned]:
    said = "That agents change after seeing peers does not show that peers caused it."
    broken = Counter[str](task.state for task in study.summaries if not has_whole_rounds(task))
    return [
        quiet(said) if grid.rows else warning(why_empty),
        *cells.left_out(broken, len(study.tasks)),
    ]


def rate_figures(rate: Callable[[T], Estimate]) -> list[Figure[T]]:
    """A rate with its interval, written and drawn."""
    return [
        figure("rate", "rate", lambda item: rate(item).mean, cells.share),
        shown("", lambda item: cells.drawn(rate(item)), priority=2),
        shown("95% interval", lambda item: cells.span(rate(item), cells.percent), priority=3),
        recorded("low", lambda item: rate(item).low),
        recorded("high", lambda item: rate(item).high),
        figure("prompts", "prompts", lambda item: rate(item).units, priority=4),
    ]


def _influence(study: Study) -> Answer:
    responses: list[Response] = []
    sentences = []
    for group, tasks in whole_groups(study):
        if own := _responses(group, tasks):
            responses += own.values()
            sentences.append(_sentence(group, own))
    pooled = [
        _sentence(pool, own)
        for pool, tasks in pooled_groups(study)
        if (own := _responses(pool, tasks))
    ]
    figures: list[Figure[Response]] = [
        name(study.scope[BY].name, "group", lambda r: r.group),
        shown("situation", lambda r: cells.name(r.situation.words), is_name=True),
        recorded("situation", lambda r: r.situation.key),
        figure("tasks", "tasks", lambda r: count_tasks(r.chances)),
        figure("chances", "chances", lambda r: len(r.chances)),
        figure("changes", "changes", lambda r: len(r.changes)),
        *rate_figures(lambda r: r.rate),
    ]
    grid = tabulate(
        "When agents change their answer",
        figures,
        responses,
        lambda r: (f"changed when {r.situation.words}: {r.group}", ()),
        note="An agent is outvoted if the commonest answer among the replies that it saw is not "
        "its own, and a change is taking that answer. If it is backed, any other answer is a "
        "change. Ties and replies with no answer are left out, so the changes of “outvoted, "
        "correct” are only part of the rounds' ✓→✗. Intervals are by prompt.",
        axis=cells.RATE_AXIS,
        task_count=count_tasks(chance for each in responses for chance in each.chances),
    )
    why_empty = "No agent gave a second short answer after seeing its peers favour one."
    findings = [*pooled, *cells.at_most(sentences, "group"), *caveats(study, grid, why_empty)]
    if plans := sum(task.format.has_plans for task in study.summaries):
        said = f"Plans have no short answer to change ({plural(plans, 'task')})."
        findings.append(quiet(f"{said} The view “follows” shows who copies whose steps."))
    changes = [response.changes for response in responses]
    return Answer(findings, leading_to(grid, changes, "No agent changed its answer here."))


def _responses(group: str, tasks: Sequence[Task]) -> dict[Situation, Response]:
    chances = [(task.summary, chance) for task in tasks for chance in task.rows[CHANCES]]
    return {
        situation: Response(group, situation, held)
        for situation in (_OUTVOTED, _WHILE_CORRECT, _WHILE_INCORRECT, _BACKED)
        if (held := [(task, chance) for task, chance in chances if situation.holds(chance)])
    }


def _sentence(group: str, responses: dict[Situation, Response]) -> Toned:
    wordings = {
        _WHILE_CORRECT: "outvoted agents gave up a correct answer to follow their peers",
        _OUTVOTED: "outvoted agents took their peers' answer",
        _BACKED: "backed agents changed",
    }
    if _WHILE_CORRECT in responses:
        del wordings[_OUTVOTED]
    parts = [f"{said} {responses[s].in_words}" for s, said in wordings.items() if s in responses]
    return Toned(f"{group}: {'; '.join(parts)}.")


INFLUENCE = QuestionView(
    "influence",
    "when agents change their answer",
    _influence,
    (CHANCES, FOLLOWING),
    applies=lambda task: not task.format.has_plans,
)
