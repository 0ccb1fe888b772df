"""Where the caches are on disk, and when one is deleted.

A source has the file `HASH.source`, which holds its path, and the folder `HASH.REVISION`.
"""

import hashlib
import os
import re
import shutil
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

UNUSED_DAYS = 30
_ABANDONED_DRAFT_SECONDS = 600
_PRUNING_SECONDS = 0.5
# Release 0.2.0 kept one SQLite file for each source.
_OURS = re.compile(r"([0-9a-f]{16}[-0-9a-f]*)\.(?:source|[0-9a-f]{8}|(?:.+\.)?sqlite(?:\.lock)?)")


def cache_folder(source: Path) -> Path | None:
    """None where there is no home, or it cannot be written to, or it is in the source."""
    from platformdirs import user_cache_path  # a worker imports this module, and needs no cache

    try:
        root = user_cache_path("slowtui")
        if not root.is_absolute() or Path(os.path.realpath(root)).is_relative_to(source):
            return None
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = _claim(root, source)
    except (OSError, RuntimeError):
        return None
    # Asking for another source, on a mount that has hung, must not hang this one.
    pruning = threading.Thread(target=_prune, args=[root], daemon=True)
    try:
        pruning.start()
        pruning.join(_PRUNING_SECONDS)
    except RuntimeError:  # at a limit on processes
        _prune(root)
    return folder


@cache
def code_revision() -> int:
    """Other code may work out other rows, and an install from git keeps its version number."""
    revision = 0
    for folder, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with suppress(OSError), open(f"{folder}/{name}", "rb", buffering=0) as file:
                revision = zlib.crc32(file.readall(), revision)
    return revision


def delete(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _claim(root: Path, source: Path) -> Path:
    """The source's folder, marked as used just now. Those that other code filled are deleted."""
    name = hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
    note, folder = root / f"{name}.source", root / f"{name}.{code_revision():08x}"
    with open(os.open(note, os.O_CREAT | os.O_RDWR, 0o600), "r+b") as file:
        file.write(os.fsencode(os.path.abspath(source)))
    for other in set(root.glob(f"{name}.*")) - {note, folder}:
        delete(other)
    folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(OSError):
        os.utime(folder)
        for draft in folder.glob("*.draft"):
            if _age(draft) > _ABANDONED_DRAFT_SECONDS:
                delete(draft)
    return folder


def _prune(root: Path) -> None:
    """Delete what has long been unused, and then whatever belongs to no source that exists."""
    with suppress(OSError):
        ours = list(filter(None, map(_OURS.fullmatch, os.listdir(root))))
        for found in ours:
            with suppress(OSError):
                if _age(root / found[0]) > UNUSED_DAYS * 86400:
                    delete(root / found[0])
        for found in ours:
            try:
                os.stat((root / f"{found[1]}.source").read_bytes())
            except (OSError, ValueError):
                delete(root / found[0])


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
