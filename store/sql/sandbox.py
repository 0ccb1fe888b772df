"""A database in memory on which one query runs. The query can only read, and Ctrl+C stops it."""

import re
import sqlite3
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import encodable

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_STEPS_BETWEEN_SIGNALS = 100_000
# Text, comments and other quoted names are matched too, so that a `"` inside them is left alone.
_QUOTED = re.compile(r"""'[^']*'|--.*|/\*(?s:.*?)\*/|\[[^]]*\]|`[^`]*`|"((?:[^"]|"")*)" """, re.X)


class QueryError(StoreError):
    """The query cannot be run."""


class Result(NamedTuple):
    columns: list[str]
    """A name that is repeated gets a number, as in `cost_usd_2`."""
    rows: list[dict[str, Any]]


class Sandbox:
    def __init__(self, schema: Mapping[str, Sequence[str]]) -> None:
        """`schema` gives each table's columns."""
        self._schema = schema
        self._database = sqlite3.connect(":memory:")
        self._database.execute("PRAGMA temp_store = MEMORY")  # a large sort must not reach disk
        for table, columns in schema.items():
            self._database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        # Their first use writes to the schema, which a query is not allowed to do.
        self._database.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")
        self._database.create_aggregate("median", 1, _Median)  # type: ignore[arg-type]
        self._database.create_aggregate("stdev", 1, _Deviation)  # type: ignore[arg-type]

    def close(self) -> None:
        self._database.close()

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        marks = ",".join("?" * len(self._schema[table]))
        storable = ([_storable(value) for value in row] for row in rows)
        self._database.executemany(f"INSERT INTO {table} VALUES ({marks})", storable)

    def check(self, sql: str) -> None:
        """Raise QueryError for any mistake that shows before the query has begun to run."""
        self._database.set_progress_handler(lambda: True, _STEPS_BETWEEN_SIGNALS)
        self._execute(sql)

    def run(self, sql: str) -> Result:
        # Python handles a signal only while its own code runs. What it raises stops the query.
        self._database.set_progress_handler(lambda: False, _STEPS_BETWEEN_SIGNALS)
        if (result := self._execute(sql)) is None:
            raise KeyboardInterrupt
        return result

    def _execute(self, sql: str) -> Result | None:
        """Returns None if it was interrupted."""
        self._database.set_authorizer(_only_reading)
        try:
            cursor = self._database.execute(_with_strict_names(sql))
            rows = cursor.fetchall()
        except (sqlite3.Error, ValueError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                return None
            raise QueryError(self._explain(error, sql)) from None
        if cursor.description is None:
            raise QueryError("Give a query that begins with SELECT or WITH.")
        names = _distinct([column[0] for column in cursor.description])
        return Result(names, [dict(zip(names, map(_plain, row), strict=True)) for row in rows])

    def _explain(self, error: Exception, sql: str) -> str:
        message = str(error).rstrip(".")
        if "authoriz" in message:
            return "A query can only read: it can neither write nor attach a file."
        if message.startswith("no such table"):
            return f"{message}. The tables are {', '.join(self._schema)}."
        if message.startswith(("no such column", "cannot join using column")):
            named = [table for table in self._schema if table in words_of(sql)] or self._schema
            lists = " ".join(f"{table} has {', '.join(self._schema[table])}." for table in named)
            quotes = " Text goes in 'single quotes'." if '"' in sql else ""
            return f"{message}.{quotes} {lists}"
        if "user-defined aggregate" in message:
            return "median and stdev take numbers, not text."
        return f"{message}."


def words_of(sql: str) -> set[str]:
    """They include the name of every table and column that the query names."""
    return set(re.findall(r"\w+", sql.lower()))


def _with_strict_names(sql: str) -> str:
    """SQLite takes a misspelt "name" for text, and answers wrongly. It never does so to `name`."""

    def strict(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return "`" + found[1].replace('""', '"').replace("`", "``") + "`"

    return _QUOTED.sub(strict, sql)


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


def _storable(value: Any) -> Any:
    return encodable(value) if type(value) is str and not value.isascii() else value


def _plain(value: Any) -> Any:
    return value.hex() if type(value) is bytes else value


class _Median:
    """SQLite has neither this nor the next. Like its own aggregates, they pass over nulls."""

    def __init__(self) -> None:
        self.values: list[float] = []

    def step(self, value: float | None) -> None:
        if value is not None:
            self.values.append(value + 0)  # which text cannot do

    def finalize(self) -> float | None:
        return statistics.median(self.values) if self.values else None


class _Deviation(_Median):
    """The standard deviation of a sample."""

    def finalize(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None
