"""The tables as this database really has them. Only their names are taken for granted."""

from collections import defaultdict
from dataclasses import dataclass

from psycopg2 import errors, sql

from slowtui.store.backends.postgres.connection import Session
from slowtui.store.base.errors import StoreError
from slowtui.store.formats.slow_thinker.stored import ID_FIELDS, SHARED_PARTS

TABLE_NAMES = {
    "prompt": "prompts",
    "configuration": "configurations",
    "task": "tasks",
    "proposals": "plan_proposals",
    "votes": "votes_log",
    "plan": "plans",
    "analyses": "evolution_analyses",
}
RESERVED_TABLE = "execution_steps_log"

_CATALOGUE = """
    SELECT name, relkind IN ('r', 'p'), row_security_active(pg_class.oid),
        attname, format_type(atttypid, NULL)
    FROM unnest(%s) AS name
    JOIN pg_class ON pg_class.oid = to_regclass(name)
    JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum
"""


@dataclass(frozen=True, eq=False)
class ServerTable:
    part: str
    columns: dict[str, str]
    """Types by column name."""
    is_view: bool
    hides_rows: bool
    """Whether row-level security decides which of its rows this user sees."""

    @property
    def name(self) -> sql.Identifier:
        return sql.Identifier(TABLE_NAMES[self.part])

    @property
    def link(self) -> str:
        """The column that rows are looked up by."""
        return ID_FIELDS[self.part] if self.part in SHARED_PARTS else "task_id"


Schema = dict[str, ServerTable]


def identifier(*names: str) -> sql.Identifier:
    """A quoted name, safe even with a percent sign, which psycopg2 would take for a placeholder."""
    return sql.Identifier(*(name.replace("%", "%%") for name in names))


def is_text(type_: str) -> bool:
    return type_ in ("text", "character", "character varying")


def is_json(type_: str) -> bool:
    return type_ in ("json", "jsonb")


def existing_tables(session: Session) -> set[str]:
    return {row[0] for row in session.run(_CATALOGUE, [[*TABLE_NAMES.values(), RESERVED_TABLE]])}


def read_schema(session: Session, source: str) -> Schema:
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    is_table, has_policy = {}, {}
    for name, real, guarded, column, type_ in session.run(_CATALOGUE, [[*TABLE_NAMES.values()]]):
        columns[name][column], is_table[name], has_policy[name] = type_, real, guarded
    if missing := [name for name in TABLE_NAMES.values() if name not in columns]:
        raise StoreError(
            f"{source}: no table {', '.join(missing)} in this database. Check database, and the "
            "user's search_path and USAGE grant; `slowtui init-db` creates the tables in a new one."
        )
    schema = {}
    for part, name in TABLE_NAMES.items():
        hides_rows = has_policy[name] if is_table[name] else _has_policy_behind(session, name)
        schema[part] = table = ServerTable(part, columns[name], not is_table[name], hides_rows)
        if table.link not in table.columns:
            raise StoreError(
                f"{source}: table {name} has no column {table.link}. "
                "Check that this is a Slow Thinker database of trace format 2."
            )
    return schema


def _has_policy_behind(session: Session, view: str) -> bool:
    """Whether row-level security filters a table behind this view.

    With `row_security` off, the server refuses a query that a policy would filter.
    """
    probe = sql.SQL("SAVEPOINT probe; SET LOCAL row_security = off; SELECT FROM {} LIMIT 0")
    try:
        session.run(probe.format(sql.Identifier(view)))
    except errors.InsufficientPrivilege:
        refused = True
    else:
        refused = False
    session.run("ROLLBACK TO probe")
    return refused
