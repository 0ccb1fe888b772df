"""The short answer that a reply arrives at: finding it, comparing it, and voting with it."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple

from slowtui.store.base.text import Span, fold
from slowtui.store.model.records import Proposal

_LETTER = re.compile(r"\(?([A-Z])(?:\)|\Z)")
_NUMBER = re.compile(r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_NAMED_LETTER = re.compile(r"(?<![\w])([A-J])(?:\)|\}|\Z)")


class Answer(NamedTuple):
    text: str
    """An option's letter, or a number without its unit."""
    span: Span
    """Where the reply gives it."""


class AnswerReader:
    """Reads the replies to one question. The truth says only what kind of answer to look for."""

    def __init__(self, question: str, truth: str) -> None:
        self._truth = truth.strip()
        self.kind: Literal["choice", "number"] | None = None
        if _LETTER.match(self._truth):
            self.kind = "choice"
        elif _NUMBER.fullmatch(self._truth):
            self.kind = "number"

    def find(self, reply: str) -> Answer | None:
        """The answer that a reply gives as final. It is None if there is none, or no kind."""
        if self.kind is None:
            return None
        pattern, group = (_NAMED_LETTER, 1) if self.kind == "choice" else (_NUMBER, 0)
        found = list(pattern.finditer(reply))
        return Answer(found[-1][group], found[-1].span(group)) if found else None

    def stance(self, answer: str) -> str:
        """An answer without its spelling, so that two which agree are equal."""
        if self.kind is None:
            return " ".join(fold(answer).split()).rstrip(".")
        if (found := self.find(answer)) is None:
            return ""
        if self.kind == "choice":
            return found.text
        return f"{Decimal(found.text.replace(',', '')).normalize():f}"

    def is_right(self, answer: str) -> bool | None:
        """No answer is a wrong one. It is None if the truth is neither a letter nor a number."""
        return self.stance(answer) == self.stance(self._truth) if self.kind else None


class RoundVote(NamedTuple):
    proposal: Proposal
    """That of the earliest agent to give the commonest answer."""
    agents: int
    """How many gave that answer."""
    tied: bool


def round_vote(proposals: Iterable[Proposal]) -> RoundVote | None:
    """The commonest answer among each agent's last proposal, or None if nobody has one.

    An agent with no answer abstains, and a tie goes to the earliest agent.
    """
    last = {proposal.agent: proposal for proposal in proposals}
    voting = [last[agent] for agent in sorted(last) if last[agent].stance]
    if not voting:
        return None
    counts = Counter(proposal.stance for proposal in voting)
    most = max(counts.values())
    first = next(proposal for proposal in voting if counts[proposal.stance] == most)
    return RoundVote(first, most, tied=list(counts.values()).count(most) > 1)
