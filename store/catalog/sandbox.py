"""The database on which one query runs. The query can only read, and Ctrl+C stops it.

Its tables are views of the cache's files, which are attached to it. What no file holds is copied
into memory, and only in the columns that the query reads.
"""

import os
import re
import resource
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import encodable
from slowtui.store.catalog.cache import read_only_uri
from slowtui.store.catalog.functions import AGGREGATES_OF_NUMBERS, ONLY_A_NUMBER, add_functions
from slowtui.store.catalog.schema import PublicTable
from slowtui.store.catalog.table import Row
from slowtui.store.model.columns import Column

MOST_BYTES = 2**30
"""The memory that a query may take, or four times the size of its tables if that is more."""

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_UNREADABLE = {sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_STEPS_BETWEEN_CHECKS = 2_000
# The statistics go with those of the cache's files. `unordered` keeps a scan in the tasks' order.
_LISTED = """
    CREATE TABLE {0} (_place INTEGER PRIMARY KEY, task_id TEXT, _task INTEGER);
    CREATE UNIQUE INDEX {0}_by_id ON {0} (task_id);
    CREATE UNIQUE INDEX {0}_by_number ON {0} (_task);
    ANALYZE main.sqlite_master;
    INSERT INTO main.sqlite_stat1 VALUES ('{0}', '{0}_by_id', '10000 1 unordered');
    INSERT INTO main.sqlite_stat1 VALUES ('{0}', '{0}_by_number', '10000 1 unordered');
    ANALYZE main.sqlite_master;
"""
_MISSING_COLUMN = re.compile(r"(?:no such column:|cannot join using column) (?:\w+\.)?(\S*)")
# Text, comments and other quoted names are matched too, so that what is inside them is left alone.
_TOKEN = re.compile(
    rf"""'[^']*' | --.* | /\*(?s:.*?)\*/ | \[[^]]*\] | `[^`]*` | "(?P<name>(?:[^"]|"")*)"
    | (?P<aggregate>\b(?:{"|".join(AGGREGATES_OF_NUMBERS)})\s*\((?:\s*(?:distinct|all)\b)?)
    | \( | \)(?=(?P<defines_a_table>\s*as\s*(?:not\s+)?(?:materialized\s*)?\())?""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_ARGUMENT, _AFTER_ARGUMENT = f" {ONLY_A_NUMBER}(", f"/*{ONLY_A_NUMBER}*/)"
_TOO_LARGE = (
    "The query needs too much memory. Does a JOIN lack its condition, or a recursion its end? "
    "If not, ask for fewer rows or columns."
)


class QueryError(StoreError):
    """The query cannot be run."""


class NoSuchColumnError(QueryError):
    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


class CacheLostError(Exception):
    """An attached file could no longer be read, as when another machine deletes it on NFS."""


class Result(NamedTuple):
    columns: list[str]
    """A name that is repeated gets a number, as in `cost_usd_2`."""
    rows: list[dict[str, Any]]
    notes: list[str]
    """What must be known to read the rows rightly."""


class ListedTask(NamedTuple):
    place: int
    """Its position among the tasks of the query. Rows come in that order."""
    task_id: str
    key: str
    stamp: str


class Sandbox:
    def __init__(
        self, schema: Mapping[str, PublicTable], read: Mapping[str, Collection[str]]
    ) -> None:
        """`read` gives the columns that the query reads, by table. Other tables stay empty."""
        self._schema = schema
        self._read = {
            name: [column for column in schema[name].columns if column.name in columns]
            for name, columns in read.items()
        }
        self._parts: dict[str, list[str]] = defaultdict(list)  # by table, a SELECT for each place
        self._file_sizes: list[int] = []
        self._passed_over: set[str] = set()
        self._errors: list[StoreError] = []
        self._database = sqlite3.connect(":memory:", uri=True, isolation_level=None)
        self._database.execute("PRAGMA temp_store = MEMORY")  # a large sort must not reach disk
        add_functions(self._database, self._passed_over, self._errors)
        for name in schema.keys() - read.keys():
            self._database.execute(f"CREATE TABLE {name} ({_declared(schema[name].columns)})")
        # Their first use writes to the schema, which a query is not allowed to do.
        self._database.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")

    def close(self) -> None:
        self._database.close()

    def columns_read(self, sql: str) -> dict[str, set[str]]:
        """What SQLite reads for the query, by table. The tables must all be empty.

        Raises QueryError for any mistake that shows before the query has begun to run.
        """
        read: dict[str, set[str]] = defaultdict(set)

        def note_reading(action: int, table: str | None, column: str | None, *_: Any) -> int:
            if action == sqlite3.SQLITE_READ and table and table in self._schema:
                read[table].add(column or "")
            return _only_reading(action)

        self._database.set_authorizer(note_reading)
        self._database.set_progress_handler(lambda: True, 50 * _STEPS_BETWEEN_CHECKS)
        try:
            self._database.execute(_rewritten(sql))
        except MemoryError:
            raise QueryError(_TOO_LARGE) from None
        except (sqlite3.Error, ValueError) as error:
            if str(error) != "interrupted":
                raise self._as_query_error(error, sql) from None
        self._database.set_progress_handler(None, 0)
        for table, column in self._columns_in_program(sql):
            read[table].add(column)
        if any("ROWID" in columns for columns in read.values()):
            raise QueryError("The tables have no rowid. Use row_number() OVER ().")
        return dict(read)

    @property
    def has_room(self) -> bool:
        return len(self._file_sizes) < self._database.getlimit(sqlite3.SQLITE_LIMIT_ATTACHED)

    def attach(self, name: str, file: Path, tasks: Sequence[ListedTask]) -> Collection[int]:
        """Add these tasks' rows in a file of the cache. Returns the places of those that it has."""
        database, cache = self._database, f"_cache{len(self._file_sizes)}"
        try:
            size = os.path.getsize(file)
            database.execute(f"ATTACH ? AS {cache}", [read_only_uri(file)])
        except (OSError, sqlite3.Error):  # another process has just replaced it
            return ()
        self._file_sizes.append(size)
        listed = f"{cache}_tasks"
        database.executescript(_LISTED.format(listed))
        found = f"SELECT ?, ?, task FROM {cache}.cached_tasks WHERE key = ? AND stamp = ?"
        rows = ((t.place, encodable(t.task_id), os.fsencode(t.key), t.stamp) for t in tasks)
        try:
            self._insert_all(f"INSERT INTO {listed} {found}", rows)
        except sqlite3.Error as error:
            raise CacheLostError from error
        values = ["_place", "task_id", *(self._in_file(name, c) for c in self._read[name])]
        self._parts[name].append(
            f"SELECT {', '.join(values)} FROM {listed} JOIN {cache}.cached_rows USING (_task)"
        )
        return {place for (place,) in database.execute(f"SELECT _place FROM {listed}")}

    def copy(self, name: str, tasks: Iterable[tuple[int, str, Sequence[Row]]]) -> None:
        """Add rows of the catalog. Each task is its place, its id and its rows."""
        values = [column.value for column in self._read[name]]
        rows = (
            (place, task_id, *[value(row) for value in values])
            for place, task_id, own in tasks
            for row in own
        )
        self.insert(name, rows)

    def insert(self, name: str, rows: Iterable[Row]) -> None:
        """Each row is its task's place and id, and then the columns that the query reads."""
        columns, copied = self._read[name], f"_copied_{name}"
        self._database.execute(
            f"CREATE TABLE IF NOT EXISTS {copied} (_place, {_declared(columns)})"
        )
        in_sql = [None, None, *(column.type.in_sql for column in columns)]
        storable = (list(map(_storable, row, in_sql)) for row in rows)
        self._insert_all(f"INSERT INTO {copied} VALUES ({','.join('?' * len(in_sql))})", storable)

    def run(self, sql: str) -> Result:
        self._create_views("")
        if self._scans_for_each_row(sql):
            self._create_views("LIMIT -1 OFFSET 0")  # SQLite then copies the view, and indexes that
        [(pages,)] = self._database.execute("PRAGMA page_count")
        [(page_bytes,)] = self._database.execute("PRAGMA page_size")
        limit = _peak_bytes() + max(MOST_BYTES, 4 * (pages * page_bytes + sum(self._file_sizes)))
        self._database.set_authorizer(_only_reading)
        # Python handles a signal only while its own code runs. What it raises stops the query.
        self._database.set_progress_handler(lambda: _peak_bytes() > limit, _STEPS_BETWEEN_CHECKS)
        try:
            return self._result(self._database.execute(_rewritten(sql)))
        except MemoryError:
            pass  # the rows are freed only once this block is left
        except (sqlite3.Error, ValueError) as error:
            if self._file_sizes and getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNREADABLE:
                raise CacheLostError from error
            if self._errors or not str(error).startswith(("interrupted", "user-defined")):
                raise self._as_query_error(error, sql) from None
            if _peak_bytes() <= limit:
                raise KeyboardInterrupt from None
        raise QueryError(_TOO_LARGE)

    def select(self, sql: str, *values: Any) -> list[Row]:
        """The rows of a statement of our own."""
        return self._database.execute(sql, values).fetchall()

    def _columns_in_program(self, sql: str) -> Iterable[tuple[str, str]]:
        """The authorizer is not told of the columns of USING, so the compiled query is asked."""
        tables: dict[int, str] = dict(self.select("SELECT rootpage, name FROM sqlite_master"))
        program = self._explain("", sql)
        cursors = {
            cursor: tables[page]
            for _, operation, cursor, page, *_ in program
            if operation == "OpenRead" and page in tables
        }
        yield from ((table, "task_id") for table in cursors.values())
        for _, operation, cursor, position, *_ in program:
            if operation == "Column" and cursor in cursors:
                yield cursors[cursor], _names(self._schema[cursors[cursor]].columns)[position]

    def _in_file(self, name: str, column: Column[Any]) -> str:
        """The expression that gives a column from the rows in a file of the cache."""
        table = self._schema[name].cached
        assert table
        [field] = (f"`{f.name}`" for f in table.fields if f.column is column)
        if (in_sql := column.type.in_sql) is None:
            return f"{field} AS `{column.name}`"
        function = f"_{name}_{column.name}"
        self._database.create_function(function, 1, lambda value: _storable(value, in_sql))
        return f"CAST({function}({field}) AS {column.type.affinity}) AS `{column.name}`"

    def _create_views(self, ending: str) -> None:
        for name, read in self._read.items():
            parts, copied = self._parts[name], f"_copied_{name}"
            if not parts or self.select(f"SELECT 1 FROM {copied} LIMIT 1"):
                self._put_in_order(copied)
                parts = [*parts, f"SELECT * FROM {copied}"]
            rows = parts[0] if len(parts) == 1 else f"{' UNION ALL '.join(parts)} ORDER BY _place"
            columns = ", ".join(
                f"`{c.name}` COLLATE {c.type.collation} AS `{c.name}`"
                if c in read
                else f"NULL AS `{c.name}`"
                for c in self._schema[name].columns
            )
            self.select(f"DROP VIEW IF EXISTS {name}")
            self.select(
                f"CREATE TEMP VIEW {name} AS SELECT task_id, {columns} FROM ({rows}) {ending}"
            )

    def _scans_for_each_row(self, sql: str) -> bool:
        """Whether a subquery would go through a whole table again for each row outside it."""
        repeated = set()
        for step, parent, _, action in self._explain("QUERY PLAN", sql):
            if parent in repeated and re.match("SCAN .*(cache|_copied)", action):
                return True
            if parent in repeated or action.startswith("CORRELATED"):
                repeated.add(step)
        return False

    def _explain(self, kind: str, sql: str) -> list[Row]:
        try:
            return self.select(f"EXPLAIN {kind} {_rewritten(sql)}")
        except sqlite3.Error:  # the query is empty, or is an EXPLAIN itself
            return []

    def _put_in_order(self, table: str) -> None:
        later = f"SELECT 1 FROM {table} a JOIN {table} b ON b.rowid = a.rowid + 1"
        if self.select(f"{later} WHERE b._place < a._place LIMIT 1"):
            [(last,)] = self.select(f"SELECT max(rowid) FROM {table}")
            self.select(f"INSERT INTO {table} SELECT * FROM {table} ORDER BY _place, rowid")
            self.select(f"DELETE FROM {table} WHERE rowid <= ?", last)

    def _insert_all(self, insert: str, rows: Iterable[Sequence[Any]]) -> None:
        self._database.execute("BEGIN")
        self._database.executemany(insert, rows)
        self._database.execute("COMMIT")

    def _result(self, cursor: sqlite3.Cursor) -> Result:
        if cursor.description is None:
            raise QueryError("Give a query that begins with SELECT or WITH.")
        names = _distinct([_as_written(column[0]) for column in cursor.description])
        rows = [dict(zip(names, map(_plain, row), strict=True)) for row in cursor]
        if not self._passed_over:
            return Result(names, rows, [])
        example = min(self._passed_over)[:40]
        note = f"Text that is no number, such as “{example}”, was left out of sums and averages."
        return Result(names, rows, [note])

    def _as_query_error(self, error: Exception, sql: str) -> QueryError:
        message = str(self._errors[0] if self._errors else error).rstrip(".")
        if self._errors:
            return QueryError(f"{message}.")
        if "authoriz" in message:
            return QueryError("A query can only read: it can neither write nor attach a file.")
        if message.startswith("no such table"):
            return QueryError(f"{message}. The tables are {', '.join(self._schema)}.")
        if missing := _MISSING_COLUMN.match(message):
            words = set(re.findall(r"\w+", sql.lower()))
            named = [table for table in self._schema if table in words] or self._schema
            lists = (f"{t} has {', '.join(_names(self._schema[t].columns))}." for t in named)
            quotes = " Text goes in 'single quotes'." if '"' in sql else ""
            return NoSuchColumnError(f"{message}.{quotes} {' '.join(lists)}", missing[1].lower())
        if message.endswith(f"{ONLY_A_NUMBER}()"):
            return QueryError(f"Each of {', '.join(AGGREGATES_OF_NUMBERS)} takes one argument.")
        return QueryError(f"{message}.")


def _names(columns: Sequence[Column[Any]]) -> list[str]:
    return ["task_id", *(column.name for column in columns)]


def _declared(columns: Sequence[Column[Any]]) -> str:
    own = (f"`{c.name}` {c.type.affinity} COLLATE {c.type.collation}" for c in columns)
    return ", ".join(["task_id TEXT", *own])


def _rewritten(sql: str) -> str:
    """The query, mended in two ways in which SQLite would answer wrongly without a word.

    It takes a misspelt "name" for text, but never a `name`. And it adds up text as if it were 0.
    """
    pieces: list[str] = []
    brackets: list[int | None] = []  # for each that is open, its piece if it is an aggregate's
    done = 0
    for token in _TOKEN.finditer(sql):
        pieces += [sql[done : token.start()], token[0]]
        done = token.end()
        if token["name"] is not None:
            pieces[-1] = "`" + token["name"].replace('""', '"').replace("`", "``") + "`"
        elif token["aggregate"] or token[0] == "(":
            brackets.append(len(pieces) - 1 if token["aggregate"] else None)
        elif token[0] == ")" and brackets:
            opening = brackets.pop()
            if opening is not None and not token["defines_a_table"]:  # WITH total(n) AS (…)
                pieces[opening] += _BEFORE_ARGUMENT
                pieces[-1] = f"{_AFTER_ARGUMENT})"
    return "".join([*pieces, sql[done:]])


def _as_written(name: str) -> str:
    """A column without a name is called by its expression."""
    return name.replace(_BEFORE_ARGUMENT, "").replace(_AFTER_ARGUMENT, "")


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _only_reading(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: list[str] = []
    uses: Counter[str] = Counter()
    for name in names:
        numbered = name
        while numbered in distinct or (numbered != name and numbered in names):
            uses[name] += 1
            numbered = f"{name}_{uses[name] + 1}"
        distinct.append(numbered)
    return distinct


def _storable(value: Any, in_sql: Callable[[Any], Any] | None) -> Any:
    if in_sql and value is not None:
        value = in_sql(value)
    return encodable(value) if type(value) is str and not value.isascii() else value


def _plain(value: Any) -> Any:
    return value.hex() if type(value) is bytes else value
