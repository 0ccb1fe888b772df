"""Answering a query. Only the tables and columns that it names are filled."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from slowtui.store.backends.protocol import Progress
from slowtui.store.catalog.catalog import Facts
from slowtui.store.catalog.columns import CHECKED_COLUMNS
from slowtui.store.catalog.filters import Filter, parse_filter
from slowtui.store.catalog.tables import Row
from slowtui.store.collection import Task, read_tasks
from slowtui.store.facade import Store
from slowtui.store.sources import Source
from slowtui.store.sql.sandbox import Result, Sandbox, words_of
from slowtui.store.sql.schema import PUBLIC_TABLES, REVIEWS, TASKS, PublicTable

PathLike = str | os.PathLike[str]


def query(
    source: PathLike | Sequence[PathLike],
    sql: str,
    *,
    filter: str = "",
    prices: PathLike | None = None,
    reviews: PathLike | None = None,
) -> list[dict[str, Any]]:
    """The rows that `slowtui sql SOURCE QUERY --json` prints, ready for `pandas.DataFrame`.

    Raises StoreError if the query is wrong, or if any of the sources cannot be read.
    """
    paths = [source] if isinstance(source, str | os.PathLike) else source
    prices = prices or os.environ.get("SLOWTUI_PRICES")
    store = Store(
        [Source.at(path) for path in paths],
        Path(prices) if prices else None,
        Path(reviews) if reviews else None,
    )
    result = run_query(store, sql, parse_filter(filter, datetime.now(UTC)))
    for opened in store.sources:
        if opened.error:
            raise opened.error
        for problem in opened.problems():
            warnings.warn(f"{opened.name}: {problem}", stacklevel=2)
    return result.rows


def run_query(
    store: Store, sql: str, where: Filter, progress: Progress = lambda done, total: None
) -> Result:
    with closing(Sandbox(_schema(list(PUBLIC_TABLES.values())))) as empty:
        empty.check(sql)
    named = _named_tables(sql)
    if any(table.name == REVIEWS.name for table in named):
        store.reviews.require_readable()
    of_records = [table for table in named if table.name not in (TASKS.name, REVIEWS.name)]
    of_tasks = {column.name for t in named if t.name == TASKS.name for column in t.columns}

    def only_named_columns(facts: Facts) -> dict[str, list[Row]]:
        return {t.name: _rows(t, t.things(facts.rows[t.name])) for t in of_records}

    tasks = read_tasks(
        store,
        needs=["checks"] if of_tasks & CHECKED_COLUMNS else [],
        tables=[table.name for table in of_records],
        keep=only_named_columns,
        where=where,
        progress=progress,
    )
    with closing(Sandbox(_schema(named))) as sandbox:
        for table in named:
            sandbox.insert(table.name, _with_task_ids(table, tasks))
        return sandbox.run(sql)


def _named_tables(sql: str) -> list[PublicTable]:
    """The tables and columns that the query may read. A word in a comment costs only time."""
    words = words_of(sql)
    takes_all = "natural" in words or re.search(r"\*(?!\s*\))", sql)
    return [
        table._replace(columns=[c for c in table.columns if takes_all or c.name in words])
        for name, table in PUBLIC_TABLES.items()
        if name in words
    ]


def _schema(tables: Sequence[PublicTable]) -> dict[str, list[str]]:
    return {t.name: ["task_id", *(column.name for column in t.columns)] for t in tables}


def _rows(table: PublicTable, things: Any) -> list[Row]:
    values = [column.value for column in table.columns]
    return [tuple([value(thing) for value in values]) for thing in things]


def _with_task_ids(table: PublicTable, tasks: Sequence[Task]) -> Iterator[Row]:
    for summary, rows in tasks:
        if table.name == REVIEWS.name:
            own: Sequence[Row] = [] if summary.review.is_empty else _rows(table, [summary.review])
        else:
            own = _rows(table, [summary]) if table.name == TASKS.name else rows[table.name]
        yield from ((summary.task_id, *row) for row in own)
