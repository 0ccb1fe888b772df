"""The model that a record names.

Slow Thinker's reference leaves the shape of `llm_used` open. It calls its models through LangChain,
so the spellings are those of `init_chat_model` and of the chat models' own fields.
"""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import Json, as_text, decode
from slowtui.store.model.agent import Llm

# Of each, the first that has a value counts. Bedrock's `provider` is the model's maker.
_PROVIDER = ("model_provider", "provider")
_MODEL = ("model", "model_name", "model_id", "azure_deployment", "deployment_name")
_URL = (
    *("base_url", "api_base", "openai_api_base", "anthropic_api_url"),
    *("azure_endpoint", "endpoint_url", "endpoint"),
)
_NESTED = ("settings", "kwargs", "model_kwargs", "extra_body")
_BEARS_ON_PRICE = frozenset((*_URL, *_NESTED, "service_tier", "speed"))
_TIER = "auto|default|flex|priority|scale|standard|on_demand|batch|ultrafast|fast"
_JOINED_TIERS = re.compile(rf"(?:{_TIER})+?({_TIER})")

# Only these open a `provider:model`. Other colons are part of a name, as in `gemma3:27b`.
_LANGCHAIN_PROVIDERS = frozenset(
    """
    anthropic anthropic_bedrock azure_ai azure_openai baseten bedrock bedrock_converse
    bedrock_mantle_anthropic bedrock_mantle_openai cohere deepseek fireworks
    google_anthropic_vertex google_genai google_vertexai groq huggingface ibm langsmith litellm
    meta mistralai nvidia ollama openai openrouter perplexity together upstage xai
    """.split()  # noqa: SIM905 - easier to read than thirty quoted names
)


def read_llm(value: Any) -> Llm:
    """Read an object, that object as JSON text, or a name in a string. This never raises."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = decode(value)
        except RefusedError:
            return Llm(settings={"llm_used": value})
    if isinstance(value, str):
        return _from_name(value.strip())
    if isinstance(value, dict):
        return _from_object(value)
    return Llm() if value is None else Llm(settings={"llm_used": value})


def read_tier(value: Any) -> str | None:
    """The tier that served a call.

    LangChain joins the texts of a stream's chunks, as in `defaultdefault`. The last one counts.
    """
    tier = as_text(value)
    joined = _JOINED_TIERS.fullmatch(tier)
    return joined[1] if joined else tier or None


@lru_cache(maxsize=256)
def _from_name(name: str) -> Llm:
    """`provider:model`, `provider/model`, or a model alone."""
    provider, model = _split_at_colon(name)
    if not provider:
        before, slash, after = name.partition("/")
        if slash and ":" not in before:
            provider, model = before, after
    return Llm(provider or None, model or None)


def _from_object(stored: Json) -> Llm:
    settings = dict(stored)
    provider, model = _take(settings, _PROVIDER), _take(settings, _MODEL)
    if ":" in model:
        prefix, rest = _split_at_colon(model)
        if not provider or prefix.lower() == provider.lower():
            provider, model = provider or prefix, rest
    if _BEARS_ON_PRICE.isdisjoint(settings):
        return Llm(provider or None, model or None, settings)

    flat = dict(settings)
    for name in _NESTED:
        if isinstance(nested := settings.get(name), dict):
            flat |= {key: item for key, item in nested.items() if flat.get(key) is None}
    url = _take(flat, _URL)
    # Anthropic's fast mode is priced like a tier, and is asked for beside one.
    tier = "fast" if flat.get("speed") == "fast" else _take(flat, ("service_tier",))
    address = _address(url) if url else None
    return Llm(provider or None, model or None, settings, address, tier or None)


def _take(settings: Json, names: tuple[str, ...]) -> str:
    """Remove the first of these settings that has a value, and return it as text."""
    for name in names:
        if name in settings and (text := as_text(settings[name]).strip()):
            del settings[name]
            return text
    return ""


def _split_at_colon(name: str) -> tuple[str, str]:
    prefix, colon, rest = name.partition(":")
    if colon and prefix.strip().lower().replace("-", "_") in _LANGCHAIN_PROVIDERS:
        return prefix.strip(), rest.strip()
    return "", name


@lru_cache(maxsize=256)
def _address(url: str) -> str:
    """The host in a base URL. An unreadable URL still shows that the provider was not called."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return "unknown"
    return (parts.netloc.rpartition("@")[2].lower() or "unknown") + parts.path.rstrip("/")
