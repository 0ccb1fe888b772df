"""What a planner passes, turned into JSON values that will read back the same."""

import json
import os
import uuid
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from pydantic import BaseModel

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.records import complaint_about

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
