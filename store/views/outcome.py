"""A run's result in words, for the screens and the reports alike."""

from slowtui.store.base.text import plural
from slowtui.store.model.records import Outcome
from slowtui.store.model.run import Run
from slowtui.store.output.units import NOT_RECORDED

_LONGEST_CELL = 80  # characters


def answer_title(outcome: Outcome) -> str:
    return "answer (derived)" if outcome.kind == "derived" else "answer"


def correctness(outcome: Outcome) -> str:
    """Whether the answer was right. It is empty where no truth is stored."""
    if outcome.correct is None:
        return "not scored" if outcome.truth else ""
    return "✓ right" if outcome.correct else "✗ wrong"


def unanswered(run: Run) -> str:
    """How many replies hold no answer. It is empty if none lacks one."""
    count = sum(proposal.unanswered for proposal in run.proposals)
    return f"in {count:,} of {plural(len(run.proposals), 'reply', 'replies')}" if count else ""


def no_model(run: Run) -> str:
    return "hidden" if run.format.blind else NOT_RECORDED


def no_date(run: Run) -> str:
    return "date hidden" if run.format.blind else "undated"


def not_recorded(run: Run, what: str) -> str:
    if run.format.blind:
        return f"{what.capitalize()}: not shown in blind mode."
    return f"{what.capitalize()}: {NOT_RECORDED} by {run.format.title}."


def in_short(answer: str) -> str:
    """The answer, short enough for a table's cell."""
    words = " ".join(answer.split())
    return words if len(words) <= _LONGEST_CELL else f"{words[:_LONGEST_CELL]}…"
