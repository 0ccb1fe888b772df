"""What a search looks for: a phrase or a /pattern/, and the words that a match is sure to have."""

import re
from functools import lru_cache

from slowtui.store.base.needle import Needle
from slowtui.store.base.text import Matches, Span, fold

_MOST_ALTERNATIVES = 6  # a task's files are gone through once for each

# The parts of a pattern that are no letter, as far as they are understood here.
_ESCAPE_OR_SET = re.compile(r"\\[AbBdDsSwWZnt\W]|\[\^?+\]?+(?:[^\\\[\]]|\\[dDsSwWnt\W])*+\]")
_COUNT = re.compile(r"\{(?:[0-9]+|[0-9]*,[0-9]*)\}")
_GROUP = re.compile(r"\([^()]*\)")
_NOT_UNDERSTOOD = re.compile(r"[\\\[]|\{(?!\})|\((?:\*|\?(?![:=!]|<[=!]))")
_SURE_LETTERS = re.compile(r"(?:[A-Za-z](?![?*{]))+")


def is_pattern(typed: str) -> bool:
    return len(typed) > 2 and typed[0] == typed[-1] == "/"


class Phrase:
    """Letter case does not matter. A wrong pattern raises PatternError."""

    def __init__(self, text: str, *, as_pattern: bool) -> None:
        self._text, self._pattern = text, None
        if as_pattern:
            from slowtui.store.base.patterns import UserPattern  # `regex` takes 10 ms to import

            self._pattern = UserPattern(text, ignore_case=True)
        alternatives = _sure_words(text) if as_pattern else [text]
        self._words = [fold(alternative).split() for alternative in alternatives]
        self.word = max(self._words[0], key=len, default="") if len(alternatives) == 1 else ""
        """A folded text with a match has this in it."""
        needles = list(filter(None, map(Needle.of, alternatives)))
        self.needles = needles if len(needles) == len(alternatives) else []
        """Stored JSON that holds a match has one of them. If there are none, any may hold one."""

    @staticmethod
    @lru_cache(8)
    def of(typed: str) -> "Phrase":
        as_pattern = is_pattern(typed)
        return Phrase(typed[1:-1] if as_pattern else typed, as_pattern=as_pattern)

    def may_be_among(self, folded: str) -> bool:
        """It is given the folded words of some texts, in any order."""
        return any(all(word in folded for word in words) for words in self._words)

    def may_be_in_raw(self, text: str) -> bool:
        """A raw text's escapes count as the characters that they stand for."""
        data = text.encode(errors="surrogatepass")
        return not self.needles or any(needle.may_be_in(data) for needle in self.needles)

    def first_in(self, text: str, *, escapes: bool) -> Span | None:
        if self._pattern:
            found = self._pattern.search(text) if text else None
            return found.span() if found else None
        matches = Matches(text, self._text, escapes=escapes)
        return matches[0] if matches else None


def _sure_words(pattern: str) -> list[str]:
    """For each alternative of a valid pattern, the runs of letters that every match has.

    Groups, sets and whatever may be left out are passed over. A pattern with flags, fuzzy parts
    or other rare syntax gives no words at all.
    """
    plain = _COUNT.sub("{}", _ESCAPE_OR_SET.sub(".", pattern))
    if _NOT_UNDERSTOOD.search(plain):
        return [""]
    while _GROUP.search(plain):
        plain = _GROUP.sub(".", plain)
    words = [" ".join(_SURE_LETTERS.findall(each)) for each in plain.split("|")]
    return words if len(words) <= _MOST_ALTERNATIVES else [""]
