"""How ideas moved through a council. All of it rests on step matching, so all is an estimate.

An idea is a step followed across proposals. A step continues the agent's own previous step if
one matches, else any idea seen so far, else starts a new one. An uncertain match does not count.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

from slowtui.store.base.errors import RefusedError
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.derive.steps.diff import Diff, diff_steps, wording
from slowtui.store.derive.steps.matching import match_steps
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


@dataclass(eq=False)
class Idea:
    appearances: list[Appearance] = field(default_factory=list)
    """By round, then agent."""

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

    def authors_of(self, appearance: Appearance) -> list[Proposal]:
        """The proposals that were first to word it in that way."""
        words = wording(appearance.step)
        alike = [seen.proposal for seen in self.appearances if wording(seen.step) == words]
        return [proposal for proposal in alike if proposal.round == alike[0].round]

    def appear(self, proposal: Proposal, position: int) -> None:
        earlier = [s for s in self.appearances if s.proposal.round < proposal.round]
        own = [seen for seen in earlier if seen.proposal.agent == proposal.agent]
        words = wording(proposal.steps[position])
        how: How
        if not earlier:
            how = "first seen"
        elif any(wording(seen.step) == words for seen in own):
            how = "kept" if wording(own[-1].step) == words else "reworded"
        elif any(wording(seen.step) == words for seen in earlier):
            how = "copied"
        else:
            how = "reworded" if own else "taken up"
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
    diffs: dict[str, Diff] = {}
    ideas: list[Idea] = []
    ideas_in: dict[str, list[Idea]] = {}
    for proposal in run.proposals:
        known: dict[int, Idea] = {}
        previous = previous_proposal(run, proposal)
        if previous and not (previous.step_damage or proposal.step_damage):
            diff = diffs[proposal.id] = diff_steps(previous.steps, proposal.steps)
            known = {
                change.after: ideas_in[previous.id][change.before]
                for change in diff.changes
                if change.before is not None and change.after is not None and not change.uncertain
            }
        known = _recognise(proposal.steps, ideas, known)
        ideas_in[proposal.id] = [known.get(n) or Idea() for n in range(len(proposal.steps))]
        for position, idea in enumerate(ideas_in[proposal.id]):
            if not idea.appearances:
                ideas.append(idea)
            idea.appear(proposal, position)
    plan = _plan_ideas(run, ideas, ideas_in)
    return Evolution(diffs, ideas, ideas_in, plan, _overlaps(run, ideas, ideas_in))


def _recognise(steps: Sequence[Step], ideas: list[Idea], known: dict[int, Idea]) -> dict[int, Idea]:
    """Add to `known`, one to one: first by any past wording exactly, then by likeness."""
    known, taken = dict(known), set(known.values())
    exact = {wording(seen.step): idea for idea in ideas for seen in idea.appearances}
    for position, step in enumerate(steps):
        if position not in known and (idea := exact.get(wording(step))) and idea not in taken:
            known[position] = idea
            taken.add(idea)
    free = [idea for idea in ideas if idea not in taken]
    open_positions = [position for position in range(len(steps)) if position not in known]
    for match in match_steps([idea.latest for idea in free], [steps[n] for n in open_positions]):
        if not match.uncertain:
            known[open_positions[match.after]] = free[match.before]
    return known


def _plan_ideas(run: Run, ideas: list[Idea], ideas_in: dict[str, list[Idea]]) -> list[Idea | None]:
    known = {}
    if winner := run.winner:
        matches = match_steps(winner.steps, run.outcome.steps)
        known = {m.after: ideas_in[winner.id][m.before] for m in matches if not m.uncertain}
    known = _recognise(run.outcome.steps, ideas, known)
    return [known.get(position) for position in range(len(run.outcome.steps))]


def _overlaps(
    run: Run, ideas: list[Idea], ideas_in: dict[str, list[Idea]]
) -> dict[int, RoundOverlap]:
    held = {
        p.id: set(zip(ideas_in[p.id], map(wording, p.steps), strict=True)) for p in run.proposals
    }

    def overlap(one: Proposal, other: Proposal) -> Overlap:
        half = (len(one.steps) + len(other.steps)) / 2
        shared = set(ideas_in[one.id]).intersection(ideas_in[other.id])
        return Overlap(len(shared) / half, len(held[one.id] & held[other.id]) / half)

    by_round: dict[int, list[Proposal]] = defaultdict(list)
    for proposal in run.proposals:
        by_round[proposal.round] += [] if proposal.step_damage else [proposal]
    copies = [s.proposal.round for i in ideas for s in i.appearances if s.how == "copied"]
    return {
        number: RoundOverlap(
            [
                (one, other, overlap(one, other))
                for one, other in combinations(proposals, 2)
                if one.agent != other.agent and (one.steps or other.steps)
            ],
            copies.count(number),
        )
        for number, proposals in by_round.items()
    }
