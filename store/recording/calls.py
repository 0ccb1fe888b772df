"""Call info from what LangChain or the OpenAI or Anthropic SDK returns, without importing them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.llms import read_tier
from slowtui.store.recording.proposal_parser import ModelMessage

# Where each count may be, besides under its own name.
_PLACES = {
    "input_tokens": ["prompt_tokens"],
    "output_tokens": ["completion_tokens"],
    "total_tokens": [],
    "reasoning_tokens": [
        "output_token_details.reasoning",  # LangChain
        "completion_tokens_details.reasoning_tokens",  # OpenAI's Chat Completions
        "output_tokens_details.reasoning_tokens",  # OpenAI's Responses
        "output_tokens_details.thinking_tokens",  # Anthropic
    ],
    "cached_input_tokens": [
        "input_token_details.cache_read",
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "cache_read_input_tokens",
    ],
    "cache_write_tokens": [
        "input_token_details.cache_creation",
        "prompt_tokens_details.cache_write_tokens",
        "input_tokens_details.cache_write_tokens",
        "cache_creation_input_tokens",
    ],
    "cache_write_5m_tokens": [
        "input_token_details.ephemeral_5m_input_tokens",
        "cache_creation.ephemeral_5m_input_tokens",
    ],
    "cache_write_1h_tokens": [
        "input_token_details.ephemeral_1h_input_tokens",
        "cache_creation.ephemeral_1h_input_tokens",
    ],
}
_USAGE_IN_A_RESPONSE = ("usage_metadata", "usage", "token_usage")
_ANTHROPICS_CACHE = ("cache_read_input_tokens", "cache_creation_input_tokens", "cache_creation")
# On these tiers, langchain-openai renames its details: `cache_read` becomes `flex_cache_read`.
_RENAMING_TIERS = ("flex", "priority")
_RENAMED_DETAILS = ("input_token_details", "output_token_details")
_ADVICE = (
    "Give a message, a response or its usage, with input_tokens and output_tokens or with"
    " prompt_tokens and completion_tokens. For LangChain's structured answers, ask for the"
    ' message with include_raw=True, and give result["raw"].'
)


def call_info(
    usage_metadata: ModelMessage | BaseModel | Mapping[str, Any] | None,
    started_at: datetime,
    finished_at: datetime | None = None,
    *,
    call: str | None = None,
) -> Json:
    """The usage and timing of one call, which finishes now unless told otherwise.

    Given the whole message or response, it also learns which service tier served the call.
    Raises RefusedError for usage in a shape that it does not know. `call` labels an analyst's
    stage.
    """
    response = _as_mapping(usage_metadata)
    usage = _usage_in(response)
    tier = _served_tier(response, usage)
    start, end = started_at.astimezone(UTC), (finished_at or datetime.now(UTC)).astimezone(UTC)
    return {
        **({} if call is None else {"call": call}),
        **_counts(usage),
        **({"service_tier": tier} if tier else {}),
        "duration_seconds": round((end - start).total_seconds(), 1),
        "started_at": start.isoformat(timespec="seconds"),
        "finished_at": end.isoformat(timespec="seconds"),
    }


def _as_mapping(value: object) -> Mapping[str, Any]:
    if isinstance(value, ModelMessage):
        return {**value.response_metadata, "usage_metadata": value.usage_metadata}
    if isinstance(value, BaseModel):
        return dict(value)
    if value is None or isinstance(value, Mapping):
        return value or {}
    raise RefusedError(f"A {type(value).__name__} has no usage. {_ADVICE}")


def _usage_in(response: Mapping[str, Any]) -> Mapping[str, Any]:
    """The usage within a message or a response, or what was given if it is the usage itself."""
    held = [response[name] for name in _USAGE_IN_A_RESPONSE if name in response]
    return _as_mapping(next(filter(None, held), None)) if held else response


def _served_tier(response: Mapping[str, Any], usage: Mapping[str, Any]) -> str | None:
    """Anthropic gives a speed beside the tier, within its usage. Fast is priced like a tier."""
    own = _as_mapping(response.get("usage")) or usage
    speed, tier = read_tier(own.get("speed")), read_tier(own.get("service_tier"))
    if speed == "fast":
        return speed
    if tier == "standard" and not speed:
        return None  # this leaves the speed open, so the one that was asked for counts
    return tier or speed or read_tier(response.get("service_tier")) or _renaming_tier(usage)


def _renaming_tier(usage: Mapping[str, Any]) -> str | None:
    names = {name for details in _RENAMED_DETAILS for name in _as_mapping(usage.get(details))}
    return next((tier for tier in _RENAMING_TIERS if tier in names), None)


def _counts(usage: Mapping[str, Any]) -> Json:
    """With no usage, all are zero, which is how the format says that none was reported."""
    found = {name: _count(usage, [name, *places]) for name, places in _PLACES.items()}
    is_reported = any(value is not None for value in usage.values())
    inputs, outputs, total = found["input_tokens"], found["output_tokens"], found["total_tokens"]
    if is_reported and (inputs, outputs, total) == (None, None, None):
        names = ", ".join(map(str, list(usage)[:6]))
        raise RefusedError(f"No token counts are known by the names {names}. {_ADVICE}")

    counts: Json = {name: count or 0 for name, count in found.items()}
    # Anthropic and Bedrock split cache writes by lifetime, and then may zero their sum.
    for_an_hour = counts.pop("cache_write_1h_tokens")
    by_lifetime = counts.pop("cache_write_5m_tokens") + for_an_hour
    counts["cache_write_tokens"] = max(counts["cache_write_tokens"], by_lifetime)
    if for_an_hour:
        counts["cache_write_1h_tokens"] = for_an_hour
    if not is_reported:
        return counts

    # Anthropic alone gives no total, and leaves what was cached out of its input.
    is_anthropics = total is None and any(name in usage for name in _ANTHROPICS_CACHE)
    if is_anthropics and inputs is not None and "prompt_tokens" not in usage:
        inputs += counts["cached_input_tokens"] + counts["cache_write_tokens"]
    if total is None and inputs is not None and outputs is not None:
        total = inputs + outputs
    return counts | {"input_tokens": inputs, "output_tokens": outputs, "total_tokens": total}


def _count(usage: Mapping[str, Any], places: list[str]) -> int | None:
    tier = _renaming_tier(usage)
    known = []
    for place in places:
        details, _, name = place.rpartition(".")
        holder = _as_mapping(usage.get(details)) if details else usage
        count = holder.get(f"{tier}_{name}") if tier and details else None
        count = count or holder.get(name)
        if count is not None:
            known.append(_whole_number(count, place))
    return max(known, default=None)


def _whole_number(count: Any, place: str) -> int:
    try:
        return int(count)
    except (TypeError, ValueError, OverflowError):
        raise RefusedError(f"{place} is not a number of tokens.") from None
