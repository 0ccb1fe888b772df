"""What a call cost, at the list price of its date. An unknown price is None, never zero."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from slowtui.store.base.ids import content_key


class ModelName(NamedTuple):
    """All about a model that bears on its price."""

    provider: str | None
    model: str | None
    base_url: str | None = None
    service_tier: str | None = None


class Billed(NamedTuple):
    """Cached and written tokens are part of `input`; reasoning is part of `output`."""

    input: int
    cached: int
    written: int
    output: int


@dataclass(frozen=True)
class Rate:
    """Dollars a million tokens. Cache reads and writes default to the input price."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def cost(self, tokens: Billed) -> float:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        fresh = tokens.input - tokens.cached - tokens.written
        cached = tokens.cached * read + tokens.written * write
        return (fresh * self.input + cached + tokens.output * self.output) / 1e6


@dataclass(frozen=True)
class Prices:
    own: Mapping[str, Rate] = field(default_factory=dict)
    """The user's rates by lower-case `provider/model`, which come before the list prices."""

    @cached_property
    def revision(self) -> str:
        from importlib.metadata import version

        listed = f"genai-prices {version('genai-prices')}"
        return f"{listed} + own prices {content_key(self.as_json())[:8]}" if self.own else listed

    def as_json(self) -> dict[str, dict[str, float | None]]:
        return {name: asdict(rate) for name, rate in self.own.items()}

    def cost(self, llm: ModelName, tokens: Billed, when: float | None) -> float | None:
        """`when` is in seconds since 1970."""
        if not llm.model:
            return None
        provider = (llm.provider or "").lower()
        model = llm.model.lower().removeprefix("models/").removeprefix(f"{provider}/")
        for name in ("/".join(filter(None, (provider, llm.model.lower()))), f"{provider}/{model}"):
            if name in self.own:
                return self.own[name].cost(tokens)
        # Without its provider, a local model would be billed as the API model of that name.
        if not provider or when is None:
            return None
        return _list_price(provider, model, tokens, when)


def _list_price(provider: str, model: str, tokens: Billed, when: float) -> float | None:
    from genai_prices import Usage, calc_price  # slow to import, and the first paint needs none

    usage = Usage(
        input_tokens=tokens.input,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.written,
        output_tokens=tokens.output,
    )
    try:
        utc = datetime.fromtimestamp(when, UTC)
        price = calc_price(usage, model, provider_id=provider, genai_request_timestamp=utc)
    except (LookupError, ValueError):
        return None
    # Some models are listed with no token price at all, which does not make them free.
    if not price.total_price and not model.endswith(":free"):
        return None
    return float(price.total_price)
