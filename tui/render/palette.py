"""What colours mean. They are ANSI names: a theme, or the user's terminal, gives the shades.

No meaning rests on colour alone; each of these goes with a word or a glyph.
"""

import os
from zlib import crc32

from rich.text import Text

from slowtui.store.formats.slow_thinker.rules import Agent, State
from slowtui.store.formats.slow_thinker.stored import Problem
from slowtui.tui.kit.text import line

ACCENT = "bright_green"
GOOD, WARNING, BAD = "green", "yellow", "red"
CODE = "cyan"
MATCH = "reverse yellow"
CURRENT_MATCH = "reverse bold underline bright_yellow"

_AGENTS = (
    "blue",
    "magenta",
    "cyan",
    "bright_yellow",
    "bright_magenta",
    "bright_cyan",
    "bright_blue",
)
_STATES = {"complete": ("✓", GOOD), "failed": ("✗", BAD), "unfinished": ("◐", WARNING)}
_PROBLEMS = {"damage": ("✗", BAD), "note": ("!", WARNING)}


def cursor(active: bool) -> str:
    """The themes set the two blacks to the shades of a selected row."""
    if os.environ.get("NO_COLOR"):
        return "reverse" if active else "none"
    return "on bright_black" if active else "on black"


def agent_style(agent: Agent) -> str:
    slot = crc32(ascii(agent.label).encode()) if agent.label else agent.number - 1
    return _AGENTS[slot % len(_AGENTS)]


def status(text: str, state: State) -> Text:
    glyph, style = _STATES[state]
    return line((f"{glyph} {text or 'unknown'}", style))


def problem_kind(problem: Problem) -> Text:
    glyph, style = _PROBLEMS[problem.kind]
    return line((f"{glyph} {problem.kind}", style))


def problem_counts(damage: int, notes: int) -> Text:
    return line((f"✗{damage}" * bool(damage), BAD), (f"!{notes}" * bool(notes), WARNING))
