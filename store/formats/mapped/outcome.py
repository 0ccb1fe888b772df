"""What came of a mapped task: its result as the log stores it, or else the commonest answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from slowtui.store.base.ids import content_id
from slowtui.store.base.jsontext import as_text
from slowtui.store.derive.answers import commonest_answer
from slowtui.store.formats.mapped.ballots import AgentNames, last_of_each
from slowtui.store.formats.mapped.scoring import AnswerScorer, are_scored, stored_verdict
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
    scorer: AnswerScorer,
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
    stored: StoredResult,
    proposals: Sequence[Proposal],
    election: Election | None,
    scorer: AnswerScorer,
) -> Outcome:
    last = last_of_each(proposals)
    if _names_an_agent(stored.answer, last) and not _names_an_agent(scorer.truth, last):
        stored = stored._replace(
            winner=stored.winner or stored.answer, answer="", has_answer=False, is_expected=False
        )
    chosen = _choice(stored.winner, last, election, scorer)
    outcome = replace(chosen, tie=bool(election and election.tied))
    if stored.text:
        said = [Exchange(None, stored.text)]
        outcome = replace(
            outcome, kind="synthesised", text=stored.text, read_exchanges=partial(list, said)
        )

    if stored.has_answer:
        kind = outcome.kind if stored.text else "selected"
        method = f"The log's {'own final answer' if stored.answer else 'final answer is empty'}."
        outcome = replace(outcome, kind=kind, method=method, answer=stored.answer)
    elif stored.is_expected:
        return replace(outcome, method="This task has no final answer.", answer="")
    elif stored.text:
        found = scorer.find(stored.text)
        answer = found.text if found else ""
        outcome = replace(outcome, method="The log's own final text.", answer=answer)
    elif outcome.kind == "none" and not outcome.method:
        return commonest_answer(proposals, scorer.truth, is_scored=are_scored(proposals))
    was_sought = stored.has_answer or (scorer.reads_replies and outcome.kind != "none")
    if not (outcome.answer or was_sought):
        return outcome
    return replace(outcome, correct=score_of(outcome.answer, proposals, scorer))


def _choice(
    named: str, last: Sequence[Proposal], election: Election | None, scorer: AnswerScorer
) -> Outcome:
    """The winner that the log names or else the ballots', with its answer. There may be none."""
    chosen = partial(Outcome, kind="selected", method="The winner that the log names.")
    if named:
        is_an_answer = scorer.stance(named) in {p.stance for p in last if p.stance}
        if winner := AgentNames(last).find(named, by_letter=not is_an_answer):
            return chosen(winner_id=winner.id, answer=winner.answer)
        if is_an_answer:
            return chosen(answer=named)
        shown = [Section("Stored winner", named, "written")]
        return Outcome(method="The log's winner is no agent.", describe=partial(list, shown))
    if election is None or not election.leaders:
        return Outcome()
    if elected := election.winner:
        winner_id = elected.proposal.id if elected.proposal else None
        return chosen(method="Chosen by the ballots.", winner_id=winner_id, answer=elected.answer)
    answers = {scorer.stance(leader.answer) for leader in election.leaders}
    if len(answers) == 1 and "" not in answers:
        method = "The vote was tied between agents that gave the same answer."
        return chosen(method=method, answer=election.leaders[0].answer)
    return Outcome(method="The vote was tied.")


def score_of(answer: str, proposals: Sequence[Proposal], scorer: AnswerScorer) -> bool | None:
    """Replies that were scored show that an answer like theirs is of the truth's kind."""
    scored = {proposal.stance for proposal in proposals if proposal.correct is not None}
    can_score = scorer.stance(answer) in scored or scorer.can_score([answer])
    return scorer.is_correct(answer) if can_score else None


def _names_an_agent(text: str, last: Sequence[Proposal]) -> bool:
    """As "Agent A" does. "A" or "2" alone is an answer, whatever the agents are called."""
    is_a_name = any(map(str.isalpha, text)) and len(text.strip("(). ")) > 1
    return is_a_name and AgentNames(last).find(text, by_letter=True) is not None


def _why_unscored(outcome: Outcome, scorer: AnswerScorer) -> str:
    if scorer.is_option_index:
        return "the truth is a number, and the question's options have letters"
    if outcome.answer:
        return "the answer and the truth are not of one kind, or too long to compare"
    return "there is no answer to compare with the truth"
