"""Reading one runs folder. Its tasks are the folders in it that hold a `task.json`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from slowtui.store.backends.folder import index, manifest, task_files
from slowtui.store.backends.protocol import PAGE, pages
from slowtui.store.base import files
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.formats.slow_thinker.head import read_head, summary_of_entry
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary


class RunsFolder:
    """One folder of Slow Thinker tasks. A task's key here is the name of its own folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def listing(self, names: Iterable[str]) -> Iterator[list[Summary]]:
        """The tasks among `names`: first those that the index has, and then the others."""
        unlisted = set(names)
        for entries in index.pages_from_the_end(self.path) if unlisted else ():
            known = {entry["task_id"]: entry for entry in entries if entry["task_id"] in unlisted}
            unlisted.difference_update(known)
            yield [summary_of_entry(name, entry) for name, entry in known.items()]
        for page in pages(sorted(unlisted), PAGE // 5):
            yield self.heads(filter(self.is_task, page))

    def task_names(self) -> list[str]:
        return sorted(filter(self.is_task, self._names()))

    def is_task(self, name: str) -> bool:
        """Whether the folder holds a task. One that cannot be entered counts, so it is reported."""
        try:
            os.lstat(f"{self.path}/{name}/task.json")
        except PermissionError:
            beside_shared = os.path.isdir(self.path / task_files.SHARED_FOLDERS["prompt"])
            plain = name[0] != "." and name not in ("lost+found", *task_files.BESIDE_TASKS)
            return plain and (beside_shared or bool(UUID.fullmatch(name)))
        except OSError:
            return bool(UUID.fullmatch(name)) and task_files.is_broken_link(self.path, name)
        return True

    def heads(self, names: Iterable[str]) -> list[Summary]:
        found = (task_files.read_head_files(self.path, name) for name in names)
        return [Summary.of_head(stored.key, read_head(stored)) for stored in found if stored]

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        return [
            *manifest.verify(self.path),
            *self._audit_unused_shared(summaries),
            *self._audit_other_folders({task.key for task in summaries}),
            *index.audit(self.path, summaries),
        ]

    def _audit_unused_shared(self, summaries: Sequence[Summary]) -> Iterator[Problem]:
        for part, folder in task_files.SHARED_FOLDERS.items():
            used = {getattr(task, f"{part}_key") for task in summaries}
            try:
                names = files.json_names(self.path / folder)
            except RefusedError as error:
                yield Problem("damage", f"{folder}/", str(error))
                continue
            for name in names:
                try:
                    if normal_id(name.removesuffix(".json")) not in used:
                        files.read_json(self.path / folder / name, dict)
                except (RefusedError, FileNotFoundError) as error:
                    yield Problem("damage", f"{folder}/{name}", str(error))

    def _audit_other_folders(self, tasks: set[str]) -> Iterator[Problem]:
        for name in sorted(set(self._names()) - tasks):
            if os.path.exists(f"{self.path}/{name}/proposals.json") and not self.is_task(name):
                message = "has proposals but no task.json, so is not listed"
                yield Problem("note", f"{name}/", message)

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except OSError as error:
            raise StoreError(f"{self.path} cannot be read: {error.strerror}") from None
