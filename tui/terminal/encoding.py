"""Terminals that are not UTF-8. A glyph that one lacks becomes ASCII of the same width."""

import codecs
import io
import sys

from rich.cells import cell_len

_ASCII = {
    glyph: plain
    for glyphs, plain in {
        "─━╌–−": "-",
        "│┃▎": "|",
        "╭╮╰╯├┤┼┴✓": "+",
        "▌▸›→≥": ">",
        "‹←↵": "<",
        "●◆★•†": "*",
        "○◐": "o",
        "▲△↑": "^",
        "▼▽↓": "v",
        "■": "#",
        "□": "=",
        "·…": ".",
        "✗×": "x",
        "“”": '"',
    }.items()
    for glyph in glyphs
}


def never_fail_to_encode() -> None:
    codecs.register_error("slowtui", _substitute)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="slowtui")


def _substitute(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_ASCII.get(char, "?" * cell_len(char)) for char in lacking), error.end
