"""One source's tables in SQLite, with the stamp that each task's rows were made for.

The cache may only save time. Each table is one file, `NAME.CHECKSUM.sqlite`, which is never
changed: changes go into a draft, which then takes its place under a new name. So nothing is ever
locked, a query can read a file while another process renews it, and a file that does not match
its name is deleted unread. After any other failure, the table is kept in memory instead.
"""

import os
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.backends.protocol import pages
from slowtui.store.base.files import signature
from slowtui.store.catalog.cache_files import cache_folder, delete
from slowtui.store.catalog.table import BOOLEAN, Row, Table

# The statistics are those of a large source. They make SQLite plan a query alike for any source:
# it goes through the tasks in their order, and makes an index for a join on anything else.
_SCHEMA = """
    CREATE TABLE cached_tasks (task INTEGER PRIMARY KEY, key BLOB UNIQUE, stamp TEXT, row_count);
    CREATE TABLE cached_rows (_task INTEGER, {columns});
    CREATE INDEX rows_of_a_task ON cached_rows (_task);
    ANALYZE sqlite_master;
    INSERT INTO sqlite_stat1 VALUES ('cached_rows', 'rows_of_a_task', '10000000 100');
"""
_WRITING = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = OFF;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
"""
_FAILURES = (sqlite3.Error, OSError, ValueError, TypeError)
_KEYS_AT_ONCE = 500
_FIRST_SAVE_SECONDS = 2.0

sqlite3.register_converter(BOOLEAN, b"0".__ne__)


class Entry(NamedTuple):
    """One task's rows in one table."""

    stamp: str
    rows: Sequence[Any]


class _FileIndex(NamedTuple):
    data: bytes


_FILES = Table("_files", _FileIndex, iter)
"""What a reader wants remembered about each file of runs. Its keys are paths, not tasks."""


class Cache:
    def __init__(self, source: Path | None) -> None:
        """It is on disk for a local source. Anything else is cached in memory alone."""
        self._folder = cache_folder(source) if source else None
        self._tables: dict[str, _CachedTable] = {}
        self._lock = threading.RLock()
        self._is_in_use = False

    def get(
        self, table: Table[Any], keys: Sequence[str], *, with_rows: bool = True
    ) -> dict[str, Entry]:
        """The entries that there are, by key. They may be out of date."""
        with self._using(table.name) as cached:
            return cached.get(table, keys, with_rows=with_rows)
        return {}

    def put(self, table: Table[Any], entries: Mapping[str, Entry]) -> Collection[str]:
        """Returns the keys of those that could be kept. They last once `save` is called."""
        with self._using(table.name) as cached:
            return cached.put(table, entries)
        return ()

    def is_on_disk(self, table: Table[Any]) -> bool:
        with self._using(table.name) as cached:
            return cached.folder is not None
        return False

    def size_on_disk(self, table: Table[Any]) -> int:
        """How many bytes are copied to make any change to the table."""
        with self._using(table.name) as cached:
            file = cached.sound_file()
            return file.stat().st_size if file else 0
        return 0

    def file_of(self, table: Table[Any]) -> Path | None:
        """A sound file that holds the table. Another process may delete it, but never change it."""
        with self._using(table.name) as cached:
            cached.save()
            return cached.sound_file()
        return None

    def forget_outdated(self, stamps: Mapping[str, str]) -> None:
        """Forget, in every table, what these tasks held before they came to have these stamps."""
        for name in self._tables_of_tasks() if stamps else ():
            with self._using(name) as cached:
                held = cached.tasks(list(stamps))
                cached.forget([t for key, t in held.items() if run_stamp(t.stamp) != stamps[key]])

    def keep_only(self, keys: Collection[str]) -> None:
        """Forget the tasks that have left the source."""
        self._keep_only(self._tables_of_tasks(), keys)

    def save(self) -> None:
        """Make the changes last, and close the files."""
        with self._lock:
            # The garbage collector may end a generator, and so call this in the middle of a change.
            for name in () if self._is_in_use else list(self._tables):
                with self._using(name) as cached:
                    cached.save()

    def file_index(self, path: str) -> bytes | None:
        entry = self.get(_FILES, [path]).get(path)
        return entry.rows[0].data if entry else None

    def keep_file_index(self, path: str, data: bytes) -> None:
        self.put(_FILES, {path: Entry(f"{len(data)}-{zlib.crc32(data)}", [(data,)])})

    def keep_only_files(self, paths: Collection[str]) -> None:
        self._keep_only([_FILES.name], paths)

    def _keep_only(self, names: Collection[str], keys: Collection[str]) -> None:
        present = set(map(os.fsencode, keys))
        for name in names:
            with self._using(name) as cached:
                cached.forget(cached.tasks_other_than(present))
        self.save()

    def _tables_of_tasks(self) -> set[str]:
        """They include those that another command filled, and that this one knows nothing of."""
        files = _listed(self._folder, "", ".sqlite")
        return {*self._tables, *(file.name.partition(".")[0] for file in files)} - {_FILES.name}

    @contextmanager
    def _using(self, name: str) -> Iterator["_CachedTable"]:
        """A failure ends the block quietly."""
        with self._lock:
            if name not in self._tables:
                self._tables[name] = _CachedTable(name, self._folder)
            was_in_use, self._is_in_use = self._is_in_use, True
            try:
                yield self._tables[name]
            except _FAILURES:
                self._tables[name].discard()
                self._tables[name] = _CachedTable(name, None)
            except BaseException:  # Ctrl+C may have left half a task in the draft
                self._tables[name].close()
                raise
            finally:
                self._is_in_use = was_in_use


class _CachedTask(NamedTuple):
    number: int
    stamp: str
    row_count: int


class _CachedTable:
    """It reads the table's file until it is given a change, and from then on a draft."""

    def __init__(self, name: str, folder: Path | None) -> None:
        self.name, self.folder = name, folder
        self._database: sqlite3.Connection | None = None
        self._file: Path | None = None
        self._checked: object = None
        self._draft: Path | None = None
        # Ever longer, so that a long filling is not lost whole, and yet saving stays cheap.
        self._unsaved_seconds, self._save_at = _FIRST_SAVE_SECONDS, 0.0

    def tasks(self, keys: Sequence[str]) -> dict[str, _CachedTask]:
        """From a file that may not have been checked yet. Its rows are read only once it has."""
        if not (database := self._open()):
            return {}
        found = {}
        for page in pages(keys, _KEYS_AT_ONCE):
            asked = {os.fsencode(key): key for key in page}
            select = "SELECT key, task, stamp, row_count FROM cached_tasks WHERE key IN"
            for key, *task in database.execute(f"{select} ({_marks(asked)})", list(asked)):
                found[asked[key]] = _CachedTask(*task)
        return found

    def tasks_other_than(self, keys: Collection[bytes]) -> list[_CachedTask]:
        if not (database := self._open()):
            return []
        held = database.execute("SELECT key FROM cached_tasks")
        return list(self.tasks([os.fsdecode(key) for (key,) in held if key not in keys]).values())

    def get(self, table: Table[Any], keys: Sequence[str], *, with_rows: bool) -> dict[str, Entry]:
        self.sound_file()
        entries = {}
        in_order = sorted(self.tasks(keys).items(), key=lambda item: item[1].number)
        for page in pages(in_order, _KEYS_AT_ONCE):
            rows = self._rows(table, [task.number for _, task in page]) if with_rows else iter(())
            for key, task in page:
                entries[key] = Entry(task.stamp, list(islice(rows, task.row_count)))
        return entries

    def put(self, table: Table[Any], entries: Mapping[str, Entry]) -> Collection[str]:
        self.sound_file()
        held = self.tasks(list(entries))
        kept = {key for key, task in held.items() if task.stamp == entries[key].stamp}
        if len(kept) == len(entries):
            return kept
        self.forget([task for key, task in held.items() if key not in kept])
        database, marks = self._writable(table), _marks(table.sql_types)
        for key, (stamp, rows) in entries.items():
            if key in kept:
                continue
            task = os.fsencode(key), stamp, len(rows)
            number = database.execute(
                "INSERT INTO cached_tasks VALUES (NULL,?,?,?)", task
            ).lastrowid
            try:
                database.executemany(f"INSERT INTO cached_rows VALUES ({number},{marks})", rows)
                kept.add(key)
            except (UnicodeEncodeError, OverflowError):  # half a surrogate pair, or a huge number
                self.forget([_CachedTask(number or 0, stamp, 0)])
        if self._draft and time.monotonic() > self._save_at:
            self._unsaved_seconds *= 2
            self.save()
        return kept

    def forget(self, tasks: Sequence[_CachedTask]) -> None:
        if tasks and (self._draft or self.sound_file() or not self.folder):
            database, numbers = self._writable(None), [(task.number,) for task in tasks]
            database.executemany("DELETE FROM cached_tasks WHERE task = ?", numbers)
            database.executemany("DELETE FROM cached_rows WHERE _task = ?", numbers)

    def sound_file(self) -> Path | None:
        """The file that is being read, if it is just as it was written. If not, it is deleted."""
        if self._open() and self._file and (state := _state(self._file)) != self._checked:
            if self._file == self._named_for(self._file):
                self._checked = state
            else:
                self.discard()
        return self._file

    def save(self) -> None:
        if self._database and self._draft:
            self._database.commit()
            self._database.close()
            saved = self._draft.replace(self._named_for(self._draft))
            self._checked, self._draft = _state(saved), None
            for other in set(self._files()) - {saved}:
                delete(other)
        if self.folder:
            self.close()

    def discard(self) -> None:
        """Delete what is on disk, so that the next start makes it anew."""
        if self._file:
            delete(self._file)
        self.close()

    def close(self) -> None:
        """What has not been saved is lost."""
        if self._database:
            self._database.close()
        if self._draft:
            delete(self._draft)
        self._database = self._file = self._draft = None

    def _rows(self, table: Table[Any], numbers: Sequence[int]) -> Iterator[Row]:
        assert self._database
        columns = ", ".join(f"`{name}`" for name in table.sql_types)
        select = f"SELECT {columns} FROM cached_rows WHERE _task IN ({_marks(numbers)})"
        return iter(table.typed(self._database.execute(f"{select} ORDER BY _task, rowid", numbers)))

    def _open(self) -> sqlite3.Connection | None:
        if not self._database and (files := self._files()):
            *older, self._file = sorted(files, key=os.path.getmtime)  # two saved at the same time
            for file in older:
                delete(file)
            self._database = _connect(read_only_uri(self._file))
        return self._database

    def _writable(self, table: Table[Any] | None) -> sqlite3.Connection:
        """`table` is needed only if there is nothing of it yet."""
        if self._database and not self._file:
            return self._database
        file, uri = self._file, ":memory:"
        self.close()
        if self.folder:
            descriptor, path = tempfile.mkstemp(".draft", f"{self.name}.", self.folder)
            os.close(descriptor)
            self._draft = Path(path)
            weakref.finalize(self, delete, self._draft)  # the program may end before it is saved
            if file:
                shutil.copyfile(file, self._draft)
            uri = f"{self._draft.as_uri()}?nolock=1"
            self._save_at = time.monotonic() + self._unsaved_seconds
        self._database = database = _connect(uri)
        database.executescript(_WRITING)
        if table and not file:
            columns = ", ".join(f"`{name}` {kind}" for name, kind in table.sql_types.items())
            database.executescript(_SCHEMA.format(columns=columns))
        return database

    def _files(self) -> list[Path]:
        return _listed(self.folder, f"{self.name}.", ".sqlite")

    def _named_for(self, path: Path) -> Path:
        """The name that a file with this content has."""
        checksum = 0
        with open(path, "rb", buffering=0) as file:
            while block := file.read(2**18):
                checksum = zlib.crc32(block, checksum)
        return path.with_name(f"{self.name}.{checksum:08x}.sqlite")


def run_stamp(stamp: str) -> str:
    """An entry's stamp, less the revision of the prices that follows it in some tables."""
    return stamp.partition(" ")[0]


def read_only_uri(file: Path) -> str:
    return f"{file.as_uri()}?immutable=1"


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, uri=True, check_same_thread=False, detect_types=sqlite3.PARSE_DECLTYPES
    )


def _state(file: Path) -> object:
    return file, signature(file)


def _listed(folder: Path | None, start: str, end: str) -> list[Path]:
    if folder is None:
        return []
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return [folder / name for name in names if name.startswith(start) and name.endswith(end)]


def _marks(values: Collection[object]) -> str:
    return ",".join("?" * len(values))
