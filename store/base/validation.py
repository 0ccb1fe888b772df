"""What pydantic found wrong, in a sentence that does not echo the record."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

_MOST_NAMED = 3
_COMPLAINTS = {
    "missing": "is missing",
    "list_type": "should be a list",
    "tuple_type": "should be a list",
    "dict_type": "should be an object",
    "model_type": "should be an object",
    "string_type": "should be text",
}


def explain(error: ValidationError) -> str:
    details = error.errors(include_url=False, include_input=False)
    sentence = "; ".join(map(_explain_one, details[:_MOST_NAMED]))
    if len(details) > _MOST_NAMED:
        sentence += f" (and {len(details) - _MOST_NAMED} more)"
    return sentence


def _explain_one(detail: Mapping[str, Any]) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in detail["loc"])
    own_words = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{path.lstrip('.') or 'the record'} {_COMPLAINTS.get(detail['type'], own_words)}"
