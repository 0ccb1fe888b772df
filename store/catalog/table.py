"""How a table of the catalog is declared. Any module may declare one, and need tell no other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from slowtui.store.model.columns import RowField, row_fields
from slowtui.store.model.depth import Depth

Row = tuple[Any, ...]
R = TypeVar("R", bound=Row, covariant=True)

BOOLEAN = "INTEGER_AS_BOOL"
"""The SQL type of a field that comes back to Python as true or false."""


@dataclass(frozen=True, eq=False)
class Table(Generic[R]):
    """Rows that are worked out from one task at a time, and cached until that task changes."""

    name: str
    """No other table has it. It names the table's file in the cache."""
    row_type: type[R]
    """A named tuple of None, bool, int, float and str. SQL sees the fields marked `Public`."""
    rows_of: Callable[[Any], Iterable[R]]
    """Gives the rows of a `Run`. It is sent to workers, so it cannot be a lambda."""
    depth: Depth = Depth.STEPS
    """How much of a run its rows need."""
    _: KW_ONLY
    of_calls: bool = False
    """Whether `rows_of` is given the run's priced calls instead. New prices outdate it."""
    effort: int = 1
    """Roughly how many times longer its rows take than reading the run does."""
    reads_steps: bool = False
    """Whether damaged steps would be missing from it, which an answer then has to say."""
    may_hold_credentials: bool = True
    """False only if `rows_of` itself sees to it that there are none."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def fields(self) -> Sequence[RowField]:
        return row_fields(self.row_type)

    @property
    def brief(self) -> Table[R]:
        """The same rows with None for their long text, which is far quicker to fill and read."""
        long = [field.is_long for field in self.fields]
        if not any(long):
            return self
        rows_of = partial(_without_long_text, self.rows_of, long)
        return replace(self, name=f"{self.name}_brief", rows_of=rows_of)

    @property
    def sql_types(self) -> Mapping[str, str]:
        """By field. A private field has none, so that SQLite returns just what it was given."""
        return {
            name: BOOLEAN if python_type is bool else column.type.affinity if column else ""
            for name, python_type, column, _ in self.fields
        }

    def typed(self, rows: Iterable[Row]) -> list[R]:
        return list(map(partial(tuple.__new__, self.row_type), rows))


class Rows(dict[Table[Any], Sequence[Any]]):
    """One task's rows, by their table."""

    if TYPE_CHECKING:

        def __getitem__(self, table: Table[R]) -> Sequence[R]: ...


def _without_long_text(
    rows_of: Callable[[Any], Iterable[Row]], long: Sequence[bool], run: Any
) -> Iterable[Any]:
    columns = list(zip(*rows_of(run), strict=True))
    kept = (
        [None] * len(values) if is_long else values
        for values, is_long in zip(columns, long, strict=False)
    )
    return zip(*kept, strict=True)
