"""Where a recorder writes, what it makes of a planner's values, and what it tells the planner."""

import json
import logging
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any

from pydantic import BaseModel

from slowtui.store.backends.protocol import Writer
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.records import complaint_about
from slowtui.store.formats.slow_thinker.stored import CHILD_PARTS, StoredTask, unmatched_fields
from slowtui.store.recording.secrets import removal_notice, without_secrets

LlmUsed = str | Mapping[str, Any]


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> str:
    return datetime.now(UTC).isoformat()


def plain(value: Any) -> Any:
    try:
        json.dumps(value, default=_spell)  # unlike `jsontext`, it detects a value within itself
        return jsontext.decode(jsontext.escape_surrogates(jsontext.dumps(value, default=_spell)))
    except (TypeError, ValueError, RecursionError) as error:
        raise RefusedError(f"Cannot be stored as JSON: {error}") from None


def validated(part: str, fields: Json, extra: Json) -> Json:
    """The record to store: the recorder's own fields, and those that the planner added."""
    if clash := fields.keys() & extra.keys():
        raise RefusedError(f"{min(clash)} is set by the recorder, and cannot be given")
    record: Json = plain(fields | extra)
    if complaint := complaint_about(part, record):
        raise RefusedError(f"Cannot be stored in {part}: {complaint}")
    return record


def _spell(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike | uuid.UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(f"a {type(value).__name__} is not a JSON value")


_log = logging.getLogger("slowtui")


class Target:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.notices: list[str] = []

    def write(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        """Store a change. It raises only if nothing was stored, so trying again adds it once."""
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
        """Whether a write that raised has reached the store after all.

        A write can fail late: a connection drops as it commits, or a disk as it syncs.
        """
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
        """Settings as JSON without secrets. It cleans twice, as a path becomes text on the way."""
        if isinstance(settings, str) and settings.lstrip().startswith("{"):
            settings = jsontext.decode(settings)
        removed: list[str] = []
        safe = without_secrets(plain(without_secrets(settings, removed, path)), removed, path)
        self.notify([removal_notice(removed)] if removed else [])
        return safe

    def notify(self, notices: Sequence[str]) -> None:
        """Warn the planner once of each thing, though a key may be left out of every call."""
        for notice in notices:
            if notice not in self.notices:
                self.notices.append(notice)
                _log.warning("%s", notice)


def _holds(stored: StoredTask, part: str, record: Json) -> bool:
    held = (other for other in stored.records(part) if isinstance(other, dict))
    return any(not unmatched_fields(record, other) for other in held)
