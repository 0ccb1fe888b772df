"""The catalog's tables in SQLite, with the stamp that each task's rows were made for.

The cache may only save time. Each task's rows are checksummed, and after any failure an empty
one in memory takes its place.
"""

import hashlib
import marshal
import os
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from slowtui.store.catalog.tables import TABLES, Row

_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS filled (
        name, key, stamp, first_row, row_count, checksum, PRIMARY KEY (name, key)
    ) WITHOUT ROWID;
"""
_BUSY_SECONDS = 2
# The code that decides what a run's rows are.
_SOURCES_OF_FACTS = ("base", "model", "formats", "derive", "backends/folder")


class Entry(NamedTuple):
    """One task's rows in one table."""

    stamp: str
    rows: Sequence[Row]


class Cache:
    def __init__(self, source: Path | None) -> None:
        """It is on disk for a local source. Anything else is cached in memory alone."""
        self._lock = threading.Lock()
        self._path = _private_file(source) if source else None
        try:
            self._database = _connect(self._path or ":memory:")
        except (sqlite3.Error, ValueError) as error:
            self._give_up(error)

    def get(self, table: str, keys: Sequence[str]) -> dict[str, Entry]:
        """The entries that are sound, by key. They may be out of date."""
        asked = {os.fsencode(key): key for key in keys}
        select = f"SELECT * FROM {table} WHERE rowid >= ? AND rowid < ?"
        entries = {}
        with self._transaction() as database:
            database.execute("BEGIN")
            for key, stamp, first, count, checksum in _filled(database, table, asked):
                rows = database.execute(select, (first, first + count)).fetchall()
                if checksum == _checksum(key, stamp, rows):
                    entries[asked[key]] = Entry(stamp, rows)
        return entries

    def put(self, table: str, entries: Mapping[str, Entry]) -> None:
        """Each task's rows get consecutive row ids, so the large tables need no index."""
        if not entries:
            return
        encoded = {os.fsencode(key): entry for key, entry in entries.items()}
        insert = f"INSERT INTO {table} VALUES ({','.join('?' * len(TABLES[table].columns))})"
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            _forget(database, table, encoded)
            filled = []
            for key, (stamp, rows) in encoded.items():
                # Half a surrogate pair cannot be stored. Its task is read anew each time.
                with suppress(UnicodeEncodeError):
                    [(last,)] = database.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}")
                    database.executemany(insert, rows)
                    filled.append(
                        (table, key, stamp, last + 1, len(rows), _checksum(key, stamp, rows))
                    )
            database.executemany("INSERT INTO filled VALUES (?, ?, ?, ?, ?, ?)", filled)

    def keep_only(self, keys: Collection[str]) -> None:
        """Forget the tasks that have left the source."""
        present = set(map(os.fsencode, keys))
        with self._transaction() as database:
            known = database.execute("SELECT key FROM filled WHERE name = 'tasks'").fetchall()
            for (key,) in known:
                for table in TABLES if key not in present else ():
                    _forget(database, table, [key])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A failure ends the block quietly, with whatever it had done so far."""
        with self._lock:
            try:
                with self._database:
                    yield self._database
            except (sqlite3.Error, TypeError, ValueError) as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        if self._path and not busy:
            with suppress(OSError):
                self._path.unlink()  # so that the next start makes a sound one
        self._path, self._database = None, _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    tables = (
        f"CREATE TABLE IF NOT EXISTS {name} ({', '.join(table.columns)});"
        for name, table in TABLES.items()
    )
    database.executescript(_SETUP + "".join(tables))
    return database


def _filled(database: sqlite3.Connection, table: str, keys: Collection[bytes]) -> list[Row]:
    query = (
        "SELECT key, stamp, first_row, row_count, checksum FROM filled WHERE name = ? AND key IN"
    )
    return database.execute(f"{query} ({','.join('?' * len(keys))})", (table, *keys)).fetchall()


def _forget(database: sqlite3.Connection, table: str, keys: Collection[bytes]) -> None:
    for key, _, first, count, _ in _filled(database, table, keys):
        database.execute(
            f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", (first, first + count)
        )
        database.execute("DELETE FROM filled WHERE name = ? AND key = ?", (table, key))


def _checksum(key: bytes, stamp: str, rows: Sequence[Row]) -> int:
    # Version 2 of marshal writes equal values alike, whether or not they are one object.
    return zlib.crc32(marshal.dumps((key, stamp, list(rows)), 2))


def _private_file(source: Path) -> Path | None:
    """None where there is no home, or it cannot be written to, or it is in the source."""
    from platformdirs import user_cache_path  # a worker imports this module, and needs no cache

    name = hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
    try:
        folder = user_cache_path("slowtui")
        if not folder.is_absolute() or Path(os.path.realpath(folder)).is_relative_to(source):
            return None
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / f"{name}-{code_revision():08x}.sqlite"
        if not path.exists():
            for outdated in set(folder.glob(f"{name}*.sqlite*")) - {path}:
                outdated.unlink(missing_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    except (OSError, RuntimeError):
        return None
    return path


@cache
def code_revision() -> int:
    """Other code may work out other facts, and an install from git keeps its version number."""
    store = Path(__file__).parents[1]
    folders = (store / name for name in _SOURCES_OF_FACTS)
    modules = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    modules += (store / "catalog" / name for name in ("tables.py", "search.py"))
    return zlib.crc32(b"".join(module.read_bytes() for module in modules))
