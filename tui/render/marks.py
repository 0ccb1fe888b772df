"""The glyph and colour for a task's state, a problem, and a correct or incorrect answer."""

from rich.text import Text

from slowtui.store.model.head import State
from slowtui.store.model.problem import Problem
from slowtui.store.output.units import CORRECTNESS, status_in_words
from slowtui.tui.kit.styles import BAD, GOOD, WARNING
from slowtui.tui.kit.text import Part, line

_STATES = {"complete": GOOD, "failed": BAD, "unfinished": WARNING}
_PROBLEMS = {"damage": ("✗", BAD), "failed": ("✗", BAD), "note": ("!", WARNING)}


def status(text: str, state: State) -> Text:
    return line((status_in_words(text, state), _STATES[state]))


def problem_kind(problem: Problem) -> Text:
    glyph, style = _PROBLEMS[problem.shown_kind]
    return line((f"{glyph} {problem.shown_kind}", style))


def correct_mark(correct: bool | None) -> Part:
    return "" if correct is None else (CORRECTNESS[correct][0], GOOD if correct else BAD)
