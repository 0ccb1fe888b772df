"""A text with some stretches replaced, which knows where each of its places came from."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class Replacement(NamedTuple):
    start: int
    end: int
    replacement: str


class Edited:
    def __init__(self, original: str, edits: Iterable[Replacement] = ()) -> None:
        """`edits` must be in order, and must not overlap."""
        pieces: list[str] = []
        # The two texts are cut into pieces that correspond. These are where each piece starts.
        self._old, self._new = [0], [0]
        for start, end, replacement in edits:
            pieces += [original[self._old[-1] : start], replacement]
            moved = self._new[-1] + start - self._old[-1]
            self._old += [start, end]
            self._new += [moved, moved + len(replacement)]
        self.text = "".join([*pieces, original[self._old[-1] :]]) if pieces else original

    def forward(self, offset: int) -> int:
        """Where a place in the original is now: after anything that was inserted there."""
        return _across(offset, self._old, self._new)

    def back(self, offset: int) -> int:
        """Where a place was in the original."""
        return _across(offset, self._new, self._old)


def _across(offset: int, here: list[int], there: list[int]) -> int:
    """A place within an edit goes to the start of its other side."""
    piece = bisect_right(here, offset) - 1
    is_edit = piece % 2 == 1
    return there[piece] if is_edit else there[piece] + offset - here[piece]
