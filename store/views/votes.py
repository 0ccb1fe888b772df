"""A run's elections as blocks: the verdict, the tally, and each ballot with its justification."""

from collections.abc import Iterator

from slowtui.store.derive.tally import (
    ballot_in_words,
    justification,
    result_mark,
    score_in_words,
    score_share,
    verdict,
)
from slowtui.store.model.agent import Agent
from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run
from slowtui.store.output.blocks import (
    Bar,
    Block,
    Bullets,
    Heading,
    Paragraph,
    Phrase,
    Prose,
    Quote,
    Toned,
    joined,
    quiet,
    table,
)
from slowtui.store.views.outcome import in_short
from slowtui.store.views.records import described, with_model


def vote_blocks(run: Run) -> Iterator[Block]:
    for election in run.elections:
        if election.votes:
            several = len(run.elections) > 1
            yield Heading(0, f"Votes in round {election.round}" if several else "Votes")
            yield Paragraph(1, f"{verdict(election)}.")
            yield from _tally(run, election)
            yield from _ballots(run, election)


def _tally(run: Run, election: Election) -> list[Block]:
    """A candidate stood under a letter, or else with its short answer."""

    def mark(candidate: Candidate) -> Phrase:
        text = result_mark(run, election, candidate)
        return Toned(text, "good" if candidate is election.winner else "warning")

    rows: list[list[Phrase]] = [
        [
            Toned(candidate.name, agent=_agent_of(candidate)),
            quiet("" if candidate.model == candidate.name else candidate.model or ""),
            in_short(candidate.answer) or (candidate.proposal.alias if candidate.proposal else ""),
            score_in_words(election, election.score(candidate)),
            Bar(score_share(election, candidate), _agent_of(candidate)),
            mark(candidate),
        ]
        for candidate in election.ranked
    ]
    return table(1, ["Candidate", "Model", "Stood as", "Score", "", ""], rows, figures=[3])


def _ballots(run: Run, election: Election) -> Iterator[Block]:
    """Justifications go by the candidate that their ballot put on top, the winner's first."""
    if not any(vote.justification for vote in election.votes):
        yield Bullets(1, [_ballot(election, vote) for vote in election.votes])
        return
    for candidate in (*election.ranked, None):
        for vote in election.votes:
            if _favourite(election, vote) is candidate:
                reasons = Prose(2, justification(run, election, vote))
                blocks = [reasons, *described(run, vote.describe(), 2)]
                yield Quote(1, _ballot(election, vote), blocks, _agent_of(candidate))


def _ballot(election: Election, vote: Vote) -> Phrase:
    favourite = _favourite(election, vote)
    models = {candidate.model for candidate in election.candidates}
    is_own = favourite and favourite.has_model_of(vote) and len(models) > 1
    said: Phrase = [with_model(vote), f" {ballot_in_words(election, vote)}"]
    return joined([said, Toned("same model" if is_own else "", "warning")])


def _favourite(election: Election, vote: Vote) -> Candidate | None:
    return next(iter(election.favourites(vote)), None)


def _agent_of(candidate: Candidate | None) -> Agent | None:
    return candidate.proposal.agent if candidate and candidate.proposal else None
