"""Standard output that is full, closed or not UTF-8: none of these ends in a traceback."""

import codecs
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len


class _OutputError(Exception):
    """It is no OSError, so nothing on the way mistakes it for a failure to read a source."""


class _Stdout(io.FileIO):
    failed = False

    def write(self, data: Any) -> int:
        if self.failed:
            return len(data)  # or Python would meet the same error again as it exits
        try:
            return super().write(data)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                # End quietly under `| head`. For any other pipe, such as a worker's, the signal
                # stays ignored, or that one's end would be ours too.
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                signal.raise_signal(signal.SIGPIPE)
            self.failed = True
            raise _OutputError(error.strerror) from None


@contextmanager
def checked_output() -> Iterator[None]:
    """Exits with 1 and the reason unless all that was printed has been written."""
    _replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_Stdout(sys.stdout.fileno(), "w", closefd=False)),
            sys.stdout.encoding,
            line_buffering=sys.stdout.write_through,
        )
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except _OutputError as error:
        sys.exit(f"Error: Cannot write to stdout: {error}")


def _replace_closed_streams() -> None:
    """A stream that was closed, as by `>&-`, is None, and `print` then drops text silently."""
    if sys.stdout is None:
        # Writing to a file that is open for reading fails just as writing to a closed one does.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", closefd=False)
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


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
