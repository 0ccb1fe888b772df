"""A quick test that rules out a task for a search, without decoding its JSON."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from slowtui.store.base.text import fold

_ASCII = bytes(range(128))
# A raw exchange may hold JSON of its own, whose escapes have two backslashes in the file.
_ESCAPE = re.compile(rb"\\u(d[89ab][0-9a-f]{2}\\{1,2}ud[c-f][0-9a-f]{2}|[0-9a-f]{4})")


@dataclass(frozen=True)
class Needle:
    """A run of letters from a folded phrase. A text that holds the phrase holds this too."""

    letters: str

    @staticmethod
    def of(phrase: str) -> "Needle | None":
        """The longest run, if there is one that no number can be written with."""
        runs = ("".join(run) for is_letter, run in groupby(fold(phrase), str.isalpha) if is_letter)
        letters = max(runs, key=len, default="")
        return None if letters == "e" or letters in "infinity" else Needle(letters)

    def may_be_in(self, json_bytes: bytes) -> bool:
        """False only if no string in the JSON has the letters, once it is decoded and folded."""
        if json.detect_encoding(json_bytes) not in ("utf-8", "utf-8-sig"):
            return True
        lowered = json_bytes.lower()
        if self.letters.encode() in lowered:
            return True
        others = (
            set()
            if lowered.isascii()
            else set(lowered.translate(None, _ASCII).decode(errors="replace"))
        )
        others.update(map(_unescape, set(_ESCAPE.findall(lowered))))
        # An escaped backslash may begin an escape within a raw exchange, which is not seen here.
        return "\\" in others or any(map(self.may_draw_on, others))

    def may_draw_on(self, characters: str) -> bool:
        """Whether these characters, once folded, could take part in a match of the letters."""
        return _overlaps(self.letters, characters)


@lru_cache(65536)
def _overlaps(letters: str, characters: str) -> bool:
    folded = fold(characters)
    if folded in letters or letters in folded:
        return True
    cuts = range(1, len(folded))
    return any(letters.startswith(folded[cut:]) or letters.endswith(folded[:cut]) for cut in cuts)


@lru_cache(65536)
def _unescape(digits: bytes) -> str:
    text: str = json.loads(b'"\\u%s"' % digits.replace(b"\\\\", b"\\"))
    return text
