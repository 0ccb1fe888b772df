"""Nested content of unknown shape as lines."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any

from rich.text import Text

from slowtui.store.reports import blocks as doc
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import inline, literal, prose
from slowtui.tui.kit.table import Column, fitted, measured
from slowtui.tui.kit.text import BLANK, Heading, beside, facts, indented, line, wrap

OUTLINE_DEPTH = 2
_NARROWEST_CELL = 14


def generic(value: Any, width: int) -> Iterator[Text]:
    """Fields that we know nothing about, compactly, with keys and text as stored."""
    if value not in (None, "", [], {}):
        yield from draw(doc.Layout().blocks(value), width, formatted=False, airy=False)


def draw(
    blocks: Iterable[doc.Block], width: int, *, formatted: bool = True, airy: bool = True
) -> Iterator[Text]:
    previous: doc.Block | None = None
    for block in blocks:
        is_heading = isinstance(block, doc.Heading)
        after_text = previous is not None and not isinstance(previous, doc.Heading)
        if airy and previous and after_text and (is_heading or block.depth < previous.depth):
            yield BLANK
        indent = min(2 * max(block.depth - airy, 0), width // 3)
        if isinstance(block, doc.Heading):
            yield from _heading(block, width, " " * indent, airy)
        else:
            yield from indented(_body(block, width - indent, formatted), " " * indent)
        previous = block


def _heading(block: doc.Heading, width: int, indent: str, airy: bool) -> Iterator[Text]:
    style = ("bold " + styles.ACCENT if block.depth == 0 else "bold") if airy else "dim"
    first, *rest = wrap((block.text, style), width, indent)
    yield Heading(first.plain, spans=first.spans) if block.depth < OUTLINE_DEPTH else first
    yield from rest


def _body(block: doc.Block, width: int, formatted: bool) -> Iterator[Text]:
    paragraph = prose if formatted else literal
    short: Callable[[str], Text] = inline if formatted else line
    match block:
        case doc.Prose(_, text):
            yield from paragraph(text, width)
        case doc.Bullets(_, items):
            for item in items:
                for number, row in enumerate(paragraph(item or " ", width - 2)):
                    yield line("  " if number else ("• ", "dim"), row)
        case doc.Fields(_, pairs):
            yield from facts(((name, short(value or '""')) for name, value in pairs), width)
        case doc.Table(_, headers, rows):
            yield from _table(headers, [[short(cell) for cell in row] for row in rows], width)


def _table(headers: list[str], rows: list[list[Text]], width: int) -> Iterator[Text]:
    """Cells wrap, so nothing is cut. Where even that cannot fit, each row becomes a record."""
    columns = [
        Column[list[Text]](header or " ", itemgetter(number), min_width=_NARROWEST_CELL)
        for number, header in enumerate(headers)
    ]
    sizes = [max(size, 4) for _, size in fitted(measured(columns, rows), width, 2)]
    if sum(sizes) + 2 * (len(sizes) - 1) > width:
        for number, row in enumerate(rows):
            if number:
                yield BLANK
            yield from facts(zip(headers, row, strict=True), width)
        return
    for row in ([line((header, "dim underline")) for header in headers], *rows):
        yield from beside(map(wrap, row, sizes), sizes)
