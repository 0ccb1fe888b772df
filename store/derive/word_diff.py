"""Two texts compared word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

# Scripts that are written without spaces are compared a character at a time.
_WORD = re.compile(
    r"\d+(?:[.,]\d+)+"  # 120,000 and 2.5 are one word each
    r"|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\w\u0300-\u036f\u0900-\u0dff]+|\S"
)
_SENTENCE = re.compile(r"[^.!?\n]*[.!?\n]+\s*|[^.!?\n]+")
_LONG_TEXT = 4_000  # characters
_MOST_PARTS = 3_000  # difflib is quadratic


class Piece(NamedTuple):
    change: Literal["same", "dropped", "added"]
    text: str


def diff_words(before: str, after: str) -> Iterator[Piece]:
    """The pieces that are not added make up `before`, and those not dropped make up `after`."""
    pieces = (piece for piece in _pieces(before, after) if piece.text)
    for change, neighbours in groupby(pieces, key=lambda piece: piece.change):
        yield Piece(change, "".join(piece.text for piece in neighbours))


def _pieces(before: str, after: str) -> Iterator[Piece]:
    """Long texts are first lined up by their sentences."""
    is_long = max(len(before), len(after)) > _LONG_TEXT
    passages = _stretches(before, after, _SENTENCE) if is_long else [(before, after, "")]
    for old, new, same_sentence in passages:
        for dropped, added, same_word in _stretches(old, new, _WORD):
            yield from _between_shared_spaces(dropped, added)
            yield Piece("same", same_word)
        yield Piece("same", same_sentence)


def _stretches(before: str, after: str, part: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each stretch is what comes before a shared part, in its old and new form, and that part."""
    old, new = list(part.finditer(before)), list(part.finditer(after))
    old_at = new_at = 0
    for in_old, in_new in _shared([found[0] for found in old], [found[0] for found in new]):
        one, other = old[in_old], new[in_new]
        yield before[old_at : one.start()], after[new_at : other.start()], one[0]
        old_at, new_at = one.end(), other.end()
    yield before[old_at:], after[new_at:], ""


def _shared(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The positions of the parts that correspond, in order.

    difflib's `autojunk` must stay on: without it, a model that repeats itself takes cubic time.
    It then finds no match in a text that only repeats, so equal ends are paired beforehand.
    """
    start = _alike_at_start(old, new)
    end = _alike_at_start(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    blocks = [(0, 0, start)]
    if start < min(old_end, new_end) and max(old_end, new_end) - start <= _MOST_PARTS:
        matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end])
        blocks += [(start + a, start + b, size) for a, b, size in matcher.get_matching_blocks()]
    for in_old, in_new, size in [*blocks, (old_end, new_end, end)]:
        yield from ((in_old + offset, in_new + offset) for offset in range(size))


def _alike_at_start(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))


def _between_shared_spaces(dropped: str, added: str) -> Iterator[Piece]:
    """The space on either side of a changed phrase is no part of the change."""
    start = min(_alike_at_start(dropped, added), len(dropped) - len(dropped.lstrip()))
    yield Piece("same", dropped[:start])
    dropped, added = dropped[start:], added[start:]
    end = min(_alike_at_start(dropped[::-1], added[::-1]), len(dropped) - len(dropped.rstrip()))
    yield Piece("dropped", dropped[: len(dropped) - end])
    yield Piece("added", added[: len(added) - end])
    yield Piece("same", dropped[len(dropped) - end :])
