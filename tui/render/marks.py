"""The glyph and colour for a task's state, a problem, and a right or wrong answer."""

from rich.text import Text

from slowtui.store.model.head import State
from slowtui.store.model.problem import Problem
from slowtui.store.output.units import STATE_MARKS
from slowtui.tui.kit.styles import BAD, GOOD, WARNING
from slowtui.tui.kit.text import Part, line

_STATES = {"complete": GOOD, "failed": BAD, "unfinished": WARNING}
_PROBLEMS = {"damage": ("✗", BAD), "failed": ("✗", BAD), "note": ("!", WARNING)}


def status(text: str, state: State) -> Text:
    return line((f"{STATE_MARKS[state]} {text or 'unknown'}", _STATES[state]))


def problem_kind(problem: Problem) -> Text:
    glyph, style = _PROBLEMS[problem.shown_kind]
    return line((f"{glyph} {problem.shown_kind}", style))


def rightness(correct: bool | None, *, in_words: bool = False) -> Part:
    if correct is None:
        return ""
    glyph, word, style = ("✓", "right", GOOD) if correct else ("✗", "wrong", BAD)
    return f"{glyph} {word}" if in_words else glyph, style
