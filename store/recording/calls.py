"""Call info from a LangChain message or its usage metadata, without importing LangChain."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.recording.answer import Message

# On these tiers, langchain-openai renames its details: `cache_read` becomes `flex_cache_read`.
_RENAMING_TIERS = ("flex", "priority")


def call_info(
    usage_metadata: Message | Mapping[str, Any] | None,
    started_at: datetime,
    finished_at: datetime | None = None,
    *,
    call: str | None = None,
) -> Json:
    """The usage and timing of one call, which finishes now unless told otherwise.

    Given the whole message, it also learns which service tier served the call. A count that
    is absent is zero, as the format has it. `call` labels an analyst's stage.
    """
    if isinstance(usage_metadata, Message):
        usage = usage_metadata.usage_metadata or {}
        served_tier = usage_metadata.response_metadata.get("service_tier")
    elif usage_metadata is None or isinstance(usage_metadata, Mapping):
        usage, served_tier = usage_metadata or {}, None
    else:
        raise RefusedError(
            f"A {type(usage_metadata).__name__} has no usage: give a message or its usage_metadata."
            " For a structured answer, ask for the message with include_raw=True."
        )
    start, end = started_at.astimezone(UTC), (finished_at or datetime.now(UTC)).astimezone(UTC)
    return {
        **({} if call is None else {"call": call}),
        **_counts(usage),
        **({"service_tier": served_tier} if served_tier else {}),
        "duration_seconds": round((end - start).total_seconds(), 1),
        "started_at": start.isoformat(timespec="seconds"),
        "finished_at": end.isoformat(timespec="seconds"),
    }


def _counts(usage: Mapping[str, Any]) -> Json:
    inputs = usage.get("input_token_details") or {}
    outputs = usage.get("output_token_details") or {}
    tier = next((tier for tier in _RENAMING_TIERS if tier in inputs or tier in outputs), None)

    def detail(details: Mapping[str, Any], name: str) -> int:
        return details.get(f"{tier}_{name}") or details.get(name) or 0

    # Anthropic and Bedrock split cache writes by lifetime, and then may zero `cache_creation`.
    for_an_hour = detail(inputs, "ephemeral_1h_input_tokens")
    by_lifetime = detail(inputs, "ephemeral_5m_input_tokens") + for_an_hour
    counts: Json = {
        "input_tokens": usage.get("input_tokens") or 0,
        "output_tokens": usage.get("output_tokens") or 0,
        "total_tokens": usage.get("total_tokens") or 0,
        "reasoning_tokens": detail(outputs, "reasoning"),
        "cached_input_tokens": detail(inputs, "cache_read"),
        "cache_write_tokens": max(detail(inputs, "cache_creation"), by_lifetime),
    }
    if for_an_hour:
        counts["cache_write_1h_tokens"] = for_an_hour
    if tier:
        counts["service_tier"] = tier
    return counts
