"""Regular expressions that users type. One that takes too long is stopped, and so cannot hang."""

import math

import regex

from slowtui.store.base.errors import StoreError

_SECONDS = 2  # for one text
_MOST_REPEATS = 100_000


class PatternError(StoreError):
    """A user's regular expression is invalid, or too slow."""


class UserPattern:
    def __init__(self, text: str, *, ignore_case: bool = False) -> None:
        self.text = text
        # Compiling has no time limit, and writes each counted repeat out.
        counts = regex.findall(r"\{([0-9]{1,18})(?:,[0-9]*)?\}", text)
        if math.prod(max(int(count), 1) for count in counts) > _MOST_REPEATS:
            raise PatternError(f"The counts in “{text}” multiply to over {_MOST_REPEATS:,}.")
        try:
            self._compiled = regex.compile(text, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError) as error:
            raise PatternError(f"“{text}” is no regular expression: {error}.") from None

    def search(self, text: str) -> regex.Match[str] | None:
        try:
            return self._compiled.search(text, timeout=_SECONDS)
        except TimeoutError:
            raise self._too_slow() from None

    def find_all(self, text: str) -> list[regex.Match[str]]:
        try:
            return list(self._compiled.finditer(text, timeout=_SECONDS))
        except TimeoutError:
            raise self._too_slow() from None

    def _too_slow(self) -> PatternError:
        return PatternError(f"“{self.text}” took over {_SECONDS} s on one text. Simplify it.")
