"""The tables that a query sees, in the order in which `slowtui sql` and docs/sql.md list them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slowtui.store.catalog import tables
from slowtui.store.catalog.table import Table
from slowtui.store.catalog.task_rows import TASK_COLUMNS
from slowtui.store.model.columns import INTEGER, LIST, TEXT, TIME, Column, public_columns


class PublicTable(NamedTuple):
    name: str
    meaning: str
    columns: Sequence[Column[Any]]
    """All but `task_id`, which every table begins with."""
    cached: Table[Any] | None = None
    """The table of the catalog that it is. Without one, its columns are read from summaries."""

    @staticmethod
    def of(table: Table[Any], meaning: str) -> "PublicTable":
        return PublicTable(table.name, meaning, public_columns(table.row_type), table)


TASKS = PublicTable(
    "tasks",
    "One row a task, with the keys of `ls --json`",
    [column for column in TASK_COLUMNS if column.name != "task_id"],
)
[STATEMENT] = public_columns(tables.StatementRow)
"""A column of `tasks` that `SELECT *` leaves out, as `ls --json` does."""
REVIEWS = PublicTable(
    "reviews",
    "One row a task that you have rated, tagged or annotated",
    [
        Column("rating", INTEGER, "From 1 to 5", lambda task: task.review.rating),
        Column("tags", LIST, "As a JSON list", lambda task: task.review.tags),
        Column("note", TEXT, "As written", lambda task: task.review.note or None),
        Column(
            "updated_at",
            TIME,
            "In ISO 8601 and UTC",
            lambda task: task.review.updated_at and task.review.updated_at.isoformat(),
        ),
    ],
)
_TABLES = [
    TASKS,
    PublicTable.of(tables.CALLS, "One row a model call, with the keys of `usage --json`"),
    PublicTable.of(tables.PROPOSALS, "One row an agent's turn"),
    PublicTable.of(tables.STEPS, "One row a step of a proposal"),
    PublicTable.of(tables.VOTES, "One row a ballot"),
    PublicTable.of(tables.EXCHANGES, "One row a raw prompt, with the model's response"),
    PublicTable.of(tables.FIELDS, "One row a stored value, by its path"),
    REVIEWS,
]
PUBLIC_TABLES = {table.name: table for table in _TABLES}


def described() -> list[dict[str, str]]:
    """Every column of every table, with its meaning."""
    rows: list[dict[str, str]] = []
    for table in _TABLES:
        meanings = {"task_id": "The task's id"} | {c.name: c.meaning for c in table.columns}
        if table is TASKS:
            meanings[STATEMENT.name] = f"{STATEMENT.meaning}. `SELECT *` leaves it out"
        rows += ({"table": table.name, "column": c, "meaning": m} for c, m in meanings.items())
    return rows
