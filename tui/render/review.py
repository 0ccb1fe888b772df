"""A review, as the index, a task and `slowtui review` show it."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.model.review import RATINGS, Review
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import BLANK, Part, facts, joined


def rating(review: Review) -> Part:
    return "" if review.rating is None else (f"{review.rating}/{RATINGS[-1]}", styles.ACCENT)


def review_facts(review: Review) -> list[tuple[Part, Part]]:
    if review.is_empty:
        return []
    return [("rating", rating(review)), ("tags", ", ".join(review.tags)), ("note", review.note)]


def review_lines(review: Review, width: int) -> Iterator[Text]:
    """The review with a gap below, to stand above what was reviewed."""
    if not review.is_empty:
        yield from facts(review_facts(review), width)
        yield BLANK


def review_line(review: Review) -> Text:
    return joined([rating(review), ", ".join(review.tags), (review.note, "italic")])
