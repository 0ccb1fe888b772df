"""Rating, tagging and annotating the task under the cursor, and finding the next one to rate."""

import asyncio
from collections.abc import Sequence
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import one_line, plural
from slowtui.store.model.review import RATINGS, Review
from slowtui.store.model.summary import Summary, TaskRef
from slowtui.store.reviews.edits import Edit, parse_tags
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.prompt import ACCEPT, CANCEL, Question
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.host import Browser

REVIEW_HINTS: list[Hint] = [
    (Action.RATE, "rate"),
    (Action.NEXT_UNRATED, "unrated"),
    (Action.TAG, "tag"),
    (Action.ANNOTATE, "note"),
]
_ENDS = {RATINGS[0]: "worst", RATINGS[-1]: "best"}
_LINE_BREAK = one_line("\n")
_TAGS_OFFERED = 12


class Reviewing:
    def __init__(self, host: Browser, task_id: str) -> None:
        self._host, self._book, self._task_id = host, host.store.reviews, task_id

    def do_rate(self) -> None:
        if (review := self._editable()) is None:
            return
        onward = f"{self._host.keymap.key(Action.NEXT_UNRATED)} goes to the next unrated task."
        choices = [
            Choice(
                "■" * rating + "·" * (RATINGS[-1] - rating),
                partial(self._save, Edit(rating=rating), f"Rated {rating}. {onward}"),
                str(rating),
                _ENDS.get(rating, ""),
            )
            for rating in RATINGS
        ]
        clear = Choice("No rating", partial(self._save, Edit(unrate=True), "Unrated."), "0")
        current = RATINGS.index(review.rating) if review.rating else len(choices)
        self._host.choose("Rate this task", [*choices, clear], current)

    def do_tag(self) -> None:
        if (review := self._editable()) is None:
            return

        def save(typed: str) -> None:
            # Only the difference is saved, so a tag that someone else has just added stays.
            tags = parse_tags([typed])
            added = [tag for tag in tags if tag not in review.tags]
            removed = [tag for tag in review.tags if tag not in tags]
            done = f"Tagged {', '.join(tags)}." if tags else "No tags."
            self._save(Edit(tag=added, untag=removed), done)

        if in_use := self._book.tags_in_use()[:_TAGS_OFFERED]:
            self._host.say(f"In use: {', '.join(in_use)}", "dim")
        typed = "".join(f"{tag}, " for tag in review.tags)
        self._host.ask(Question("Tags", save, one_line(typed), hint="with commas between them"))

    def do_annotate(self) -> None:
        if (review := self._editable()) is None:
            return
        before = one_line(review.note)

        def save(typed: str) -> None:
            if typed != before:
                edit = Edit(note=typed.replace(_LINE_BREAK, "\n"), note_seen=review.note)
                self._save(edit, "Noted." if typed.strip() else "The note is removed.")

        self._host.ask(Question("Note", save, before, hint=f"{ACCEPT} saves, {CANCEL} cancels"))

    def _editable(self) -> Review | None:
        """The review as it is now. If it cannot be saved, that is said before anything is typed."""
        try:
            self._book.require_writable()
        except StoreError as error:
            self._host.say(str(error), styles.BAD)
            return None
        return self._book.of(self._task_id)

    def _save(self, edit: Edit, done: str) -> None:
        if self._editable() is None:
            return
        saving = asyncio.wrap_future(self._book.save(self._task_id, edit))
        self._host.say(done)
        # Leaving the screen, or the app, stops only the waiting.
        self._host.spawn(saving, "save", lambda: asyncio.shield(saving))


def next_unrated(host: Browser, tasks: Sequence[Summary], here: TaskRef | None) -> TaskRef | None:
    """The first after `here`, going round to the top. If there is none, this says why."""
    start = next((number + 1 for number, task in enumerate(tasks) if task.ref == here), 0)
    for task in (*tasks[start:], *tasks[:start]):
        if host.store.reviews.of(task.task_id).rating is None:
            if task.ref != here:
                return task.ref
            host.say("This is the only unrated task in the list.")
            return None
    host.say(f"Nothing is left to rate: the list has {plural(len(tasks), 'task')}.", styles.GOOD)
    return None
