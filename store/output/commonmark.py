"""The one Markdown parser for text that models wrote. It takes away formatting marks and no more.

Plain CommonMark also takes tags, link targets, escapes, a table's surplus cells, deeply nested
text, and the stars of `2*3*4`. Wherever a character may be content, it stays as it was typed.
`parser().render(text)` gives HTML in which the text can open no tag of its own.
"""

import re
from functools import cache
from unicodedata import category

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

_DEEPEST = 16  # levels of the parser, of which a list takes two
_LONGEST_FORMULA = 100  # lines
_ENDS_OTHER_BLOCKS = ["paragraph", "blockquote", "list"]

_FORMULA = (
    r"\$\$[^$]{1,2000}\$\$"
    r"|\$(?=\S)[^$\n]{1,500}(?<=\S)\$(?!\d)"
    r"|\\\((?s:(?!\\\().){1,500}?\\\)"
    r"|\\\[(?s:(?!\\\[).){1,2000}?\\\]"
)
_TAG, _LINK_TARGET = r"</?[A-Za-z][^<>`\n]{0,500}>", r"\]\([^()\s]{1,2000}\)"
_REST_OF_URL, _ESCAPED_MARK = r"://[^\s`]*[^\s`*_.,;:)]", r"\\[*_`$\\]"
_VERBATIM = re.compile("|".join((_FORMULA, _TAG, _LINK_TARGET, _REST_OF_URL, _ESCAPED_MARK)))
_FORMULA_OPENING = re.compile(r"(\$\$|\\\[|\\begin\{)")
_CLOSING = {"$$": "$$", "\\[": "\\]", "\\begin{": "\\end{"}
_CELL_BORDER = re.compile(r"`[^`]+`|\$(?=[^\s\d])[^$]+(?<=\S)\$(?!\d)|\\\||(?P<border>\|)")
_MARK_RUN = re.compile(r"\*+|_+")
_BEFORE_A_PHRASE, _AFTER_A_PHRASE = "([\"'“\u2018«—–", ".,;:!?)]\"'”’»—–"


@cache
def parser() -> MarkdownIt:
    """A line break in the text is one on the page. An underlined heading stays as typed."""
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 100})
    markdown.enable("table")
    markdown.disable(["link", "image", "autolink", "entity", "escape", "reference", "lheading"])
    blocks, inlines = markdown.block.ruler, markdown.inline.ruler
    blocks.at("table", _table, {"alt": ["paragraph"]})
    blocks.at("blockquote", _quote, {"alt": _ENDS_OTHER_BLOCKS})
    blocks.before("table", "too_deep", _too_deep)
    blocks.after("fence", "formula", _formula, {"alt": _ENDS_OTHER_BLOCKS})
    inlines.at("newline", _line_break)
    inlines.at("emphasis", _emphasis)
    inlines.before("backticks", "verbatim", _verbatim)
    markdown.core.ruler.after("block", "item_numbers", _item_numbers)
    return markdown


def parse_blocks(text: str) -> list[Token]:
    """The quick half of parsing. `parse_inline` does the rest, for the blocks that are shown."""
    markdown = parser()
    return markdown.block.parse(text, markdown, {}, []) or []


def parse_inline(text: str) -> list[Token]:
    markdown = parser()
    return markdown.inline.parse(text, markdown, {}, [])


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its own limit, the parser would drop the rest of the text."""
    return state.level >= _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`>= 5` and `>>> print(1)` are not quotations."""
    is_quote = _line(state, start)[:2] in (">", "> ")
    return is_quote and rules_block.blockquote(state, start, end, silent)


def _formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line of a displayed formula may begin with a minus sign, which is no bullet."""
    first = _line(state, start)
    opening = _FORMULA_OPENING.match(first)
    if not opening or (closing := _CLOSING[opening[0]]) in first[opening.end() :]:
        return False
    for last in range(start + 1, min(end, start + _LONGEST_FORMULA)):
        if state.isEmpty(last):
            break
        if closing in _line(state, last):
            if not silent:
                token = state.push("code_block", "code", 0)
                token.content = state.getLines(start, last + 1, state.blkIndent, True)
                token.map, state.line = [start, last + 1], last + 1
            return True
    return False


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser finds the table. Its cells are cut again here, so that none is dropped."""
    first_token = len(state.tokens)
    if not rules_block.table(state, start, end, True):
        return False
    # GitHub takes a line of prose that follows at once for one more row.
    without_bars = (number for number in range(start + 2, end) if "|" not in _line(state, number))
    if not silent:
        rules_block.table(state, start, next(without_bars, end), False)
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[first_token:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for number, cells in rows.items():
        texts = _cells(_line(state, number), len(cells))
        for cell, text in zip(cells, texts, strict=True):
            cell.content = text.strip()
    return True


def _cells(row: str, count: int) -> list[str]:
    """A bar within code or a formula is no border. Any surplus stays in the last cell."""
    row = row.strip().removeprefix("|")
    if not row.endswith("\\|"):
        row = row.removesuffix("|")
    borders = [found.start() for found in _CELL_BORDER.finditer(row) if found["border"]]
    edges = [-1, *borders[: count - 1], len(row)]
    texts = [row[edges[number] + 1 : edges[number + 1]] for number in range(len(edges) - 1)]
    return texts + [""] * (count - len(texts))


def _item_numbers(state: StateCore) -> None:
    """A browser would count the items itself, whatever numbers were written."""
    for token in state.tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)


def _line_break(state: StateInline, silent: bool) -> bool:
    """The next line keeps its indentation."""
    if state.src[state.pos] != "\n":
        return False
    if not silent:
        state.push("softbreak", "br", 0)
    state.pos += 1
    return True


def _verbatim(state: StateInline, silent: bool) -> bool:
    """Nothing within a formula, a tag or an address is a mark."""
    found = _VERBATIM.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    for number, part in enumerate(() if silent else found[0].split("\n")):
        if number:
            state.push("softbreak", "br", 0)
        state.push("text", "", 0).content = part
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """As the parser's own rule, but with a stricter idea of where emphasis starts and ends."""
    found = _MARK_RUN.match(state.src, state.pos, state.posMax)
    if silent or not found:
        return False
    marks, start, end = found[0], found.start(), found.end()
    before, after = state.src[start - 1] if start else " ", state.src[end : end + 2].ljust(2)
    opens, closes = _opens(before, marks, after[0]), _closes(before, marks, after)
    for mark in marks:
        state.push("text", "", 0).content = mark
        token = len(state.tokens) - 1
        state.delimiters.append(Delimiter(ord(mark), len(marks), token, -1, opens, closes))
    state.pos = end
    return True


def _opens(before: str, marks: str, after: str) -> bool:
    if after.isspace() or after in ".,;:)]}/=":
        return False
    if marks in ("**", "***"):
        return not (_is_operand(before) or before in ")]}^")
    starts_a_phrase = before.isspace() or before in _BEFORE_A_PHRASE
    return starts_a_phrase and (marks == "*" or (marks == "_" and after.isalpha()))


def _closes(before: str, marks: str, after: str) -> bool:
    """`after` is two characters, to tell the end of a sentence from `*.py`."""
    if before.isspace() or before in "([{/^":
        return False
    if marks in ("**", "***"):
        return not (_is_operand(after[0]) or after[0] == "(")
    ends_a_phrase = after[0].isspace() or (after[0] in _AFTER_A_PHRASE and not after[1].isalnum())
    return ends_a_phrase and marks in ("*", "_")


def _is_operand(character: str) -> bool:
    """Scripts without letter case, such as Chinese, put bold directly against the next word."""
    return category(character) in ("Ll", "Lu", "Nd")
