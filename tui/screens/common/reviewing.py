"""Rating, tagging and annotating the task under the cursor, and finding the next one to rate."""

import asyncio
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import one_line
from slowtui.store.model.identity import blind_id, real_id
from slowtui.store.model.review import RATINGS, Review
from slowtui.store.reviews.file import Edit, Typed, parse_tags
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import ACCEPT, CANCEL, InputRequest
from slowtui.tui.kit.menu import Choice
from slowtui.tui.kit.text import fit
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.tasks import next_unrated as next_unrated

REVIEW_HINTS: list[Hint] = [
    (Action.RATE, "rate"),
    (Action.NEXT_UNRATED, "unrated"),
    (Action.TAG, "tag"),
    (Action.ANNOTATE, "note"),
]
_ENDS = {RATINGS[0]: "worst", RATINGS[-1]: "best"}
_LINE_BREAK = one_line("\n")
_TAGS_OFFERED = 12
_SHARE_FOR_A_NAME = 0.25  # of the prompt's line


class Reviewing:
    def __init__(self, host: Browser, item: Item) -> None:
        self._host, self._book = host, host.store.reviews
        self._item, self._task_id = item, item.task_id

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
        self._host.choose(f"Rate {self._name()}", [*choices, clear], current)

    def do_tag(self) -> None:
        if (review := self._editable()) is None:
            return

        def save(typed: str) -> None:
            # Only the difference is saved, so a tag that someone else has just added stays.
            self._book.forget_unsaved(self._task_id, "tags")
            tags = parse_tags([typed])
            added = [tag for tag in tags if tag not in review.tags]
            removed = [tag for tag in review.tags if tag not in tags]
            done = f"Tagged {', '.join(tags)}." if tags else "No tags."
            self._save(Edit(tag=added, untag=removed), done)

        if in_use := self._book.tags_in_use()[:_TAGS_OFFERED]:
            self._host.say(f"In use: {', '.join(in_use)}", "dim")
        typed = "".join(f"{tag}, " for tag in self._with_unsaved(review, "tags").tags)
        hint = "with commas between them"
        self._host.ask(InputRequest(f"Tags of {self._name()}", save, one_line(typed), hint=hint))

    def do_annotate(self) -> None:
        if (review := self._editable()) is None:
            return

        def save(typed: str) -> None:
            self._book.forget_unsaved(self._task_id, "note")
            if typed != one_line(review.note):
                edit = Edit(note=typed.replace(_LINE_BREAK, "\n"), note_seen=review.note)
                self._save(edit, "Noted." if typed.strip() else "The note is removed.")

        note = one_line(self._with_unsaved(review, "note").note)
        hint = f"{ACCEPT} saves, {CANCEL} cancels"
        self._host.ask(InputRequest(f"Note on {self._name()}", save, note, hint=hint))

    def _name(self) -> str:
        """The task's prompt, and the start of its id, which tells it from the prompt's repeats."""
        run, task = self._item.run, self._item.task and self._host.index.get(self._item.task)
        prompt = one_line(run.head.title if run else task.prompt_name if task else "")
        short = fit(prompt, int(self._host.columns * _SHARE_FOR_A_NAME)).plain.strip()
        return " · ".join(filter(None, (short, one_line(self._task_id[:8]))))

    def _with_unsaved(self, review: Review, typed: Typed) -> Review:
        """The review with what was typed earlier and could not be saved."""
        return self._book.unsaved.get((real_id(self._task_id), typed), Edit()).apply(review)

    def _editable(self) -> Review | None:
        """The review as it is now. If it cannot be saved, that is said before anything is typed."""
        try:
            self._book.require_writable()
        except StoreError as error:
            self._host.say(str(error), styles.BAD)
            return None
        return self._book.of(self._task_id)

    def _save(self, edit: Edit, done: str) -> None:
        saving = asyncio.wrap_future(self._book.save(self._task_id, edit))
        self._host.say(done)
        # Leaving the screen, or the app, stops only the waiting.
        self._host.spawn(saving, "save", lambda: asyncio.shield(saving))


def review_trouble(host: Browser) -> str:
    """Why reviews cannot be read or saved, if so, and how to get back what was typed."""
    book = host.store.reviews
    said = [str(book.read_error or book.save_error or "")]
    for task_id, typed in list(book.unsaved)[-1:]:
        key = host.keymap.key(Action.ANNOTATE if typed == "note" else Action.TAG)
        shown = blind_id(task_id) if host.store.is_blind else task_id
        said.insert(0, f"Not saved: press {key} on task {shown[:8]} to get the {typed} back.")
    return " ".join(said)
