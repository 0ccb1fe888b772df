"""What a query can use beyond SQLite's own functions.

SQLite hides what a function raises. Only REGEXP raises, and it notes why. Any other failure in
one of them is a Ctrl+C.
"""

import math
import re
import sqlite3
import statistics
from collections.abc import Callable
from datetime import UTC
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from slowtui.store.base.errors import StoreError
from slowtui.store.base.times import aware, parse_time

AGGREGATES_OF_NUMBERS = ("avg", "sum", "total", "median", "stdev")
ONLY_A_NUMBER = "_only_a_number"
"""The function that their arguments pass through, since SQLite itself takes 'N/A' for 0."""

_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*", re.A)
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")


def add_functions(
    database: sqlite3.Connection, passed_over: set[str], errors: list[StoreError]
) -> None:
    """`passed_over` gathers the texts that aggregates left out, and `errors` those of REGEXP."""
    database.create_function("regexp", 2, partial(_regexp, errors), deterministic=True)
    database.create_function(ONLY_A_NUMBER, 1, partial(_only_a_number, passed_over))
    database.create_function("sqrt", 1, _square_root)  # SQLite before 3.35 has none
    database.create_aggregate("median", 1, _Median)  # type: ignore[arg-type]
    database.create_aggregate("stdev", 1, _Deviation)  # type: ignore[arg-type]
    database.create_collation("by_number", _collation(_number_order))
    database.create_collation("by_time", _collation(_time_order))


def _as_number(value: Any) -> float | None:
    if not isinstance(value, str | bytes):
        return value  # type: ignore[no-any-return]
    if isinstance(value, bytes) or not _NUMBER.fullmatch(value):
        return None
    return int(value) if _WHOLE_NUMBER.fullmatch(value) else float(value)


def _only_a_number(passed_over: set[str], value: Any) -> float | None:
    number = _as_number(value)
    if number is None and value is not None:
        passed_over.add(str(value))
    return number


def _regexp(errors: list[StoreError], pattern: Any, text: Any) -> bool | None:
    if pattern is None or text is None:
        return None
    try:
        return _compiled(str(pattern))(str(text)) is not None
    except StoreError as error:
        errors.append(error)
        raise


@lru_cache(64)
def _compiled(pattern: str) -> Callable[[str], object]:
    from slowtui.store.base.patterns import (
        UserPattern,  # it takes 15 ms, and most queries have none
    )

    return UserPattern(pattern).search


def _square_root(value: Any) -> float | None:
    number = _as_number(value)
    return None if number is None or number < 0 else math.sqrt(number)


def _collation(order: Callable[[str], Any]) -> Callable[[str, str], int]:
    remembered = lru_cache(2**16)(order)

    def compare(one: str, other: str) -> int:
        first, second = remembered(one), remembered(other)
        return int(first > second) - int(first < second)

    return compare


def _number_order(text: str) -> tuple[int, Decimal | str]:
    """Numbers come before other text, as they do in SQLite."""
    return (0, Decimal(text)) if _NUMBER.fullmatch(text) else (1, text)


def _time_order(text: str) -> str:
    """Text that is no whole time, such as '2026-01', sorts before the times that begin with it."""
    time = parse_time(text)
    return aware(time).astimezone(UTC).isoformat() if time else text


class _Median:
    """Like SQLite's own aggregates, this and the next pass over nulls."""

    def __init__(self) -> None:
        self.values: list[float] = []

    def step(self, value: Any) -> None:
        if (number := _as_number(value)) is not None:
            self.values.append(number)

    def finalize(self) -> float | None:
        return statistics.median(self.values) if self.values else None


class _Deviation(_Median):
    """The standard deviation of a sample."""

    def finalize(self) -> float | None:
        is_defined = len(self.values) > 1 and all(map(math.isfinite, self.values))
        return statistics.stdev(self.values) if is_defined else None
