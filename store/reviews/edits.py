"""A change to a review.

It names only what changes, so it can be applied to whatever someone else has saved meanwhile.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from slowtui.store.base.text import fold
from slowtui.store.model.review import Review

Typed = Literal["note", "tags"]


class Edit(NamedTuple):
    rating: int | None = None
    unrate: bool = False
    tag: Sequence[str] = ()
    untag: Sequence[str] = ()
    note: str | None = None
    """The new note. An empty one removes the note, and None leaves it."""
    note_seen: str | None = None
    """The note that the writer began from. One that has been saved since then is kept too."""

    @property
    def typed(self) -> Typed | None:
        """The part of a review that the user typed for this edit, if any."""
        if self.note is not None:
            return "note"
        return "tags" if self.tag or self.untag else None

    def apply(self, review: Review) -> Review:
        removed = set(map(fold, self.untag))
        kept = [tag for tag in review.tags if fold(tag) not in removed]
        return review._replace(
            rating=None if self.unrate else self.rating or review.rating,
            tags=parse_tags([*kept, *self.tag]),
            note=self._note_after(review.note),
        )

    def _note_after(self, saved: str) -> str:
        if self.note is None:
            return saved
        note = self.note.strip()
        if self.note_seen is None or saved in (self.note_seen, note):
            return note
        return f"{saved}\n{note}".strip()


def parse_tags(texts: Iterable[str]) -> tuple[str, ...]:
    """Commas separate tags. Of two that differ only in letter case, the first stays."""
    tags: dict[str, str] = {}
    for text in texts:
        for piece in text.split(","):
            if tag := " ".join(piece.split()):
                tags.setdefault(fold(tag), tag)
    return tuple(tags.values())
