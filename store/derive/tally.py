"""An election in words, what is odd about a ballot, and how each model fared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from slowtui.store.base.text import plural
from slowtui.store.model.call import ModelResult
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run

# What a score counts.
SCORE_NOUNS = {
    Rule.CHOICE: "vote",
    Rule.APPROVAL: "approval",
    Rule.POINTS: "point",
    Rule.RANKED_POINTS: "point",
}


def verdict(election: Election) -> str:
    sentence = _by_rank(election) if election.rule.is_ranking else _by_count(election)
    return f"{sentence} (some ballots are unreadable)" if election.partial else sentence


def score_in_words(election: Election, score: float | None) -> str:
    if score is None:
        return "not ranked"
    if election.rule is Rule.MEAN_RANK:
        return f"mean rank {score:.2f}"
    return plural(score, SCORE_NOUNS[election.rule])


def score_share(election: Election, candidate: Candidate) -> float:
    """How much of the best possible score a candidate has."""
    score, ballots = election.score(candidate), len(election.votes) - len(election.invalid)
    if not score or not ballots:
        return 0
    match election.rule:
        case Rule.MEAN_RANK:
            return (len(election.candidates) + 1 - score) / len(election.candidates)
        case Rule.RANKED_POINTS:
            return score / (ballots * election.first_place_points)
        case Rule.POINTS:
            return score / (sum(election.scores.values()) or 1)
    return score / ballots


def ballot_in_words(election: Election, vote: Vote) -> str:
    """What a voter did, to follow its name."""
    marks = list(election.marks(vote))
    names = [candidate.name for candidate, _ in marks]
    if not marks:
        return "cast an invalid vote"
    if election.rule.is_ranking:
        return f"ranked {' > '.join(names)}"
    if election.rule is Rule.POINTS:
        return "gave " + ", ".join(f"{points:g} to {c.name}" for c, points in marks if points)
    return f"{'approved' if election.rule is Rule.APPROVAL else 'chose'} {', '.join(names)}"


def ballot_oddities(election: Election, vote: Vote) -> list[str]:
    """Why a ballot that names a candidate may not count as its voter meant it to."""
    unknown = [pick for pick in vote.picks if pick not in election.by_id]
    repeated = [pick for pick, count in Counter(vote.picks).items() if count > 1]
    named = election.by_id.keys() & set(vote.picks)
    oddities = []
    if unknown:
        oddities.append(f"names {unknown[0][:40]}, which is no candidate")
    if repeated:
        oddities.append(f"repeats {repeated[0][:40]}")
    if election.rule is Rule.MEAN_RANK and len(named) < len(election.candidates):
        oddities.append(f"ranks only {len(named)} of {len(election.candidates)}")
    return oddities


def model_results(run: Run) -> tuple[ModelResult, ...]:
    """Wins come from the deciding election, and votes from all."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    facts = [*_wins(run), *(fact for election in run.elections for fact in _own_votes(election))]
    for model, figures in facts:
        counts[model].update(figures)
    return tuple(ModelResult(model, **counts[model]) for model in sorted(counts))


def _wins(run: Run) -> Iterator[tuple[str, dict[str, float]]]:
    election = run.election
    if election is None or (run.outcome.kind == "none" and not run.outcome.tie):
        return
    shared = election.tied and not election.partial and not election.contradicted
    winners = election.leaders if shared else [election.winner]
    if winners == [None]:
        return
    for candidate in election.candidates:
        if candidate.model:
            won = candidate in winners
            figures = {
                "seats": 1,
                "wins": 1 / len(winners) if won and shared else int(won),
                "ties": int(won and shared),
                "expected_wins": 1 / len(election.candidates),
            }
            yield candidate.model, figures


class OwnModelVotes(NamedTuple):
    """How the voters of one model treated that model's candidates in an election."""

    model: str
    ballots: int
    chosen: float
    """How many went to it. A ballot with several candidates on top is shared among them."""
    expected: float | None
    """How many would have, had they voted as the other models' voters did. None unless the
    model stood against another, and another voted too."""


def own_model_votes(election: Election) -> Iterator[OwnModelVotes]:
    """A popular model gets its own votes too, so the baseline is how the other voters chose."""
    ballots = [
        (vote.llm.model, favourites)
        for vote in election.votes
        if vote.llm.model and (favourites := election.favourites(vote))
    ]
    standing = {candidate.model for candidate in election.candidates}
    for model in dict.fromkeys(voter for voter, _ in ballots):
        own: list[float] = []
        others: list[float] = []
        for voter, favourites in ballots:
            backed = sum(candidate.model == model for candidate in favourites)
            share = backed / len(favourites) if len(favourites) > 1 else backed
            (own if voter == model else others).append(share)
        is_contested = others and model in standing and len(standing) > 1
        expected = len(own) * sum(others) / len(others) if is_contested else None
        yield OwnModelVotes(model, len(own), sum(own), expected)


def _own_votes(election: Election) -> Iterator[tuple[str, dict[str, float]]]:
    for model, ballots, chosen, expected in own_model_votes(election):
        figures: dict[str, float] = {"votes": ballots, "same_model_votes": chosen}
        if expected is not None:
            figures["compared_votes"] = ballots
            figures["compared_same_model_votes"] = chosen
            figures["expected_same_model_votes"] = expected
        yield model, figures


def _by_count(election: Election) -> str:
    winner, leaders = election.winner, election.leaders
    recorded = f"recorded winner {winner.name}" if winner else "no winner recorded"
    if not leaders:
        return f"No valid votes, {recorded}"
    counts = [count for count in map(election.score, election.ranked) if count]
    counts += [0] * (2 - len(counts))
    score = "–".join(f"{count:g}" for count in counts)
    if election.tied:
        return f"Tied {score}, {recorded}"
    name = leaders[0].name
    if leaders[0] is not winner:
        return f"The ballots favour {name} {score}, {recorded}"
    if name.startswith(("agent ", "answer ", "a damaged ")):
        name = name.capitalize()
    return f"{name} won {score}, by {plural(counts[0] - counts[1], SCORE_NOUNS[election.rule])}"


def _by_rank(election: Election) -> str:
    if not election.leaders:
        return "No valid rankings"
    names = " and ".join(candidate.name for candidate in election.leaders)
    score = score_in_words(election, election.score(election.leaders[0]))
    return (
        f"Tied for first: {names}, {score}" if election.tied else f"{names} ranked first, {score}"
    )


_SHORTEST_ID = 8  # characters; a shorter id may be an ordinary word or number
_WORD = re.compile(rf"(?<![A-Za-z0-9_-])[A-Za-z0-9][A-Za-z0-9_-]{{{_SHORTEST_ID - 1},}}")


def justification(run: Run, election: Election, vote: Vote) -> str:
    """An id gives way to a name. A letter, as in "Response A", is followed by one."""
    text = with_names(run, vote.justification)
    if not (names := election.names_by_alias):
        return text
    letters = "|".join(map(re.escape, names))
    return re.sub(rf"\b(?:{letters})\b", lambda found: f"{found[0]} ({names[found[0]]})", text)


def with_names(run: Run, text: str) -> str:
    """Models also write just the start of an id. That counts if it is no number or word."""
    names = run.proposal_names

    def name(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in names:
            return names[word]
        if not re.fullmatch(r"[0-9a-f-]+", word) or word.isalpha() or word.isdecimal():
            return found[0]
        started = [name for id_, name in names.items() if id_.startswith(word)]
        return started[0] if len(started) == 1 else found[0]

    return _WORD.sub(name, text)
