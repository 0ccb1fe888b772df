"""Where a recorder writes, and what it has to tell the planner on the way."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from slowtui.store.backends.protocol import Writer
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.stored import CHILD_PARTS, StoredTask, unmatched_fields
from slowtui.store.recording.secrets import removal_notice, without_secrets
from slowtui.store.recording.values import plain

_log = logging.getLogger("slowtui")


class Target:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.notices: list[str] = []

    def write(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        """Raises only if the change is not stored, so that trying again adds it once."""
        attempted: list[StoredTask] = []

        def remembered(current: StoredTask) -> StoredTask:
            attempted.append(change(current))
            return attempted[-1]

        try:
            self.writer.update(task_id, remembered)
        except RefusedError:
            raise
        except StoreError as failure:
            if not attempted or not self._is_stored(task_id, attempted[-1], failure):
                raise
            self.notify([f"A record of task {task_id[:8]} was stored, and then: {failure}"])
        self.notify(self.writer.flush())

    def _is_stored(self, task_id: str, addition: StoredTask, failure: StoreError) -> bool:
        """A write can fail late: a connection drops as it commits, or a disk as it syncs."""
        try:
            current = self.writer.read(task_id)
        except StoreError:
            raise StoreError(
                f"{failure} Whether the record was stored could not be checked: look before "
                "you add it again."
            ) from failure
        added = [part for part in CHILD_PARTS if addition.records(part)] or ["task"]
        return all(_holds(current, part, addition.records(part)[0]) for part in added)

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


def _holds(stored: StoredTask, part: str, record: Json) -> bool:
    held = (other for other in stored.records(part) if isinstance(other, dict))
    return any(not unmatched_fields(record, other) for other in held)
