"""The ballots, counted. The recorded winner is never overruled: the tie rule is unknown."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from slowtui.store.base.text import plural
from slowtui.store.derive.rounds import seats
from slowtui.store.formats.slow_thinker.models import Proposal, Vote
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.model.summary import Standing


@dataclass(frozen=True)
class Candidate:
    proposal_id: str
    proposal: Proposal | None
    """None when the proposal exists but is damaged."""
    name: str
    votes: list[Vote]
    won: bool

    @property
    def model(self) -> str | None:
        return self.proposal.llm_used.model if self.proposal else None

    def same_model(self, vote: Vote) -> bool:
        return self.model is not None and self.model == vote.llm_used.model


@dataclass(frozen=True)
class Tally:
    candidates: list[Candidate]
    """The last round's proposals and any other that was voted for or won, by agent."""
    invalid: list[Vote]
    partial: bool
    """Whether there are ballots that could not be read."""

    @property
    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates, key=lambda c: (-len(c.votes), not c.won))

    @property
    def valid_votes(self) -> int:
        return sum(len(candidate.votes) for candidate in self.candidates)

    @property
    def winner(self) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.won), None)

    @property
    def leaders(self) -> list[Candidate]:
        most = max((len(candidate.votes) for candidate in self.candidates), default=0)
        return [candidate for candidate in self.candidates if most and len(candidate.votes) == most]

    @property
    def tied(self) -> bool:
        return len(self.leaders) > 1

    @property
    def contradicted(self) -> bool:
        """The recorded winner is not among those with the most votes."""
        leaders = self.leaders
        return bool(leaders and self.winner) and not any(leader.won for leader in leaders)

    def choice_of(self, vote: Vote) -> Candidate | None:
        return next((c for c in self.candidates if c.proposal_id == vote.voted_proposal_id), None)

    @property
    def verdict(self) -> str:
        return self._count_in_words() + " (some ballots are unreadable)" * self.partial

    def _count_in_words(self) -> str:
        winner, leaders = self.winner, self.leaders
        recorded = f"recorded winner {winner.name}" if winner else "no winner recorded"
        counts = [len(candidate.votes) for candidate in self.ranked if candidate.votes]
        score = "–".join(map(str, counts if len(counts) > 1 else [*counts, 0]))
        if not leaders:
            return f"No valid votes, {recorded}"
        if self.tied:
            return f"Tied {score}, {recorded}"
        if not leaders[0].won:
            return f"The ballots favour {leaders[0].name} {score}, {recorded}"
        margin = plural(counts[0] - sum(counts[1:2]), "vote")
        name = leaders[0].name
        return f"{name[0].upper()}{name[1:]} won {score}, by {margin}"


def count_votes(trace: Trace) -> Tally:
    ballots = defaultdict(list)
    for vote in trace.votes:
        ballots[vote.voted_proposal_id].append(vote)
    chosen = {*ballots, trace.winner_id}
    last = trace.proposals[-1].round_number if trace.proposals else 0
    standing = [p for p in trace.proposals if p.round_number == last or p.id in chosen]
    candidates = [
        Candidate(
            p.id,
            p,
            p.agent.name() if p.round_number == last else p.name,
            ballots.pop(p.id, []),
            p.id == trace.winner_id,
        )
        for p in sorted(standing, key=lambda proposal: proposal.agent)
    ]
    candidates += [
        Candidate(id_, None, "a damaged proposal", ballots.pop(id_, []), id_ == trace.winner_id)
        for id_ in sorted(trace.invalid_proposal_ids & chosen)
    ]
    invalid = [vote for vote in trace.votes if vote.voted_proposal_id in ballots]
    partial = "votes" in trace.stored.unread or len(trace.votes) < len(trace.stored.votes)
    return Tally(candidates, invalid, partial)


def standings(trace: Trace, tally: Tally) -> tuple[Standing, ...]:
    """Seats count only in a decided task. Chance is an even draw among seats or candidates."""
    winner = trace.winner
    agents = {seat.agent: seat.model for seat in reversed(seats(trace))} if winner else {}
    held = Counter(agents.values())
    running = Counter(candidate.model for candidate in tally.candidates)
    ballots = [(vote, candidate) for candidate in tally.candidates for vote in candidate.votes]
    cast = Counter(vote.llm_used.model for vote, _ in ballots)
    same = Counter(candidate.model for vote, candidate in ballots if candidate.same_model(vote))
    return tuple(
        Standing(
            model,
            seats=held[model],
            wins=int(winner is not None and agents[winner.agent] == model),
            expected_wins=held[model] / max(held.total(), 1),
            votes=cast[model],
            same_model_votes=same[model],
            expected_same_model_votes=cast[model] * running[model] / max(running.total(), 1),
        )
        for model in sorted(filter(None, {*held, *cast}))
    )
