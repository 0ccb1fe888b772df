"""Columns fitted to a width: the least needed are dropped and text shrinks, but never a figure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.text import one_line, plural
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.text import BLANK, Part, clip, fit, line, wrap

T = TypeVar("T")

_NARROWEST_TEXT = 10


@dataclass(frozen=True, eq=False, repr=False)
class Column(Generic[T]):
    """What a table shows of each item, and how that gives way when room is short."""

    title: str | Text
    cell: Callable[[T], Part]
    _: KW_ONLY
    right: bool = False
    min_width: int | None = None
    """The width that it may shrink to. Without one, it keeps its own."""
    priority: int = 0
    """1 is the highest. When room runs out the lowest are dropped, and 0 only as a last resort."""
    brief: "Column[T] | None" = None
    """What stands in for it when it would be dropped. Those of one priority change together."""
    stays: bool = False
    """Whether it stays in sight as the others scroll. If none does, the first column stays."""
    width: int | None = None
    """Saves measuring the rows."""
    is_name: bool = False
    """A name is shortened where it is like the others in its column."""
    names: Names | None = None
    """Saves collecting those names from the rows."""
    order: Callable[[T], Any] | None = None
    """The value to sort by, None where unknown."""
    on_sort: Callable[[], None] | None = None
    """What a click on its title does."""

    def of(self, pick: Callable[[Any], T]) -> "Column[Any]":
        """The same column, for rows that have to be asked for their item."""
        brief = self.brief.of(pick) if self.brief else None
        return replace(self, cell=lambda row: self.cell(pick(row)), brief=brief, order=None)


Sized = tuple[Column[T], int]


class Sorting(NamedTuple, Generic[T]):
    """The column that a list is sorted by, under any name that the list has for it."""

    column: T
    descending: bool = True

    def after_choosing(self, column: T, *, descending: bool = True) -> "Sorting[T]":
        """Choosing the same column again reverses it. Another starts in the direction given."""
        return Sorting(column, not self.descending if column == self.column else descending)


class Drawing(NamedTuple, Generic[T]):
    """How a list looks at one width. Rows are drawn only when they are visible."""

    row: Callable[[T], Text]
    head: Sequence[Text] = ()
    foot: Sequence[Text] = ()
    sorts: Sequence[tuple[range, Callable[[], None]]] = ()
    """The cells of each title that takes a click, and what the click does."""
    hidden: str = ""
    """What there was no room for, as in "2 more columns"."""
    passed: str = ""
    """What has scrolled out of sight, in the same words."""
    scrolled: "Callable[[], Drawing[T]] | None" = None
    """The same list with the next of its hidden columns in sight."""

    def lines(self, items: Sequence[T]) -> Iterator[Text]:
        yield from self.head
        yield from map(self.row, items)
        yield from self.foot


def table(columns: Sequence[Column[T]], items: Sequence[T], width: int) -> Drawing[T]:
    """A table for a list with a cursor, where a row is one line."""
    sized = measured(columns, items)
    return _page(sized, [column for column, _ in sized], items, width)


def table_lines(columns: Sequence[Column[T]], items: Sequence[T], width: int) -> Iterator[Text]:
    """A table for a command or a document. Columns of priority 0 that do not fit follow below."""
    sized, unshown = measured(columns, items), []
    while sized:
        placed, gap, dropped = _laid_out(sized, items, width)
        yield from _drawing(placed, items, gap).lines(items)
        unshown += _titles([column for column in dropped if column.priority])
        rest = [entry for entry in sized if entry[0] in dropped and not entry[0].priority]
        if rest:
            yield BLANK
        # The first column says whose row it is, unless that would leave no room for another.
        sized = [sized[0], *rest] if rest and len(placed) > 1 else rest
    if unshown:
        yield from wrap((f"No room for: {', '.join(dict.fromkeys(unshown))}.", "dim"), width)


def dropped_from(columns: Sequence[Column[T]], items: Sequence[T], width: int) -> list[Column[T]]:
    return _laid_out(measured(columns, items), items, width)[2]


def more(count: int, noun: str) -> str:
    return plural(count, f"more {noun}") if count else ""


def measured(columns: Sequence[Column[T]], items: Sequence[T]) -> list[Sized[T]]:
    """Each column with the width that it would like. One with nothing in it is left out."""
    return [(column, size) for column in columns if (size := _natural_width(column, items))]


def sorted_column(column: Column[T], descending: bool) -> Column[T]:
    """It shows the order, and so is not dropped."""
    title = line(column.title, "↓" if descending else "↑")
    if column.brief:
        return replace(column, title=title, brief=sorted_column(column.brief, descending))
    return replace(column, title=title, priority=0)


def sort_by(items: Sequence[T], value: Callable[[T], Any], *, descending: bool) -> list[T]:
    """Stable, with unknown values last in either direction."""
    values = list(map(value, items))
    known = [number for number, found in enumerate(values) if found is not None]
    known.sort(key=values.__getitem__, reverse=descending)
    unknown = [item for item, found in zip(items, values, strict=True) if found is None]
    return [items[number] for number in known] + unknown


def _page(
    sized: list[Sized[T]], unseen: list[Column[T]], items: Sequence[T], width: int
) -> Drawing[T]:
    """The table at one scroll position. `unseen` are the columns that no earlier one has shown."""
    columns = [column for column, _ in sized]
    offered = sized if unseen == columns else _making_way(sized, unseen, items)
    placed, gap, dropped = _laid_out(offered, items, width)
    out = [own for own, (column, _) in zip(columns, offered, strict=True) if column in dropped]
    ahead = [column for column in out if column in unseen and _titles([column])]
    can_scroll = ahead and ahead != unseen
    return _drawing(placed, items, gap)._replace(
        hidden=more(len(ahead), "column"),
        passed=more(len(_titles(out)) - len(ahead), "column"),
        scrolled=partial(_page, sized, ahead, items, width) if can_scroll else None,
    )


def _making_way(
    sized: list[Sized[T]], unseen: list[Column[T]], items: Sequence[T]
) -> list[Sized[T]]:
    """The columns that have been seen give way to the others, from the left."""
    staying = [column for column, _ in sized if column.stays] or [sized[0][0]]
    lowest = max(column.priority for column, _ in sized) + len(sized)
    offered = []
    for number, (column, size) in enumerate(sized):
        if column in unseen:
            priority = 0 if column is unseen[0] else max(column.priority, 1)
            offered.append((replace(column, priority=priority, brief=None), size))
        elif column not in staying:
            offered.append((replace(column, priority=lowest - number, brief=None), size))
        elif column.brief:
            offered.append((replace(column.brief, priority=0), _natural_width(column.brief, items)))
        else:
            offered.append((replace(column, priority=0), size))
    return offered


def _laid_out(
    sized: list[Sized[T]], items: Sequence[T], width: int
) -> tuple[list[Sized[T]], int, list[Column[T]]]:
    """The columns that fit with their widths, the gap between them, and those that do not fit."""
    gap = 2 if width >= 90 else 1
    kept = dict(enumerate(sized))
    while _span([_least(entry) for entry in kept.values()], gap) > width:
        last = max(kept, key=lambda number: (kept[number][0].priority, number))
        if not (priority := kept[last][0].priority):
            break
        if kept[last][0].brief is None:
            del kept[last]
            continue
        for number, (column, _) in kept.items():
            if column.brief and column.priority == priority:
                brief = replace(column.brief, on_sort=column.on_sort)
                kept[number] = brief, _natural_width(brief, items)
    while len(kept) > 1 and _span([_squeezed(entry) for entry in kept.values()], gap) > width:
        kept.popitem()
    if _span([size for _, size in kept.values()], 2) <= width:
        gap = 2
    room = width - gap * (len(kept) - 1)
    dropped = [column for number, (column, _) in enumerate(sized) if number not in kept]
    return _widened(list(kept.values()), room), gap, dropped


def _widened(sized: list[Sized[T]], room: int) -> list[Sized[T]]:
    """Every column gets its least width first. What is left goes to the most needed first."""
    sizes = [_squeezed(entry) for entry in sized]
    turns = [[_least(entry) for entry in sized]]
    for priority in sorted({max(column.priority, 1) for column, _ in sized}):
        turns.append([size if column.priority <= priority else 0 for column, size in sized])
    for wanted in turns:
        while (spare := room - sum(sizes)) > 0:
            short = [number for number, size in enumerate(sizes) if size < wanted[number]]
            if not short:
                break
            for number in short[:spare]:
                sizes[number] += 1
    return [(column, size) for (column, _), size in zip(sized, sizes, strict=True)]


def _least(entry: Sized[T]) -> int:
    column, size = entry
    return min(column.min_width or size, size)


def _squeezed(entry: Sized[T]) -> int:
    """Text goes below its least width before a column of priority 0 is dropped."""
    return min(_least(entry), _NARROWEST_TEXT) if entry[0].min_width else entry[1]


def _span(sizes: Sequence[int], gap: int) -> int:
    return sum(sizes) + gap * (len(sizes) - 1)


def _titles(columns: Sequence[Column[T]]) -> list[str]:
    return [title for column in columns if (title := line(column.title).plain.strip())]


def _drawing(placed: list[Sized[T]], items: Sequence[T], gap: int) -> Drawing[T]:
    placed = [(_with_names(column, items), size) for column, size in placed]

    def row(cell: Callable[[Column[T], int], tuple[Part, int]]) -> Text:
        parts: list[Part] = []
        owed = 0  # the spaces that follow the cell before
        for column, size in placed:
            part, spare = cell(column, size)
            before = spare if column.right else 0
            parts += " " * (owed + before), part
            owed = spare - before + gap
        return line(*parts, " " * (owed - gap))

    def title(column: Column[T], size: int) -> tuple[Part, int]:
        text = column.title
        return _within((text, "dim") if isinstance(text, str) else text, size, column.names)

    head = row(title)
    return Drawing(
        lambda item: row(lambda column, size: _within(column.cell(item), size, column.names)),
        [head] if head.plain.strip() else [],
        sorts=list(_sorts(placed, gap)),
    )


def _sorts(placed: Sequence[Sized[T]], gap: int) -> Iterator[tuple[range, Callable[[], None]]]:
    x = 0
    for column, size in placed:
        if column.on_sort:
            yield range(x, x + size), column.on_sort
        x += size + gap


def _with_names(column: Column[T], items: Sequence[T]) -> Column[T]:
    if column.names or not column.is_name:
        return column
    return replace(column, names=Names(line(column.cell(item)).plain for item in items))


def _within(part: Part, width: int, names: Names | None) -> tuple[Part, int]:
    """The cell, cut if need be, and the room to spare. One that fits costs no `Text` of its own."""
    if isinstance(part, str):
        part = clip(part), ""
    if (length := _cells(part)) <= width:
        return part, width - length
    return (names.fit if names else fit)(part, width), 0


def _natural_width(column: Column[T], items: Sequence[T]) -> int:
    if column.width is not None:
        return max(_cells(column.title), column.width)
    return max(map(_cells, [column.title, *map(column.cell, items)]))


def _cells(part: Part) -> int:
    if isinstance(part, Text):
        return part.cell_len
    return cell_len(one_line(clip(part) if isinstance(part, str) else part[0]))
