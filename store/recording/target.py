"""Where a recorder writes, and what it has to tell the planner on the way."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from slowtui.store.backends.protocol import Writer
from slowtui.store.base import jsontext
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.recording.secrets import removal_notice, without_secrets
from slowtui.store.recording.values import plain

_log = logging.getLogger("slowtui")


class Target:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.notices: list[str] = []

    def write(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        self.writer.update(task_id, change)
        self.notify(self.writer.flush())

    def safe(self, settings: Any, path: str) -> Any:
        """Cleaned twice: a secret need not be JSON, and a path becomes text only on the way."""
        if isinstance(settings, str) and settings.lstrip().startswith("{"):
            settings = jsontext.decode(settings)
        removed: list[str] = []
        safe = without_secrets(plain(without_secrets(settings, removed, path)), removed, path)
        self.notify([removal_notice(removed)] if removed else [])
        return safe

    def notify(self, notices: Sequence[str]) -> None:
        """Each is given once, though the same key may be left out of every call."""
        for notice in notices:
            if notice not in self.notices:
                self.notices.append(notice)
                _log.warning("%s", notice)
