"""`--prices FILE`: a table for each "provider/model", and within it one for any service tier."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.tomlfile import read_toml
from slowtui.store.pricing.prices import Prices, own_key
from slowtui.store.pricing.rates import Rate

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
