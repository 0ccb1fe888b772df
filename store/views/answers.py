"""Answers in free text: each agent's, the final one, and whether they were correct."""

import re
from collections.abc import Iterator

from slowtui.store.base.text import plural
from slowtui.store.derive.rounds import changed_its_mind, previous_proposal
from slowtui.store.model.records import Outcome, Proposal
from slowtui.store.model.run import Run
from slowtui.store.output.blocks import (
    Block,
    Fact,
    Paragraph,
    Phrase,
    Prose,
    Toned,
    fields,
    joined,
    quiet,
    section,
    strong,
    table,
    warning,
)
from slowtui.store.output.units import CORRECTNESS, absence
from slowtui.store.views.records import agent_name, described, model_name, reply_title, why_missing

_SHORT_ANSWER, _LONGEST_FACT, _LONGEST_CELL = 200, 1000, 80  # characters
_BEFORE_AN_ANSWER, _AFTER_AN_ANSWER = 40, 16
_MARKUP = re.compile(r"^#+ |(?<!\w)\*\*(?=\w)|(?<=\S)\*\*(?!\w)", re.MULTILINE)


def final_answer(run: Run) -> Iterator[Block]:
    outcome, winner = run.outcome, run.winner
    is_long = len(outcome.answer) > _SHORT_ANSWER or "\n" in outcome.answer
    if run.failure or (outcome.kind == "none" and not outcome.method):
        yield Paragraph(run.failure or why_missing(run, "outcome"))
    unknown_truth = outcome.kind != "none" and not outcome.truth
    facts = [
        *_outcome_facts(run, "" if is_long else outcome.answer),
        ("truth", quiet(absence(run.format) if unknown_truth else "")),
        (run.format.winner_word, reply_title(winner) if winner else ""),
        ("why" if _is_underived(run) else "how", outcome.method),
    ]
    yield from fields(facts)
    if is_long and outcome.answer not in outcome.text:
        yield Prose(outcome.answer)
    if outcome.text:
        yield Prose(outcome.text)
    yield from section("Each agent's last answer", _last_answers(run))
    yield from described(run, outcome.describe())


def answer_facts(run: Run) -> list[Fact]:
    """The final answer in short, for where its whole text is not shown."""
    outcome = run.outcome
    why = outcome.method if _is_underived(run) else ""
    return [*_outcome_facts(run, opening(outcome.answer or outcome.text)), ("why", why)]


def proposal_answer(run: Run, proposal: Proposal) -> list[Block]:
    """What an agent answered, and where in its reply."""
    if not (proposal.answer or proposal.unanswered):
        return []
    previous = previous_proposal(run, proposal) if changed_its_mind(run, proposal) else None
    changed = warning(f"changed from {previous.answer[:60]}" if previous else "")
    answer = joined([_short_answer(proposal, is_strong=True), correctness(proposal), changed])
    return fields([("answer", answer), ("found in", _found_in(proposal))])


def correctness(reply: Proposal | Outcome, *, in_words: bool = True) -> Toned:
    """It is empty for an answer that was not scored."""
    if reply.correct is None:
        return Toned("")
    words = CORRECTNESS[reply.correct]
    return Toned(words if in_words else words[0], "good" if reply.correct else "bad")


def unanswered(run: Run) -> str:
    """How many replies hold no answer. It is empty if none lacks one."""
    count = sum(proposal.unanswered for proposal in run.proposals)
    return f"in {count:,} of {plural(len(run.proposals), 'reply', 'replies')}" if count else ""


def opening(text: str) -> str:
    """How a text begins, on one line and without Markdown's headings and bold."""
    start = " ".join(_MARKUP.sub("", text[:_SHORT_ANSWER]).split())
    return f"{start}…" if len(text) > _SHORT_ANSWER else start


def in_short(answer: str) -> str:
    """The answer, short enough for a table's cell."""
    words = " ".join(answer.split(maxsplit=_LONGEST_CELL))
    return words if len(words) <= _LONGEST_CELL else f"{words[:_LONGEST_CELL]}…"


def _outcome_facts(run: Run, answer: str) -> list[Fact]:
    outcome = run.outcome
    is_derived = outcome.kind == "derived"
    shown = strong(answer) if outcome.answer else Toned(answer)
    if _is_underived(run):
        shown = quiet("not derived")
    elif outcome.kind == "none" and outcome.truth:
        shown = quiet("none")
    unscored = quiet("not scored" if outcome.truth and outcome.correct is None else "")
    tied = warning("tied" if outcome.tie and is_derived else "")
    result = joined([shown, correctness(outcome), unscored, tied])
    return [
        ("answer (derived)" if is_derived else "answer", result),
        ("written by", model_name(outcome.llm) if outcome.llm.model else ""),
        ("truth", outcome.truth[:_LONGEST_FACT]),
        ("no answer", unanswered(run)),
    ]


def _is_underived(run: Run) -> bool:
    return run.format.derives_answer and run.outcome.kind == "none"


def _last_answers(run: Run) -> list[Block]:
    last = run.last_proposals
    if not any(proposal.answer or proposal.unanswered for proposal in last):
        return []
    rows = [[agent_name(p.agent), correctness(p, in_words=False), _short_answer(p)] for p in last]
    return table(["agent", "", "answer"], rows, "list")


def _short_answer(proposal: Proposal, *, is_strong: bool = False) -> Phrase:
    """One that names no option or number is shown, and said to be none."""
    none = "none found" if proposal.unanswered or not proposal.answer else ""
    answer = proposal.answer[:_LONGEST_FACT]
    return joined([warning(none), strong(answer) if is_strong else answer], " in: ")


def _found_in(proposal: Proposal) -> Phrase:
    """The words around an answer, whose own place in a long reply may be out of sight."""
    if proposal.answer_span is None:
        return ""
    text, (start, end) = proposal.text, proposal.answer_span
    first, last = max(start - _BEFORE_AN_ANSWER, 0), end + _AFTER_AN_ANSWER
    before, found, after = (
        re.sub(r"\s+", " ", piece) for piece in (text[first:start], text[start:end], text[end:last])
    )
    return [
        quiet(f"…{before.split(' ', 1)[-1]}" if first else before.lstrip()),
        f"⟦{found}⟧",
        quiet(f"{after.rsplit(' ', 1)[0]}…" if text[last:].strip() else after),
    ]
