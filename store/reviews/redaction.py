"""Taking a run's own label and models out of the texts in it.

A model may still describe itself in other words, or be known by its style.
"""

import re
from collections.abc import Mapping
from typing import Any

_MARK = "[hidden]"
_TELLING_KEY = re.compile(
    r"(?<![a-z])(model|llm|provider|label|config(uration)?|cost|price|usd|token)s?(?![a-z])"
)
# In raw JSON, a word may follow the letter of an escaped line break.
_WORD = r"(?:(?<![^\W_])|(?<=\\[nrt]))(?:{})(?![^\W_])"
_QUOTED = r"(?<=[\"'`“\u2018]){}(?=\\?[\"'`”’])"


class Redactor:
    def __init__(self, aliases: Mapping[str, str], label: str) -> None:
        """`aliases` gives what to say in place of each name of a model or an agent."""
        self._aliases = {name.lower(): alias for name, alias in aliases.items()}
        self._label = label = label.strip()
        # A gap where the prose says "budget" would spoil it, and give that label away as well.
        is_a_word = label.isalpha() or label.isdigit()
        names = [*aliases] if is_a_word else [*aliases, label]
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        patterns = [_WORD.format("|".join(map(re.escape, longest_first)) or "(?!)")]
        if is_a_word:
            patterns.append(_QUOTED.format(re.escape(label)))
        self._pattern = re.compile("|".join(patterns), re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._aliases.get(found[0].lower(), _MARK), text)

    def value(self, value: Any) -> Any:
        """Any JSON. What a key such as `model` or `cost_usd` holds is taken out whole."""
        if isinstance(value, dict):
            return {
                self.text(key): _MARK if _is_telling(key) else self.value(item)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if not isinstance(value, str):
            return value
        return _MARK if value and value == self._label else self.text(value)


def _is_telling(key: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower()
    return bool(_TELLING_KEY.search(words))
