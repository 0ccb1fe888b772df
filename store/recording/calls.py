"""Call info from LangChain's usage metadata, which is a plain mapping."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from slowtui.store.base.jsontext import Json


def call_info(
    usage_metadata: Mapping[str, Any] | None,
    started_at: datetime,
    finished_at: datetime | None = None,
    *,
    call: str | None = None,
) -> Json:
    """The usage and timing of one call, which finishes now unless told otherwise.

    A count that is absent is zero, as the format has it. `call` labels an analyst's stage.
    """
    usage = usage_metadata or {}
    inputs = usage.get("input_token_details") or {}
    outputs = usage.get("output_token_details") or {}
    start, end = started_at.astimezone(UTC), (finished_at or datetime.now(UTC)).astimezone(UTC)
    return {
        **({} if call is None else {"call": call}),
        "input_tokens": usage.get("input_tokens") or 0,
        "output_tokens": usage.get("output_tokens") or 0,
        "total_tokens": usage.get("total_tokens") or 0,
        "reasoning_tokens": outputs.get("reasoning") or 0,
        "cached_input_tokens": inputs.get("cache_read") or 0,
        "cache_write_tokens": inputs.get("cache_creation") or 0,
        "duration_seconds": round((end - start).total_seconds(), 1),
        "started_at": start.isoformat(timespec="seconds"),
        "finished_at": end.isoformat(timespec="seconds"),
    }
