"""What a person thought of a task. It is theirs, and no part of the task's source."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from slowtui.store.base.text import fold

RATINGS = range(1, 6)


class Review(NamedTuple):
    rating: int | None = None
    tags: tuple[str, ...] = ()
    note: str = ""
    updated_at: datetime | None = None

    @property
    def is_empty(self) -> bool:
        return self.rating is None and not self.tags and not self.note

    def has_tag(self, tag: str) -> bool:
        return fold(tag) in map(fold, self.tags)


NO_REVIEW = Review()


def first_review(reviews: Mapping[str, Review], ids: Sequence[str]) -> Review:
    """The review under the first id that has an entry, even an empty one."""
    return next((reviews[id_] for id_ in ids if id_ in reviews), NO_REVIEW)
