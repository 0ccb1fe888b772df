"""Trace text as rows: as it was typed, or with its Markdown formatted.

The parser is imported only when a text has a mark in it, so that start-up does not pay for it.
"""

import re
from collections.abc import Iterator
from functools import partial

from rich.text import Text

from slowtui.store.base.text import visible
from slowtui.tui.kit.text import Deferred, line, passages, wrap

LONGEST_FORMATTED = 200_000  # characters; Markdown cannot be parsed from the middle
_MAY_BE_MARKDOWN = re.compile(r"[*_`|]|^ *(?:[-+>#~]|\d+[.)])|^    ", re.MULTILINE)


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

        yield from formatted(visible(text), width)
    else:
        yield from literal(text, width)


def inline(text: str) -> Text:
    """One line, with its emphasis and code."""
    if not _MAY_BE_MARKDOWN.search(text):
        return line(text)
    from slowtui.tui.kit.markdown import inline_lines

    return inline_lines(line(text).plain)[0]


def _typed(passage: str, width: int) -> Iterator[Text]:
    for row in visible(passage).removesuffix("\n").split("\n"):
        yield from wrap(row, width)
