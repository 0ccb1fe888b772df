"""JSON wherever it sits in a text: after a sentence, in a fence, or cut off by a token limit.

It is never decoded. Only white space and escapes are rewritten, so a number keeps its digits and
a repeated key stays repeated.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from slowtui.store.base.edited import Edited, Replacement
from slowtui.store.base.text import ESCAPE, unescape

_STRING = r'"(?:[^"\\\n]++|\\.)*+'
_TOKEN = re.compile(
    rf'\s*+(?:(?P<key>{_STRING}"(?=\s*+:))|(?P<string>{_STRING}(?:"|\\?\Z))'
    r"|(?P<constant>-?\d[\d.eE+-]*|true|false|null|NaN|-?Infinity)"
    r"|(?P<open>[{\[])|(?P<close>[}\]])|(?P<comma>,)|(?P<colon>:))"
)
# `[1]` and `row["name"]` are more often prose and code, so a list must stand alone or hold objects.
_START = re.compile(r'\{\s*+"|\[(?:\s*+\{\s*+"|(?<![^\n]\[)\s*+[\["\d-])')
_DEEPEST_INDENT = 30
_DEEPEST_QUOTING = 3


class Token(NamedTuple):
    start: int
    end: int
    kind: str
    """One of the groups of `_TOKEN`."""


class InlineJson(NamedTuple):
    tokens: list[Token]
    whole: bool
    """Whether it closes, or is cut off by the end of the text. Otherwise it stops being JSON."""


def find_json(text: str) -> Iterator[InlineJson]:
    position = 0
    while start := _START.search(text, position):
        tokens: list[Token] = []
        depth, position = 0, start.start()
        while (depth or not tokens) and (found := _TOKEN.match(text, position)):
            kind, position = found.lastgroup or "", found.end()
            tokens.append(Token(found.start(kind), position, kind))
            depth += (kind == "open") - (kind == "close")
        whole = depth == 0 or (len(text) - position < 80 and not text[position:].strip(" \n`tfnu"))
        is_citation = len(tokens) <= 3 and all(token.kind != "key" for token in tokens)
        if not is_citation and (whole or any(token.kind == "key" for token in tokens)):
            yield InlineJson(tokens, whole)


def readable(text: str, found: Sequence[InlineJson]) -> Edited:
    """The text with its JSON indented and unescaped. That is for reading: it is JSON no longer."""
    return Edited(text, (edit for each in found for edit in _edits(text, each, 0, 0)))


def _edits(text: str, found: InlineJson, depth: int, quoting: int) -> Iterator[Replacement]:
    """`quoting` counts the strings that this JSON stands within."""
    first = found.tokens[0]
    depth += 1
    if found.whole and not quoting and text[max(first.start - 1, 0) : first.start] not in "\n":
        yield Replacement(first.start, first.start, "\n")
    for previous, token in pairwise(found.tokens):
        depth -= token.kind == "close"
        if found.whole and (space := _space(previous.kind, token.kind, depth)) is not None:
            yield Replacement(previous.end, token.start, space)
        if token.kind in ("key", "string") and text.find("\\", token.start, token.end) >= 0:
            for start, end, new in _string_edits(text[token.start : token.end], depth, quoting):
                yield Replacement(token.start + start, token.start + end, new)
        depth += token.kind == "open"


def _space(before: str, after: str, depth: int) -> str | None:
    """What goes between two tokens. None leaves it as it is."""
    if before == "open" and after == "close":
        return ""
    if before in ("open", "comma") or after == "close":
        return _new_line(depth)
    if before == "colon":
        return " "
    return "" if after in ("comma", "colon") else None


def _string_edits(string: str, depth: int, quoting: int) -> list[Replacement]:
    """Its escapes, and any JSON that it holds in turn."""
    escapes = [Replacement(*found.span(), unescape(found[0])) for found in ESCAPE.finditer(string)]
    indented = [
        edit._replace(replacement=_new_line(depth + 1)) if edit.replacement == "\n" else edit
        for edit in escapes
    ]
    if '\\"' not in string or quoting >= _DEEPEST_QUOTING:
        return indented
    decoded = Edited(string, escapes)
    inner = []
    for found in find_json(decoded.text):
        if found.whole and found.tokens[-1].kind == "close":
            start, end = found.tokens[0].start, found.tokens[-1].end
            edits = _edits(decoded.text, found, depth + 1, quoting + 1)
            moved = (Replacement(first - start, last - start, new) for first, last, new in edits)
            shown = Edited(decoded.text[start:end], moved).text
            inner.append(Replacement(decoded.back(start), decoded.back(end), shown))
    kept: list[Replacement] = []
    for edit in sorted([*inner, *indented]):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def _new_line(depth: int) -> str:
    return "\n" + "  " * min(depth, _DEEPEST_INDENT)
