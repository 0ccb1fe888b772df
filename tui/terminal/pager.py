"""Handing the terminal to a pager or an editor."""

import os
import signal
import subprocess
import sys
import time

import click

from slowtui.store.base.text import visible

_TOO_SOON_SECONDS = 1


def page(text: str) -> str | None:
    """Show text in $PAGER, through a pipe. Returns what went wrong, and never raises.

    An exception here would leave the suspended app without its terminal.
    """
    command = os.environ.get("PAGER") or "less"
    # Ctrl-C in the pager reaches us too. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        data = visible(text).encode(sys.getfilesystemencoding(), "replace")
        started = time.monotonic()
        code = subprocess.run(command, shell=True, input=data).returncode
        # `cat`, and `less -F` on a short text, end at once. The browser would cover what they show.
        if code == 0 and time.monotonic() - started < _TOO_SOON_SECONDS:
            click.pause("Press any key to go back to slowtui.")
    except OSError as error:
        return f"The pager did not start: {error.strerror}"
    finally:
        signal.signal(signal.SIGINT, previous)
    return f"The pager `{command}` did not start. Set $PAGER." if code in (126, 127) else None


def edit(text: str, suffix: str) -> tuple[str, str | None]:
    """The text after $VISUAL or $EDITOR, and what went wrong. Like `page`, it never raises."""
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        edited = click.edit(text, extension=suffix, require_save=False)
    except (click.ClickException, OSError, ValueError) as error:
        return text, f"{error}. Nothing was changed. Is $EDITOR set?"
    finally:
        signal.signal(signal.SIGINT, previous)
    return edited or "", None
