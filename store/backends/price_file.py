"""`--prices FILE`: a table for each "provider/model", in dollars a million tokens."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from slowtui.store.backends.tomlfile import read_toml
from slowtui.store.base.errors import StoreError
from slowtui.store.derive.prices import Prices, Rate

_KEYS = [field.name for field in fields(Rate)]


def load_prices(path: Path | None) -> Prices:
    rates: dict[str, Rate] = {}
    for name, table in (read_toml(path) if path else {}).items():
        model = name.strip().lower()
        complaint = "is given twice" if model in rates else _complaint(name, table)
        if complaint:
            raise StoreError(f'{path}: ["{name}"] {complaint}')
        rates[model] = Rate(**{key: float(price) for key, price in table.items()})
    return Prices(rates)


def _complaint(name: str, table: Any) -> str | None:
    if not isinstance(table, dict) or "/" not in name:
        return 'should be a table named in quotes, such as ["openai/gpt-4.1"]'
    for key, price in table.items():
        if key not in _KEYS:
            return f"has the unknown key {key}; the keys are {', '.join(_KEYS)}"
        if type(price) not in (int, float) or not 0 <= price < 1e9:
            return f"{key} should be dollars a million tokens, as a number without quotes"
    return next((f"has no {key} price" for key in ("input", "output") if key not in table), None)
