"""Columns fitted to a width: the least needed are dropped, and the widest shrink."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Generic, TypeVar

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.text import one_line
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.text import Part, clip, fit, line

T = TypeVar("T")


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str | Text
    cell: Callable[[T], Part]
    _: KW_ONLY
    right: bool = False
    min_width: int | None = None
    """The width that it may shrink to. Without one, it keeps its own."""
    priority: int = 0
    """1 is the highest. When room runs out the lowest are dropped, and 0 never is."""
    width: int | None = None
    """Saves measuring the rows."""
    keep_end: int = 0
    """Characters kept after the ellipsis, where names tend to differ only at the end."""
    names: Names | None = None
    """If its cells are names, all of them, so that each is shortened where it is like the rest."""
    order: Callable[[T], Any] | None = None
    """The value to sort by, None where unknown."""
    on_sort: Callable[[], None] | None = None
    """What a click on its title does."""

    def of(self, pick: Callable[[Any], T]) -> "Column[Any]":
        """The same column, for rows that have to be asked for their item."""
        return replace(self, cell=lambda row: self.cell(pick(row)), order=None)


@dataclass(frozen=True)
class Drawing(Generic[T]):
    """How a list looks at one width. Rows are drawn only when they are visible."""

    row: Callable[[T], Text]
    head: Sequence[Text] = ()
    foot: Sequence[Text] = ()
    sorts: Sequence[tuple[range, Callable[[], None]]] = ()
    """The cells of each title that takes a click, and what the click does."""

    def lines(self, items: Sequence[T]) -> Iterator[Text]:
        yield from self.head
        yield from map(self.row, items)
        yield from self.foot


def table(columns: Sequence[Column[T]], items: Sequence[T], width: int) -> Drawing[T]:
    sized = measured(columns, items)
    gap = 2 if width >= 90 or sum(size + 2 for _, size in sized) - 2 <= width else 1
    placed = fitted(sized, width, gap)

    def row(cell: Callable[[Column[T]], Part]) -> Text:
        parts: list[Part] = []
        owed = 0  # the spaces that follow the cell before
        for column, size in placed:
            part, spare = _within(column, cell(column), size)
            before = spare if column.right else 0
            parts += " " * (owed + before), part
            owed = spare - before + gap
        return line(*parts, " " * (owed - gap))

    head = row(lambda c: (c.title, "dim") if isinstance(c.title, str) else c.title)
    return Drawing(
        lambda item: row(lambda column: column.cell(item)),
        [head] if head.plain.strip() else [],
        sorts=list(_sorts(placed, gap)),
    )


def measured(columns: Sequence[Column[T]], items: Sequence[T]) -> list[tuple[Column[T], int]]:
    """Each column with the width that it would like. One with nothing in it is left out."""
    return [(column, size) for column in columns if (size := _natural_width(column, items))]


def fitted(sized: list[tuple[Column[T], int]], width: int, gap: int) -> list[tuple[Column[T], int]]:
    sized = list(sized)

    def floor(entry: tuple[Column[T], int]) -> int:
        return min(entry[0].min_width or entry[1], entry[1])

    while sum(floor(entry) + gap for entry in sized) - gap > width:
        spare = max(range(len(sized)), key=lambda number: (sized[number][0].priority, number))
        if not sized[spare][0].priority:
            break
        del sized[spare]
    sizes = [floor(entry) for entry in sized]
    room = width - sum(sizes) - gap * (len(sizes) - 1)
    while room > 0 and (short := [n for n, size in enumerate(sizes) if size < sized[n][1]]):
        for number in short[:room]:
            sizes[number] += 1
        room -= len(short)
    return [(column, size) for (column, _), size in zip(sized, sizes, strict=True)]


def sorted_column(column: Column[T], descending: bool) -> Column[T]:
    return replace(column, title=line(column.title, "↓" if descending else "↑"), priority=0)


def sort_by(items: Sequence[T], value: Callable[[T], Any], *, descending: bool) -> list[T]:
    """Stable, with unknown values last in either direction."""
    values = list(map(value, items))
    known = [number for number, found in enumerate(values) if found is not None]
    known.sort(key=values.__getitem__, reverse=descending)
    unknown = [item for item, found in zip(items, values, strict=True) if found is None]
    return [items[number] for number in known] + unknown


def _sorts(
    placed: Sequence[tuple[Column[T], int]], gap: int
) -> Iterator[tuple[range, Callable[[], None]]]:
    x = 0
    for column, size in placed:
        if column.on_sort:
            yield range(x, x + size), column.on_sort
        x += size + gap


def _within(column: Column[T], part: Part, width: int) -> tuple[Part, int]:
    """The cell, cut if need be, and the room to spare. One that fits costs no `Text` of its own."""
    if isinstance(part, str):
        part = clip(part), ""
    length = part.cell_len if isinstance(part, Text) else cell_len(one_line(part[0]))
    if length <= width:
        return part, width - length
    if column.names:
        return column.names.fit(part, width), 0
    return fit(part, width, keep_end=column.keep_end), 0


def _natural_width(column: Column[T], items: Sequence[T]) -> int:
    title = line(column.title).cell_len
    if column.width is not None:
        return max(title, column.width)
    cells = (clip(c) if isinstance(c, str) else c for c in map(column.cell, items))
    return max([title, *(line(cell).cell_len for cell in cells)])
