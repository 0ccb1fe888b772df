"""What was worked out about each task, kept against the stamp that it was worked out for.

The cache may only save time. Every entry is checksummed, and any failure turns the cache off.
"""

import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = TRUNCATE;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS entries (
        kind TEXT, key BLOB, stamp BLOB, value BLOB, checksum INTEGER, UNIQUE (kind, key)
    );
"""


class Entry(NamedTuple):
    key: str
    stamp: str
    value: bytes


class Cache:
    def __init__(self, folder: Path | None) -> None:
        """On disk for a local folder. Anything else is cached in memory alone."""
        self._lock = threading.Lock()
        self._path: Path | None = None
        self._database: sqlite3.Connection | None = None
        try:
            self._path = _private_file(folder) if folder else None
            self._database = sqlite3.connect(self._path or ":memory:", 1, check_same_thread=False)
            self._database.executescript(_SETUP)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    @property
    def lasting(self) -> bool:
        return self._path is not None and self._database is not None

    def get(self, kind: str, keys: Sequence[str]) -> dict[str, Entry]:
        asked = {os.fsencode(key): key for key in keys}
        query = "SELECT key, stamp, value, checksum FROM entries WHERE kind = ? AND key IN "
        rows = self._run(query + f"({','.join('?' * len(asked))})", [(kind, *asked)])
        return {
            asked[key]: Entry(asked[key], stamp.decode(), value)
            for key, stamp, value, checksum in rows
            if key in asked
            and type(stamp) is type(value) is bytes
            and checksum == _checksum(key, stamp, value)
        }

    def put(self, kind: str, entries: Iterable[Entry]) -> None:
        encoded = ((os.fsencode(key), stamp.encode(), value) for key, stamp, value in entries)
        rows = [(kind, *entry, _checksum(*entry)) for entry in encoded]
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def _run(self, statement: str, rows: list[tuple[Any, ...]]) -> list[Any]:
        with self._lock:
            if self._database is None:
                return []
            try:
                with self._database as database:
                    return [found for row in rows for found in database.execute(statement, row)]
            except sqlite3.Error as error:
                self._give_up(error)
                return []

    def _give_up(self, error: Exception) -> None:
        self._database = None
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        if self._path and not busy:
            with suppress(OSError):
                self._path.unlink()  # so that the next run starts a sound one


def _private_file(folder: Path) -> Path | None:
    directory = user_cache_path("slowtui")
    if Path(os.path.realpath(directory)).is_relative_to(folder):
        return None
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = directory / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.sqlite"
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    return path


def _checksum(key: bytes, stamp: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key + b"\0" + stamp))
