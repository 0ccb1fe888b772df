"""Markdown as rows of a given width. `store.output.commonmark` decides what is a mark."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from markdown_it.token import Token
from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Token as Code
from rich.text import Text

from slowtui.store.base.text import visible
from slowtui.store.output.commonmark import parse_blocks, parse_inline
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import PASSAGE, Deferred, Part, line, passages, styled, wrap
from slowtui.tui.kit.wrapping_table import grid

_BULLETS = "•◦"
_EMPHASIS = {"em": "italic", "strong": "bold"}
_ROWS_IN_A_PAGE = 100
_NARROWEST = 10  # cells that lists and quotations must leave for the text
_CODE_STYLES = (
    (Code.Comment, "dim italic"),
    (Code.Name.Tag, styles.KEY),
    (Code.Name.Function, styles.KEY),
    (Code.Name.Class, styles.KEY),
    (Code.Name.Builtin, styles.CODE),
    (Code.String, styles.STRING),
    (Code.Number, styles.CONSTANT),
    (Code.Keyword.Constant, styles.CONSTANT),
    (Code.Keyword, "bright_blue"),
    (Code.Generic.Inserted, styles.GOOD),
    (Code.Generic.Deleted, styles.BAD),
    (Code.Generic.Heading, "bold"),
)

Draw = Callable[[int], Iterable[Text]]


class MarkdownBlock(NamedTuple):
    """A paragraph, heading, table or piece of code, after the marks of all that it stands in."""

    source: str
    draw: Draw
    first: str
    """What stands before its first row, such as a bullet."""
    rest: str
    """What stands before its other rows."""


def formatted(text: str, width: int) -> Iterator[Text]:
    for number, group in enumerate(grouped_blocks(text)):
        if number:
            source = "\n".join(block.source for block in group)
            yield Deferred(source, partial(_rows, group, width))
        else:
            yield from _rows(group, width)


def inline_lines(text: str) -> list[Text]:
    rows: list[list[Part]] = [[]]
    emphasis: list[str] = []
    for token in parse_inline(text):
        if token.type == "softbreak":
            rows.append([])
        elif token.nesting > 0:
            emphasis.append(_EMPHASIS[token.tag])
        elif token.nesting < 0:
            emphasis.pop()
        else:
            code = [styles.CODE] if token.type == "code_inline" else []
            rows[-1].append((token.content, " ".join(dict.fromkeys([*emphasis, *code]))))
    return [line(*parts) for parts in rows]


@lru_cache(16)
def grouped_blocks(text: str) -> list[list[MarkdownBlock]]:
    """Each group is short enough to lay out within a frame."""
    groups: list[list[MarkdownBlock]] = [[]]
    size = 0
    for block in _blocks(parse_blocks(visible(text))):
        if size >= PASSAGE:
            groups.append([])
            size = 0
        groups[-1].append(block)
        size += len(block.source) + 1
    return groups


def _rows(blocks: Sequence[MarkdownBlock], width: int) -> Iterator[Text]:
    for _, draw, first, rest in blocks:
        if len(first) > max(width - _NARROWEST, width // 2):
            yield from wrap((first.strip(), "dim"), width)
            first = rest = ""
        for number, row in enumerate(draw(width - len(first))):
            yield line((rest if number else first, "dim"), row)


class _Margin:
    """The marks of the list items and quotations that are open. A bullet is drawn once."""

    def __init__(self) -> None:
        self._marks: list[str] = []
        self._drawn = 0

    @property
    def is_waiting(self) -> bool:
        """Whether the innermost mark has had no block yet."""
        return self._drawn < len(self._marks)

    @property
    def continued(self) -> str:
        drawn = self._marks[: self._drawn]
        return "".join(mark if mark == "> " else " " * len(mark) for mark in drawn)

    def open(self, token: Token) -> None:
        if token.markup in "-*":
            depth = sum(mark[0] in _BULLETS for mark in self._marks)
            self._marks.append(f"{_BULLETS[depth % len(_BULLETS)]} ")
        else:
            self._marks.append(f"{token.info}{token.markup} ")

    def close(self) -> None:
        self._marks.pop()
        self._drawn = min(self._drawn, len(self._marks))

    def block(self, source: str, draw: Draw) -> MarkdownBlock:
        first = self.continued + "".join(self._marks[self._drawn :])
        self._drawn = len(self._marks)
        return MarkdownBlock(source, draw, first, self.continued)


def _blocks(tokens: list[Token]) -> Iterator[MarkdownBlock]:
    """Blocks stand apart only where the text has an empty line between them."""
    margin, empty = _Margin(), partial(wrap, "")
    next_line: int | None = None
    for number, token in enumerate(tokens):
        if token.type in ("list_item_open", "blockquote_open"):
            margin.open(token)
        elif token.type in ("list_item_close", "blockquote_close"):
            if margin.is_waiting:
                yield margin.block("", empty)
            margin.close()
        elif token.map and (pieces := list(_pieces(tokens, number))):
            if next_line is not None and token.map[0] > next_line:
                yield MarkdownBlock("", empty, margin.continued, "")
            next_line = token.map[1]
            yield from (margin.block(source, draw) for source, draw in pieces)


def _pieces(tokens: list[Token], number: int) -> Iterator[tuple[str, Draw]]:
    """The text of the block that a token opens, if it opens one, and how to draw it."""
    token = tokens[number]
    match token.type:
        case "paragraph_open":
            for passage in passages(tokens[number + 1].content):
                yield passage, partial(_paragraph, passage.removesuffix("\n"), "")
        case "heading_open":
            text = tokens[number + 1].content or token.markup
            style = "bold underline" if token.tag == "h1" else "bold"
            yield text, partial(_paragraph, text, style)
        case "fence" | "code_block":
            if label := token.info.strip():
                yield label, partial(wrap, (label, "dim italic"), first=("▏ ", "dim"))
            for passage in passages(token.content):
                yield passage, partial(_code, passage.removesuffix("\n"), label.partition(" ")[0])
        case "table_open":
            following = (tokens[later] for later in range(number, len(tokens)))
            yield from _table_pieces(list(takewhile(lambda t: t.type != "table_close", following)))
        case "hr":
            yield "", lambda width: [line(("─" * width, "dim"))]


def _paragraph(text: str, style: str, width: int) -> Iterator[Text]:
    for row in inline_lines(text):
        yield from wrap(styled(row, style) if style else row, width)


def _code(code: str, language: str, width: int) -> Iterator[Text]:
    for row in _coloured(code, language):
        yield from wrap(row, width, ("▏ ", "dim"), ("▏↳", "dim"))


def _table_pieces(tokens: list[Token]) -> Iterator[tuple[str, Draw]]:
    """A very long table comes in pages, each under the head."""
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
    heads = (token for token in tokens if token.type == "th_open")
    right = [head.attrGet("style") == "text-align:right" for head in heads]
    for first in range(1, max(len(rows), 2), _ROWS_IN_A_PAGE):
        page = [rows[0], *rows[first : first + _ROWS_IN_A_PAGE]]
        yield "\n".join(map("  ".join, page)), partial(_table, page, right)


def _table(page: list[list[str]], right: list[bool], width: int) -> Iterator[Text]:
    head, *rows = ([inline_lines(cell)[0] for cell in row] for row in page)
    return grid(head, rows, width, right)


def _coloured(code: str, language: str) -> list[Text]:
    """A row for each line. Code in an unknown language has one colour.

    Pygments only says where the colours go: the text is never its own.
    """
    if language.lower() not in _languages():
        return [line((row, styles.CODE)) for row in code.split("\n")]
    text = Text(code)
    for start, kind, piece in _lexer(language.lower()).get_tokens_unprocessed(f"{code}\n"):
        if style := next((style for parent, style in _CODE_STYLES if kind in parent), None):
            text.stylize(style, start, start + len(piece))
    return list(text.split("\n", allow_blank=True))


@cache
def _languages() -> set[str]:
    """Asked for any other name, Pygments would search all installed packages."""
    return {name for _, names, *_ in lexers.get_all_lexers(plugins=False) for name in names}


@cache
def _lexer(language: str) -> Lexer:
    return lexers.get_lexer_by_name(language)
