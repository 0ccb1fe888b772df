"""A database in memory on which one query runs. The query can only read, and Ctrl+C stops it."""

import re
import resource
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import encodable
from slowtui.store.catalog.functions import AGGREGATES_OF_NUMBERS, ONLY_A_NUMBER, add_functions

MOST_BYTES = 2**30
"""The memory that a query may take, or four times the size of its tables if that is more."""

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_STEPS_BETWEEN_CHECKS = 2_000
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


class Result(NamedTuple):
    columns: list[str]
    """A name that is repeated gets a number, as in `cost_usd_2`."""
    rows: list[dict[str, Any]]
    notes: list[str]
    """What must be known to read the rows rightly."""


class Sandbox:
    def __init__(self, schema: Mapping[str, Mapping[str, str]]) -> None:
        """`schema` gives each table's columns, with their types."""
        self._schema = schema
        self._database = sqlite3.connect(":memory:")
        self._database.execute("PRAGMA temp_store = MEMORY")  # a large sort must not reach disk
        self._passed_over: set[str] = set()
        add_functions(self._database, self._passed_over)
        for table, columns in schema.items():
            declared = ", ".join(map(" ".join, columns.items()))
            self._database.execute(f"CREATE TABLE {table} ({declared})")
        # Their first use writes to the schema, which a query is not allowed to do.
        self._database.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")

    def close(self) -> None:
        self._database.close()

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        marks = ",".join("?" * len(self._schema[table]))
        storable = ([_storable(value) for value in row] for row in rows)
        self._database.executemany(f"INSERT INTO {table} VALUES ({marks})", storable)

    def check(self, sql: str) -> None:
        """Raise QueryError for any mistake that shows before the query has begun to run."""
        self._database.set_authorizer(_only_reading)
        self._database.set_progress_handler(lambda: True, 50 * _STEPS_BETWEEN_CHECKS)
        try:
            self._database.execute(_rewritten(sql))
        except MemoryError:
            raise QueryError(_TOO_LARGE) from None
        except (sqlite3.Error, ValueError) as error:
            if str(error) != "interrupted":
                raise QueryError(self._explain(error, sql)) from None

    def run(self, sql: str) -> Result:
        [(pages,)] = self._database.execute("PRAGMA page_count")
        [(page_bytes,)] = self._database.execute("PRAGMA page_size")
        limit = _peak_bytes() + max(MOST_BYTES, 4 * pages * page_bytes)
        self._database.set_authorizer(_only_reading)
        # Python handles a signal only while its own code runs. What it raises stops the query.
        self._database.set_progress_handler(lambda: _peak_bytes() > limit, _STEPS_BETWEEN_CHECKS)
        try:
            return self._result(self._database.execute(_rewritten(sql)))
        except MemoryError:
            pass  # the rows are freed only once this block is left
        except (sqlite3.Error, ValueError) as error:
            if not str(error).startswith(("interrupted", "user-defined")):
                raise QueryError(self._explain(error, sql)) from None
            if _peak_bytes() <= limit:
                raise KeyboardInterrupt from None
        raise QueryError(_TOO_LARGE)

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
        if message.endswith(f"{ONLY_A_NUMBER}()"):
            return f"Each of {', '.join(AGGREGATES_OF_NUMBERS)} takes one argument."
        return f"{message}."


def words_of(sql: str) -> set[str]:
    """They include the name of every table and column that the query names."""
    return set(re.findall(r"\w+", sql.lower()))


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


def _storable(value: Any) -> Any:
    return encodable(value) if type(value) is str and not value.isascii() else value


def _plain(value: Any) -> Any:
    return value.hex() if type(value) is bytes else value
