"""All the reviews of one file, in memory: what is saved, with what is being saved on top."""

from __future__ import annotations

import errno
import os
import threading
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from slowtui.store.base.errors import StoreError
from slowtui.store.base.files import signature
from slowtui.store.model.identity import real_id
from slowtui.store.model.review import NO_REVIEW, KnownAs, Review
from slowtui.store.model.summary import Summary

if TYPE_CHECKING:
    from slowtui.store.reviews.file import Edit, Typed

VARIABLE = "SLOWTUI_REVIEWS"
_NO_FILE = (errno.ENOENT,)


class ReviewBook:
    """It holds nothing until `refresh`, and writes nothing until `save`.

    Only `refresh`, `require_readable` and `finish` wait for a disk, so screens may call the rest.
    The file's module is imported once there is a file, which spares every start 1 to 2 ms.
    """

    def __init__(self, named: Path | None, is_in_a_source: Callable[[Path], bool]) -> None:
        name = named or os.environ.get(VARIABLE)
        self.named = Path(os.path.expanduser(name)) if name else None
        """The file that the user chose in place of the one in their data folder."""
        self.revision = 0
        """Goes up whenever a review changes, or an error comes or goes."""
        self.read_error: StoreError | None = None
        self.save_error: StoreError | None = None
        """Why an edit was not saved. It stays for as long as anything is `unsaved`."""
        self.unsaved: dict[tuple[str, Typed], Edit] = {}
        """The notes and tags that could not be saved, by task id, to be offered again."""
        self.edited: list[str] = []
        """The id of the task of each edit so far, as it was shown."""
        self._is_in_a_source = is_in_a_source
        self._saved: dict[str, Review] = {}
        self._tasks: dict[str, Summary] = {}
        self._pending: list[tuple[set[str], Edit]] = []
        self._signature: tuple[int, ...] = _NO_FILE
        self._misplaced = False
        self._lock = threading.Lock()
        # One thread keeps the edits in order, and Python waits for it before it exits.
        self._writer = ThreadPoolExecutor(1)

    @cached_property
    def path(self) -> Path | None:
        """None if no file is named and the user has no home folder."""
        if self.named:
            return self.named
        from platformdirs import user_data_path

        try:
            folder = user_data_path("slowtui")
        except RuntimeError:
            return None
        return folder / "reviews.json" if folder.is_absolute() else None

    def of(self, task_id: str) -> Review:
        task_id = real_id(task_id)
        # An edit leaves `_pending` only once it is in `_saved`, so they are read in this order.
        pending = self._pending.copy()
        review = self._known_as(task_id).review_in(self._saved) if self._saved else NO_REVIEW
        for edited, edit in pending:
            if task_id in edited:
                review = edit.apply(review)
        return review

    def attach(self, task: Summary) -> Summary:
        """Give an unblinded task its review, and remember which other ids it is known by."""
        self._tasks[task.task_id] = task
        task.review = self.of(task.task_id)
        return task

    def tags_in_use(self) -> list[str]:
        """The commonest first."""
        counts = Counter(tag for review in self._saved.values() for tag in review.tags)
        return [tag for tag, _ in counts.most_common()]

    def refresh(self) -> None:
        """Read the file if it has changed. If it has become unreadable, what was read stays."""
        with self._lock:
            self._misplaced = bool(self.named and self._is_in_a_source(self.named))
            if self.path is None or (now := signature(self.path)) == self._signature:
                return
            from slowtui.store.reviews.file import read_reviews

            self._signature = now
            try:
                self._saved, self.read_error = read_reviews(self.path), None
            except StoreError as error:
                self.read_error = error
            self.revision += 1

    def require_readable(self) -> None:
        """An answer that rests on reviews must not take a damaged file for an empty one."""
        self.refresh()
        if self.read_error:
            raise self.read_error

    def require_writable(self) -> Path:
        """Raises if the last `refresh` showed that an edit could not be saved."""
        if self.path is None:
            raise StoreError("There is no home folder for reviews. Name a file with --reviews.")
        if self._misplaced:
            raise StoreError(f"{self.named} is in a source. Keep reviews in a file outside it.")
        if self.read_error:
            raise self.read_error
        return self.path

    def save(self, edit: Edit, task_ids: Collection[str]) -> Future[None]:
        """The edit shows at once. It is on disk when the future is done, or else taken back."""
        self.edited += task_ids
        real_ids = set(map(real_id, task_ids))
        self._pending.append((real_ids, edit))
        self.revision += 1
        return self._writer.submit(self._write, edit, sorted(real_ids))

    def forget_unsaved(self, task_id: str, typed: Typed) -> None:
        if self.unsaved.pop((real_id(task_id), typed), None) and not self.unsaved:
            self.save_error = None

    def finish(self) -> None:
        """Wait for the edits that are being saved. Raises, with what was typed, if any was not."""
        self._writer.shutdown()
        if self.save_error:
            lost = (
                f"Not saved, the {typed} of {task_id[:8]}: {edit.note or ', '.join(edit.tag)}"
                for (task_id, typed), edit in self.unsaved.items()
                if edit.note or edit.tag
            )
            raise StoreError("\n".join([str(self.save_error), *lost]))

    def _known_as(self, task_id: str) -> KnownAs:
        """Where a task's review may be. An id that fewer other tasks can have comes first."""
        if (task := self._tasks.get(task_id)) is None:
            return KnownAs([task_id])
        ids = [*reversed(task.own_ids), task_id]
        if task.shared_id:  # what is stored under its other ids may be its twin's too
            return KnownAs([*ids, *task.other_ids, task.shared_id])
        return KnownAs(ids, task.other_ids)

    def _write(self, edit: Edit, task_ids: list[str]) -> None:
        from slowtui.store.reviews.file import save_edit

        typed = [(task_id, edit.typed) for task_id in task_ids] if edit.typed else []
        try:
            self.refresh()
            path = self.require_writable()
            may_be_shared = bool(self.named) or os.path.islink(path)
            tasks = {task_id: self._known_as(task_id) for task_id in task_ids}
            save_edit(path, edit, tasks, may_be_shared=may_be_shared)
            for key in typed:
                self.unsaved.pop(key, None)
            if not self.unsaved:
                self.save_error = None
        except StoreError as error:
            self.unsaved |= dict.fromkeys(typed, edit)
            self.save_error = error
            raise
        finally:
            self.refresh()
            del self._pending[0]
            self.revision += 1
