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


class KnownAs(NamedTuple):
    """The ids that a task's review may be stored under."""

    ids: Sequence[str]
    """The first that has an entry counts, even if that is empty."""
    former: Sequence[str] = ()
    """Ids of copies that were once listed apart. Their reviews are added to the task's."""

    def review_in(self, reviews: Mapping[str, Review]) -> Review:
        review = next((reviews[id_] for id_ in self.ids if id_ in reviews), NO_REVIEW)
        for other in (reviews[id_] for id_ in self.former if id_ in reviews):
            review = Review(
                review.rating or other.rating,
                (*review.tags, *(tag for tag in other.tags if not review.has_tag(tag))),
                "\n".join(dict.fromkeys(filter(None, [review.note, other.note]))),
                review.updated_at or other.updated_at,
            )
        return review
