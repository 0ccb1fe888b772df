"""The file of reviews, whose format docs/reviews.md describes, and the edits made to it.

A writer takes a lock, reads the file again, and replaces it whole. So a kill leaves the old file
or the new one, writers keep each other's changes, and a file that cannot be read is not replaced.
"""

import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import fold
from slowtui.store.base.times import parse_time
from slowtui.store.model.review import RATINGS, KnownAs, Review

FORMAT, VERSION = "slowtui-reviews", 1
LOCK_SECONDS = 20

Typed = Literal["note", "tags"]


class _Contents(NamedTuple):
    stored: Json
    """The whole file, so that keys which slowtui does not know are written back."""
    reviews: dict[str, Review]


class Edit(NamedTuple):
    """Only what changes in a review, so that it applies to whatever others have saved meanwhile."""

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


def as_json(review: Review) -> Json:
    return {
        "rating": review.rating,
        "tags": list(review.tags),
        "note": review.note or None,
        "updated_at": review.updated_at and review.updated_at.isoformat(),
    }


def read_reviews(path: Path) -> dict[str, Review]:
    """The reviews, by task id. A file that is not there yet has none."""
    return _read(path).reviews


def save_edit(
    path: Path, edit: Edit, tasks: Mapping[str, KnownAs], *, may_be_shared: bool = True
) -> None:
    """Apply one edit to all of the tasks, which are given by id, or else to none."""
    # filelock is slow to import, and most who read the reviews write none.
    from filelock import Timeout

    from slowtui.store.base.locks import locked

    place = Path(os.path.realpath(path))  # everyone's link to a shared file takes the same lock
    _read(path)  # so that no lock is left beside something that is not a file of reviews
    try:
        files.make_folder(place.parent, files.PRIVATE)
        withheld = _unshared(place) if may_be_shared else files.PRIVATE
        with locked(place.with_name(f".{place.name}.lock"), LOCK_SECONDS):
            if changed := _edited(_read(path), edit, tasks):
                if place.exists() and not os.access(place, os.W_OK):
                    raise RefusedError("it is read-only")
                files.replace_file(place, jsontext.encode(changed), withheld)
    except Timeout:
        cause = f"another writer has held it for {LOCK_SECONDS} seconds"
        raise StoreError(f"Cannot save the review in {path}: {cause}.") from None
    except (OSError, RefusedError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise StoreError(f"Cannot save the review in {path}: {cause}.") from None


def _unshared(place: Path) -> int:
    """The permission bits to withhold. A new file is only for those who may write in its folder."""
    if place.exists():
        return 0
    folder = place.parent.stat().st_mode
    if folder & stat.S_ISVTX:  # as in /tmp, where nobody can replace another's file
        return files.PRIVATE
    writers = {stat.S_IRWXG: stat.S_IWGRP, stat.S_IRWXO: stat.S_IWOTH}
    return sum(bits for bits, may_write in writers.items() if not folder & may_write)


def _edited(contents: _Contents, edit: Edit, tasks: Mapping[str, KnownAs]) -> Json | None:
    """What the file should hold after the edit, or None if the edit changes nothing.

    An entry under an id that comes after a task's own may be another's too, so it is left alone.
    One under a former id becomes part of the task's own.
    """
    entries = {normal_id(id_): entry for id_, entry in contents.stored["reviews"].items()}
    now, changed = datetime.now(UTC).replace(microsecond=0), False
    for task_id, known_as in tasks.items():
        before, ids = known_as.review_in(contents.reviews), known_as.ids
        if (after := edit.apply(before)) == before:
            continue
        key = next(id_ for id_ in ids if id_ in contents.reviews or id_ == task_id)
        known, changed = as_json(after._replace(updated_at=now)), True
        for former_id in known_as.former:
            entries[key] = entries.pop(former_id, {}) | entries.get(key, {})
        entries[key] = entries.get(key, {}) | known
        hides_another = any(id_ in entries for id_ in ids if id_ != key)
        if after.is_empty and entries[key] == known and not hides_another:
            del entries[key]
    return contents.stored | {"reviews": dict(sorted(entries.items()))} if changed else None


def _read(path: Path) -> _Contents:
    try:
        data = files.read_bytes(path)
        return _parse(jsontext.decode(data)) if data else _empty_file()
    except FileNotFoundError:
        return _empty_file()
    except RefusedError as error:
        advice = "It is left as it is: mend it, or name another file with --reviews."
        raise StoreError(f"Cannot read the reviews in {path}: {error}. {advice}") from None


def _empty_file() -> _Contents:
    return _Contents({"format": FORMAT, "version": VERSION, "reviews": {}}, {})


def _parse(stored: Any) -> _Contents:
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise RefusedError(f'it does not say "format": "{FORMAT}"')
    if (version := stored.get("version")) != VERSION or isinstance(version, bool):
        given = jsontext.pretty(version)[:20]
        raise RefusedError(f"its version is {given}, and this slowtui knows only {VERSION}")
    if not isinstance(stored.get("reviews"), dict):
        raise RefusedError('"reviews" should be an object, by task id')
    reviews: dict[str, Review] = {}
    for key, entry in stored["reviews"].items():
        if normal_id(key) in reviews:
            raise RefusedError(f"task {key[:40]} is given twice")
        reviews[normal_id(key)] = _review(entry, f"task {key[:40]}")
    return _Contents(stored, reviews)


def _review(entry: Any, task: str) -> Review:
    if not isinstance(entry, dict):
        raise RefusedError(f"the review of {task} should be an object")
    rating, tags, note = entry.get("rating"), entry.get("tags"), entry.get("note")
    if rating is not None and (rating not in RATINGS or isinstance(rating, bool)):
        raise RefusedError(f"the rating of {task} should be a whole number from 1 to 5")
    if tags is not None and not (isinstance(tags, list) and all(type(t) is str for t in tags)):
        raise RefusedError(f"the tags of {task} should be a list of texts")
    if not isinstance(note, str | None):
        raise RefusedError(f"the note of {task} should be a text")
    return Review(
        rating=None if rating is None else int(rating),
        tags=parse_tags(tags or ()),
        note=note or "",
        updated_at=parse_time(entry.get("updated_at")),
    )
