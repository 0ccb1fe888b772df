"""A quick test that rules out a task for a search, without decoding its JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice

from pydantic_core import SchemaValidator, ValidationError, core_schema

from slowtui.store.base.text import ASCII, encodable, fold, unescape

_ESCAPE = re.compile(rb"\\u([0-9a-fA-F]{4})")
# A string may hold JSON of its own, whose escapes have more backslashes in the file.
_PAIR = re.compile(rb"\\u((?i:d[89ab][0-9a-f]{2}\\+ud[c-f][0-9a-f]{2}))")
_MOST_NESTED = 4
_ENOUGH_LETTERS = 100
_BYTES_A_WORD = 200
"""Decoding about this much JSON takes as long as a close look at one word of it does."""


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
        """False only if no string in the JSON has the letters, once it is decoded and folded.

        Unless they stand there as they are, a match needs a character that is escaped or is not
        ASCII. So only the words with such a character are decoded and folded.
        """
        if not json.detect_encoding(json_bytes).startswith("utf-8"):
            return True
        if _may_stand_in(json_bytes, self.letters):
            return True
        others = dict(_other_characters(json_bytes))
        # An escaped backslash may begin an escape within a raw exchange, which is not seen here.
        if "\\" in others.values():
            return True
        spellings = [spelling for spelling, other in others.items() if self.may_draw_on(other)]
        if not spellings:
            return False
        most = len(json_bytes) // _BYTES_A_WORD + 20
        words = list(islice(_words_with(spellings, json_bytes), most))
        if len(words) == most:
            return True
        return self._is_in(b" ".join({json_bytes[word] for word in words}).decode(errors="replace"))

    def may_draw_on(self, characters: str) -> bool:
        """Whether these characters, once folded, could take part in a match of the letters."""
        return _overlaps(self.letters, characters)

    def _is_in(self, text: str) -> bool:
        for _ in range(_MOST_NESTED):
            if self.letters in fold(text):
                return True
            text, before = encodable(unescape(text)), text  # which joins halves of a pair
            if text == before:
                return False
        return True


def _may_stand_in(data: bytes, letters: str) -> bool:
    """False if the bytes are UTF-8, and lack the letters in any case."""
    try:
        _text_with(letters).validate_python(data)
    except ValidationError as error:
        return error.errors(include_input=False)[0]["type"] != "string_pattern_mismatch"
    return True


@lru_cache(64)
def _text_with(letters: str) -> SchemaValidator:
    """pydantic's patterns run in Rust, six times as fast as lowering the bytes to find a word."""
    return SchemaValidator(core_schema.str_schema(pattern=f"(?i){letters[:_ENOUGH_LETTERS]}"))


def _other_characters(data: bytes) -> Iterator[tuple[bytes, str]]:
    """Each character that is escaped or is not ASCII, after the bytes that spell it."""
    if not data.isascii():
        for character in set(data.translate(None, ASCII).decode()):
            yield character.encode(), character
    escapes = set(_ESCAPE.findall(data))
    if any(digits.startswith((b"d", b"D")) for digits in escapes):
        escapes.update(_PAIR.findall(data))
    for digits in escapes:
        yield b"\\u" + digits, _escaped(digits)


def _words_with(spellings: Iterable[bytes], data: bytes) -> Iterator[slice]:
    """A word ends only at a space, which is in no escape and no run of letters."""
    for spelling in spellings:
        end = 0
        while (found := data.find(spelling, end)) >= 0:
            end = data.find(b" ", found) + 1 or len(data)
            yield slice(data.rfind(b" ", 0, found) + 1, end)


@lru_cache(65536)
def _overlaps(letters: str, characters: str) -> bool:
    folded = fold(characters)
    if folded in letters or letters in folded:
        return True
    cuts = range(1, len(folded))
    return any(letters.startswith(folded[cut:]) or letters.endswith(folded[:cut]) for cut in cuts)


@lru_cache(65536)
def _escaped(digits: bytes) -> str:
    units = bytes.fromhex(digits.translate(None, b"\\uU").decode())
    return units.decode("utf-16-be", "surrogatepass")
