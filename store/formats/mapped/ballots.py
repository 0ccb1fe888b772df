"""A log's ballots as an election. They name agents, letters by position, or answers."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from slowtui.store.base.jsontext import as_text
from slowtui.store.base.text import fold
from slowtui.store.formats.mapped.paths import opened
from slowtui.store.formats.mapped.scoring import AnswerScorer
from slowtui.store.model.election import Candidate, Election, Rule
from slowtui.store.model.records import Proposal, Vote

_TITLE = re.compile(r"\A(?:agent|response|candidate|solution|proposal)[ _#-]*+(?=.)")
_BETWEEN_NAMES = re.compile(r"[,;>]")


class AgentNames:
    """Each agent's last proposal, by a name such as "ann", "Agent ann" or "Response A"."""

    def __init__(self, last: Sequence[Proposal]) -> None:
        self._by_label = {proposal.agent_label.strip(): proposal for proposal in reversed(last)}
        self._by_bare_label = {_bare(proposal.agent_label): proposal for proposal in reversed(last)}
        self._by_letter = dict(zip(ascii_lowercase, last, strict=False))

    def find(self, name: str, *, by_letter: bool) -> Proposal | None:
        named = self._by_label.get(name.strip()) or self._by_bare_label.get(_bare(name))
        return named or (self._by_letter.get(_bare(name)) if by_letter else None)


def picks_of(ballot: Any) -> list[str]:
    """A stored ballot's picks as they are written."""
    ballot = opened(ballot)
    return list(map(as_text, ballot)) if isinstance(ballot, list) else [as_text(ballot)]


def elections_of(
    votes: Sequence[Vote], proposals: Sequence[Proposal], scorer: AnswerScorer
) -> list[Election]:
    """One for each round with ballots, among what each agent had last said by then.

    The proposals are in the order of their rounds.
    """
    cast: dict[int, list[Vote]] = defaultdict(list)
    for vote in votes:
        cast[vote.round].append(vote)
    elections, to_come = [], deque(proposals)
    standing: list[Proposal] = []
    for round_ in sorted(cast):
        while to_come and to_come[0].round <= round_:
            standing.append(to_come.popleft())
        standing = last_of_each(standing)
        elections.append(_election(round_, cast[round_], standing, scorer))
    return elections


def last_of_each(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Each agent's last proposal, in the order of the agents."""
    by_agent = {proposal.agent: proposal for proposal in proposals}
    return [by_agent[agent] for agent in sorted(by_agent)]


def _election(
    round_: int, votes: Sequence[Vote], last: Sequence[Proposal], scorer: AnswerScorer
) -> Election:
    """Picks come as they were written. One that names nothing stays so, and is invalid."""
    cast = [pick for vote in votes for pick in vote.picks]
    answers, names = _answers(last, scorer), AgentNames(last)
    by_agent = {pick: _agents_named(pick, names) for pick in cast}
    by_answer = {pick: [id_] for pick in cast if (id_ := _answer_id(pick, scorer)) in answers}
    agents_named = sum(bool(by_agent[pick]) for pick in cast)
    answers_named = sum(pick in by_answer for pick in cast)
    # Where the answers are letters themselves, a ballot of one letter is a vote for that answer.
    are_letters = len(cast) == len(votes) and all(map(_is_letter, cast))
    are_options = any(_is_letter(proposal.stance) for proposal in last)
    names_nobody = not any(names.find(pick, by_letter=False) for pick in cast)
    if answers_named > agents_named or (are_letters and are_options and names_nobody):
        candidates, named = list(answers.values()), by_answer
    else:
        candidates, named = [Candidate(p.id, p.agent.name(), p, p.answer) for p in last], by_agent
    votes = [
        replace(vote, picks=[id_ for pick in vote.picks for id_ in named.get(pick) or [pick]])
        for vote in votes
    ]
    is_ranking = any(len(vote.picks) > 1 for vote in votes)
    election = Election(round_, Rule.MEAN_RANK if is_ranking else Rule.CHOICE, candidates, votes)
    leaders = election.leaders
    return replace(election, winner_id=leaders[0].id) if len(leaders) == 1 else election


def _agents_named(pick: str, names: AgentNames) -> list[str]:
    """One name, a ranking such as "B > A", or a name with a remark, as in "Agent A, clearly"."""
    if whole := names.find(pick, by_letter=True):
        return [whole.id]
    parts = [names.find(part, by_letter=True) for part in _BETWEEN_NAMES.split(pick)]
    named = [proposal.id for proposal in parts if proposal]
    return named if all(parts) or (parts[0] and len(named) == 1) else []


def _answers(last: Sequence[Proposal], scorer: AnswerScorer) -> dict[str, Candidate]:
    """Each answer stands once. An agent is credited with it only if no other gave it."""
    candidates: dict[str, Candidate] = {}
    for proposal in last:
        if proposal.stance:
            id_ = _answer_id(proposal.answer, scorer)
            author = None if id_ in candidates else proposal
            candidates[id_] = Candidate(id_, f"answer {proposal.answer}", author, proposal.answer)
    return candidates


def _answer_id(answer: str, scorer: AnswerScorer) -> str:
    return f"answer {scorer.stance(answer)}"


def _bare(name: str) -> str:
    return _TITLE.sub("", fold(name).strip(" \n*.()\"'")).replace("_", " ")


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()
