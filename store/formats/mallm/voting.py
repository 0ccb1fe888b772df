"""The vote of one round. A ballot is a bare index: who cast it is only in the vote's log."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import content_id
from slowtui.store.base.validation import explain
from slowtui.store.formats.mallm.records import Discussion, Result, Speaker, Voting
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.records import Proposal, Vote


class _Protocol(NamedTuple):
    rule: Rule
    shape: TypeAdapter[Any]
    """What its stored ballots must look like."""
    words: str
    """What follows a voter's name in the log."""


class _Ballot(NamedTuple):
    voter: str | None
    picks: list[int]
    points: list[int]


_PROTOCOLS = {
    "simple_voting": _Protocol(Rule.CHOICE, TypeAdapter(list[int]), "voted for answer from"),
    "consensus_voting": _Protocol(Rule.CHOICE, TypeAdapter(list[int]), "voted for answer from"),
    "approval_voting": _Protocol(Rule.APPROVAL, TypeAdapter(list[int]), "approved answers from"),
    "ranked_voting": _Protocol(Rule.RANKED_POINTS, TypeAdapter(list[list[int]]), "ranked answers:"),
    "cumulative_voting": _Protocol(
        Rule.POINTS, TypeAdapter(list[dict[int, int]]), "allocated points:"
    ),
}
_MOST_RANKED = 5


def read_election(
    task_id: str, turn: int, voting: Voting, discussion: Discussion, proposals: Sequence[Proposal]
) -> Election:
    deciding = "public" if voting.type == "consensus_voting" else "anonymous"
    if voting.type not in _PROTOCOLS or deciding not in voting.alterations:
        raise RefusedError(f"slowtui does not know the protocol {voting.type[:40]!r} in this form")
    result = voting.alterations[deciding]
    speakers = discussion.speakers()
    has_moderator = bool(speakers) and speakers[0].agent.label == "Moderator"
    panel = speakers[1:] if has_moderator else speakers
    ballots = _ballots(voting, result, deciding, panel)
    votes = _votes(task_id, turn, ballots, panel)
    spoken = [proposal for proposal in proposals if proposal.round == turn - 1]
    return Election(
        round=turn - 1,
        rule=_PROTOCOLS[voting.type].rule,
        candidates=list(_candidates(voting, [agent for agent, _ in panel], spoken)),
        votes=votes,
        # Without agreement the index is -1, or was drawn at random.
        winner_id=str(result.most_voted) if result.agreed else None,
        first_place_points=min(_MOST_RANKED, len(panel) or len(voting.answers)),
        shown_in_order=True,
    )


def _votes(
    task_id: str, turn: int, ballots: Iterable[_Ballot], panel: Sequence[Speaker]
) -> list[Vote]:
    """Agents that share a name are taken to have voted in the order of the panel."""
    votes: list[Vote] = []
    for number, (name, picks, points) in enumerate(ballots):
        taken = [vote.voter for vote in votes]
        namesakes = (seat for seat in panel if seat.agent.label == name and seat.agent not in taken)
        voter, llm = next(namesakes, (Agent(label=f"unnamed voter {number + 1}"), Llm()))
        vote = Vote(
            id=content_id(task_id, "vote", turn, number),
            voter=voter,
            voter_label=voter.name(),
            round=turn - 1,
            llm=llm,
            picks=list(map(str, picks)),
            points=points,
            stored={
                "turn": turn,
                "voter": name,
                "votes": dict(zip(picks, points, strict=False)) or picks,
            },
        )
        votes.append(vote)
    return votes


def _candidates(
    voting: Voting, panel: Sequence[Agent], spoken: Sequence[Proposal]
) -> Iterator[Candidate]:
    """Answers stand in the order of the panel, unless consensus voting has merged equal ones."""
    by_seat = voting.type != "consensus_voting" and len(panel) == len(voting.answers)
    for index, answer in enumerate(voting.answers):
        if by_seat:
            own = (proposal for proposal in reversed(spoken) if proposal.agent == panel[index])
            yield Candidate(str(index), panel[index].name(), next(own, None), answer)
        else:
            first = next((proposal for proposal in spoken if proposal.answer == answer), None)
            yield Candidate(str(index), f"answer {index + 1}", first, answer)


def _ballots(
    voting: Voting, result: Result, alteration: str, panel: Sequence[Speaker]
) -> Iterator[_Ballot]:
    """MALLM dropped the invalid ballots, so a ballot's position does not tell its voter."""
    rule, shape, words = _PROTOCOLS[voting.type]
    try:
        ballots = shape.validate_python(result.votes or [])
    except ValidationError as error:
        raise RefusedError(
            f"its ballots are not those of {voting.type}: {explain(error)}"
        ) from None
    log = voting.log.split(f"\nVoting with alteration: {alteration}\n")[-1]
    names = "|".join(re.escape(agent.label) for agent, _ in panel)
    lines = re.findall(
        rf"^({names}) {words} (.*)$", log.partition("\nVoting with alteration:")[0], re.MULTILINE
    )
    if rule is Rule.APPROVAL:
        ballots = _split_approvals(ballots, [listed for _, listed in lines])
    voters = [name for name, _ in lines] if len(lines) == len(ballots) else [None] * len(ballots)
    for voter, ballot in zip(voters, ballots, strict=True):
        if isinstance(ballot, dict):
            yield _Ballot(voter, list(ballot), list(ballot.values()))
        else:
            yield _Ballot(voter, ballot if isinstance(ballot, list) else [ballot], [])


def _split_approvals(approvals: list[int], logged: Sequence[str]) -> list[list[int]]:
    """All voters' approvals are in one list. The log has each voter's, as a Python list."""
    try:
        sizes = [len(ast.literal_eval(names)) for names in logged]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        sizes = []
    if sum(sizes) != len(approvals):
        raise RefusedError("its log does not say where each voter's approvals end")
    remaining = iter(approvals)
    return [[next(remaining) for _ in range(size)] for size in sizes]
