"""The final answer of a run in free text, and whether it was right."""

import re
from collections.abc import Iterator

from rich.text import Text

from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output.units import NOT_RECORDED
from slowtui.store.views.outcome import answer_title, correctness, unanswered
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.table import Column, table_lines
from slowtui.tui.kit.text import BLANK, Part, clip, facts, joined, line, section, wrap
from slowtui.tui.render import marks
from slowtui.tui.render.names import agent_name, model_name, proposal_title
from slowtui.tui.render.records import sections

_SHORT_ANSWER = 200
_BEFORE_AN_ANSWER, _AFTER_AN_ANSWER = 40, 16  # characters
_MARKUP = re.compile(r"^#+ |(?<!\w)\*\*(?=\w)|(?<=\S)\*\*(?!\w)", re.MULTILINE)


def opening(text: str) -> str:
    """How a text begins, on one line and without Markdown's headings and bold."""
    start = " ".join(_MARKUP.sub("", text[:_SHORT_ANSWER]).split())
    return f"{start}…" if len(text) > _SHORT_ANSWER else start


def short_answer(proposal: Proposal) -> Part:
    """An agent's answer. One that names no option or number is shown, and said to be none."""
    none = "none found" if proposal.unanswered or not proposal.answer else ""
    return joined([(none, styles.WARNING), clip(proposal.answer)], " in: ")


def found_in(proposal: Proposal) -> Part:
    """The words around an answer, whose own place in a long reply may be out of sight."""
    if proposal.answer_span is None:
        return ""
    text, (start, end) = proposal.text, proposal.answer_span
    first, last = max(start - _BEFORE_AN_ANSWER, 0), end + _AFTER_AN_ANSWER
    before, found, after = (
        re.sub(r"\s+", " ", piece) for piece in (text[first:start], text[start:end], text[end:last])
    )
    return line(
        (f"…{before.split(' ', 1)[-1]}" if first else before.lstrip(), "dim"),
        f"⟦{found}⟧",
        (f"{after.rsplit(' ', 1)[0]}…" if text[last:].strip() else after, "dim"),
    )


def answer_facts(run: Run) -> list[tuple[Part, Part]]:
    """The outcome in short, for where its whole text is not shown."""
    outcome = run.outcome
    why = outcome.method if _is_underived(run) else ""
    return [*_facts(run, opening(outcome.answer or outcome.text)), ("why", why)]


def _is_underived(run: Run) -> bool:
    return run.format.derives_answer and run.outcome.kind == "none"


def _facts(run: Run, answer: str) -> list[tuple[Part, Part]]:
    outcome = run.outcome
    result = marks.rightness(outcome.correct, in_words=True) or (correctness(outcome), "dim")
    tied = "tied" if outcome.tie and outcome.kind == "derived" else ""
    shown: Part = (answer, "bold" if outcome.answer else "")
    if _is_underived(run):
        shown = "not derived", "dim"
    elif outcome.kind == "none" and outcome.truth:
        shown = "none", "dim"
    return [
        (answer_title(outcome), joined([shown, result, (tied, styles.WARNING)])),
        ("written by", model_name(outcome.llm) if outcome.llm.model else ""),
        ("truth", clip(outcome.truth)),
        ("no answer", unanswered(run)),
    ]


def final_answer(run: Run, width: int) -> Iterator[Text]:
    outcome, winner = run.outcome, run.winner
    nothing = outcome.kind == "none" and not outcome.method
    is_long = len(outcome.answer) > _SHORT_ANSWER
    unknown_truth = outcome.kind != "none" and not outcome.truth
    pairs = [
        *_facts(run, "" if is_long else outcome.answer),
        ("truth", (NOT_RECORDED if unknown_truth else "", "dim")),
        (run.format.winner_word, proposal_title(winner) if winner else ""),
        ("why" if _is_underived(run) else "how", outcome.method),
    ]
    if run.failure or nothing:
        yield from wrap(run.failure or _why_none(run), width)
        yield BLANK
    yield from facts(pairs, width)
    if text := outcome.text or (outcome.answer if is_long else ""):
        yield BLANK
        yield from prose(text, width)
    yield from section("Each agent's last answer", _last_answers(run, width))
    yield from sections(run, outcome.describe(), width)


def _why_none(run: Run) -> str:
    if "outcome" in run.lacking:
        return "The final answer could not be read."
    return "No final answer has been saved."


def _last_answers(run: Run, width: int) -> Iterator[Text]:
    last = run.last_proposals
    columns: list[Column[Proposal]] = [
        Column("", lambda proposal: agent_name(proposal.agent), min_width=10, is_name=True),
        Column("", lambda proposal: marks.rightness(proposal.correct)),
        Column("", short_answer, min_width=10),
    ]
    if any(proposal.answer or proposal.unanswered for proposal in last):
        yield from table_lines(columns, last, width)
