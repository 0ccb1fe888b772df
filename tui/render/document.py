"""Nested content of unknown shape as lines."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rich.text import Text

from slowtui.store.reports import blocks as doc
from slowtui.tui.kit import styles
from slowtui.tui.kit.grid import grid
from slowtui.tui.kit.prose import inline, literal, prose
from slowtui.tui.kit.text import BLANK, Heading, facts, indented, line, wrap

OUTLINE_DEPTH = 2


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
                rows = paragraph(item or " ", width - 2)
                yield line(("• ", "dim"), next(rows, BLANK))
                yield from indented(rows, "  ")
        case doc.Fields(_, pairs):
            yield from facts(((name, short(value or '""')) for name, value in pairs), width)
        case doc.Table(_, headers, cells):
            yield from grid(
                list(map(line, headers)), [list(map(short, row)) for row in cells], width
            )
