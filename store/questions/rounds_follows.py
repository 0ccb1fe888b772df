"""Who follows whom? Whose answers an agent takes or, in plans, whose steps it copies."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from slowtui.store.base.text import plural
from slowtui.store.derive.peers import Following
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.store.output.blocks import Cell, Toned
from slowtui.store.questions import cells
from slowtui.store.questions.estimates import Estimate, pooled_rate
from slowtui.store.questions.figures import Figure, figure, name, tabulate
from slowtui.store.questions.influence import (
    CHANCES,
    FOLLOWING,
    caveats,
    leading_to,
    rate_figures,
    whole_groups,
)
from slowtui.store.questions.question import BY, Answer, QuestionView, Study

_NOTE_ON_ANSWERS = (
    "Differed is how often the follower saw the leader hold another answer, and followed how often "
    "it took that answer. One that k peers held counts 1/k for each. ✓→✗ is the part in which it "
    "gave up a correct answer."
)
_NOTE_ON_STEPS = (
    "For plans, differed counts the steps that the leader was first to word and the follower had "
    "a later round to take, and followed those that it took word for word. One that k agents "
    "wrote counts 1/k for each."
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
    for takes, has_plans in (("steps", True), ("answers", False)):
        for group, tasks in groups:
            alike = (task for task in tasks if task.summary.format.has_plans is has_plans)
            seen = [(task.summary, each) for task in alike for each in task.rows[FOLLOWING]]
            leads += _leads(group, takes, seen, lambda each: each.follower)
            if seen:
                sentences.append(_sentence(_leads(group, takes, seen, lambda each: "anyone")))
    kinds = {lead.takes for lead in leads}
    figures: list[Figure[Lead]] = [
        name(study.scope[BY].name, "group", lambda lead: lead.group),
        name("follower", "follower", lambda lead: lead.follower),
        name("leader", "leader", lambda lead: lead.leader),
        figure("takes", "takes", lambda lead: lead.takes, cells.name if len(kinds) > 1 else _blank),
        figure("differed", "differed", lambda lead: lead.differed, priority=3),
        figure("followed", "followed", lambda lead: lead.followed, _fraction),
        *rate_figures(lambda lead: lead.rate),
        figure("✓→✗", "misled", lambda lead: lead.misled, _fraction, priority=1),
    ]
    notes = {"answers": _NOTE_ON_ANSWERS, "steps": _NOTE_ON_STEPS}
    grid = tabulate(
        "Who follows whom",
        figures,
        leads,
        lambda lead: (f"{lead.group}: {lead.follower} follows {lead.leader}'s {lead.takes}", ()),
        note=" ".join(
            [*map(notes.__getitem__, sorted(kinds)), "Intervals are by prompt. No gap is tested."]
        ),
        axis=cells.RATE_AXIS,
    )
    moments = [[(task, f.reply_id) for task, f in lead.seen if f.reply_id] for lead in leads]
    why_empty = "No agent had a later turn in which to take another's answer or step."
    findings = [*cells.at_most(sentences, "group"), *caveats(study, grid, why_empty)]
    return Answer(findings, leading_to(grid, moments))


def _leads(
    group: str, takes: str, seen: Sequence[Sighting], follower: Callable[[Following], str]
) -> list[Lead]:
    """The most followed first."""
    pairs = defaultdict(list)
    for task, each in seen:
        pairs[follower(each), each.leader].append((task, each))
    leads = [Lead(group, takes, *pair, pairs[pair]) for pair in sorted(pairs)]
    return sorted(leads, key=lambda lead: -lead.followed)


def _sentence(by_leader: Sequence[Lead]) -> Toned:
    most, total = by_leader[0], round(sum(lead.followed for lead in by_leader))
    did = "copied a peer's step" if most.takes == "steps" else "took a peer's answer"
    if not total:
        return Toned(f"{most.group}: no agent {did}.")
    chances = f"{units.fractional(most.followed)} of {plural(most.differed, 'chance')}"
    chances += cells.bracketed(most.rate, cells.percent)
    whose = f"None was followed more than {most.leader}" if len(by_leader) > 1 else "That is"
    colon = ":" if len(by_leader) > 1 else ""
    return Toned(f"{most.group}: agents {did} {plural(total, 'time')}. {whose}{colon} {chances}.")


def _fraction(value: float | None) -> Cell:
    return cells.figure(value, units.fractional)


def _blank(value: str) -> Cell:
    return Cell()


FOLLOWS = QuestionView("follows", "who follows whom", _follows, (CHANCES, FOLLOWING))
