"""Model-written text, with just enough Markdown to read well.

A Markdown parser drops whatever it takes for HTML, a link's target or an escape. Here only
the marks of headings, bold and code go, so that every tag and bracket shows as it was typed.
"""

import re
from collections.abc import Iterator

from rich.text import Text

from slowtui.store.base.text import visible
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, line, styled, wrap

_HEADING = re.compile(r"#{1,6} +(\S.*)")
_ITEM = re.compile(r"( {0,12})([-*+>]|\d{1,3}[.)]) +(.*)")
_INLINE = re.compile(
    r"(?<![\w*])\*\*(\S(?:[^*]{0,500}\S)?)\*\*(?![\w*])|(?<!`)`([^`]{1,500})`(?!`)"
)


def literal(text: str, width: int) -> Iterator[Text]:
    for row in visible(text).rstrip().split("\n") if text else ():
        yield from wrap(row, width)


def prose(text: str, width: int) -> Iterator[Text]:
    fenced = False
    for row in visible(text).rstrip().split("\n") if text else ():
        if row.lstrip().startswith("```"):
            fenced = not fenced
            yield from wrap((row, "dim"), width)
        elif fenced:
            yield from wrap((row, styles.CODE), width)
        elif heading := _HEADING.fullmatch(row):
            yield from wrap(styled(inline(heading[1]), "bold"), width)
        elif item := _ITEM.fullmatch(row):
            marker = "•" if item[2] in "-*" else item[2]
            yield from wrap(inline(item[3]), width, (f"{item[1]}{marker} ", "dim"))
        else:
            yield from wrap(inline(row), width)


def inline(text: str) -> Text:
    parts: list[Part] = []
    position = 0
    for found in _INLINE.finditer(text):
        marked = (found[1], "bold") if found[1] else (found[2], styles.CODE)
        parts += [text[position : found.start()], marked]
        position = found.end()
    return line(*parts, text[position:])
