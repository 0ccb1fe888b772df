"""Trace text as rows: as it was typed, or with its Markdown formatted.

The parser is imported only when a text has a mark in it, so that start-up does not pay for it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from rich.text import Text

from slowtui.store.base.text import Span, visible
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Deferred, line, passages, wrap

LONGEST_FORMATTED = 200_000  # characters; Markdown cannot be parsed from the middle
_MAY_BE_MARKDOWN = re.compile(r"[*_`|]|^ *(?:[-+>#~]|\d+[.)])|^    ", re.MULTILINE)
_POINTER = " ◀"
# These take no room and mean nothing in Markdown, so they carry a span through the layout.
_OPEN, _CLOSE = "\N{INVISIBLE SEPARATOR}", "\N{INVISIBLE PLUS}"


def literal(text: str, width: int) -> Iterator[Text]:
    for number, passage in enumerate(passages(text.rstrip()) if text else ()):
        if number:
            yield Deferred(passage, partial(_typed, passage, width))
        else:
            yield from _typed(passage, width)


def prose(text: str, width: int) -> Iterator[Text]:
    if len(text) > LONGEST_FORMATTED:
        note = f"Over {LONGEST_FORMATTED:,} characters, so it is shown as typed."
        yield from wrap((note, "dim italic"), width)
        yield from literal(text, width)
    elif _MAY_BE_MARKDOWN.search(text):
        from slowtui.tui.kit.markdown import formatted

        yield from formatted(text, width)
    else:
        yield from literal(text, width)


def parse_ahead(text: str) -> None:
    """Do the slow part of `prose`, as in a thread. The last few texts are remembered."""
    if len(text) <= LONGEST_FORMATTED and _MAY_BE_MARKDOWN.search(text):
        from slowtui.tui.kit.markdown import grouped_blocks

        grouped_blocks(text)


def with_mark(
    draw: Callable[[str, int], Iterable[Text]], text: str, span: Span, width: int
) -> Iterator[Text]:
    """The rows of `prose` or `literal`, with a span of the text highlighted and pointed at.

    Nothing is put among the words, so that a phrase is still found and copied whole.
    """
    start, end = span
    before, inside, after = map(_unmarked, (text[:start], text[start:end], text[end:]))
    return _marked(draw(f"{before}{_OPEN}{inside}{_CLOSE}{after}", width - len(_POINTER)))


def inline(text: str) -> Text:
    """One line, with its emphasis and code."""
    if not _MAY_BE_MARKDOWN.search(text):
        return line(text)
    from slowtui.tui.kit.markdown import inline_lines

    return inline_lines(line(text).plain)[0]


def _marked(rows: Iterable[Text]) -> Iterator[Text]:
    is_open = False
    for row in rows:
        if isinstance(row, Deferred):
            yield Deferred(_unmarked(row.source), partial(_marked_passage, row))
        elif is_open or _OPEN in row.plain:
            is_open = _CLOSE not in row.plain
            copy = row.copy()
            end = None if is_open else row.plain.index(_CLOSE)
            copy.stylize(styles.MARKED, row.plain.find(_OPEN) + 1, end)
            pieces = (piece for part in copy.split(_OPEN) for piece in part.split(_CLOSE))
            yield line(*pieces, ("" if is_open else _POINTER, styles.ACCENT))
        else:
            yield row


def _marked_passage(passage: Deferred) -> Iterator[Text]:
    return _marked(passage.rows())


def _unmarked(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")


def _typed(passage: str, width: int) -> Iterator[Text]:
    for row in visible(passage).removesuffix("\n").split("\n"):
        yield from wrap(row, width)
