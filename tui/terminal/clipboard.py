"""Getting text to the user's clipboard: locally, over SSH, and through tmux and GNU screen."""

import base64
import shutil
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

# Each program, and the variable that shows its display server to be there.
_PROGRAMS = (
    (("pbcopy",), "PATH"),
    (("wl-copy",), "WAYLAND_DISPLAY"),
    (("xclip", "-selection", "clipboard"), "DISPLAY"),
    (("xsel", "--clipboard", "--input"), "DISPLAY"),
)
_SCREEN_CHUNK = 76


class Delivery(NamedTuple):
    confirmed: bool
    """A terminal never acknowledges, so only a local program's success is known."""
    route: str
    escape: str = ""
    """Still to be written to the terminal."""


def deliver(data: bytes, environ: Mapping[str, str]) -> Delivery:
    """Blocks while a program runs."""
    remote = any(environ.get(name) for name in ("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT"))
    # By default tmux drops a program's OSC 52, but sends its own for `load-buffer -w`.
    in_tmux = bool(environ.get("TMUX")) and _run(("tmux", "load-buffer", "-w", "-"), data)
    if not remote and any(environ.get(sign) and _run(command, data) for command, sign in _PROGRAMS):
        return Delivery(True, "the clipboard")
    if in_tmux:
        return Delivery(False, "the clipboard through tmux")
    osc_52 = f"\x1b]52;c;{base64.b64encode(data).decode()}\a"
    term = "" if environ.get("TMUX") else environ.get("TERM", "")
    if term.startswith("screen.") or (environ.get("STY") and not environ.get("TMUX")):
        return Delivery(False, "the clipboard through screen", _through_screen(osc_52))
    if term.startswith("screen"):
        # Beyond an SSH connection, both tmux and GNU screen go by this name. Each takes only its
        # own form; the whole one comes last, in case tmux makes something of a piece.
        osc_52 = _through_screen(osc_52) + osc_52
    return Delivery(False, "the terminal's clipboard", osc_52)


def _through_screen(sequence: str) -> str:
    starts = range(0, len(sequence), _SCREEN_CHUNK)
    return "".join(f"\x1bP{sequence[n : n + _SCREEN_CHUNK]}\x1b\\" for n in starts)


def _run(command: tuple[str, ...], data: bytes) -> bool:
    if not shutil.which(command[0]):
        return False
    try:
        quiet = subprocess.DEVNULL
        done = subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
