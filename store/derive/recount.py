"""What one task's saved answers and ballots would have given under other rules.

A result is the set of winners, so a tie that is made or broken is a change. No model is asked
again: a plan that nobody voted on has no score, and so a ballot is never moved to an earlier round.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

from slowtui.store.derive.answers import AnswerReader, round_vote
from slowtui.store.model.election import Election, Rule
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run

MOST_SUBSETS = 10_000
"""How many unlike subsets of one task's ballots are counted, the smallest first."""

RULE_NAMES = {
    "rounds": "all rounds",
    "agreed": "stop once all agree",
    "stop": "stop after round {number}",
    "agents": "{number} of the agents, no debate",
    "ballots": "all ballots",
    "voters": "{number} of the voters",
    "others": "no same-model votes",
    "plurality": "plurality",
    "borda": "Borda",
    "copeland": "Copeland",
}
OF_ANSWERS = ("rounds", "agreed", "stop", "agents")
"""These are held against all rounds, and the others against all ballots."""

Ballot = tuple[tuple[int, float], ...]
"""Each candidate that it names, by position, with what it is worth. More is always better."""
Winners = frozenset[int]


class Recount(NamedTuple):
    """One rule on one task. Where there are several subsets, a figure is their mean."""

    kind: str
    """A key of `RULE_NAMES`."""
    number: int | None
    """The round to stop after, or how many agents or voters there are."""
    changed: float | None
    """1 if the winners are not those of all rounds or all ballots. None if it was not counted."""
    tied: float | None
    right: float | None
    calls: float
    all_calls: int
    """A proposal or a ballot is one call."""
    round: int
    """The last round in which anyone would have been called."""
    kept: float = 1
    """The share of that round's replies, or of its ballots, that would have been needed."""


class Chances(NamedTuple):
    changed: float | None = None
    tied: float | None = None
    right: float | None = None


def recounts(run: Run) -> Iterator[Recount]:
    yield from _of_answers(run)
    if (election := run.election) and election.counted_scores and not election.partial:
        yield from _of_ballots(run, election)


def _of_answers(run: Run) -> Iterator[Recount]:
    spoken = [proposal for proposal in run.proposals if proposal.stance or proposal.unanswered]
    if not spoken:
        return
    standings = {
        number: sorted(
            {p.agent: p for p in spoken if p.round <= number}.values(), key=lambda p: p.agent
        )
        for number in sorted({proposal.round for proposal in spoken})
    }
    first, last, all_calls = min(standings), max(standings), len(run.proposals)
    stances = list(dict.fromkeys(p.stance for p in (*standings[first], *spoken) if p.stance))
    correct = {proposal.stance for proposal in spoken if proposal.correct}
    is_scored = any(proposal.correct is not None for proposal in spoken)

    def cast(answers: Sequence[Proposal]) -> tuple[Ballot, ...]:
        return tuple(((stances.index(p.stance), 1),) if p.stance else () for p in answers)

    final = _winners(Counter(cast(standings[last])).items())

    def stopping(kind: str, number: int, named: int | None = None) -> Recount:
        winners, vote = (
            _winners(Counter(cast(standings[number])).items()),
            round_vote(standings[number]),
        )
        right = float(bool(vote and vote.proposal.correct)) if is_scored else None
        calls = sum(number == last or proposal.round <= number for proposal in run.proposals)
        changed, tied = float(winners != final), float(len(winners) > 1)
        return Recount(kind, named, changed, tied, right, calls, all_calls, number)

    yield stopping("rounds", last)
    if first < last:
        agreed = (n for n, answers in standings.items() if _all_agree(answers, standings[last]))
        yield stopping("agreed", next(agreed, last))
        yield from (stopping("stop", number, number) for number in standings if number < last)

    # An agent that has heard the others would not have said the same without them.
    opening = standings[first]
    if not any(proposal.available for proposal in opening):
        truths = tuple(stance in correct for stance in stances) if is_scored else None
        for size, chances in enumerate(_subsets(cast(opening), final, truths), 1):
            yield Recount("agents", size, *chances, size, all_calls, first, size / len(opening))


def _all_agree(answers: Sequence[Proposal], everyone: Sequence[Proposal]) -> bool:
    stances = {proposal.stance for proposal in answers}
    return len(answers) == len(everyone) and len(stances) == 1 and "" not in stances


def _of_ballots(run: Run, election: Election) -> Iterator[Recount]:
    candidates, votes = election.candidates, election.votes
    by_mean = election.rule is Rule.MEAN_RANK
    ballots = tuple(
        tuple((candidates.index(c), -worth if by_mean else worth) for c, worth in election.marks(v))
        for v in votes
    )
    final = _winners(Counter(ballots).items(), by_mean=by_mean)
    truths, all_calls = _truths(run, election), len(run.proposals) + len(run.votes)

    def counted(kind: str, winners: Winners) -> Recount:
        chances = _chances({winners: 1}, final, truths)
        return Recount(kind, None, *chances, all_calls, all_calls, election.round)

    yield counted("ballots", final)
    for size, chances in enumerate(_subsets(ballots, final, truths, by_mean=by_mean), 1):
        calls = all_calls - len(votes) + size
        yield Recount("voters", size, *chances, calls, all_calls, election.round, size / len(votes))

    models = {candidate.model for candidate in candidates}
    if len(models) > 1 and None not in models and all(vote.llm.model for vote in votes):
        for_others = Counter(
            tuple(mark for mark in ballot if not candidates[mark[0]].has_model_of(vote))
            for vote, ballot in zip(votes, ballots, strict=True)
        )
        yield counted("others", _winners(for_others.items(), by_mean=by_mean))

    if election.rule.is_ranking:
        rankings = [list(dict.fromkeys(each for each, _ in ballot)) for ballot in ballots]
        for kind, scores in _ranking_scores(rankings, len(candidates)).items():
            yield counted(kind, _best(scores))


def _truths(run: Run, election: Election) -> tuple[bool, ...] | None:
    """Whether each candidate is correct, if that is known of all."""
    reader = AnswerReader(run.prompt.statement if run.prompt else "", run.outcome.truth)
    known = [
        reader.is_right(each.answer) if each.answer else each.proposal and each.proposal.correct
        for each in election.candidates
    ]
    return None if None in known else tuple(map(bool, known))


def _ranking_scores(rankings: Sequence[list[int]], count: int) -> dict[str, dict[int, float]]:
    """A candidate that a ranking leaves out comes below all that it names, and gets no points."""
    borda: dict[int, float] = defaultdict(float)
    above = Counter[tuple[int, int]]()
    for ranking in rankings:
        for place, one in enumerate(ranking):
            borda[one] += count - 1 - place
            above.update(
                (one, other) for other in range(count) if other not in ranking[: place + 1]
            )
    copeland: dict[int, float] = {
        one: sum(
            (above[one, other] > above[other, one]) - (above[one, other] < above[other, one])
            for other in range(count)
        )
        for one in range(count)
    }
    firsts = Counter(ranking[0] for ranking in rankings if ranking)
    return {"plurality": dict(firsts), "borda": borda, "copeland": copeland}


@lru_cache(1024)  # most councils split in one of a few ways
def _subsets(
    ballots: tuple[Ballot, ...],
    final: Winners,
    truths: tuple[bool, ...] | None,
    *,
    by_mean: bool = False,
) -> list[Chances]:
    """The mean over all subsets of one ballot, of two, and so on to all but one.

    Equal ballots are interchangeable. So a subset is only how many it takes of each, and stands
    for all the ways to pick that many.
    """
    alike = Counter(ballots)
    unlike, stock = list(alike), list(alike.values())
    subsets: list[dict[int, int]] = [{}]
    found: list[Chances] = []
    room = MOST_SUBSETS
    while len(found) < len(ballots) - 1:
        subsets = [
            taken | {which: taken.get(which, 0) + 1}
            for taken in subsets
            for which in range(max(taken, default=0), len(unlike))
            if taken.get(which, 0) < stock[which]
        ]
        if (room := room - len(subsets)) < 0:
            return found + [Chances()] * (len(ballots) - 1 - len(found))
        ways = Counter[Winners]()
        for taken in subsets:
            winners = _winners(((unlike[which], n) for which, n in taken.items()), by_mean=by_mean)
            ways[winners] += prod(comb(stock[which], n) for which, n in taken.items())
        found.append(_chances(ways, final, truths))
    return found


def _chances(ways: dict[Winners, int], final: Winners, truths: Sequence[bool] | None) -> Chances:
    """A tie is correct by the share of its winners that are, and no winner is incorrect."""
    total = sum(ways.values())
    changed = sum(count for winners, count in ways.items() if winners != final) / total
    tied = sum(count for winners, count in ways.items() if len(winners) > 1) / total
    if truths is None:
        return Chances(changed, tied)
    right = sum(
        count * truths[winner] / (len(winners) * total)
        for winners, count in ways.items()
        for winner in winners
    )
    return Chances(changed, tied, min(right, 1))


def _winners(ballots: Iterable[tuple[Ballot, int]], *, by_mean: bool = False) -> Winners:
    """Each ballot comes with how often it was cast."""
    scores: dict[int, float] = defaultdict(float)
    named: dict[int, int] = defaultdict(int)
    for ballot, count in ballots:
        for candidate, worth in ballot:
            scores[candidate] += count * worth
            named[candidate] += count
    return _best({each: scores[each] / named[each] for each in scores} if by_mean else scores)


def _best(scores: dict[int, float]) -> Winners:
    best = max(scores.values(), default=0)
    return frozenset(candidate for candidate, score in scores.items() if score > best - 1e-9)
