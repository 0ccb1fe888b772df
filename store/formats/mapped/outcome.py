"""What came of a mapped task: its result as the log stores it, or else the commonest answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.answers import commonest_answer
from slowtui.store.formats.mapped.ballots import last_of_each, named_proposal
from slowtui.store.formats.mapped.scoring import Scorer, are_scored, stored_verdict
from slowtui.store.model.election import Election
from slowtui.store.model.head import title_of
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Proposal, Section


class StoredResult(NamedTuple):
    """What the rules `correct`, `winner`, `final_answer` and `final_text` found."""

    correct: Any
    winner: str
    answer: str
    text: str
    has_answer: bool
    """Whether the task has a place for a final answer, though that may be null."""
    is_expected: bool
    """Whether the mapping says that tasks have one."""


def outcome_of(
    task_id: str,
    stored: StoredResult,
    proposals: Sequence[Proposal],
    elections: Sequence[Election],
    scorer: Scorer,
) -> tuple[Outcome, list[Problem]]:
    """The outcome, and notes on why it has no score or a doubtful one."""
    outcome = _result(stored, proposals, elections[-1] if elections else None, scorer)
    outcome = replace(outcome, id=content_id(task_id, "outcome"), truth=scorer.truth)
    verdict, notes = stored_verdict(stored.correct), []
    if verdict is None and stored.correct is not None:
        shown = title_of(as_text(stored.correct))
        notes.append(Problem("note", "correct", f"“{shown}” is neither true nor false"))
    if verdict is not None:
        # A council whose decision is not stored need not have taken the commonest answer.
        if outcome.correct is (not verdict) and (verdict is False or outcome.kind != "derived"):
            message = (
                f"the log says {as_text(verdict)}, which is what counts, though the answer"
                f" “{title_of(outcome.answer)}” {'is not' if verdict else 'is'} the truth"
            )
            notes.append(Problem("note", "correct", message))
        method = f"{outcome.method} Whether it is correct is as the log says."
        return replace(outcome, correct=verdict, method=method.strip()), notes
    if scorer.truth and outcome.correct is None:
        method = f"{outcome.method} It has no score: {_why_unscored(outcome, scorer)}."
        outcome = replace(outcome, method=method.strip())
    return outcome, notes


def _result(
    stored: StoredResult, proposals: Sequence[Proposal], election: Election | None, scorer: Scorer
) -> Outcome:
    last = last_of_each(proposals)
    answers = [proposal.stance for proposal in proposals]
    if _names_an_agent(stored.answer, last, scorer):
        stored = stored._replace(
            winner=stored.winner or stored.answer, answer="", has_answer=False, is_expected=False
        )
    is_an_answer = bool(stored.winner) and scorer.stance(stored.winner) in answers
    winner = named_proposal(stored.winner, last, by_letter=not is_an_answer)
    elected = election.winner if election and not stored.winner else None
    winner = elected.proposal if elected else winner
    outcome = Outcome(
        kind="selected",
        winner_id=winner.id if winner else None,
        tie=bool(election and election.tied),
        text=stored.text,
    )
    if stored.text:
        said = [Exchange(None, stored.text)]
        outcome = replace(outcome, kind="synthesised", read_exchanges=partial(list, said))
    if stored.winner and not winner:
        named = Section("Stored winner, which names no agent", stored.winner, "written")
        outcome = replace(outcome, describe=partial(list, [named]))

    if stored.has_answer:
        answer = stored.answer
        method = "The log's own final answer." if answer else "The log's final answer is empty."
    elif stored.is_expected:
        kind = outcome.kind if stored.text or winner else "none"
        return replace(outcome, kind=kind, method="This task has no final answer.")
    elif stored.text:
        found = scorer.find(stored.text)
        answer, method = found.text if found else "", "The log's own final text."
        if not scorer.reads_replies:
            return replace(outcome, method=method)
    elif winner or elected or is_an_answer:
        chosen = winner or elected
        answer = chosen.answer if chosen else stored.winner
        method = "Chosen by the ballots." if elected else "The winner that the log names."
        if winner and not answer:
            return replace(outcome, method=method, correct=winner.correct)
    elif stored.winner or (election and election.tied):
        method = "The log's winner is no agent." if stored.winner else "The vote was tied."
        return replace(outcome, kind="none", method=method)
    else:
        return commonest_answer(proposals, scorer.truth, is_scored=are_scored(proposals))
    # Replies that were scored show that an answer like theirs is of the truth's kind.
    is_like_a_reply = any(
        p.correct is not None and p.stance == scorer.stance(answer) for p in proposals
    )
    can_score = is_like_a_reply or scorer.can_score([answer])
    correct = scorer.is_correct(answer) if can_score else None
    return replace(outcome, method=method, answer=answer, correct=correct)


def _names_an_agent(answer: str, last: Sequence[Proposal], scorer: Scorer) -> bool:
    """As "Agent A" does. "A" or "2" alone is an answer, whatever the agents are called."""
    is_a_name = any(map(str.isalpha, answer)) and len(answer.strip("(). ")) > 1
    is_the_truth = scorer.is_correct(answer) and not scorer.reads_replies
    return is_a_name and not is_the_truth and bool(named_proposal(answer, last, by_letter=True))


def _why_unscored(outcome: Outcome, scorer: Scorer) -> str:
    if scorer.is_option_index:
        return "the truth is a number, and the question's options have letters"
    if outcome.answer:
        return "the answer and the truth are not of one kind, or too long to compare"
    return "there is no answer to compare with the truth"
