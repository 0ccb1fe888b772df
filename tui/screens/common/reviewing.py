"""Rating and tagging the marked tasks or the one under the cursor, and annotating that one."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import fold, one_line, plural
from slowtui.store.model.identity import real_id
from slowtui.store.model.review import RATINGS, Review
from slowtui.store.reviews.file import Edit, Typed, parse_tags
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import ACCEPT, CANCEL, InputRequest
from slowtui.tui.kit.text import fit
from slowtui.tui.kit.view import Choice
from slowtui.tui.screens.common.page import Browser

_ENDS = {RATINGS[0]: "worst", RATINGS[-1]: "best"}
_LINE_BREAK = one_line("\n")
_TAGS_OFFERED = 12
_SHARE_FOR_A_NAME = 0.25  # of the input line


class Reviewing:
    def __init__(self, host: Browser, item: Item | None, marked: Collection[str]) -> None:
        """`marked` holds the ids of the marked tasks, if there are any."""
        self._host, self._book = host, host.store.reviews
        self._item, self._marked = item or Item(name="", text=str), marked
        self._task_ids = list(marked) or [self._item.task_id]

    def do_rate(self) -> None:
        if not self._can_save():
            return

        def rate(rating: int) -> None:
            onward = f"{self._host.keymap.key(Action.NEXT_UNRATED)} goes to the next unrated task."
            done = (
                f"Rated {self._count}: {rating}." if self._marked else f"Rated {rating}. {onward}"
            )
            self._save(Edit(rating=rating), self._task_ids, done)

        def unrate() -> None:
            done = f"Unrated {self._count}." if self._marked else "Unrated."
            self._save(Edit(unrate=True), self._task_ids, done)

        choices = [
            Choice(
                "■" * rating + "·" * (RATINGS[-1] - rating),
                partial(rate, rating),
                str(rating),
                _ENDS.get(rating, ""),
            )
            for rating in RATINGS
        ]
        # Enter alone must not clear the ratings of tasks that differ.
        ratings = [self._book.of(task_id).rating for task_id in self._task_ids]
        rating = next(filter(None, ratings), None)
        current = RATINGS.index(rating) if rating else len(choices)
        choices.append(Choice("No rating", unrate, "0"))
        self._host.choose(f"Rate {self._count if self._marked else self._name()}", choices, current)

    def do_tag(self) -> None:
        """It offers the tags that all the tasks have, and saves only what is changed in those.

        So a tag that only some have, or that someone else has just added, stays.
        """
        if not self._can_save():
            return
        reviews = list(map(self._book.of, self._task_ids))
        shared = _shared_tags(reviews)
        held = {fold(tag): tag for review in reviews for tag in review.tags}

        def save(typed: str) -> None:
            for task_id in self._task_ids:
                self._book.forget_unsaved(task_id, "tags")
            tags = parse_tags([typed])
            minus = [tag for tag in tags if tag[0] == "-" and fold(tag[1:]) in held]
            added = [tag for tag in tags if tag not in shared and tag not in minus]
            removed = [tag for tag in shared if tag not in tags]
            removed += [tag[1:] for tag in minus if tag not in shared]
            self._save(Edit(tag=added, untag=removed), self._task_ids, self._tagged(added, removed))

        if on_some := [tag for tag in held.values() if not all(r.has_tag(tag) for r in reviews)]:
            listed = ", ".join(on_some[:_TAGS_OFFERED])
            self._host.say(f"On only some: {listed}. Type -{on_some[0]} to remove it.", "dim")
        elif in_use := self._book.tags_in_use()[:_TAGS_OFFERED]:
            self._host.say(f"In use: {', '.join(in_use)}", "dim")
        offered = _shared_tags([self._with_unsaved(task_id, "tags") for task_id in self._task_ids])
        label = f"Tags of {self._count if self._marked else self._name()}"
        typed = one_line("".join(f"{tag}, " for tag in offered))
        self._host.ask(InputRequest(label, save, typed, hint="with commas between them"))

    def do_annotate(self) -> None:
        if not self._can_save():
            return
        if not (task_id := self._item.task_id):
            self._host.say("A note is for the task under the cursor, and there is none.")
            return
        seen = self._book.of(task_id).note

        def save(typed: str) -> None:
            self._book.forget_unsaved(task_id, "note")
            if typed != one_line(seen):
                edit = Edit(note=typed.replace(_LINE_BREAK, "\n"), note_seen=seen)
                self._save(edit, [task_id], "Noted." if typed.strip() else "The note is removed.")

        note = one_line(self._with_unsaved(task_id, "note").note)
        hint = f"{ACCEPT} saves, {CANCEL} cancels"
        self._host.ask(InputRequest(f"Note on {self._name()}", save, note, hint=hint))

    @property
    def _count(self) -> str:
        return plural(len(self._marked), "marked task")

    def _name(self) -> str:
        """The task's prompt, and the start of its id, which tells it from the prompt's repeats."""
        run, task = self._item.run, self._item.task and self._host.index.get(self._item.task)
        prompt = one_line(run.head.title if run else task.prompt_name if task else "")
        short = fit(prompt, int(self._host.columns * _SHARE_FOR_A_NAME)).plain.strip()
        return " · ".join(filter(None, (short, one_line(self._item.task_id[:8]))))

    def _tagged(self, added: Sequence[str], removed: Sequence[str]) -> str:
        changes = (("added", added), ("removed", removed))
        done = "; ".join(f"{verb} {', '.join(tags)}" for verb, tags in changes if tags)
        return f"Tags{f' of {self._count}' if self._marked else ''}: {done or 'no change'}."

    def _with_unsaved(self, task_id: str, typed: Typed) -> Review:
        """The review with what was typed earlier and could not be saved."""
        unsaved = self._book.unsaved.get((real_id(task_id), typed), Edit())
        return unsaved.apply(self._book.of(task_id))

    def _can_save(self) -> bool:
        """If not, the user is told why before typing anything."""
        try:
            self._book.require_writable()
        except StoreError as error:
            self._host.say(str(error), styles.BAD)
            return False
        return True

    def _save(self, edit: Edit, task_ids: Sequence[str], done: str) -> None:
        saving = asyncio.wrap_future(self._book.save(edit, task_ids))
        self._host.say(done)
        # Leaving the screen, or the app, stops only the waiting.
        self._host.spawn(saving, "save", lambda: asyncio.shield(saving))


def _shared_tags(reviews: Sequence[Review]) -> list[str]:
    return [tag for tag in reviews[0].tags if all(review.has_tag(tag) for review in reviews)]
