"""How ideas moved through a council. All of it rests on step matching, so all is an estimate.

An idea is a step followed across proposals. A step continues the agent's own previous step if
one matches, else any idea seen so far, else starts a new one. An uncertain match does not count.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from statistics import fmean
from typing import Literal, NamedTuple

from slowtui.store.base.errors import RefusedError
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.derive.steps.diff import Diff
from slowtui.store.derive.steps.matching import Match, Matcher, Words, wording
from slowtui.store.model.agent import Agent
from slowtui.store.model.records import Proposal, Step
from slowtui.store.model.run import Run

MAX_MATCHED_STEPS = 10_000
MAX_MATCHED_PROPOSALS = 500

How = Literal["first seen", "kept", "reworded", "copied", "taken up"]


class Appearance(NamedTuple):
    proposal: Proposal
    position: int
    how: How

    @property
    def step(self) -> Step:
        return self.proposal.steps[self.position]


class Idea:
    def __init__(self, number: int) -> None:
        self.number = number
        """Ideas are numbered as they first appear."""
        self.appearances: list[Appearance] = []
        """By round, then agent."""
        self.authors: dict[Words, list[Proposal]] = {}
        """For each of its wordings, the proposals that were first to have it."""
        self._rounds: dict[Agent, dict[int, Words]] = {}
        """How each agent worded it, by round."""
        self._first_round: dict[tuple[Agent, Words], int] = {}
        """When each agent first had each wording."""

    @property
    def latest(self) -> Step:
        return self.appearances[-1].step

    @property
    def origins(self) -> list[Proposal]:
        """Agents in one round cannot see each other, so several may be first."""
        return [seen.proposal for seen in self.appearances if seen.how == "first seen"]

    @property
    def adoptions(self) -> list[Appearance]:
        return [seen for seen in self.appearances if seen.how in ("copied", "taken up")]

    @property
    def copies(self) -> list[Appearance]:
        return [seen for seen in self.appearances if seen.how == "copied"]

    def authors_of(self, appearance: Appearance) -> list[Proposal]:
        """The proposals that were first to word it in that way."""
        return self.authors[wording(appearance.step)]

    def appear(self, proposal: Proposal, position: int, words: Words) -> None:
        """Proposals must come in the order of their rounds."""
        agent, now = proposal.agent, proposal.round
        authors = self.authors.setdefault(words, [])
        if is_new_wording := not authors or authors[0].round == now:
            authors.append(proposal)
        own = self._rounds.setdefault(agent, {})
        own.pop(now, None)  # only earlier rounds count
        how: How
        if not self.appearances or self.appearances[0].proposal.round == now:
            how = "first seen"
        elif self._first_round.get((agent, words), now) < now:
            how = "kept" if own[next(reversed(own))] == words else "reworded"
        elif not is_new_wording:
            how = "copied"
        else:
            how = "reworded" if own else "taken up"
        own[now] = words
        self._first_round.setdefault((agent, words), now)
        self.appearances.append(Appearance(proposal, position, how))


class Overlap(NamedTuple):
    """Shares from 0 to 1 of two plans' steps."""

    shared: float
    verbatim: float
    """The part of `shared` that is the same word for word."""


@dataclass(frozen=True)
class RoundOverlap:
    pairs: list[tuple[Proposal, Proposal, Overlap]]
    copied: int
    """Steps that in this round took another agent's earlier wording exactly."""

    @property
    def mean(self) -> Overlap | None:
        columns = zip(*(overlap for _, _, overlap in self.pairs), strict=True)
        return Overlap(*map(fmean, columns)) if self.pairs else None


@dataclass(frozen=True, eq=False)
class Evolution:
    diffs: dict[str, Diff]
    """By proposal id, against the agent's previous proposal."""
    ideas: list[Idea]
    ideas_in: dict[str, list[Idea]]
    """By proposal id, the idea of each step."""
    plan: list[Idea | None]
    rounds: dict[int, RoundOverlap]

    @cached_property
    def lost(self) -> list[Idea]:
        """Ideas that never reached the plan, the most widely held first."""
        reached = set(self.plan)
        lost = [idea for idea in self.ideas if idea not in reached]
        return sorted(lost, key=lambda idea: -len(idea.appearances))


def follow_ideas(run: Run) -> Evolution:
    steps = sum(len(proposal.steps) for proposal in run.proposals)
    if steps > MAX_MATCHED_STEPS or len(run.proposals) > MAX_MATCHED_PROPOSALS:
        limits = f"{MAX_MATCHED_STEPS:,} steps or {MAX_MATCHED_PROPOSALS} proposals"
        raise RefusedError(f"Steps are not followed in a task of more than {limits}.")
    follower = _Follower(run)
    for proposal in run.proposals:
        follower.follow(proposal)
    ideas, ideas_in = follower.ideas, follower.ideas_in
    plan = follower.plan_ideas()
    return Evolution(follower.diffs, ideas, ideas_in, plan, _overlaps(run, ideas, ideas_in))


class _Follower:
    """Takes a run's proposals in their order, and finds the idea of each step."""

    def __init__(self, run: Run) -> None:
        self.diffs: dict[str, Diff] = {}
        self.ideas: list[Idea] = []
        self.ideas_in: dict[str, list[Idea]] = {}
        self._run = run
        plans = [*(proposal.steps for proposal in run.proposals), run.outcome.steps]
        self._match = Matcher(chain.from_iterable(plans)).match
        self._worded: dict[Words, Idea] = {}
        """The youngest idea that ever had each wording."""

    def follow(self, proposal: Proposal) -> None:
        steps, known = proposal.steps, {}
        previous = previous_proposal(self._run, proposal)
        if previous and not (previous.step_damage or proposal.step_damage):
            diff = Diff(previous.steps, steps, self._match(previous.steps, steps))
            self.diffs[proposal.id], known = diff, self._continued(previous, diff.matches)
        known = self._recognise(steps, known)
        self.ideas_in[proposal.id] = ideas = []
        for position, words in enumerate(map(wording, steps)):
            if (idea := known.get(position)) is None:
                self.ideas.append(idea := Idea(len(self.ideas)))
            idea.appear(proposal, position, words)
            ideas.append(idea)
            if self._worded.get(words, idea).number <= idea.number:
                self._worded[words] = idea

    def plan_ideas(self) -> list[Idea | None]:
        steps, winner = self._run.outcome.steps, self._run.winner
        known = self._continued(winner, self._match(winner.steps, steps)) if winner else {}
        return list(map(self._recognise(steps, known).get, range(len(steps))))

    def _continued(self, earlier: Proposal, matches: Sequence[Match]) -> dict[int, Idea]:
        ideas = self.ideas_in[earlier.id]
        return {match.after: ideas[match.before] for match in matches if not match.uncertain}

    def _recognise(self, steps: Sequence[Step], known: dict[int, Idea]) -> dict[int, Idea]:
        """Add to `known`, one to one: first by any past wording exactly, then by likeness."""
        known, taken, unknown = dict(known), set(known.values()), []
        for position, step in enumerate(steps):
            if position in known:
                continue
            if (idea := self._worded.get(wording(step))) and idea not in taken:
                known[position] = idea
                taken.add(idea)
            else:
                unknown.append(position)
        if unknown:
            free = [idea for idea in self.ideas if idea not in taken]
            for match in self._match([idea.latest for idea in free], [steps[n] for n in unknown]):
                if not match.uncertain:
                    known[unknown[match.after]] = free[match.before]
        return known


def _overlaps(
    run: Run, ideas: list[Idea], ideas_in: dict[str, list[Idea]]
) -> dict[int, RoundOverlap]:
    held = {p.id: set(ideas_in[p.id]) for p in run.proposals}
    worded = {
        p.id: set(zip(ideas_in[p.id], map(wording, p.steps), strict=True)) for p in run.proposals
    }

    def overlap(one: Proposal, other: Proposal) -> Overlap:
        half = (len(one.steps) + len(other.steps)) / 2
        shared, verbatim = held[one.id] & held[other.id], worded[one.id] & worded[other.id]
        return Overlap(len(shared) / half, len(verbatim) / half)

    by_round: dict[int, list[Proposal]] = defaultdict(list)
    for proposal in run.proposals:
        by_round[proposal.round] += [] if proposal.step_damage else [proposal]
    copies = Counter(seen.proposal.round for idea in ideas for seen in idea.copies)
    return {
        number: RoundOverlap(
            [
                (one, other, overlap(one, other))
                for one, other in combinations(proposals, 2)
                if one.agent != other.agent and (one.steps or other.steps)
            ],
            copies[number],
        )
        for number, proposals in by_round.items()
    }
