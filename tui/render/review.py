"""A review, as the index, a task and `slowtui review` show it."""

from rich.text import Text

from slowtui.store.model.review import RATINGS, Review
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, joined


def rating(review: Review) -> Part:
    return "" if review.rating is None else (f"{review.rating}/{RATINGS[-1]}", styles.ACCENT)


def review_facts(review: Review) -> list[tuple[Part, Part]]:
    if review.is_empty:
        return []
    return [("rating", rating(review)), ("tags", ", ".join(review.tags)), ("note", review.note)]


def review_line(review: Review) -> Text:
    return joined([rating(review), ", ".join(review.tags), (review.note, "italic")])
