"""What one run's voters chose, beside what voters with no leaning would have chosen.

A ballot counts once. One that puts several candidates on top is shared among them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from slowtui.store.derive.prompts.passages import order_shown
from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run

Ballot = tuple[Vote, list[Candidate]]
"""A valid vote, and the candidates that it puts on top."""


class Effect(StrEnum):
    FIRST_LISTED = auto()
    LONGEST = auto()
    SAME_MODEL = auto()


class Leaning(NamedTuple):
    """Counts of ballots, which add up over runs."""

    effect: str
    model: str | None
    """The voters' model."""
    ballots: int
    """Those on which the effect could show."""
    observed: float
    expected: float
    unknown: int = 0
    """Further ballots, on which the order of the candidates is unknown."""


class Support(NamedTuple):
    """How the voters of one model treated the candidates of another."""

    voter_model: str
    candidate_model: str
    ballots: int
    """Those on which that model stood against another."""
    chosen: float


def leanings(run: Run) -> Iterator[Leaning]:
    each = defaultdict(list)
    for election, ballots in _contests(run):
        for effect in (_first_listed, _longest, _same_model):
            for name, model, *counts in effect(election, ballots):
                each[name, model].append(counts)
    for (name, model), found in each.items():
        yield Leaning(name, model, *map(sum, zip(*found, strict=True)))


def support(run: Run) -> Iterator[Support]:
    offered: Counter[tuple[str, str]] = Counter()
    chosen: dict[tuple[str, str], float] = defaultdict(float)
    for election, ballots in _contests(run):
        for model, candidates in _by_model(election).items():
            for vote, favourites in ballots:
                if vote.llm.model and len(candidates) < len(election.candidates):
                    offered[vote.llm.model, model] += 1
                    chosen[vote.llm.model, model] += _share(favourites, candidates)
    return (Support(*pair, offered[pair], chosen[pair]) for pair in offered)


def _contests(run: Run) -> Iterator[tuple[Election, list[Ballot]]]:
    """The elections in which there was a choice."""
    for election in run.elections:
        if len(election.candidates) > 1:
            ballots = [(vote, election.favourites(vote)) for vote in election.votes]
            yield election, [(vote, favourites) for vote, favourites in ballots if favourites]


def _first_listed(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    for vote, favourites in ballots:
        if order := order_shown(election, vote):
            observed = _share(favourites, order[:1])
            yield Leaning(Effect.FIRST_LISTED.value, vote.llm.model, 1, observed, 1 / len(order))
        else:
            yield Leaning(Effect.FIRST_LISTED.value, vote.llm.model, 0, 0, 0, unknown=1)


def _longest(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    lengths = _lengths(election.candidates)
    if len(set(lengths.values())) < 2:
        return
    most = max(lengths.values())
    longest = [candidate for candidate, length in lengths.items() if length == most]
    expected = len(longest) / len(lengths)
    for vote, favourites in ballots:
        observed = _share(favourites, longest)
        yield Leaning(Effect.LONGEST.value, vote.llm.model, 1, observed, expected)


def _same_model(election: Election, ballots: list[Ballot]) -> Iterator[Leaning]:
    """A popular model gets its own votes too, so the baseline is how the other voters chose."""
    for model, own in _by_model(election).items():
        others = [tops for vote, tops in ballots if vote.llm.model not in (None, model)]
        if others and len(own) < len(election.candidates):
            expected = sum(_share(favourites, own) for favourites in others) / len(others)
            for vote, favourites in ballots:
                if vote.llm.model == model:
                    observed = _share(favourites, own)
                    yield Leaning(Effect.SAME_MODEL.value, model, 1, observed, expected)


def _by_model(election: Election) -> dict[str, list[Candidate]]:
    candidates = defaultdict(list)
    for candidate in election.candidates:
        if candidate.model:
            candidates[candidate.model].append(candidate)
    return candidates


def _lengths(candidates: Sequence[Candidate]) -> dict[Candidate, int]:
    """Each one's characters, by the first measure that all have. It is empty if there is none.

    That is the short answer where it was what was voted on, else all that the model wrote, else
    the proposal's text and steps.
    """
    measures: list[Callable[[Candidate], int | None]] = [
        lambda c: len(c.answer),
        lambda c: len(c.proposal.exchanges[-1].response or "") if c.proposal else None,
        lambda c: c.proposal.length if c.proposal else None,
    ]
    for measure in measures:
        lengths = {candidate: length for candidate in candidates if (length := measure(candidate))}
        if len(lengths) == len(candidates):
            return lengths
    return {}


def _share(favourites: list[Candidate], among: Collection[Candidate]) -> float:
    return sum(candidate in among for candidate in favourites) / len(favourites)
