"""Two texts compared word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Scripts that are written without spaces are compared a character at a time.
_WORD = re.compile(
    r"\d+(?:[.,]\d+)+"  # 120,000 and 2.5 are one word each
    r"|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\w\u0300-\u036f\u0900-\u0dff]+|\s+|."
)
_SENTENCE = re.compile(r"[^.!?\n]*[.!?\n]+\s*|[^.!?\n]+")
_MOST_PARTS = 4_000  # difflib is quadratic


class Piece(NamedTuple):
    change: Literal["same", "dropped", "added"]
    text: str


def diff_words(before: str, after: str) -> Iterator[Piece]:
    """The pieces that are not added make up `before`, and those not dropped make up `after`.

    Long texts are first lined up by their sentences.
    """
    for old, new, same in _stretches(before, after, _SENTENCE, only_if_long=True):
        for dropped, added, kept in _stretches(old, new, _WORD):
            pieces = Piece("dropped", dropped), Piece("added", added), Piece("same", kept)
            yield from (piece for piece in pieces if piece.text)
        if same:
            yield Piece("same", same)


def _stretches(
    before: str, after: str, part: re.Pattern[str], *, only_if_long: bool = False
) -> Iterator[tuple[str, str, str]]:
    """Each stretch is what differs, in its old and new form, and then what is the same."""
    if before == after:
        yield "", "", before
        return
    old, new = part.findall(before), part.findall(after)
    is_short = max(len(before), len(after)) <= _MOST_PARTS
    if (only_if_long and is_short) or max(len(old), len(new)) > _MOST_PARTS:
        yield before, after, ""
        return
    old_at = new_at = 0
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    for old_start, new_start, size in matcher.get_matching_blocks():
        same = "".join(old[old_start : old_start + size])
        if not same.isspace():  # a lone space in common would only chop a changed phrase up
            yield "".join(old[old_at:old_start]), "".join(new[new_at:new_start]), same
            old_at, new_at = old_start + size, new_start + size
