"""Regular expressions that users type. One that takes too long is stopped, and so cannot hang."""

import math
from collections.abc import Callable
from typing import TypeVar

import regex

from slowtui.store.base.errors import StoreError

T = TypeVar("T")

_SECONDS = 2  # for one text
_MOST_TIMEOUTS = 2
_MOST_REPEATS = 100_000


class PatternError(StoreError):
    """A user's regular expression is invalid, or too slow."""


class UserPattern:
    def __init__(self, text: str, *, ignore_case: bool = False) -> None:
        self.text = text
        self._timeouts = 0
        # Compiling has no time limit, and writes each counted repeat out.
        counts = regex.findall(r"\{([0-9]{1,18})(?:,[0-9]*)?\}", text)
        if math.prod(max(int(count), 1) for count in counts) > _MOST_REPEATS:
            raise PatternError(f"The counts in “{text}” multiply to over {_MOST_REPEATS:,}.")
        try:
            self._compiled = regex.compile(text, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError) as error:
            raise PatternError(f"“{text}” is no regular expression: {error}.") from None

    def search(self, text: str) -> regex.Match[str] | None:
        return self._in_time(lambda: self._compiled.search(text, timeout=_SECONDS))

    def find_all(self, text: str) -> list[regex.Match[str]]:
        return self._in_time(lambda: list(self._compiled.finditer(text, timeout=_SECONDS)))

    def _in_time(self, find: Callable[[], T]) -> T:
        """One that keeps running out of time is given up, or each task would take that long."""
        if self._timeouts < _MOST_TIMEOUTS:
            try:
                return find()
            except TimeoutError:
                self._timeouts += 1
        raise PatternError(f"“{self.text}” took over {_SECONDS} s on one text. Simplify it.")
