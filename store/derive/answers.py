"""The short answer that a reply arrives at: finding it, comparing it, and voting with it.

An answer is one of the question's options, or a number. The rules read what the reply says is its
answer, and where that is in doubt they give none. They are in `answer_rules`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from slowtui.store.base.text import fold, plural
from slowtui.store.derive.answer_rules.choices import ChoiceRules
from slowtui.store.derive.answer_rules.numbers import NumberRules, only_number, value_of
from slowtui.store.derive.answer_rules.phrases import FoundAnswer
from slowtui.store.model.records import Outcome, Proposal


class AnswerReader:
    """Reads the replies to one question. The truth says only what kind of answer to look for."""

    def __init__(self, question: str, truth: str) -> None:
        self.kind: Literal["choice", "number"] | None = None
        self._rules: ChoiceRules | NumberRules | None = None
        self._truth = ""
        self._stances: dict[str, str] = {}  # a council gives a few answers many times
        if letter := re.match(r"\(?([A-Z])(?:\)|\Z)", truth.strip()):
            self.kind, self._rules, self._truth = "choice", ChoiceRules(question), letter[1]
        elif number := only_number(truth.strip().removeprefix("$")):
            self.kind, self._rules = "number", NumberRules(question)
            self._truth = value_of(number)

    def find(self, reply: str) -> FoundAnswer | None:
        """The answer that a reply gives as final. It is None if there is none, or no kind."""
        if self._rules is None:
            return None
        thought, closing_tag, said = reply.rpartition("</think>")
        if "<think>" in said or (found := self._rules.find(said.rstrip())) is None:
            return None
        if not (offset := len(thought) + len(closing_tag)):
            return found
        return FoundAnswer(found.text, (offset + found.span[0], offset + found.span[1]))

    def stance(self, answer: str) -> str:
        """An answer without its spelling, so that two which agree are equal. Empty for none."""
        if self.kind is None:
            return " ".join(fold(answer).split()).rstrip(".")
        if answer not in self._stances:
            text = found.text if (found := self.find(answer)) else ""
            self._stances[answer] = value_of(text) if text and self.kind == "number" else text
        return self._stances[answer]

    def is_right(self, answer: str) -> bool | None:
        """No answer is a wrong one. It is None if the truth is neither a letter nor a number."""
        return self.stance(answer) == self._truth if self.kind else None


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


def commonest_answer(proposals: Sequence[Proposal], truth: str, *, is_scored: bool) -> Outcome:
    """The outcome of a task that stores none. If it is scored, no answer is incorrect."""
    if not (is_scored or any(proposal.stance or proposal.unanswered for proposal in proposals)):
        method = (
            "No answer is derived: the file stores only the agents' replies, and slowtui reads an"
            " answer from them only where the truth is an option's letter or a number."
        )
        return Outcome(method=method, truth=truth)
    if (vote := round_vote(proposals)) is None:
        method = "No agent's last reply holds an answer."
        return Outcome(method=method, truth=truth, correct=False if is_scored else None)
    agents = plural(len({proposal.agent for proposal in proposals}), "agent")
    method = f"The commonest last answer, given by {vote.agents} of {agents}."
    if vote.tied:
        method += " It is tied, and the earliest agent's answer stands."
    return Outcome(
        kind="derived",
        method=method,
        tie=vote.tied,
        answer=vote.proposal.answer,
        truth=truth,
        correct=vote.proposal.correct,
    )
