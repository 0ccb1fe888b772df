"""Who follows whom? Whose answers an agent takes or, in plans, whose steps it copies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose

from slowtui.store.base.text import plural
from slowtui.store.derive.peers import Following
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.estimates import Estimate, pooled_rate
from slowtui.store.questions.figures import Figure, figure, name, recorded, shown, tabulate
from slowtui.store.questions.influence import (
    CHANCES,
    FOLLOWING,
    caveats,
    count_tasks,
    leading_to,
    pooled_groups,
    rate_figures,
    turn_of,
    whole_groups,
)
from slowtui.store.questions.question import BY, Answer, QuestionView, Study
from slowtui.store.sources.collection import Task

_NOTE_ON_ANSWERS = (
    "Followed is how often the follower took the leader's answer, out of the times that it saw it "
    "hold another. One that k peers held counts 1/k for each. Misled is the part in which it "
    "gave up a correct answer: those of the rounds' ✓→✗ that went to a peer's answer."
)
_NOTE_ON_STEPS = (
    "For plans, followed counts the steps that the follower took word for word, out of those that "
    "the leader was first to word while it had a later round. One that k agents wrote counts 1/k "
    "for each."
)

Sighting = tuple[Summary, Following]


@dataclass(frozen=True)
class Lead:
    """One follower and one leader, over the tasks of a group."""

    group: str
    takes: str
    """Answers, or steps."""
    follower: str
    leader: str
    seen: Sequence[Sighting]

    @cached_property
    def followed(self) -> float:
        return sum(each.followed for _, each in self.seen)

    @property
    def misled(self) -> float | None:
        known = [each.misled for _, each in self.seen if each.misled is not None]
        return sum(known) if known else None

    @property
    def differed(self) -> int:
        return sum(each.differed for _, each in self.seen)

    @cached_property
    def rate(self) -> Estimate:
        return pooled_rate((task.prompt_key, f.followed, f.differed) for task, f in self.seen)


def _follows(study: Study) -> Answer:
    leads, sentences = [], []
    groups = list(whole_groups(study))
    for takes in ("steps", "answers"):
        for group, tasks in groups:
            if seen := _sightings(task for task in tasks if _takes(task.summary) == takes):
                leads += _leads(group, seen, lambda each: each.follower)
                sentences.append(_sentence(group, seen))
    pooled = [
        _sentence(pool, seen) for pool, tasks in pooled_groups(study) if (seen := _sightings(tasks))
    ]
    kinds = {lead.takes for lead in leads}
    figures: list[Figure[Lead]] = [
        name(study.scope[BY].name, "group", lambda lead: lead.group),
        name("follower", "follower", lambda lead: lead.follower),
        name("leader", "leader", lambda lead: lead.leader),
        figure("takes", "takes", lambda lead: lead.takes, cells.name if len(kinds) > 1 else _blank),
        figure("tasks", "tasks", lambda lead: count_tasks(lead.seen)),
        shown("followed", lambda lead: _out_of(lead.followed, lead.differed)),
        recorded("differed", lambda lead: lead.differed),
        recorded("followed", lambda lead: lead.followed),
        *rate_figures(lambda lead: lead.rate),
        figure("misled", "misled", lambda lead: lead.misled, _fraction, priority=1),
    ]
    notes = {"answers": _NOTE_ON_ANSWERS, "steps": _NOTE_ON_STEPS}
    grid = tabulate(
        "Who follows whom",
        figures,
        leads,
        lambda lead: (f"{lead.follower} took {lead.leader}'s {lead.takes}: {lead.group}", ()),
        note=" ".join(
            [*map(notes.__getitem__, sorted(kinds)), "Intervals are by prompt. No gap is tested."]
        ),
        axis=cells.RATE_AXIS,
        task_count=count_tasks(each for lead in leads for each in lead.seen),
    )
    moments = [[(task, _place(f)) for task, f in lead.seen if f.reply_id] for lead in leads]
    why_empty = "No agent had a later turn in which to take another's answer or step."
    findings = [*pooled, *cells.at_most(sentences, "group"), *caveats(study, grid, why_empty)]
    return Answer(findings, leading_to(grid, moments, "It never followed that leader."))


def _sightings(tasks: Iterable[Task]) -> list[Sighting]:
    return [(task.summary, each) for task in tasks for each in task.rows[FOLLOWING]]


def _takes(task: Summary) -> str:
    return "steps" if task.format.has_plans else "answers"


def _place(each: Following) -> Place:
    if each.step is None:
        return turn_of(each.reply_id)
    return Place(Tab.ROUNDS, each.reply_id or "", each.step)


def _leads(
    group: str, seen: Sequence[Sighting], follower: Callable[[Following], str]
) -> list[Lead]:
    """The most followed first."""
    pairs = defaultdict(list)
    for task, each in seen:
        pairs[follower(each), each.leader].append((task, each))
    leads = [Lead(group, _takes(seen[0][0]), *pair, pairs[pair]) for pair in sorted(pairs)]
    return sorted(leads, key=lambda lead: -lead.followed)


def _sentence(group: str, seen: Sequence[Sighting]) -> Toned:
    """Across unlike councils, the leader that merely sat in most would seem the most followed."""
    by_leader = _leads(group, seen, lambda each: "anyone")
    most, total = by_leader[0], round(sum(lead.followed for lead in by_leader))
    did = "copied a peer's step" if most.takes == "steps" else "took a peer's answer"
    if not total:
        return Toned(f"{group}: no agent {did}.")
    said = f"{group}: agents {did} {plural(total, 'time')}"
    if misled := round(sum(lead.misled or 0 for lead in by_leader)):
        said += f", giving up a correct one in {misled:,}"
    if len({(task.agents, *(task.models or ())) for task, _ in seen}) > 1:
        return Toned(f"{said}. The councils differ, so no leader is named the most followed.")
    level = sum(isclose(lead.followed, most.followed) for lead in by_leader[1:])
    leader = f"{most.leader} (level with {plural(level, 'other')})" if level else most.leader
    chances = f"{units.fractional(most.followed)} of {plural(most.differed, 'chance')}"
    interval = cells.bracketed(most.rate, cells.percent)
    return Toned(f"{said}. The most followed was {leader}, in {chances}{interval}.")


def _out_of(followed: float, differed: int) -> Cell:
    return cells.out_of(followed, differed)._replace(order=followed)


def _fraction(value: float | None) -> Cell:
    return cells.figure(value, units.fractional)


def _blank(value: str) -> Cell:
    return Cell()


FOLLOWS = QuestionView("follows", "who follows whom", _follows, (CHANCES, FOLLOWING))
