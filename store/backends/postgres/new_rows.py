"""Records as rows that are ready to send. This is most of the work of writing, and needs no lock.

A record is exact if its row would be read as that record, which is checked here before anything
is sent, and if each cell then comes back from the server as it went.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from slowtui.store.backends.postgres import rows
from slowtui.store.backends.postgres.schema import (
    TABLE_NAMES,
    Schema,
    ServerTable,
    is_json,
    is_text,
)
from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import UUID, normal_id
from slowtui.store.base.jsontext import Json, same_value
from slowtui.store.base.limits import MAX_FILE_BYTES
from slowtui.store.base.text import plural
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker.stored import (
    CHILD_PARTS,
    ID_FIELDS,
    TIME_FIELDS,
    StoredTask,
    unmatched_fields,
)

NewRow = dict[str, Any]
"""Cells by column. Those of text and JSON columns are UTF-8 bytes, and others are plain values."""

_LONGEST_ESCAPE = len(r"\u0001")


class TaskRows(NamedTuple):
    """The rows of a task's own records, by part."""

    schema: Schema
    by_part: dict[str, list[NewRow]]

    @staticmethod
    def of(schema: Schema, task_id: str, stored: StoredTask) -> "TaskRows":
        by_part = {
            part: [encode_row(schema[part], task_id, record) for record in stored.records(part)]
            for part in ("task", *CHILD_PARTS)
        }
        return TaskRows(schema, by_part)

    @property
    def size(self) -> int:
        return sum(size_of(row) for of_part in self.by_part.values() for row in of_part)

    def decode(self, head: StoredTask) -> StoredTask:
        stored = replace(head, proposals=[], votes=[], analyses=[])
        for part in CHILD_PARTS:
            table = self.schema[part]
            for row in self.by_part[part]:
                values = {name: _value(table.columns[name], cell) for name, cell in row.items()}
                stored.add(part, rows.to_record(table, values))
        return stored


def encode_row(table: ServerTable, link: str, record: Json) -> NewRow:
    """`link` is the key that the record is stored under. Raises RefusedError unless it fits."""
    id_field = ID_FIELDS[table.part]
    own_id = link if id_field == table.link else normal_id(record.get(id_field))
    if not link.isprintable() or (
        table.columns.get(id_field) == "uuid" and not UUID.fullmatch(own_id)
    ):
        raise RefusedError(f"the database cannot hold {id_field} {own_id[:60]!r}: not a UUID")
    values = rows.to_row(table, record, link)
    row = {name: _cell(table.columns[name], value) for name, value in values.items()}
    if size_of(row) * _LONGEST_ESCAPE > MAX_FILE_BYTES:
        jsontext.encode(record)  # holds it to the same limit as a file
    as_read = rows.to_record(table, values)
    converted = {name: value for name, value in record.items() if as_read.get(name) is not value}
    if changed := unmatched_fields(converted, as_read):
        raise _inexact(table, changed[0])
    return row


def size_of(row: NewRow) -> int:
    return sum([len(cell) for cell in row.values() if type(cell) is bytes])


def require_exact(
    table: ServerTable,
    columns: Sequence[str],
    sent: Sequence[NewRow],
    written: Sequence[Sequence[bytes | None]],
) -> None:
    """`written` has these columns of each stored row: text as it is, and all else as JSON."""
    if len(written) != len(sent):
        counts = f"{plural(len(written), 'row')} for {len(sent)}"
        raise RefusedError(f"table {TABLE_NAMES[table.part]} took {counts}; is there a trigger?")
    for column, cells in zip(columns, zip(*written, strict=True), strict=True):
        type_ = table.columns[column]
        # The same bytes need no decoding, and a column that was left out may take its default.
        pairs = zip(sent, cells, strict=True)
        unlike = [(row[column], cell) for row, cell in pairs if row.get(column, cell) != cell]
        stored = _values(type_, [cell for _, cell in unlike])
        for (cell, _), value in zip(unlike, stored, strict=True):
            if not _is_same(column, type_, _value(type_, cell), value):
                raise _inexact(table, rows.field_in(table, column))


def _cell(type_: str, value: Any) -> Any:
    if value is None or not (is_text(type_) or is_json(type_)):
        return value
    if is_text(type_) and isinstance(value, str):
        return value.encode()
    try:
        data = jsontext.encode([value], indent=None, allow_nan=False)  # as deep as in its record
    except ValueError:
        raise RefusedError("it holds NaN or Infinity, which PostgreSQL's JSON cannot") from None
    return data.removeprefix(b"[").removesuffix(b"]\n")


def _value(type_: str, cell: Any) -> Any:
    if not isinstance(cell, bytes):
        return cell
    return cell.decode() if is_text(type_) else jsontext.decode(cell)


def _values(type_: str, cells: Sequence[bytes | None]) -> list[Any]:
    """What came back in one column. JSON is decoded many times faster in one piece."""
    if is_text(type_) or not cells:
        return [_value(type_, cell) for cell in cells]
    values: list[Any] = jsontext.decode(b"[%s]" % b",".join(cell or b"null" for cell in cells))
    return values


def _is_same(column: str, type_: str, sent: Any, stored: Any) -> bool:
    if same_value(sent, stored):
        return True
    time = parse_time(sent) if column in TIME_FIELDS or type_.startswith("timestamp") else None
    return time is not None and time == parse_time(stored)


def _inexact(table: ServerTable, field: str) -> RefusedError:
    type_ = table.columns.get(field) or table.columns.get("created_at")
    return RefusedError(
        f"table {TABLE_NAMES[table.part]} cannot hold {field} exactly in a column of {type_}"
    )
