"""Writing a runs folder, under one lock that the system releases if its holder dies.

A new task is put together in a hidden folder and moved into place whole. An existing one
has its files replaced one by one in the order of a run, so every state in between is valid.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from slowtui.store.backends.folder import files, index, task_files
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.formats.slow_thinker.index_entries import index_entry
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS, StoredTask

_LOCK_SECONDS = 120


class FolderWriter:
    def __init__(self, root: Path) -> None:
        if os.path.lexists(root / "task.json"):
            raise StoreError(f"{root} is one task's folder; write to the runs folder above it")
        if os.path.isfile(root):
            raise StoreError(
                f"{root} is a file. Give a folder, or a .toml file of database settings."
            )
        self._root = root
        self._entries: dict[str, tuple[str, str, Json]] = {}

    def get_shared(self, part: str, key: str) -> Json | None:
        path = task_files.shared_path(self._root, part, key)
        try:
            record: Json = files.read_json(path, dict)
        except FileNotFoundError:
            return None
        except RefusedError as error:
            raise RefusedError(f"{path}: {error}") from None
        return record

    def put_shared(self, part: str, key: str, record: Json) -> None:
        with self._locked():
            _write({task_files.shared_path(self._root, part, key): jsontext.encode(record)})

    def update(self, task_id: str, change: Callable[[StoredTask], StoredTask]) -> None:
        if files.plain_name(task_id).lower() in files.BESIDE_TASKS:
            raise RefusedError(f"{task_id!r} cannot be the name of a task's folder")
        with self._locked():
            key = self._folder_of(task_id)
            current = task_files.read_task(self._root, key) or StoredTask(key)
            addition = change(current)
            # Everything is encoded before anything is written, so a refusal leaves no trace.
            shared, own = self._shared_files(addition), self._own_files(current, addition)
            _write(shared)
            if current.task is None:
                self._create(key, own)
            else:
                _write({self._root / key / name: data for name, data in own.items()})
            self._note_entry(task_id, key)

    def flush(self) -> list[str]:
        if not self._entries:
            return []
        with self._locked():
            for task_id, (key, stamp, _) in list(self._entries.items()):
                if task_files.stamp(self._root, key) != stamp:  # another writer came between
                    self._note_entry(task_id, key)
            fresh = {task_id: entry for task_id, (_, _, entry) in self._entries.items()}
            notices = index.refresh(self._root, fresh)
            self._entries.clear()
        return notices

    def _folder_of(self, task_id: str) -> str:
        spelled = [name for name in (task_id, task_id.upper()) if (self._root / name).exists()]
        return spelled[0] if spelled else self._renamed.get(task_id, task_id)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """By task id, the folders that somebody has given another name."""
        names = (name for name in os.listdir(self._root) if not UUID.fullmatch(name))
        found = filter(None, (task_files.read_head_files(self._root, name) for name in names))
        return {
            normal_id(stored.task.get("task_id")): stored.key for stored in found if stored.task
        }

    def _note_entry(self, task_id: str, key: str) -> None:
        if stored := task_files.read_task(self._root, key):
            self._entries[task_id] = key, stored.stamp, index_entry(interpret(stored))

    def _shared_files(self, addition: StoredTask) -> dict[Path, bytes]:
        found = {}
        for part in SHARED_PARTS:
            for record in addition.records(part):
                key = normal_id((addition.task or record).get(ID_FIELDS[part]))
                path = task_files.shared_path(self._root, part, key)
                if not os.path.lexists(path):
                    found[path] = jsontext.encode(record)
        return found

    def _own_files(self, current: StoredTask, addition: StoredTask) -> dict[str, bytes]:
        values: dict[str, object] = {}
        for part in ("proposals", "votes"):
            if added := addition.records(part):
                values[f"{part}.json"] = current.records(part) + added
        if addition.plan is not None:
            values["plan.json"] = addition.plan
        for analysis in addition.analyses:
            name = f"analyses/{files.plain_name(as_text(analysis['analysis_id']))}.json"
            if os.path.lexists(self._root / current.key / name):
                raise RefusedError(f"{name} exists already, and holds another analysis")
            values[name] = analysis
        if addition.task is not None:
            values["task.json"] = addition.task
        return {name: jsontext.encode(value) for name, value in values.items()}

    def _create(self, key: str, own: dict[str, bytes]) -> None:
        folder, staging = self._root / key, self._root / files.WORK_FOLDER / "arriving"
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise RefusedError(f"{folder} is in the way, and is not a readable task")
        shutil.rmtree(staging, ignore_errors=True)  # left by a writer that was killed
        _write({staging / name: data for name, data in own.items()})
        staging.rename(folder)
        files.sync_folder(self._root)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            files.make_folder(self._root / files.WORK_FOLDER)
            with FileLock(self._root / files.WORK_FOLDER / "lock", _LOCK_SECONDS):
                yield
        except OSError as error:
            raise StoreError(f"Cannot write to {self._root}: {error.strerror or error}") from error


def _write(contents: dict[Path, bytes]) -> None:
    for path, data in contents.items():
        files.make_folder(path.parent)
        files.replace_file(path, data)
