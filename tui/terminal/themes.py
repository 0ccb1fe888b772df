"""The themes. Two give a shade for each ANSI name that is used; one leaves that to the terminal."""

import os
from dataclasses import replace
from functools import lru_cache

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.constants import COLOR_SYSTEM
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from slowtui.tui.kit import styles


def _theme(name: str, paper: str, ink: str, shades: str) -> tuple[Theme, TerminalTheme]:
    """`shades` are black, red, green, yellow, blue, magenta, cyan and white, then the bright."""
    colours = [Color.parse(f"#{shade}") for shade in shades.split()]
    ansi = [colour.rgb for colour in colours]
    theme = Theme(name, colours[10].hex, background=paper, foreground=ink, dark=name == "dark")
    return theme, TerminalTheme(Color.parse(paper).rgb, Color.parse(ink).rgb, ansi[:8], ansi[8:])


DARK, DARK_SHADES = _theme(
    "dark",
    "#14171d",
    "#d8dde6",
    "252b36 f2777f 8fd18a e8c56d 74aef7 cf96f2 5fd0d8 d8dde6 "
    "31405c f2777f 63d6a3 f5a265 a5a8ff f58fc0 9fd8b8 ffffff",
)
LIGHT, LIGHT_SHADES = _theme(
    "light",
    "#fbfaf7",
    "#22262e",
    "e9e8e4 c0283a 2a7a2e 8f6400 1d5fc2 8838b8 0a7480 22262e "
    "cfdff7 c0283a 087a55 b4500e 4f4fc4 b52a72 3d7358 000000",
)
TERMINAL = replace(BUILTIN_THEMES["ansi-dark"], name="terminal")
THEMES = (DARK, LIGHT, TERMINAL)


def usable_themes(wanted: str) -> list[str]:
    """The names of those that this terminal can show, beginning with `wanted` if it is one."""
    colours = COLOR_SYSTEM if COLOR_SYSTEM != "auto" else Console(force_terminal=True).color_system
    if colours not in ("256", "truecolor") or "NO_COLOR" in os.environ:
        return [TERMINAL.name]
    names = [theme.name for theme in THEMES]
    first = names.index(wanted)
    return names[first:] + names[:first]


class ReverseCursor(LineFilter):
    """For the terminal's own colours, of which none is sure to be readable behind text."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and _for_any_palette(style)) for text, style, _ in segments]


@lru_cache(1024)
def _for_any_palette(style: Style) -> Style:
    if _is_on(style, styles.cursor(active=True)):
        # Reversed, each colour would be a patch of its own. What was reversed still stands out.
        return style.without_color + Style(reverse=not style.reverse, dim=False)
    if style.color and style.color.name == styles.ACCENT:
        style += Style(color=styles.GOOD)  # a bright green is lost on a white background
    if _is_on(style, styles.cursor(active=False)):
        style += Style(bgcolor="default", bold=True)
    return style


def _is_on(style: Style, background: str) -> bool:
    return style.bgcolor == Style.parse(background).bgcolor
