"""The catalog's tables in SQLite, with the stamp that each task's rows were made for.

The cache may only save time. Each task's rows are checksummed, and after any failure an empty
one in memory takes its place. Rows that are deleted are overwritten in the file.
"""

import marshal
import os
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from slowtui.store.catalog.cache_files import cache_file
from slowtui.store.catalog.tables import TABLES, Row

_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS filled (
        name, key, stamp, first_row, row_count, checksum, PRIMARY KEY (key, name)
    ) WITHOUT ROWID;
"""
_BUSY_SECONDS = 2


class Entry(NamedTuple):
    """One task's rows in one table."""

    stamp: str
    rows: Sequence[Row]


class Cache:
    def __init__(self, source: Path | None) -> None:
        """It is on disk for a local source. Anything else is cached in memory alone."""
        self._lock = threading.Lock()
        self._file = cache_file(source) if source else None
        try:
            self._database = _connect(self._file.uri if self._file else ":memory:")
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
        insert = f"INSERT INTO {table} VALUES ({_marks(TABLES[table].columns)})"
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            _forget(database, table, encoded)
            filled = []
            for key, (stamp, rows) in encoded.items():
                [(last,)] = database.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}")
                try:
                    database.executemany(insert, rows)
                except UnicodeEncodeError:  # half a surrogate pair. Its task is read each time
                    database.execute(f"DELETE FROM {table} WHERE rowid > ?", (last,))
                    continue
                filled.append((table, key, stamp, last + 1, len(rows), _checksum(key, stamp, rows)))
            database.executemany("INSERT INTO filled VALUES (?, ?, ?, ?, ?, ?)", filled)

    def forget_outdated(self, stamps: Mapping[str, str]) -> None:
        """Forget, in every table, what these tasks held before they came to have these stamps."""
        current = {os.fsencode(key): stamp for key, stamp in stamps.items()}
        select = f"SELECT name, key, stamp FROM filled WHERE key IN ({_marks(current)})"
        with self._transaction() as database:
            known = database.execute(select, list(current)).fetchall()
            outdated = [(t, key) for t, key, old in known if run_stamp(str(old)) != current[key]]
            _forget_each(database, outdated)

    def keep_only(self, keys: Collection[str]) -> None:
        """Forget the tasks that have left the source."""
        present = set(map(os.fsencode, keys))
        with self._transaction() as database:
            known = database.execute("SELECT DISTINCT key FROM filled").fetchall()
            gone = [key for (key,) in known if key not in present]
            _forget_each(database, [(table, key) for key in gone for table in TABLES])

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
        if self._file and not busy:
            with suppress(OSError):
                self._file.path.unlink()  # so that the next start makes a sound one
        self._file, self._database = None, _connect(":memory:")


def run_stamp(stamp: str) -> str:
    """An entry's stamp, less the revision of the prices that follows it in some tables."""
    return stamp.partition(" ")[0]


def _connect(uri: str) -> sqlite3.Connection:
    database = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False)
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
    return database.execute(f"{query} ({_marks(keys)})", (table, *keys)).fetchall()


def _forget(database: sqlite3.Connection, table: str, keys: Collection[bytes]) -> None:
    for key, _, first, count, _ in _filled(database, table, keys):
        database.execute(
            f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", (first, first + count)
        )
        database.execute("DELETE FROM filled WHERE name = ? AND key = ?", (table, key))


def _forget_each(database: sqlite3.Connection, entries: Sequence[tuple[str, bytes]]) -> None:
    if entries:
        database.execute("BEGIN IMMEDIATE")
    for table, key in entries:
        _forget(database, table, [key])


def _marks(values: Collection[object]) -> str:
    return ",".join("?" * len(values))


def _checksum(key: bytes, stamp: str, rows: Sequence[Row]) -> int:
    # Version 2 of marshal writes equal values alike, whether or not they are one object.
    return zlib.crc32(marshal.dumps((key, stamp, list(rows)), 2))
