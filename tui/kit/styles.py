"""What colours mean. They are ANSI names: a theme, or the user's terminal, gives the shades.

No meaning rests on colour alone; each of these goes with a word or a glyph.
"""

ACCENT = "bright_green"
GOOD, WARNING, BAD = "green", "yellow", "red"
CODE = "cyan"
KEY, STRING, CONSTANT = "blue", "green", "magenta"
MATCH = "reverse yellow"
CURRENT_MATCH = "reverse bold underline bright_yellow"
MARKED = "reverse bold cyan"
SELECTED = "reverse"


def cursor(*, active: bool) -> str:
    """The style of a selected row. The themes set the two blacks to its shades."""
    return "on bright_black" if active else "on black"
