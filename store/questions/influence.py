"""Who was talked out of a correct answer, and by whom? These are views of `rounds`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.catalog.table import Table
from slowtui.store.derive import peers
from slowtui.store.derive.behaviour import RoundFacts
from slowtui.store.derive.peers import Chance, Following
from slowtui.store.model.depth import Depth
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Grid, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.estimates import FEWEST_UNITS, SIGNIFICANT, Estimate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.groups import has_whole_rounds, separate_groups
from slowtui.store.questions.question import BY, Answer, QuestionView, Study
from slowtui.store.sources.collection import Task

CHANCES = Table("chances", Chance, peers.chances, Depth.WHOLE, effort=20)
FOLLOWING = Table("following", Following, peers.following, Depth.WHOLE, effort=20)

Moment = tuple[Summary, str | None]
"""A task, and the id of the reply in which something happened."""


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
        return [(task, chance.reply_id) for task, chance in self.chances if chance.changed]

    @cached_property
    def rate(self) -> Estimate:
        chances = Counter(task.prompt_key for task, _ in self.chances)
        changes = Counter(task.prompt_key for task, _ in self.changes)
        return pooled_rate([(changes[prompt], count) for prompt, count in chances.items()])

    @property
    def in_words(self) -> str:
        counts = f"{len(self.changes):,} of {plural(len(self.chances), 'time')}"
        if self.rate.low is None:
            return counts
        return f"{counts} ({cells.span(self.rate, cells.percent).text})"


class Lead(NamedTuple):
    """One follower and one leader, over the tasks of a group."""

    group: str
    follower: str
    leader: str
    seen: Sequence[tuple[Summary, Following]]

    @property
    def followed(self) -> float:
        return sum(each.followed for _, each in self.seen)

    @property
    def misled(self) -> float | None:
        known = [each.misled for _, each in self.seen if each.misled is not None]
        return sum(known) if known else None

    @property
    def differed(self) -> int:
        return sum(each.differed for _, each in self.seen)


def pooled_rate(prompts: Sequence[tuple[int, int]]) -> Estimate:
    """All changes over all chances, given each prompt's, with Korn and Graubard's interval.

    The agents of one debate move together, so chances count only as far as prompts show them to
    be independent. A sample easily lacks the rare prompt on which all move, so one is added.
    """
    from scipy.special import betaincinv  # as in estimates.py

    changes, chances = map(sum, zip(*prompts, strict=True))
    rate = changes / chances
    if len(prompts) < FEWEST_UNITS:
        return Estimate(rate, len(prompts))
    squares = sum(count**2 for _, count in prompts)
    effective = chances**2 / squares  # if a prompt's chances always ended alike
    if 0 < rate < 1:
        spread = sum((part - rate * count) ** 2 for part, count in prompts) / (rate * (1 - rate))
        effective = max(effective, min(chances**2 / (spread + squares / len(prompts)), chances))
    yes, no = rate * effective, (1 - rate) * effective
    low = float(betaincinv(yes, no + 1, SIGNIFICANT / 2)) if yes else 0
    high = float(betaincinv(yes + 1, no, 1 - SIGNIFICANT / 2)) if no else 1
    return Estimate(rate, len(prompts), low, high)


def turns_of_round(title: str, standings: Sequence[tuple[Summary, RoundFacts]]) -> Grid | None:
    """A round's ✓→✗ and ✗→✓, each leading to just the tasks in which it happened."""
    ways = {
        "✓→✗": [
            (task, f.first_lost) for task, f in standings for _ in range(f.right_to_wrong or 0)
        ],
        "✗→✓": [
            (task, f.first_gained) for task, f in standings for _ in range(f.wrong_to_right or 0)
        ],
    }
    if not any(ways.values()):
        return None
    figures: list[Figure[str]] = [
        name("change", "change", str),
        figure("agents", "agents", lambda way: len(ways[way])),
        figure("tasks", "tasks", lambda way: len({task.task_id for task, _ in ways[way]})),
    ]
    grid = tabulate("Changes in this round", figures, ways, lambda way: (f"{way}, {title}", ()))
    return _leading_to(grid, list(ways.values()))


def _leading_to(grid: Grid, moments_by_row: Sequence[Sequence[Moment]]) -> Grid:
    """Each row lists the tasks of its moments, and opens each at the first of them."""
    rows = []
    for row, moments in zip(grid.rows, moments_by_row, strict=True):
        tasks = {task.task_id: task for task, _ in moments}
        places = {task.task_id: Place(Tab.ROUNDS, reply or "") for task, reply in moments[::-1]}
        rows.append(replace(row, tasks=list(tasks.values()), places=places))
    return replace(grid, rows=rows)


def _groups(study: Study) -> Iterator[tuple[str, list[Task]]]:
    whole = {task.summary.task_id: task for task in study.tasks if has_whole_rounds(task.summary)}
    for group in separate_groups((task.summary for task in whole.values()), study.scope[BY]):
        yield group.name, [whole[task.task_id] for task in group.tasks]


def _caveats(study: Study, grid: Grid, why_empty: str) -> list[Toned]:
    if all(task.format.has_plans for task in study.summaries):
        said = "Plans have no short answer to change. `models` shows who copies whose steps."
        return [Toned(said, "warning")]
    reasons = Counter(
        "plans" if task.format.has_plans else task.state
        for task in study.summaries
        if task.format.has_plans or not has_whole_rounds(task)
    )
    caveat = Toned(
        "That agents change after seeing peers does not show that peers caused it.", "quiet"
    )
    return [
        caveat if grid.rows else Toned(why_empty, "warning"),
        *cells.left_out(reasons, len(study.tasks)),
    ]


def _influence(study: Study) -> Answer:
    responses: list[Response] = []
    sentences = []
    for group, tasks in _groups(study):
        chances = [(task.summary, chance) for task in tasks for chance in task.rows[CHANCES]]
        own = {
            situation: Response(group, situation, held)
            for situation in (_OUTVOTED, _WHILE_CORRECT, _WHILE_INCORRECT, _BACKED)
            if (held := [(task, chance) for task, chance in chances if situation.holds(chance)])
        }
        if own:
            responses += own.values()
            sentences.append(_sentence(group, own))
    figures: list[Figure[Response]] = [
        name(study.scope[BY].name, "group", lambda r: r.group),
        shown("situation", lambda r: cells.name(r.situation.words)),
        recorded("situation", lambda r: r.situation.key),
        figure("chances", "chances", lambda r: len(r.chances), priority=2),
        figure("changes", "changes", lambda r: len(r.changes)),
        figure("rate", "rate", lambda r: r.rate.mean, partial(cells.share, drawn=True)),
        shown("95% interval", lambda r: cells.span(r.rate, cells.percent), priority=1),
        recorded("low", lambda r: r.rate.low),
        recorded("high", lambda r: r.rate.high),
        figure("prompts", "prompts", lambda r: r.rate.units, priority=3),
    ]
    grid = tabulate(
        "When agents change their answer",
        figures,
        responses,
        lambda r: (f"{r.group}: changed when {r.situation.words}", ()),
        note="An agent is outvoted if the commonest answer among the replies that it saw is not "
        "its own, and a change is taking that answer. If it is backed, any other answer is a "
        "change. Ties and replies with no answer are left out. Intervals are by prompt.",
    )
    why_empty = "No agent gave a second short answer after seeing its peers favour one."
    findings = [*cells.at_most(sentences, "group"), *_caveats(study, grid, why_empty)]
    return Answer(findings, _leading_to(grid, [response.changes for response in responses]))


def _sentence(group: str, responses: dict[Situation, Response]) -> Toned:
    wordings = {
        _WHILE_CORRECT: "outvoted agents gave up a correct answer for their peers'",
        _OUTVOTED: "outvoted agents took their peers' answer",
        _BACKED: "backed agents changed",
    }
    if _WHILE_CORRECT in responses:
        del wordings[_OUTVOTED]
    parts = [f"{said} {responses[s].in_words}" for s, said in wordings.items() if s in responses]
    return Toned(f"{group}: {'; '.join(parts)}.")


def _follows(study: Study) -> Answer:
    leads, sentences = [], []
    for group, tasks in _groups(study):
        pairs = defaultdict(list)
        for task in tasks:
            for each in task.rows[FOLLOWING]:
                pairs[each.follower, each.leader].append((task.summary, each))
        own = [Lead(group, *pair, pairs[pair]) for pair in sorted(pairs)]
        leads += sorted(own, key=lambda lead: -lead.followed)
        if changes := round(sum(lead.followed for lead in own)):
            sentences.append(Toned(f"{group}: {_leaders(own, changes)}"))
    figures: list[Figure[Lead]] = [
        name(study.scope[BY].name, "group", lambda lead: lead.group),
        name("follower", "follower", lambda lead: lead.follower),
        name("leader", "leader", lambda lead: lead.leader),
        figure("differed", "differed", lambda lead: lead.differed),
        figure("followed", "followed", lambda lead: lead.followed, _fraction),
        shown(
            "rate", lambda lead: cells.rate(lead.followed, lead.differed, drawn=True), priority=2
        ),
        figure("✓→✗", "misled", lambda lead: lead.misled, _fraction, priority=1),
    ]
    grid = tabulate(
        "Who follows whom",
        figures,
        leads,
        lambda lead: (f"{lead.group}: {lead.follower} follows {lead.leader}", ()),
        note="Differed is how often the follower saw the leader hold another answer, and followed "
        "how often it took that answer. One that k peers held counts 1/k for each. ✓→✗ is the "
        "part in which it gave up a correct answer. These are counts, and no gap is tested.",
    )
    moments = [[(task, f.reply_id) for task, f in lead.seen if f.reply_id] for lead in leads]
    why_empty = "No agent gave a second short answer after seeing a peer hold another."
    findings = [*cells.at_most(sentences, "group"), *_caveats(study, grid, why_empty)]
    return Answer(findings, _leading_to(grid, moments))


def _leaders(leads: Sequence[Lead], changes: int) -> str:
    credit: dict[str, float] = defaultdict(float)
    for lead in leads:
        credit[lead.leader] += lead.followed
    ranked = sorted(credit, key=lambda leader: -credit[leader])
    parts = [
        f"{leader} ({units.fractional(credit[leader])})" for leader in ranked if credit[leader]
    ]
    return f"agents took a peer's answer {plural(changes, 'time')}: from {cells.listed(parts)}."


def _fraction(value: float | None) -> Cell:
    return cells.figure(value, units.fractional)


def _has_answers(task: Summary) -> bool:
    return not task.format.has_plans


VIEWS = [
    QuestionView(
        "influence",
        "when agents change their answer",
        _influence,
        (CHANCES, FOLLOWING),
        _has_answers,
    ),
    QuestionView("follows", "who follows whom", _follows, (CHANCES, FOLLOWING), _has_answers),
]
