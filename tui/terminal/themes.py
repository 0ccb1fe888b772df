"""The two themes: a background, a foreground, and a shade for each ANSI name that is used."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme


def _theme(name: str, paper: str, ink: str, shades: str) -> tuple[Theme, TerminalTheme]:
    """`shades` are black, red, green, yellow, blue, magenta, cyan and white, then the bright."""
    colours = [Color.parse(f"#{shade}") for shade in shades.split()]
    ansi = [colour.rgb for colour in colours]
    theme = Theme(name, colours[10].hex, background=paper, foreground=ink, dark="dark" in name)
    return theme, TerminalTheme(Color.parse(paper).rgb, Color.parse(ink).rgb, ansi[:8], ansi[8:])


DARK, DARK_SHADES = _theme(
    "slowtui-dark",
    "#14171d",
    "#d8dde6",
    "252b36 f2777f 8fd18a e8c56d 74aef7 cf96f2 5fd0d8 d8dde6 "
    "31405c f2777f 63d6a3 f5a265 a5a8ff f58fc0 9fd8b8 ffffff",
)
LIGHT, LIGHT_SHADES = _theme(
    "slowtui-light",
    "#fbfaf7",
    "#22262e",
    "e9e8e4 c0283a 2a7a2e 8f6400 1d5fc2 8838b8 0a7480 22262e "
    "cfdff7 c0283a 087a55 b4500e 4f4fc4 b52a72 3d7358 000000",
)
