"""How one run's agents behaved from round to round, by round and by model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from slowtui.store.base.errors import RefusedError
from slowtui.store.derive.answers import round_vote
from slowtui.store.derive.steps.matching import wording
from slowtui.store.derive.usage import known_mean
from slowtui.store.model.agent import Agent
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run

if TYPE_CHECKING:
    from slowtui.store.derive.steps.evolution import Evolution

Revision = tuple[Proposal, Proposal]
"""An agent's last proposal of one round, and its last of the next round in which it spoke."""


class RoundFacts(NamedTuple):
    """How a run stands after a round. An agent that was silent in it keeps its earlier answer."""

    round: int
    agreement: float | None
    """The share of pairs of agents that give the same short answer."""
    changed: float | None
    """The mean of `change` over its agents."""
    tied: int | None
    """1 if several answers are the commonest. None where there are no short answers."""
    unanswered: int | None
    """The agents in whose reply no answer was found."""
    scored: int
    """The agents known to be right or wrong. If there are none, the rest is None."""
    right: int | None = None
    vote_right: int | None = None
    """1 if the commonest answer is right."""
    right_to_wrong: int | None = None
    """This and the next three are None in the first round too."""
    wrong_to_right: int | None = None
    right_to_none: int | None = None
    """The part of `right_to_wrong` in which no answer was found in the later reply."""
    none_to_right: int | None = None
    first_lost: str | None = None
    """The id of the round's first reply that gave up a correct answer."""
    first_gained: str | None = None

    @property
    def any_right(self) -> bool | None:
        return None if self.right is None else self.right > 0

    @property
    def accuracy(self) -> float | None:
        return None if self.right is None else self.right / self.scored

    def unchanged(self) -> "RoundFacts":
        """The same run after a round in which nobody spoke."""
        turns = 0 if self.scored else None
        changed = None if self.tied is None and self.changed is None else 0
        return self._replace(
            changed=changed,
            right_to_wrong=turns,
            wrong_to_right=turns,
            right_to_none=turns,
            none_to_right=turns,
        )


class PlanOverlap(NamedTuple):
    round: int
    overlap: float | None
    """The share of steps that two of its plans have in common (estimated)."""


class Conduct(NamedTuple):
    """Counts for one model, which add up over runs."""

    model: str
    revisions: int = 0
    change: float = 0
    """Summed over its revisions."""
    first_seen: int = 0
    """The steps that it was first to propose, in a run that came to a plan (estimated)."""
    reached_plan: int = 0
    copiable: int = 0
    """The wordings that it was first to write, before the last round."""
    copied: int = 0
    """How many of those another agent then took word for word."""
    scored: int = 0
    """Its agents whose last answer is known to be right or wrong."""
    right: int = 0
    unanswered: int = 0
    """Those of them in whose last reply no answer was found."""


class Copying(NamedTuple):
    author: str
    copier: str
    steps: float
    """A wording that several wrote first is shared among them."""


def change(before: Proposal, after: Proposal) -> float | None:
    """For plans, the share of steps not kept word for word. For answers, 1 if it changed."""
    if before.step_damage or after.step_damage:
        return None
    if before.steps or after.steps:
        old, new = Counter(map(wording, before.steps)), Counter(map(wording, after.steps))
        kept = sum([min(old[words], new[words]) for words in old.keys() & new.keys()])
        return 1 - 2 * kept / (len(before.steps) + len(after.steps))
    return float(before.stance != after.stance) if before.stance and after.stance else None


def round_overlaps(run: Run) -> Iterator[PlanOverlap]:
    if evolution := evolution_of(run):
        for number in _last_words(run):
            mean = evolution.rounds[number].mean
            yield PlanOverlap(number, mean.shared if mean else None)


def last_overlap(run: Run) -> float | None:
    overlaps = list(round_overlaps(run))
    return overlaps[-1].overlap if overlaps else None


def round_facts(run: Run) -> Iterator[RoundFacts]:
    revisions = defaultdict(list)
    for before, after in revisions_of(run):
        revisions[after.round].append((before, after))
    has_answers = any(map(was_to_answer, run.proposals))
    latest: dict[Agent, Proposal] = {}
    for number, spoken in _last_words(run).items():
        latest |= {proposal.agent: proposal for proposal in spoken}
        standing = list(latest.values())
        revised = revisions[number]
        stances = [proposal.stance for proposal in standing if proposal.stance]
        vote = round_vote(standing)
        facts = RoundFacts(
            round=number,
            agreement=known_mean([one == other for one, other in combinations(stances, 2)]),
            changed=known_mean([change(*revision) for revision in revised]),
            tied=int(vote is not None and vote.tied) if has_answers else None,
            unanswered=sum(proposal.unanswered for proposal in standing) if has_answers else None,
            scored=sum(proposal.correct is not None for proposal in standing),
        )
        if facts.scored:
            lost, gained = _turned(revised, to=False), _turned(revised, to=True)
            facts = facts._replace(
                right=sum(proposal.correct is True for proposal in standing),
                vote_right=int(vote is not None and vote.proposal.correct is True),
                right_to_wrong=len(lost) if revised else None,
                wrong_to_right=len(gained) if revised else None,
                right_to_none=sum(after.unanswered for _, after in lost) if revised else None,
                none_to_right=sum(before.unanswered for before, _ in gained) if revised else None,
                first_lost=lost[0][1].id if lost else None,
                first_gained=gained[0][1].id if gained else None,
            )
        yield facts


def first_correct(run: Run) -> bool | None:
    """Whether the first round's vote is correct."""
    first = next(iter(_last_words(run).values()), [])
    if all(proposal.correct is None for proposal in first):
        return None
    vote = round_vote(first)
    return vote is not None and vote.proposal.correct is True


def count_turned(run: Run, *, to: bool) -> int | None:
    """How often an agent became correct, or incorrect. It takes a truth and a second round."""
    scored = [(before, after) for before, after in revisions_of(run) if after.correct is not None]
    return len(_turned(scored, to=to)) if scored else None


def _turned(revisions: Iterable[Revision], *, to: bool) -> list[Revision]:
    return [pair for pair in revisions if (pair[0].correct, pair[1].correct) == (not to, to)]


def conduct(run: Run) -> Iterator[Conduct]:
    counts: dict[str | None, Counter[str]] = defaultdict(Counter)
    for before, after in revisions_of(run):
        if (share := change(before, after)) is not None:
            counts[after.llm.model].update({"revisions": 1, "change": share})
    latest = {each.agent: each for spoken in _last_words(run).values() for each in spoken}
    for last in latest.values():
        if last.correct is not None:
            right, unanswered = int(last.correct), int(last.unanswered)
            counts[last.llm.model].update(scored=1, right=right, unanswered=unanswered)
    for (model, figure), count in Counter(_authorship(run)).items():
        counts[model][figure] += count
    return (Conduct(model, **figures) for model, figures in counts.items() if model)


def copying(run: Run) -> Iterator[Copying]:
    steps: dict[tuple[str, str], float] = defaultdict(float)
    evolution = evolution_of(run)
    for idea in evolution.ideas if evolution else ():
        for seen in idea.copies:
            authors = idea.authors_of(seen)
            for author in authors:
                if author.llm.model and seen.proposal.llm.model:
                    steps[author.llm.model, seen.proposal.llm.model] += 1 / len(authors)
    return (Copying(*pair, count) for pair, count in steps.items())


def _authorship(run: Run) -> Iterator[tuple[str | None, str]]:
    """A model and the name of a figure of its `Conduct`, for each step that counts towards it."""
    if (evolution := evolution_of(run)) is None:
        return
    in_plan = set(evolution.plan)
    for idea in evolution.ideas:
        for model in {proposal.llm.model for proposal in idea.origins} if in_plan else ():
            yield model, "first_seen"
            if idea in in_plan:
                yield model, "reached_plan"
        copied = [idea.authors_of(seen) for seen in idea.copies]
        for authors in idea.authors.values():
            for author in authors if authors[0].round < run.rounds[-1] else ():
                yield author.llm.model, "copiable"
                if authors in copied:
                    yield author.llm.model, "copied"


@lru_cache(1)  # the tables of one run are filled one after another
def evolution_of(run: Run) -> "Evolution | None":
    """None for free text, and for a run with too many steps to follow."""
    from slowtui.store.derive.steps.evolution import follow_ideas

    try:
        return follow_ideas(run) if run.format.has_plans else None
    except RefusedError:
        return None


def _last_words(run: Run) -> dict[int, list[Proposal]]:
    """By round, what each agent said last in it. Among answers, a mere remark is passed over."""
    last: dict[int, dict[Agent, Proposal]] = defaultdict(dict)
    for proposal in list(filter(was_to_answer, run.proposals)) or run.proposals:
        last[proposal.round][proposal.agent] = proposal
    return {number: list(by_agent.values()) for number, by_agent in last.items()}


def was_to_answer(proposal: Proposal) -> bool:
    return bool(proposal.stance) or proposal.unanswered


def revisions_of(run: Run) -> Iterator[Revision]:
    previous: dict[Agent, Proposal] = {}
    for proposals in _last_words(run).values():
        for proposal in proposals:
            if proposal.agent in previous:
                yield previous[proposal.agent], proposal
            previous[proposal.agent] = proposal
