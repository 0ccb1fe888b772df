"""Names that are shortened where they are alike, so that what tells them apart stays."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.text import one_line
from slowtui.tui.kit.text import Part, clip, fit, line

_WORD = re.compile(r"[^\s_/,:+-]+[\s_/,:+-]*|[\s_/,:+-]+")
_MOST_WORDS = 60
_SHORTEST_PIECE = 3

Piece = tuple[int, int]
"""The start and end of a part of a name that is kept."""


class Names:
    """The names of one column. A word is telling if another name has a different one there."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def fit(self, name: Part, width: int) -> Text:
        """Exactly `width` cells, with … for what is left out."""
        text = line(clip(name) if isinstance(name, str) else name)
        if text.cell_len <= width:
            return fit(text, width)
        plain, parts, shown = text.plain, [], 0
        for start, end in self._pieces(plain, width):
            parts += ["…" if start > shown else "", text[start:end]]
            shown = end
        return fit(line(*parts, "…" if shown < len(plain) else ""), width)

    @cached_property
    def _followers(self) -> dict[str, set[str]]:
        """By the start of a name, the words that can come next. The end of a name counts as one."""
        followers = defaultdict(set)
        for name in (one_line(clip(name)) for name in self._names):
            for start, end in _words(name):
                followers[name[:start]].add(name[start:end])
            followers[name].add("")
        return followers

    def _pieces(self, name: str, width: int) -> list[Piece]:
        """The telling words, and then as much of the rest as there is room for, from the start."""
        words = _words(name)
        telling = [w for w in words if len(self._followers.get(name[: w[0]], ())) > 1] or words[:1]
        pieces = [self._from_difference(name, word, width) for word in telling]
        while _size(name, pieces) > width:
            start, end = longest = max(pieces, key=lambda piece: piece[1] - piece[0])
            if end - start > _SHORTEST_PIECE:
                pieces[pieces.index(longest)] = start, end - 1
            elif len(pieces) > 1:  # the last one sets it apart from its nearest neighbour
                del pieces[-2]
            else:
                return pieces

        kept = {position for start, end in pieces for position in range(start, end)}
        for position in range(len(name)):
            if _size(name, _stretches(kept | {position})) > width:
                break
            kept.add(position)
        return _stretches(kept)

    def _from_difference(self, name: str, word: Piece, width: int) -> Piece:
        """A long word is kept from just before the point at which it differs."""
        start, end = word
        own = name[start:end]
        if cell_len(own) <= width // 2:
            return word
        rivals = self._followers.get(name[:start], set()) - {own}
        alike = max((_common_start(own, rival) for rival in rivals), default=0)
        return start + max(alike - 1, 0), min(end, start + alike + width)


def _words(name: str) -> list[Piece]:
    words = [found.span() for found in _WORD.finditer(name)]
    if len(words) > _MOST_WORDS:
        words[_MOST_WORDS - 1 :] = [(words[_MOST_WORDS - 1][0], len(name))]
    return words


def _common_start(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _stretches(positions: set[int]) -> list[Piece]:
    starts = sorted(position for position in positions if position - 1 not in positions)
    ends = sorted(position + 1 for position in positions if position + 1 not in positions)
    return list(zip(starts, ends, strict=True))


def _size(name: str, pieces: list[Piece]) -> int:
    """The cells that the pieces take, with an ellipsis for each gap."""
    size = shown = 0
    for start, end in pieces:
        size += cell_len(name[start:end]) + (start > shown)
        shown = end
    return size + (shown < len(name))
