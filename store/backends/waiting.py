"""Waiting for a server or another writer: never in silence, and not for long."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from slowtui.store.backends.folder import task_files
from slowtui.store.formats.slow_thinker.stored import StoredTask


@contextmanager
def if_slower_than(seconds: float, act: Callable[[], object]) -> Iterator[None]:
    """Call `act` on another thread if the block is still running after this long."""
    timer = threading.Timer(seconds, act)
    timer.daemon = True
    with suppress(RuntimeError):  # at a limit on processes, the block runs unwatched
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


T = TypeVar("T")

SILENT_SECONDS = 2.0
QUIET_SECONDS = 2.0
"""A file that has not changed for this long is not being written."""
_MOST_SECONDS = 10.0
_PAUSE_SECONDS = 0.05


@contextmanager
def announced(message: str) -> Iterator[None]:
    """Log a warning if the block is slow. With no logging set up, Python prints it on stderr."""
    with if_slower_than(
        SILENT_SECONDS, lambda: logging.getLogger("slowtui").warning("%s", message)
    ):
        yield


def read_settled(read: Callable[[], T], suspects: Callable[[T], Iterable[Path | str]]) -> T:
    """Read again for as long as one of the files that spoiled the result is being written."""
    deadline = time.monotonic() + _MOST_SECONDS
    while True:
        started = time.time()
        result = read()
        recent = any(_changed_around(started, path) for path in suspects(result))
        if not recent or time.monotonic() > deadline:
            return result
        time.sleep(_PAUSE_SECONDS)


def read_settled_task(root: Path, key: str) -> StoredTask | None:
    def suspects(stored: StoredTask | None) -> list[Path]:
        is_torn = stored and stored.unread
        return [root / name for name in task_files.file_names(root, key)] if is_torn else []

    return read_settled(partial(task_files.read_task, root, key), suspects)


def _changed_around(moment: float, path: Path | str) -> bool:
    """A time far in the future comes from another machine's clock, and tells nothing."""
    with suppress(OSError):
        return moment - QUIET_SECONDS < os.stat(path).st_mtime < time.time() + QUIET_SECONDS
    return False
