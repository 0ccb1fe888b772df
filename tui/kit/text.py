"""Styled lines. Every string enters one through `line`, which makes it safe to show.

A `str` is never handed to Textual or Rich, where it would be parsed as markup.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, zip_longest
from unicodedata import category, combining

from rich.cells import cell_len
from rich.text import Span, Text

from slowtui.store.base.short_names import figure_start
from slowtui.store.base.text import one_line

MOST_PER_CELL = 8  # code points; only a pile of accents has more
_LONGEST_CHARACTER = 32
_JOINER = "\u200d"
_VIRAMA = 9  # the combining class of the sign that joins two Indic consonants

Part = str | tuple[str, str] | Text
"""Text, text with a style, or a line already made."""

Legend = dict[str, str]
"""A drawing's notation: an example of each mark, and what it means."""

BLANK = Text()
PASSAGE = 4_000
"""About as many characters as can be laid out within a frame."""
_LONGEST_CELL = 1000


class HeadingLine(Text):
    """A line that an outline can jump to."""


class Deferred(Text):
    """Stands for the rows of a passage of a long text, so that its end is reached without them.

    A `Document` lays it out when it comes into sight, and `indented` keeps it deferred. Whatever
    else looks into the rows of a long text takes them through `in_full`.
    """

    def __init__(self, source: str, rows: Callable[[], Iterable[Text]]) -> None:
        super().__init__("…")
        self.source, self.rows = source, rows

    @cached_property
    def words(self) -> str:
        """What finding looks through until there are rows."""
        return self.source.replace("**", "").replace("`", "")


def line(*parts: Part) -> Text:
    """The parts as one line, with control codes and line breaks made visible."""
    pieces: list[str] = []
    spans: list[Span] = []
    offset = 0
    for part in parts:
        if isinstance(part, Text):
            piece = part.plain
            for start, end, style in part.spans:
                spans.append(Span(start + offset, end + offset, style))
        elif isinstance(part, tuple):
            piece = one_line(part[0])
            if piece and part[1]:
                spans.append(Span(offset, offset + len(piece), part[1]))
        else:
            piece = one_line(part)
        pieces.append(piece)
        offset += len(piece)
    return Text("".join(pieces), spans=spans)


def joined(parts: Iterable[Part], separator: Part = (" · ", "dim")) -> Text:
    """One line of the parts that are not empty, with the separator between them."""
    kept = [part for part in parts if (part[0] if isinstance(part, tuple) else part)]
    return line(*[piece for part in kept for piece in (separator, part)][1:])


def clip(text: str) -> str:
    """No cell is wider than this, so a huge text need not be measured to be cut."""
    return text[:_LONGEST_CELL]


def fit(part: Part, width: int, *, right: bool = False) -> Text:
    """Exactly `width` cells: padded, or cut with an ellipsis. A figure stays or goes whole."""
    text = line(clip(part) if isinstance(part, str) else part)
    gap = width - text.cell_len
    if gap >= 0:
        (text.pad_left if right else text.pad_right)(gap)
    elif width > 0:
        whole = text.plain
        text.truncate(width, overflow="ellipsis", pad=True)
        cut = text.plain.rindex("…")
        if (start := figure_start(whole, cut)) < cut:
            return fit(line(text[:start], text[cut:]), width)
    return text if width > 0 else Text()


def spread(left: Part, right: Part, width: int) -> Text:
    """One part at each edge. The left one gives way first, down to a third of the width."""
    left, right = line(left), line(right)
    room = min(right.cell_len, width - min(left.cell_len + 1, width // 3))
    return line(fit(left, width - room - bool(room)), " " if room else "", fit(right, room))


def styled(text: Text, style: str) -> Text:
    """A copy with a style beneath its own."""
    return Text(text.plain, spans=[Span(0, len(text), style), *text.spans])


def wrap(part: Part, width: int, first: Part = "", rest: Part | None = None) -> Iterator[Text]:
    """Rows of at most `width` cells, the first after `first` and the others under it."""
    text, prefix = line(part), line(first)
    hanging = line(" " * prefix.cell_len if rest is None else rest)
    room, plain, start = max(width - prefix.cell_len, 4 if prefix else 1), text.plain, 0
    spans, passed = sorted(text.spans, key=lambda span: span.start), 0
    reaching: list[Span] = []
    while True:
        end = row_end(plain, start, room)
        row = plain[start:end].rstrip(" ")
        while passed < len(spans) and spans[passed].start < end:
            reaching.append(spans[passed])
            passed += 1
        reaching = [span for span in reaching if span.end > start]
        cut = [Span(max(a - start, 0), min(b - start, len(row)), style) for a, b, style in reaching]
        yield line(prefix, Text(row, spans=[span for span in cut if span.start < span.end]))
        if end >= len(plain):
            return
        start, prefix = end, hanging


def in_full(rows: Iterable[Text]) -> Iterator[Text]:
    """The rows, with every deferred passage laid out."""
    for row in rows:
        if isinstance(row, Deferred):
            yield from in_full(row.rows())
        else:
            yield row


def passages(text: str) -> Iterator[str]:
    """The text in pieces of whole lines. Only a line that is many passages long is cut."""
    start = 0
    while len(text) - start > PASSAGE:
        least, most = start + PASSAGE, start + 4 * PASSAGE
        end = text.find("\n", least, most) + 1
        if not end and most < len(text):
            end = text.rfind(" ", least, most) + 1 or max(character_start(text, most), least)
        if end in (0, len(text)):
            break
        yield text[start:end]
        start = end
    yield text[start:]


def indented(rows: Iterable[Text], prefix: Part) -> Iterator[Text]:
    for row in rows:
        if isinstance(row, Deferred):
            yield Deferred(row.source, partial(_indented_passage, row, prefix))
        else:
            yield line(prefix, row)


def _indented_passage(passage: Deferred, prefix: Part) -> Iterator[Text]:
    return indented(passage.rows(), prefix)


def beside(columns: Iterable[Iterable[Text]], widths: Sequence[int]) -> Iterator[Text]:
    """Columns of rows, side by side. What the last has beyond the others stays deferred."""
    *others, last = map(iter, columns)
    for cells in zip_longest(*map(in_full, others), fillvalue=BLANK):
        row = next(last, BLANK)
        if isinstance(row, Deferred):
            last = chain(in_full([row]), last)
            row = next(last, BLANK)
        yield joined(map(fit, (*cells, row), widths), "  ")
    yield from indented(last, " " * sum(width + 2 for width in widths[:-1]))


def facts(pairs: Iterable[tuple[Part, Part]], width: int) -> Iterator[Text]:
    """Names and values in two columns. An empty value is left out."""
    rows = [(line((n, "dim") if isinstance(n, str) else n), line(value)) for n, value in pairs]
    rows = [(name, value) for name, value in rows if value]
    column = min(max((name.cell_len for name, _ in rows), default=0), width // 2) + 2
    for name, value in rows:
        if name.cell_len > column - 2:
            yield from wrap(name, width)
            name = BLANK
        yield from wrap(value, width, fit(name, column))


def section(title: Part, rows: Iterable[Text]) -> Iterator[Text]:
    """A titled run of rows after a gap, or nothing if there are no rows."""
    rows = iter(rows)
    if (first := next(rows, None)) is not None:
        yield from (BLANK, styled(line(title), "bold"), first)
        yield from rows


def bar(share: float, width: int, style: str = "") -> Text:
    filled = round(max(0, min(share, 1)) * width)
    return line(("■" * filled, style), ("·" * (width - filled), "dim"))


def row_end(text: str, start: int, width: int) -> int:
    """Where the wrapped row that begins at `start` ends, counting its line break or space.

    It goes by the cells that the text takes, and is never within a character.
    """
    piece, newline, _ = text[start : start + MOST_PER_CELL * (width + 2)].partition("\n")
    shown = piece.removesuffix("\r") if newline else piece
    fits = fitting(shown, width)
    if fits == len(shown):
        return start + len(piece) + len(newline)
    if (space := shown.rfind(" ", width // 3, fits + 1)) > 0:
        return start + space + 1
    return start + (character_start(shown, fits) or max(fits, 1))


def fitting(text: str, width: int) -> int:
    """How many code points from the start of a line take at most `width` cells."""
    head = text[: width + 1]
    if head.isascii() and head.isprintable():
        return min(len(text), width)
    return _fitting(head if _cells(head) > width else text, width)


@lru_cache(1024)
def _fitting(text: str, width: int) -> int:
    if _cells(text) <= width:
        return len(text)
    return bisect_right(range(1, len(text) + 1), width, key=lambda length: _cells(text[:length]))


def _cells(text: str) -> int:
    return cell_len(one_line(text))


def character_start(text: str, offset: int) -> int:
    """The start of the character that the code point at `offset` belongs to.

    A character is what a reader sees as one: a letter with its accents, a Hindi conjunct, a flag,
    or emoji that are joined.
    """
    earliest = max(offset - _LONGEST_CHARACTER, 0)
    while earliest < offset < len(text) and _continues(text, offset):
        offset -= 1
    return offset


def _continues(text: str, offset: int) -> bool:
    before, this = text[offset - 1], text[offset]
    if _is_half_a_flag(this):
        first = offset
        while first and _is_half_a_flag(text[first - 1]):
            first -= 1
        return (offset - first) % 2 == 1
    is_attached = category(this).startswith("M") or (cell_len(this) == 0 and not this.isascii())
    is_conjunct = combining(before) == _VIRAMA and this.isalpha()
    return is_attached or is_conjunct or before == _JOINER


def _is_half_a_flag(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"
