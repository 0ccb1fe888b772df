"""Nested JSON values as flat paths, for comparing and searching them."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from slowtui.store.base.jsontext import LongNumber, dumps
from slowtui.store.base.text import one_line


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Every scalar, and every empty list or object, with a path such as `a.b[0]`."""
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from leaves(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        for number, item in enumerate(value):
            yield from leaves(item, f"{path}[{number}]")
    else:
        yield path, value


def fields_by_path(stored: Any) -> Iterator[tuple[str, Any]]:
    """The same, with each path as it is shown, so that one with a line break can be typed."""
    return ((one_line(path), value) for path, value in leaves(stored, ""))


def same_value(one: Any, other: Any) -> bool:
    """Equality as JSON sees it: true is not 1, NaN is NaN, and every digit counts."""
    if type(one) is str:
        return bool(one == other)
    if isinstance(one, dict) and isinstance(other, dict):
        counterparts = map(other.get, one)
        return one.keys() == other.keys() and all(map(same_value, one.values(), counterparts))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, bool) != isinstance(other, bool):
        return False
    if isinstance(one, LongNumber) or isinstance(other, LongNumber):
        return _same_digits(dumps(one), dumps(other))
    return bool(one == other or (one != one and other != other))


def _same_digits(one: str, other: str) -> bool:
    try:
        return Decimal(one) == Decimal(other)
    except InvalidOperation:  # not a number, or one with an exponent of many digits
        return one == other
