"""The parts of a statement that reads tasks: which rows, and which columns at each depth.

The server only leaves things out. Every figure is still worked out from records, as for a folder.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from psycopg2.sql import SQL, Composable, Literal, Placeholder

from slowtui.store.backends.postgres.rows import EXACT, OBJECT_START, ORDER, SEPARATOR
from slowtui.store.backends.postgres.schema import (
    Schema,
    ServerTable,
    identifier,
    is_json,
    is_text,
)
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, SHARED_PARTS, is_raw_field
from slowtui.store.model.depth import Depth

# Named columns only, since an unknown one may hold any amount of text. A part that is not listed
# comes whole: a configuration's label may be in any column, and any field of a task can be summed.
_COMMON = {"task_id", "llm_used", "created_at", "timestamp", EXACT}
_OUTLINE = {
    "prompt": _COMMON | {"prompt_key", "name", "initial_prompt"},
    "task": _COMMON | {"prompt_key", "configuration_key", "status", "updated_at"},
    "proposals": _COMMON | {"proposal_id", "proposing_agent_id", "round_number"},
    "votes": _COMMON | {"vote_id", "voting_agent_id", "voted_proposal_id"},
    "plan": _COMMON | {"plan_id", "selection_metadata"},
    "analyses": _COMMON | {"analysis_id"},
}
_USAGE = _OUTLINE | {
    "proposals": _OUTLINE["proposals"] | {"proposal_content", "llm_call_info"},
    "votes": _OUTLINE["votes"] | {"llm_call_info"},
    "analyses": _OUTLINE["analyses"] | {"llm_calls"},
}
_STEPS = {
    "proposals": _USAGE["proposals"] | {"source_proposal_ids"},
    "votes": _USAGE["votes"] | {"justification"},
    "analyses": _USAGE["analyses"] | {"content", "package_version", "analyst_version"},
}
_NAMED = {Depth.OUTLINE: _OUTLINE, Depth.USAGE: _USAGE, Depth.STEPS: _STEPS}
# What a sum does not need, but would get with EXACT if it holds a NUL.
_PROSE = {
    "prompt": ("about",),
    "task": ("final_output", "evaluation_summary"),
    "votes": ("justification",),
}
_REPLIES = ("proposals", "votes", "analyses")


def columns_at(table: ServerTable, depth: Depth) -> list[str]:
    columns = [column for column in table.columns if column != ORDER]
    if named := _NAMED.get(depth, {}).get(table.part):
        return [column for column in columns if column in named]
    if depth < Depth.WHOLE and table.part in _REPLIES:
        is_raw = is_raw_field if table.part == "analyses" else RAW_FIELDS.__contains__
        return [column for column in columns if not is_raw(column)]
    return columns


def row_text(table: ServerTable, depth: Depth) -> Composable:
    """The JSON of each of `columns_at` in the row `t`, as `rows.decode_rows` takes them apart.

    As JSON, arrays, UUIDs and times of any column type look alike.
    """
    return _joined([_cell(table, column, depth) for column in columns_at(table, depth)])


def exchange_texts(table: ServerTable, depth: Depth) -> Composable:
    """Each of RAW_FIELDS in the row `t`, or null if it is not sent apart from `row_text`."""
    return SQL(", ").join(
        _as_text(column) if _is_sent_apart(table, column, depth) else SQL("NULL::text")
        for column in RAW_FIELDS
    )


def _is_sent_apart(table: ServerTable, column: str, depth: Depth) -> bool:
    """Raw exchanges are most of a task, and making JSON of them would double the server's work."""
    is_plain = table.columns.get(column) in ("text", "character varying")
    return depth == Depth.WHOLE and column in RAW_FIELDS and is_plain


def searched_text(table: ServerTable, depth: Depth) -> Composable:
    """A text that holds every string of the row `t`, as it is or with JSON's escapes."""
    texts = [_text(table, column) for column in columns_at(table, depth)]
    # Under the C collation only ASCII letters have a case, whatever the database's locale.
    return SQL('{} COLLATE "C"').format(_joined(texts))


def read_back(table: ServerTable, columns: Iterable[str]) -> Composable:
    """These columns of the row `t`, as `new_rows.require_exact` takes them."""
    return SQL(", ").join(
        identifier("t", column) if is_text(table.columns[column]) else _json(table, column)
        for column in columns
    )


def _joined(cells: Sequence[Composable]) -> Composable:
    return SQL("array_to_string(ARRAY[{}], {}, 'null')").format(
        SQL(", ").join(cells), Literal(SEPARATOR)
    )


def _cell(table: ServerTable, column: str, depth: Depth) -> Composable:
    if _is_sent_apart(table, column, depth):
        return SQL("NULL")
    whole = _json(table, column)
    if depth <= Depth.USAGE and column == "proposal_content":
        # All that a sum needs of it is whether it spoils its record, which no object does.
        return SQL("CASE WHEN {} THEN '{{}}' ELSE {} END").format(_is_object(table, column), whole)
    if depth <= Depth.USAGE and column == "initial_prompt" and "name" in table.columns:
        # It serves only as the title of a prompt that has no name.
        name = _as_text("name")
        return SQL("CASE WHEN {} ~ '[[:alnum:]]' THEN NULL ELSE {} END").format(name, whole)
    if depth < Depth.WHOLE and table.part == "analyses" and column == "llm_calls":
        return _json_without(table, column, RAW_FIELDS)
    if depth <= Depth.USAGE and column == EXACT:
        return _json_without(table, column, _PROSE.get(table.part, ()))
    return whole


def _json(table: ServerTable, column: str) -> Composable:
    form = "{}::text" if is_json(table.columns[column]) else "to_json({})::text"
    return SQL(form).format(identifier("t", column))


def _text(table: ServerTable, column: str) -> Composable:
    return _as_text(column) if is_text(table.columns[column]) else _json(table, column)


def _as_text(column: str) -> Composable:
    """A column as text in the default collation, since some collations refuse patterns."""
    return SQL('({}::text COLLATE "default")').format(identifier("t", column))


def _is_object(table: ServerTable, column: str) -> Composable:
    if table.columns[column] == "jsonb":
        return SQL("jsonb_typeof({}) = 'object'").format(identifier("t", column))
    start = Literal(f"^{OBJECT_START.pattern}")
    return SQL("left({}, 40) ~ {}").format(_text(table, column), start)


def _json_without(table: ServerTable, column: str, names: Sequence[str]) -> Composable:
    """A document's JSON, with null for each text under one of these names.

    It goes by pattern, because the server's JSON operators fail on a NUL or a lone surrogate.
    """
    text = _text(table, column)
    for name in names:
        member = rf'"{name}"\s*:\s*"(?:[^"\\]|\\.)*"'
        text = SQL("regexp_replace({}, {}, {}, 'g')").format(
            text, Literal(member), Literal(f'"{name}":null')
        )
    return SQL("to_json({})::text").format(text) if is_text(table.columns[column]) else text


def linked_tables(schema: Schema) -> list[ServerTable]:
    """The tables whose rows can be traced to a task."""
    task = schema["task"]
    return [t for t in schema.values() if t.part not in SHARED_PARTS or t.link in task.columns]


def has_key(table: ServerTable, alias: str = "t") -> Composable:
    """The condition that a row is stored under one of the keys in `key_parameters`."""
    kind = "uuids" if table.columns[table.link] == "uuid" else "texts"
    return SQL("{} = ANY ({})").format(identifier(alias, table.link), Placeholder(kind))


def of_tasks(schema: Schema, table: ServerTable) -> Composable:
    """The condition that the row `t` belongs to one of the tasks, or is named by one."""
    if table.part not in SHARED_PARTS:
        return has_key(table)
    return SQL(
        "t.{link}::text = ANY (ARRAY("
        "SELECT DISTINCT unnest(ARRAY[named, lower(named), upper(named)])"
        " FROM (SELECT tasks.{link}::text AS named FROM tasks WHERE {asked}) names))"
    ).format(link=identifier(table.link), asked=has_key(schema["task"], "tasks"))


def by_task(schema: Schema, table: ServerTable, value: Composable) -> Composable:
    """A query that gives a task's `key` and a `value` of the row `t`, for each of its rows.

    `OFFSET 0` keeps the planner from working a shared row's value out once for each task.
    """
    query = "SELECT t.{link}::text AS key, {value} AS value FROM {table} t WHERE {condition}"
    if table.part in SHARED_PARTS:
        query = (
            f"SELECT tasks.task_id::text AS key, value FROM tasks JOIN ({query} OFFSET 0) shared"
            " ON lower(tasks.{link}::text) = lower(shared.key) WHERE {asked}"
        )
    return SQL(query).format(
        link=identifier(table.link),
        value=value,
        table=table.name,
        condition=of_tasks(schema, table),
        asked=has_key(schema["task"], "tasks"),
    )


def key_parameters(keys: Iterable[str]) -> dict[str, Any]:
    """The keys as parameters. They are untyped, so the index serves, and so must fit its type."""
    usable = list(filter(can_be_asked_for, keys))
    spellings = {case(key) for key in usable for case in (str, normal_id, _upper_id)}
    quoted = ('"{}"'.format(key.replace("\\", "\\\\").replace('"', '\\"')) for key in spellings)
    return {"uuids": _array(filter(UUID.fullmatch, usable)), "texts": _array(quoted)}


def can_be_asked_for(key: str) -> bool:
    return key.isprintable()


def _array(items: Iterable[str]) -> str:
    """An array as the server spells it. It plans with one value much sooner than with many."""
    return "{" + ",".join(items) + "}"


def _upper_id(key: str) -> str:
    return key.upper() if normal_id(key.upper()) == normal_id(key) else key
