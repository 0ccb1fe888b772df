"""The blocks of text and tables as lines. `report` adds those that only a whole report has."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.text import Text

from slowtui.store.output import blocks as doc
from slowtui.store.output.blocks import Phrase, Toned, Written
from slowtui.store.views.nested_values import NestedValues
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import literal, prose
from slowtui.tui.kit.text import BLANK, HeadingLine, beside, facts, indented, joined, line, wrap
from slowtui.tui.kit.wrapping_table import grid
from slowtui.tui.render.phrases import phrase_line

OUTLINE_DEPTH = 2
_NARROWEST_NAMES, _ROOM_FOR_VALUES = 15, 54


def generic(value: Any, width: int) -> Iterator[Text]:
    """Fields that we know nothing about, compactly, with keys and text as stored."""
    if value not in (None, "", [], {}):
        yield from draw(NestedValues(formatted=False).blocks(value), width, airy=False)


def draw(
    blocks: Iterable[doc.Block], width: int, *, airy: bool = True, top: int = 0
) -> Iterator[Text]:
    """Blocks as deep as `top` are not indented. With `airy`, that is at least a depth of 1."""
    previous: doc.Block | None = None
    for block in blocks:
        is_heading = isinstance(block, doc.Heading)
        after_text = previous is not None and not isinstance(previous, doc.Heading)
        if airy and previous and after_text and (is_heading or block.depth < previous.depth):
            yield BLANK
        indent = min(2 * max(block.depth - (top or airy), 0), width // 3)
        if isinstance(block, doc.Heading):
            yield from _heading(block, width, " " * indent, airy)
        else:
            yield from indented(_body(block, width - indent), " " * indent)
        previous = block


def _heading(block: doc.Heading, width: int, indent: str, airy: bool) -> Iterator[Text]:
    style = ("bold " + styles.ACCENT if block.depth == 0 else "bold") if airy else "dim"
    first, *rest = wrap(joined([(block.text, style), (block.note, "dim")]), width, indent)
    yield HeadingLine(first.plain, spans=first.spans) if block.depth < OUTLINE_DEPTH else first
    yield from rest


def _body(block: doc.Block, width: int) -> Iterator[Text]:
    match block:
        case doc.Paragraph(_, phrase):
            yield from wrap(phrase_line(phrase), width)
        case doc.Prose(_, text, formatted):
            yield from prose(text, width) if formatted else literal(text, width)
        case doc.Bullets(_, items):
            for item in items:
                rows = _rows(item, width - 2)
                yield line(("• ", "dim"), next(rows, BLANK))
                yield from indented(rows, "  ")
        case doc.Fields(_, pairs):
            yield from facts(((name, phrase_line(value)) for name, value in pairs), width)
        case doc.Table(_, headers, cells, is_beside=True):
            yield from _beside(headers, cells, width)
        case doc.Table(_, headers, cells, figures):
            right = [number in figures for number in range(len(headers))]
            body = [list(map(phrase_line, row)) for row in cells]
            yield from grid(list(map(line, headers)), body, width, right)


def _rows(item: Phrase, width: int) -> Iterator[Text]:
    if isinstance(item, Written):
        return prose(item.text, width)
    return literal(item, width) if isinstance(item, str) else wrap(phrase_line(item), width)


def _beside(headers: Sequence[str], rows: Sequence[Sequence[Phrase]], width: int) -> Iterator[Text]:
    """A name that is too long for its column stands on a line of its own."""
    longest = max(phrase_line(row[0]).cell_len for row in rows)
    names = min(max(longest, _NARROWEST_NAMES), max(width - _ROOM_FOR_VALUES, _NARROWEST_NAMES))
    side = (width - names) // (len(headers) - 1) - 2
    sizes = [names, *(side for _ in headers[1:])]
    for name, *values in ([Toned(header, "strong") for header in headers], *rows):
        label = phrase_line(name)
        if label.cell_len > names:
            yield from wrap(label, width)
            label = BLANK
        yield from beside([[label], *(_rows(value, side) for value in values)], sizes)
