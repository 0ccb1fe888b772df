"""The vote of one round: its candidates, its ballots, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from slowtui.store.model.records import Proposal, Vote


class Rule(StrEnum):
    """How ballots become scores. The lowest mean rank is best, and otherwise the highest score."""

    CHOICE = "choice"
    APPROVAL = "approval"
    POINTS = "points"
    RANKED_POINTS = "ranked points"
    MEAN_RANK = "mean rank"

    @property
    def is_ranking(self) -> bool:
        return self in (Rule.RANKED_POINTS, Rule.MEAN_RANK)


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    id: str
    """What ballots call it."""
    name: str
    proposal: Proposal | None = None
    """None if the proposal is damaged, or nobody can be credited with the answer."""
    answer: str = ""
    """The short answer that was voted on."""

    @property
    def model(self) -> str | None:
        return self.proposal.llm.model if self.proposal else None

    def has_model_of(self, vote: Vote) -> bool:
        return self.model is not None and self.model == vote.llm.model


@dataclass(frozen=True, eq=False, repr=False)
class Election:
    """A recorded winner is never overruled, even where the ballots tie or disagree with it."""

    round: int
    rule: Rule
    candidates: Sequence[Candidate]
    votes: Sequence[Vote]
    winner_id: str | None = None
    """The id of the candidate that won."""
    partial: bool = False
    """Whether there are ballots that could not be read."""
    first_place_points: int = 0
    """With ranked points, what first place is worth. Each later place is worth one less."""
    saved_scores: Mapping[str, float] | None = None
    """The writer's own scores by candidate, which come before ours."""
    shown_in_order: bool = False
    """Whether the format shows every voter the candidates in the order that they have here."""

    @cached_property
    def by_id(self) -> dict[str, Candidate]:
        return {candidate.id: candidate for candidate in self.candidates}

    @cached_property
    def names_by_alias(self) -> dict[str, str]:
        """The candidates' names, by what the voters knew them as."""
        known = ((c.proposal.alias, c.name) for c in self.candidates if c.proposal)
        return {alias: name for alias, name in known if alias}

    @cached_property
    def has_several_models(self) -> bool:
        return len({candidate.model for candidate in self.candidates}) > 1

    def marks(self, vote: Vote) -> Iterator[tuple[Candidate, float]]:
        """What a ballot gives to each candidate that it names.

        A repeated pick counts each time, and one that names nobody still uses up its place.
        """
        for place, pick in enumerate(vote.picks):
            if candidate := self.by_id.get(pick):
                yield candidate, self._worth(vote, place)

    def favourites(self, vote: Vote) -> list[Candidate]:
        """The candidates that a ballot puts on top: one, several, or none if it is invalid."""
        marks = list(self.marks(vote))
        best = min if self.rule is Rule.MEAN_RANK else max
        top = best((worth for _, worth in marks), default=None)
        return list(dict.fromkeys(candidate for candidate, worth in marks if worth == top))

    @cached_property
    def invalid(self) -> list[Vote]:
        """The ballots that name no candidate."""
        return [vote for vote in self.votes if self.by_id.keys().isdisjoint(vote.picks)]

    @cached_property
    def counted_scores(self) -> dict[str, float]:
        """The scores by candidate id, in order of first mention. Those never named are left out."""
        received = defaultdict(list)
        for vote in self.votes:
            for candidate, worth in self.marks(vote):
                received[candidate.id].append(worth)
        if self.rule is Rule.MEAN_RANK:
            return {id_: round(sum(ranks) / len(ranks), 2) for id_, ranks in received.items()}
        return {id_: sum(worths) for id_, worths in received.items()}

    @property
    def scores(self) -> Mapping[str, float]:
        return self.counted_scores if self.saved_scores is None else self.saved_scores

    def score(self, candidate: Candidate) -> float | None:
        """A candidate that no ballot names has no mean rank, but has no votes or points."""
        return self.scores.get(candidate.id, None if self.rule is Rule.MEAN_RANK else 0)

    @cached_property
    def ranked(self) -> list[Candidate]:
        """Best first. Among equals the winner leads, and mean ranks keep the writer's order."""
        if self.rule is Rule.MEAN_RANK:
            named = [self.by_id[id_] for id_ in sorted(self.scores, key=self.scores.__getitem__)]
            return named + [c for c in self.candidates if c.id not in self.scores]
        return sorted(
            self.candidates, key=lambda c: (-self.scores.get(c.id, 0), c.id != self.winner_id)
        )

    @cached_property
    def leaders(self) -> list[Candidate]:
        """The candidates with the best score. There are none without a valid ballot."""
        if not self.scores:
            return []
        best = self.score(self.ranked[0])
        return [candidate for candidate in self.ranked if self.score(candidate) == best]

    @property
    def winner(self) -> Candidate | None:
        return None if self.winner_id is None else self.by_id.get(self.winner_id)

    @property
    def tied(self) -> bool:
        return len(self.leaders) > 1

    @property
    def margin(self) -> float | None:
        """How far the first is ahead of the second, in the election's own unit."""
        scores = [score for score in map(self.score, self.ranked[:2]) if score is not None]
        if not self.leaders or self.partial or len(scores) < 2:
            return None
        return round(abs(scores[0] - scores[1]), 2)

    @property
    def contradicted(self) -> bool:
        """Whether the recorded winner is not among the leaders."""
        return bool(self.leaders and self.winner) and self.winner not in self.leaders

    def _worth(self, vote: Vote, place: int) -> float:
        match self.rule:
            case Rule.POINTS:
                return vote.points[place]
            case Rule.RANKED_POINTS:
                return self.first_place_points - place
            case Rule.MEAN_RANK:
                return place + 1
        return 1
