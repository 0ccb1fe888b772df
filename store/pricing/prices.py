"""What a call cost, at the user's price or the list's. An unknown price is None, never zero."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import read_toml
from slowtui.store.base.ids import content_key
from slowtui.store.pricing.rates import Billed, Rate
from slowtui.store.pricing.vendors import find_listed, host_of, vendor_id

if TYPE_CHECKING:
    from slowtui.store.pricing.list_prices import ListPrices

_STANDARD_TIER = ("", "auto", "default", "on_demand", "standard", "standard_only")


class ModelName(NamedTuple):
    """All about a model that bears on its price."""

    provider: str | None
    model: str | None
    base_url: str | None = None
    service_tier: str | None = None


def own_key(name: str, tier: str | None = None) -> str:
    """How `Prices.own` names a `provider/model`, or one service tier of it."""
    name, tier = name.strip().lower(), _special(tier)
    return f"{name} ({tier})" if tier else name


@dataclass(frozen=True)
class Prices:
    own: Mapping[str, Rate] = field(default_factory=dict)
    """The user's rates by `own_key`, which come before the list prices."""
    _own_by_model: dict[ModelName, Rate | None] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @cached_property
    def revision(self) -> str:
        from importlib.metadata import version

        listed = f"genai-prices {version('genai-prices')}"
        return f"{listed} + own prices {content_key(self.as_json())[:8]}" if self.own else listed

    def as_json(self) -> dict[str, dict[str, float | None]]:
        return {name: asdict(rate) for name, rate in self.own.items()}

    def cost(self, llm: ModelName, tokens: Billed, when: float | None) -> float | None:
        rate = self.rate(llm, tokens, when)
        return rate.cost(tokens) if rate else None

    def rate(self, llm: ModelName, tokens: Billed, when: float | None) -> Rate | None:
        """`when` is in seconds since 1970."""
        if self.own and (rate := self.own_rate(llm)):
            return rate
        if when is None:
            return None
        listing = _listing(llm)
        return listing.rate(tokens, when) if listing else None

    def own_rate(self, llm: ModelName) -> Rate | None:
        if llm not in self._own_by_model:
            tiers = (llm.service_tier, None)
            keys = (own_key(name, tier) for name in _own_names(llm) for tier in tiers)
            self._own_by_model[llm] = next((self.own[k] for k in keys if k in self.own), None)
        return self._own_by_model[llm]


@lru_cache(maxsize=4096)
def _listing(llm: ModelName) -> "ListPrices | None":
    model = (llm.model or "").lower()
    found = find_listed(llm.provider, model, llm.base_url) if model else None
    if found is None:
        return None
    from slowtui.store.pricing.list_prices import ListPrices  # genai-prices is slow to import

    return ListPrices(*found, _special(llm.service_tier), free=model.endswith(":free"))


def _special(tier: str | None) -> str | None:
    """None for the standard tier, under any of its names."""
    tier = (tier or "").lower()
    return None if tier in _STANDARD_TIER else tier


def _own_names(llm: ModelName) -> Iterator[str]:
    """The names that the user may have given a model, the most exact first."""
    if not llm.model:
        return
    model, provider = llm.model.lower(), (llm.provider or "").lower()
    short = model.removeprefix("models/").removeprefix(f"{provider}/")
    for seller in _sellers(provider, model, llm.base_url):
        yield f"{seller}/{model}" if seller else model
        yield f"{seller}/{short}"


def _sellers(provider: str, model: str, address: str | None) -> Iterator[str]:
    """What may stand before the slash. It is lazy, as the later ones need the price list."""
    if address:
        yield address.partition("/")[0]
        yield host_of(address)
    else:
        yield provider
    vendor = vendor_id(provider, address)
    # A price for OpenAI's own gpt-4 is not one for a local server that answers to that name.
    if address and (vendor == vendor_id(provider, None) or not find_listed(provider, model)):
        yield provider
    if vendor:
        yield vendor


_KEYS = [field.name for field in fields(Rate)]


def load_prices(path: Path | None) -> Prices:
    rates: dict[str, Rate] = {}
    for name, entry in (read_toml(path) if path else {}).items():
        if not isinstance(entry, dict) or "/" not in name:
            example = '["openai/gpt-4.1"]'
            raise StoreError(
                f'{path}: ["{name}"] should be a table named in quotes, such as {example}'
            )
        for tier, table in _by_tier(entry):
            key = own_key(name, tier)
            if complaint := "is given twice" if key in rates else _complaint(table):
                heading = f'["{name}".{tier}]' if tier else f'["{name}"]'
                raise StoreError(f"{path}: {heading} {complaint}")
            rates[key] = Rate(**{kind: float(price) for kind, price in table.items()})
    return Prices(rates)


def _by_tier(entry: dict[str, Any]) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """A model that has only tiers keeps its list price on the standard one."""
    tiers = {key: value for key, value in entry.items() if isinstance(value, dict)}
    standard = {key: value for key, value in entry.items() if key not in tiers}
    if standard or not tiers:
        yield None, standard
    yield from tiers.items()


def _complaint(table: dict[str, Any]) -> str | None:
    for key, price in table.items():
        if key not in _KEYS:
            return f"has the unknown key {key}; the keys are {', '.join(_KEYS)}"
        if type(price) not in (int, float) or not 0 <= price < 1e9:
            unit = "a call" if key == "per_call" else "a million tokens"
            return f"{key} should be dollars {unit}, as a number without quotes"
    return next((f"has no {key} price" for key in ("input", "output") if key not in table), None)
