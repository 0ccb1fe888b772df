"""The tables that a query sees. `slowtui sql` and docs/sql.md list them from here."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, get_args, get_type_hints

from slowtui.store.catalog import tables
from slowtui.store.catalog.columns import (
    AS_STORED,
    CALL_COLUMNS,
    INTEGER,
    LIST,
    REAL,
    TEXT,
    TIME,
    Column,
)
from slowtui.store.catalog.fields import as_number
from slowtui.store.catalog.task_rows import TASK_COLUMNS
from slowtui.store.derive.usage import PricedCall

_TYPES = {str: TEXT, int: INTEGER, float: REAL, Any: AS_STORED}


class PublicTable(NamedTuple):
    name: str
    meaning: str
    columns: Sequence[Column[Any]]
    """All but `task_id`, which every table begins with."""
    things: Callable[[Sequence[tables.Row]], Iterable[Any]] = iter
    """From a task's rows in the catalog's table of this name, what the columns are read from."""


def _declared(row_type: type) -> list[Column[Any]]:
    """The columns of a row whose fields are annotated with a meaning, and perhaps a column type."""
    columns = []
    for position, (name, hint) in enumerate(get_type_hints(row_type, include_extras=True).items()):
        held, meaning, *own_type = get_args(hint)
        known = next(iter(get_args(held)), held)  # the `int` of `int | None`
        column_type = own_type[0] if own_type else _TYPES[known]
        columns.append(Column(name, column_type, meaning, itemgetter(position)))
    return columns


TASKS = PublicTable(
    "tasks",
    "One row a task, with the keys of `ls --json`",
    [column for column in TASK_COLUMNS if column.name != "task_id"],
)
FIELDS = PublicTable(
    "fields",
    "One row a stored value, by its path",
    [
        *_declared(tables.FieldRow),
        Column("number", REAL, "The same, but null for text", lambda row: as_number(row[1])),
    ],
)
REVIEWS = PublicTable(
    "reviews",
    "One row a task that you have rated, tagged or annotated",
    [
        Column("rating", INTEGER, "From 1 to 5", lambda review: review.rating),
        Column("tags", LIST, "As a JSON list", lambda review: review.tags),
        Column("note", TEXT, "As written", lambda review: review.note or None),
        Column(
            "updated_at",
            TIME,
            "In ISO 8601 and UTC",
            lambda review: review.updated_at and review.updated_at.isoformat(),
        ),
    ],
)
_TABLES = [
    TASKS,
    PublicTable(
        "calls",
        "One row a model call, with the keys of `usage --json`",
        CALL_COLUMNS,
        lambda rows: map(PricedCall._make, rows),
    ),
    PublicTable("proposals", "One row an agent's turn", _declared(tables.ProposalRow)),
    PublicTable("steps", "One row a step of a proposal", _declared(tables.StepRow)),
    PublicTable("votes", "One row a ballot", _declared(tables.VoteRow)),
    FIELDS,
    REVIEWS,
]
PUBLIC_TABLES = {table.name: table for table in _TABLES}


def described() -> list[dict[str, str]]:
    """Every column of every table, with its meaning."""
    return [
        {"table": table.name, "column": name, "meaning": meaning}
        for table in _TABLES
        for name, _, meaning, _ in (("task_id", TEXT, "The task's id", None), *table.columns)
    ]
