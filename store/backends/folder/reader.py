"""Reading one runs folder. Its tasks are the folders in it that hold a `task.json`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.protocol import PAGE, pages
from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker.head import read_head, summary_of_entry
from slowtui.store.model.problem import Problem
from slowtui.store.model.summary import Summary

_FIRST_PAGE_BYTES, _PAGE_BYTES = 32 * 1024, 256 * 1024
_BETWEEN_ENTRIES = re.compile(rb'\}\s*,\s*(?=\{\s*"task_id")')


class RunsFolder:
    """One folder of Slow Thinker tasks. A task's key here is the name of its own folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def listing(self, folders: Callable[[], Iterable[str]]) -> Iterator[list[Summary]]:
        """The tasks among its folders: first those that the index has, and then the others.

        The first page does not wait for `folders`, which takes 10 ms to name 10,000.
        """
        has_index = os.path.exists(self.path / task_files.INDEX)
        slices = _index_from_the_end(self.path) if has_index else iter(())
        yield (first := _summaries(next(slices, []), self._has_folder))
        unlisted = set(folders()).difference(task.key for task in first)
        for entries in slices if unlisted else ():
            page = _summaries(entries, unlisted.__contains__)
            unlisted.difference_update(task.key for task in page)
            yield page
        for names in pages(sorted(unlisted), PAGE // 5):
            yield self.heads(filter(self.is_task, names))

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
        from slowtui.store.backends.folder import index, manifest  # the first paint needs neither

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

    def _has_folder(self, name: str) -> bool:
        path, is_own = f"{self.path}/{name}", "/" not in name and name not in ("", ".", "..")
        return is_own and (os.path.isdir(path) or os.path.islink(path))

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except OSError as error:
            raise StoreError(f"{self.path} cannot be read: {error.strerror}") from None


def _summaries(entries: list[Json], is_there: Callable[[str], bool]) -> list[Summary]:
    known = {entry["task_id"]: entry for entry in entries if is_there(entry["task_id"])}
    return [summary_of_entry(name, entry) for name, entry in known.items()]


def _index_from_the_end(root: Path) -> Iterator[list[Json]]:
    """The entries of `index.json` that are in our shape, the last appended first.

    Parsing a slice at a time paints 100,000 tasks as soon as 100, and never holds the GIL for
    long. A slice that does not parse ends it, and the tasks themselves are read for the rest.
    """
    with suppress(FileNotFoundError, RefusedError):
        data = files.read_bytes(root / task_files.INDEX)
        end, size = len(data), _FIRST_PAGE_BYTES
        while end:
            cut = end > size and _BETWEEN_ENTRIES.search(data, end - size, end)
            text = b"[" + data[cut.end() : end] if cut else data[:end]
            entries = jsontext.decode(text + b"]" if end < len(data) else text)
            yield list(filter(_is_ours, entries)) if isinstance(entries, list) else []
            end, size = cut.start() + 1 if cut else 0, _PAGE_BYTES


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and "prompt_name" in entry and type(entry.get("task_id")) is str
