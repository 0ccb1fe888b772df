"""Reading `llm_used`, whose shape the reference leaves open."""

from typing import Any

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import as_text, decode
from slowtui.store.model.agent import Llm


def read_llm(value: Any) -> Llm:
    """From an object, that object as JSON text, or a `provider/model` string. Never raises."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = decode(value)
        except RefusedError:
            return Llm(settings={"llm_used": value})
    if isinstance(value, str):
        provider, slash, model = value.strip().partition("/")
        return Llm(provider or None, model or None) if slash else Llm(None, provider or None)
    if isinstance(value, dict):
        rest = {name: item for name, item in value.items() if name not in ("provider", "model")}
        provider, model = (as_text(value.get(name)).strip() for name in ("provider", "model"))
        return Llm(provider or None, model or None, rest)
    return Llm() if value is None else Llm(settings={"llm_used": value})
