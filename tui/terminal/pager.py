"""Sharing the terminal: with a pager, an editor, and with whoever hangs up on us."""

import os
import select
import signal
import subprocess
import sys
import threading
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


def exit_on_hangup() -> None:
    """SIGHUP may be ignored or never sent, and Textual would then spin on a dead terminal."""

    def watch() -> None:
        poller = select.poll()
        poller.register(sys.stdin, select.POLLHUP)
        if any(events & select.POLLHUP for _, events in poller.poll()):
            os._exit(128 + signal.SIGHUP)

    threading.Thread(target=watch, daemon=True).start()
