"""A table whose cells wrap, so that nothing in it is cut."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from slowtui.tui.kit.text import BLANK, facts, fit, joined, line, styled, wrap

_GAP = 2
_LONGEST_WHOLE_WORD = 24


def grid(
    head: Sequence[Text], rows: Sequence[Sequence[Text]], width: int, right: Sequence[bool] = ()
) -> Iterator[Text]:
    """Where the columns cannot fit without breaking words, each row becomes a record."""
    sizes = _sizes(list(zip(head, *rows, strict=True)), width)
    if sizes is None:
        yield from _records(head, rows, width)
        return
    right = right or [False] * len(head)
    yield from _row([styled(cell, "dim underline") for cell in head], sizes, right)
    wraps = any(cell.cell_len > size for row in rows for cell, size in zip(row, sizes, strict=True))
    for number, row in enumerate(rows):
        if number and wraps:
            yield joined((("╌" * size, "dim") for size in sizes), " " * _GAP)
        yield from _row(row, sizes, right)


def _sizes(columns: Sequence[Sequence[Text]], width: int) -> list[int] | None:
    """Each column has room for its longest word. The rest goes to the narrowest ones first."""
    wanted = [max(1, *(cell.cell_len for cell in column)) for column in columns]
    sizes = [min(max(1, *map(_longest_word, column)), _LONGEST_WHOLE_WORD) for column in columns]
    room = width - sum(sizes) - _GAP * (len(sizes) - 1)
    if room < 0:
        return None
    for _ in range(room):
        if short := [number for number, size in enumerate(sizes) if size < wanted[number]]:
            sizes[min(short, key=sizes.__getitem__)] += 1
    return sizes


def _longest_word(cell: Text) -> int:
    return max(map(cell_len, cell.plain.split(" ")))


def _row(cells: Sequence[Text], sizes: Sequence[int], right: Sequence[bool]) -> Iterator[Text]:
    for pieces in zip_longest(*map(wrap, cells, sizes), fillvalue=BLANK):
        placed = zip(pieces, sizes, right, strict=True)
        yield joined((fit(piece, size, right=side) for piece, size, side in placed), " " * _GAP)


def _records(head: Sequence[Text], rows: Sequence[Sequence[Text]], width: int) -> Iterator[Text]:
    names = [styled(name, "dim") for name in head]
    if not rows:
        yield from wrap(joined(names), width)
    for number, row in enumerate(rows):
        if number:
            yield BLANK
        yield from facts(zip(names, (cell or line(" ") for cell in row), strict=True), width)
