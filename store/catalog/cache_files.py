"""Where the caches are on disk, and when one is deleted.

A source has `HASH.source`, which holds its path, and `HASH.REVISION.sqlite`.
"""

import fcntl
import hashlib
import os
import re
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

UNUSED_DAYS = 30
_ABANDONED_LOCK_SECONDS = 60  # a lock is held for a fraction of one
_PRUNING_SECONDS = 0.5
_OUR_FILE = re.compile(r"([0-9a-f]{16}[-0-9a-f]*)\.(?:source|(?:.+\.)?sqlite(?:\.lock)?)")


class CacheFile(NamedTuple):
    path: Path
    has_locks: bool
    """Whether its file system grants locks. If not, SQLite locks it by making a folder."""

    @property
    def uri(self) -> str:
        return self.path.as_uri() + ("" if self.has_locks else "?vfs=unix-dotfile")


def cache_file(source: Path) -> CacheFile | None:
    """None where there is no home, or it cannot be written to, or it is in the source."""
    from platformdirs import user_cache_path  # a worker imports this module, and needs no cache

    try:
        folder = user_cache_path("slowtui")
        if not folder.is_absolute() or Path(os.path.realpath(folder)).is_relative_to(source):
            return None
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = _claim(folder, source)
    except (OSError, RuntimeError):
        return None
    # Asking for another source, on a mount that has hung, must not hang this one.
    pruning = threading.Thread(target=_prune, args=[folder], daemon=True)
    try:
        pruning.start()
        pruning.join(_PRUNING_SECONDS)
    except RuntimeError:  # at a limit on processes
        _prune(folder)
    return file


@cache
def code_revision() -> int:
    """Other code may work out other facts, and an install from git keeps its version number."""
    revision = 0
    for folder, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with suppress(OSError), open(f"{folder}/{name}", "rb", buffering=0) as file:
                revision = zlib.crc32(file.readall(), revision)
    return revision


def _claim(folder: Path, source: Path) -> CacheFile:
    """The source's file, marked as used just now. Those that other code filled are deleted."""
    name = hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
    with open(os.open(folder / f"{name}.source", os.O_CREAT | os.O_RDWR, 0o600), "r+b") as note:
        note.write(os.fsencode(os.path.abspath(source)))
        try:
            fcntl.lockf(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
            has_locks = True
        except OSError:
            has_locks = False
    current = f"{name}.{code_revision():08x}"
    for other in folder.glob(f"{name}.*.sqlite*"):
        if not other.name.startswith(current):
            _delete(other)
    # Without locks, NFS does not show one machine what another has written. So each has its own.
    path = folder / (f"{current}.sqlite" if has_locks else f"{current}.{os.uname()[1]}.sqlite")
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    with suppress(OSError):
        os.utime(path)
    with suppress(FileNotFoundError):
        if _age(lock := Path(f"{path}.lock")) > _ABANDONED_LOCK_SECONDS:
            _delete(lock)
    return CacheFile(path, has_locks)


def _prune(folder: Path) -> None:
    """Delete what has long been unused, and then whatever belongs to no source that exists."""
    with suppress(OSError):
        ours = list(filter(None, map(_OUR_FILE.fullmatch, os.listdir(folder))))
        for found in ours:
            with suppress(OSError):
                if _age(folder / found[0]) > UNUSED_DAYS * 86400:
                    _delete(folder / found[0])
        for found in ours:
            try:
                os.stat((folder / f"{found[1]}.source").read_bytes())
            except (OSError, ValueError):
                _delete(folder / found[0])


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
