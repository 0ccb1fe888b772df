"""Writing a runs folder, under one lock that is released if its holder dies.

A new task is put together in a hidden folder and moved into place whole. An existing one
has its files replaced one by one in the order of a run, so every state in between is valid.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, reduce
from itertools import count
from operator import and_, or_
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from slowtui.store.backends.folder import index, task_files
from slowtui.store.backends.folder.encoded import File, TaskFiles, changed_files
from slowtui.store.backends.protocol import Conclude, Encoder, Update, Writer
from slowtui.store.backends.waiting import announced, read_settled_task
from slowtui.store.base import files, jsontext
from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json
from slowtui.store.base.locks import locked
from slowtui.store.formats.slow_thinker.head import index_entry
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import SHARED_PARTS, StoredTask

_SYNCS_AT_ONCE = 8  # a file system commits those that wait together in one go


class Rename(NamedTuple):
    staged: Path
    place: Path


class Staging:
    """Files that are written under hidden names, synced together, and only then renamed.

    So a full disk stops a write before any of it shows, and many tasks share one wait for the disk.
    Only the holder of the runs folder's lock may use it.
    """

    def __init__(self, root: Path) -> None:
        self._folder = root / task_files.WORK_FOLDER / "arriving"
        self._numbers = count()
        self._unsynced: list[Path | str] = []
        self._single_files: list[Path] = []

    def add_file(self, place: Path, file: File) -> Rename:
        """Stage a file beside its final place, as a link may lead there to another file system."""
        files.make_folder(place.parent)
        staged = place.with_name(f".{place.name}.tmp")
        staged.unlink(missing_ok=True)  # left by a writer that was killed
        self._single_files.append(staged)
        files.create_file(staged, file.data, file.withheld, like=place)
        self._unsynced.append(staged)
        return Rename(staged, place)

    def add_folder(self, place: Path, contents: Mapping[str, File]) -> Rename:
        """Stage a new folder. Whoever may read none of its files may not enter it either."""
        number = next(self._numbers)
        if number == 0:
            shutil.rmtree(self._folder, ignore_errors=True)  # left by a writer that was killed
            self._folder.mkdir()
        staged = self._folder / str(number)
        withheld = reduce(and_, (file.withheld for file in contents.values()))
        for name in sorted({os.path.dirname(name) for name in contents}):
            os.mkdir(f"{staged}/{name}", 0o777 & ~withheld)
            self._unsynced.append(f"{staged}/{name}")
        for name, file in contents.items():
            files.create_file(f"{staged}/{name}", file.data, file.withheld)
            self._unsynced.append(f"{staged}/{name}")
        return Rename(staged, place)

    def sync(self) -> None:
        if len(self._unsynced) <= _SYNCS_AT_ONCE:
            _sync_each(self._unsynced)
            return
        shares = [self._unsynced[start::_SYNCS_AT_ONCE] for start in range(_SYNCS_AT_ONCE)]
        with ThreadPoolExecutor(_SYNCS_AT_ONCE) as pool:
            list(pool.map(_sync_each, shares))

    def close(self) -> None:
        """Remove whatever was not moved into place."""
        shutil.rmtree(self._folder, ignore_errors=True)
        for path in self._single_files:
            path.unlink(missing_ok=True)


def _sync_each(paths: Iterable[Path | str]) -> None:
    for path in paths:
        files.sync(path)


_LOCK_SECONDS = 120

_Shared = dict[tuple[str, str], Json]
"""Prompts and configurations, by part and key."""


class _Staged(NamedTuple):
    """An update that lacks only its renames."""

    update: Update
    current: StoredTask
    addition: StoredTask
    shared: list[Rename]
    own: list[Rename]


class _Noted(NamedTuple):
    """A task's entry for the index, and the state of its folder that the entry describes."""

    key: str
    stamp: str
    entry: index.IndexEntry


class FolderWriter(Writer):
    def __init__(self, root: Path) -> None:
        if os.path.lexists(root / "task.json"):
            raise StoreError(f"{root} is one task's folder; write to the runs folder above it")
        if os.path.isfile(root):
            raise StoreError(
                f"{root} is a file. Give a folder, or a .toml file of database settings."
            )
        self._root = root
        self._noted: dict[str, _Noted] = {}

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
        path = task_files.shared_path(self._root, part, key)
        with self._locked():
            files.make_folder(path.parent)
            files.replace_file(path, jsontext.encode(record))

    def read(self, task_id: str) -> StoredTask:
        key = self._folder_of(task_id)
        is_there = os.path.lexists(self._root / key)
        return (read_settled_task(self._root, key) if is_there else None) or StoredTask(key)

    def encoder(self) -> Encoder:
        return TaskFiles.of

    def update_all(self, updates: Sequence[Update], conclude: Conclude) -> None:
        staging, ready = Staging(self._root), []
        shared: _Shared = {}
        with self._locked(), closing(staging):
            try:
                for update in updates:
                    try:
                        ready.append(self._stage(update, staging, shared))
                    except RefusedError as refusal:
                        conclude(update.task_id, refusal)
            finally:  # when the disk fills up, those that found room still arrive
                if ready:
                    staging.sync()
                    self._move_into_place(ready, conclude)

    def flush(self) -> list[str]:
        if not self._noted:
            return []
        try:
            with self._locked():
                for task_id, (key, stamp, entry) in list(self._noted.items()):
                    if task_files.stamp(self._root, key) != stamp:  # another writer came between
                        self._note(task_id, task_files.read_task(self._root, key), entry.withheld)
                notices = index.refresh(self._root, [noted.entry for noted in self._noted.values()])
        except StoreError as error:
            return [f"{task_files.INDEX} is out of date, though the records are stored. {error}"]
        self._noted.clear()
        return notices

    def _stage(self, update: Update, staging: Staging, shared: _Shared) -> _Staged:
        """`shared` holds the records that earlier updates of the batch have found or staged."""
        if files.plain_name(update.task_id).lower() in task_files.BESIDE_TASKS:
            raise RefusedError(f"{update.task_id!r} cannot be the name of a task's folder")
        current = self.read(update.task_id)
        folder = self._root / current.key
        if current.task is None:
            for part, shared_key in update.shared_keys.items():
                held = shared.get((part, shared_key)) or self.get_shared(part, shared_key)
                setattr(current, part, held)
        addition = update.change(current)
        # Everything is encoded before anything is written, so a refusal leaves no trace.
        own_files = _own_files(folder, update, current, addition)
        shared_files = {}
        for part, shared_key in update.shared_keys.items():
            if getattr(current, part) is None:
                path = task_files.shared_path(self._root, part, shared_key)
                shared_files[path] = File.of(addition, part, getattr(addition, part))

        shared_moves = [staging.add_file(path, file) for path, file in shared_files.items()]
        if current.task is None and own_files:
            own_moves = [staging.add_folder(folder, own_files)]
        else:
            own_moves = [staging.add_file(folder / name, file) for name, file in own_files.items()]
        for part, shared_key in update.shared_keys.items():
            shared[part, shared_key] = getattr(current, part) or getattr(addition, part)
        return _Staged(update, current, addition, shared_moves, own_moves)

    def _move_into_place(self, ready: Sequence[_Staged], conclude: Conclude) -> None:
        """Rename what is staged, so that no record appears before one that it refers to."""
        shared = [move for staged in ready for move in staged.shared]
        for move in shared:
            move.staged.replace(move.place)
        for folder in {move.place.parent for move in shared}:
            files.sync(folder)
        for staged in ready:
            is_new = staged.current.task is None
            for move in staged.own:
                move.staged.replace(move.place)
                if not is_new:
                    files.sync(move.place.parent)
            conclude(staged.update.task_id, None)
            self._note_written(staged)
        if any(staged.current.task is None for staged in ready):
            files.sync(self._root)

    def _note_written(self, staged: _Staged) -> None:
        """Keep the task's entry for the index, reading the task again only if that is needed."""
        update, current, addition = staged.update, staged.current, staged.addition
        key, withheld = current.key, reduce(or_, addition.withheld.values(), 0)
        is_as_sent = current.task is None and all(
            getattr(current, part) in (None, getattr(addition, part)) for part in SHARED_PARTS
        )
        if isinstance(update.encoded, TaskFiles) and is_as_sent:
            entry = index.IndexEntry(update.encoded.index_entry, withheld)
            self._noted[update.task_id] = _Noted(key, task_files.stamp(self._root, key), entry)
        else:
            stored = task_files.read_task(self._root, key) if staged.own else current
            self._note(update.task_id, stored, withheld)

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

    def _note(self, task_id: str, stored: StoredTask | None, withheld: int) -> None:
        if stored and stored.task:
            entry = index.IndexEntry(index_entry(interpret(stored)), withheld)
            self._noted[task_id] = _Noted(stored.key, stored.stamp, entry)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        path = self._root / task_files.WORK_FOLDER / "lock"
        waiting = f"Waiting up to {_LOCK_SECONDS} s for another writer, which holds {path}"
        try:
            files.make_folder(path.parent)
            with ExitStack() as held:
                with announced(waiting):
                    held.enter_context(locked(path, _LOCK_SECONDS))
                yield
        except Timeout:
            raise StoreError(f"Another writer has held {path} for {_LOCK_SECONDS} s") from None
        except OSError as error:
            raise StoreError(f"Cannot write to {self._root}: {error.strerror or error}") from error


def _own_files(
    folder: Path, update: Update, current: StoredTask, addition: StoredTask
) -> dict[str, File]:
    if current.task is None:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise RefusedError(f"{folder} is in the way, and is not a readable task")
        encoded = update.encoded
        return encoded.files if isinstance(encoded, TaskFiles) else changed_files(current, addition)
    found = changed_files(current, addition)
    for name in found:
        if name.startswith("analyses/") and os.path.lexists(folder / name):
            raise RefusedError(f"{name} exists already, and holds another analysis")
    return found
