"""Reading a runs folder. Tasks are the folders that hold a `task.json`."""

import heapq
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from slowtui.store.backends.folder import files, index, manifest, task_files
from slowtui.store.backends.protocol import PAGE, Pulse, pages
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.formats.slow_thinker.rules import UUID, normal_id
from slowtui.store.formats.slow_thinker.stored import Problem, StoredTask
from slowtui.store.model.summary import Summary, from_index_entry, outline

_WATCHED_EMPTY_FOLDERS = 200


class FolderReader:
    batch = 1
    remote = False

    def __init__(self, folder: Path) -> None:
        """`folder` is a runs folder, or one task's folder within one."""
        self.folder: Path | None = folder
        self._only = folder.name if os.path.lexists(folder / "task.json") else None
        self._root = folder.parent if self._only else folder
        self._not_tasks_yet: list[str] = []

    def listing(self) -> Iterator[list[Summary]]:
        unlisted = set(self._names())
        for entries in () if self._only else index.pages_from_the_end(self._root):
            known = {entry["task_id"]: entry for entry in entries if entry["task_id"] in unlisted}
            unlisted.difference_update(known)
            yield [from_index_entry(key, entry) for key, entry in known.items()]
        for keys in pages(sorted(filter(self._is_task, unlisted)), PAGE // 5):
            yield self.outlines(keys)

    def keys(self) -> list[str]:
        names = sorted(self._names())
        keys = list(filter(self._is_task, names))
        others = set(names).difference(keys, files.SHARED_FOLDERS.values())
        paths = filter(os.path.isdir, (f"{self._root}/{name}" for name in others))
        self._not_tasks_yet = heapq.nlargest(_WATCHED_EMPTY_FOLDERS, paths, files.signature)
        return keys

    def outlines(self, keys: Sequence[str]) -> list[Summary]:
        glances = (task_files.glance_at_task(self._root, key) for key in keys)
        return [outline(stored) for stored in glances if stored]

    def read(self, keys: Sequence[str], *, raw: bool = True) -> list[StoredTask]:
        return list(filter(None, (task_files.read_task(self._root, key) for key in keys)))

    def poll(self, keys: Sequence[str]) -> Pulse:
        # A writer makes a task's folder first, and its task.json leaves the root's time alone.
        signatures = [files.signature(path) for path in (str(self._root), *self._not_tasks_yet)]
        if len(signatures[0]) == 1:
            raise StoreError(f"{self._root} cannot be read: {os.strerror(signatures[0][0])}")
        # Two changes within one tick of the file system's clock look like one.
        now = time.time_ns()
        settling = any(0 <= now - signature[0] < 2e9 for signature in signatures)
        stamps = {key: task_files.stamp(self._root, key) for key in keys}
        return Pulse(repr((signatures, settling)), stamps)

    def audit(self, summaries: Sequence[Summary]) -> list[Problem]:
        if self._only:
            return []
        return [
            *manifest.verify(self._root),
            *self._audit_unused_shared(summaries),
            *self._audit_other_folders({task.key for task in summaries}),
            *index.audit(self._root, summaries),
        ]

    def _audit_unused_shared(self, summaries: Sequence[Summary]) -> Iterator[Problem]:
        for part, folder in files.SHARED_FOLDERS.items():
            used = {getattr(task, f"{part}_key") for task in summaries}
            try:
                names = files.json_names(self._root / folder)
            except RefusedError as error:
                yield Problem("damage", f"{folder}/", str(error))
                continue
            for name in names:
                try:
                    if normal_id(name.removesuffix(".json")) not in used:
                        files.read_json(self._root / folder / name, dict)
                except (RefusedError, FileNotFoundError) as error:
                    yield Problem("damage", f"{folder}/{name}", str(error))

    def _audit_other_folders(self, keys: set[str]) -> Iterator[Problem]:
        for name in sorted(set(self._names()) - keys):
            if os.path.exists(f"{self._root}/{name}/proposals.json") and not self._is_task(name):
                yield Problem(
                    "note", f"{name}/", "has proposals but no task.json, so is not listed"
                )

    def _names(self) -> list[str]:
        try:
            return [self._only] if self._only else os.listdir(self._root)
        except OSError as error:
            raise StoreError(f"{self._root} cannot be read: {error.strerror}") from None

    def _is_task(self, name: str) -> bool:
        """A folder that cannot be entered may hold a task, and listing it shows the user why."""
        try:
            os.lstat(f"{self._root}/{name}/task.json")
        except PermissionError:
            return name[0] != "." and name not in ("lost+found", *files.SHARED_FOLDERS.values())
        except OSError:
            return bool(UUID.fullmatch(name)) and task_files.is_broken_link(self._root, name)
        return True
