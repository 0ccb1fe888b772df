"""Files are written under hidden names, synced together, and only then renamed into place.

So a full disk stops a write before any of it shows, and many tasks share one wait for the disk.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import count
from operator import and_
from pathlib import Path
from typing import NamedTuple

from slowtui.store.backends.folder import layout
from slowtui.store.backends.folder.encoded import File
from slowtui.store.base import files

_SYNCS_AT_ONCE = 8  # a file system commits those that wait together in one go


class Move(NamedTuple):
    staged: Path
    place: Path


class Staging:
    """Only the holder of the runs folder's lock may use it."""

    def __init__(self, root: Path) -> None:
        self._folder = root / layout.WORK_FOLDER / "arriving"
        self._numbers = count()
        self._unsynced: list[Path | str] = []
        self._single_files: list[Path] = []

    def add_file(self, place: Path, file: File) -> Move:
        """It waits beside its place, since a link may lead from there to another file system."""
        files.make_folder(place.parent)
        staged = place.with_name(f".{place.name}.tmp")
        staged.unlink(missing_ok=True)  # left by a writer that was killed
        self._single_files.append(staged)
        files.create_file(staged, file.data, file.withheld, like=place)
        self._unsynced.append(staged)
        return Move(staged, place)

    def add_folder(self, place: Path, contents: Mapping[str, File]) -> Move:
        """Each folder is closed to those who may read none of the files."""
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
        return Move(staged, place)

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
