"""Trace text as Markdown that does nothing: it holds no HTML, no image and no link.

A model's own Markdown is parsed and written out again, so its tables, lists and code stay, and
every character that the parser took for text is escaped.
"""

import re
from collections.abc import Iterable, Sequence

from markdown_it.tree import SyntaxTreeNode

from slowtui.store.base.text import visible
from slowtui.store.output.commonmark import parse_inline, parser

LONGEST_FORMATTED = 200_000  # characters

_ACTIVE = re.compile(
    r"[\\`*\[\]<>#|&~$]|(?<![^\W_])_|_(?![^\W_])"  # anywhere, but for an underscore within a word
    r"|^[-+=:]|(?:(?<=^\d)|(?<=^\d\d)|(?<=\d{3}))[.)](?= |$)"  # what would start a list
    r"|:(?=//)|(?<!:)/(?=/)|(?<=www)\.|@",  # what would make a bare address a link
    re.IGNORECASE,
)
# GitHub links a mail address in spite of any backslash, but not within code. It takes
# `mailto:@host` for one too.
_MAIL_ADDRESS = re.compile(r"((?:(?<![\w.+-])[\w.+-]+|(?<=:))@[\w.+@-]+(?<!\.))", re.ASCII)
# Viewers draw or run a fence in some languages, such as `mermaid`. These are only ever coloured.
_LANGUAGES = re.compile(
    r"bash|c|c\+\+|cpp|csharp|css|csv|diff|dockerfile|go|html|ini|java|javascript|js|json|kotlin"
    r"|php|py|python|r|ruby|rust|sh|shell|sql|swift|text|toml|ts|typescript|xml|yaml|yml"
)
_HARD_BREAK = "  \n"


def escaped(text: str) -> str:
    """The text, inert and on one line. A space at either end stays, as more may be beside it."""
    line = re.sub(r"[ \n]+", " ", visible(text))
    start = " " if line.startswith(" ") else ""
    return start + run_together(
        f"`{part}`" if number % 2 else _ACTIVE.sub(r"\\\g<0>", part)
        for number, part in enumerate(_MAIL_ADDRESS.split(line.lstrip(" ")))
    )


def typed(text: str) -> str:
    """Line breaks and indentation are kept, without letting an indent start a code block."""
    return with_breaks(map(_indented, visible(text).split("\n")))


def with_breaks(lines: Iterable[str]) -> str:
    text = "\n".join(line.strip(" ") for line in lines).strip("\n")
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", _HARD_BREAK, text)


def formatted(text: str, level: int) -> str:
    """`level` is that of the text's own first headings."""
    if len(text) > LONGEST_FORMATTED:
        return typed(text)
    return _blocks(SyntaxTreeNode(parser().parse(visible(text))).children, level)


def formatted_line(text: str) -> str:
    return _inline(SyntaxTreeNode(parse_inline(visible(text).replace("\n", " "))), in_a_cell=True)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(_longest_backticks(code) + 1, 3)
    return "\n".join((fence + language, code.removesuffix("\n"), fence))


def listed(items: Iterable[tuple[str, str]]) -> str:
    """Each item is its marker and its Markdown."""
    texts = [f"{marker} {_hanging(text, ' ' * (len(marker) + 1))}" for marker, text in items]
    return ("\n\n" if any("\n\n" in text for text in texts) else "\n").join(texts)


def tabled(rows: Sequence[Sequence[str]], rules: Sequence[str]) -> str:
    """The first row is the head, and `rules` go under it."""
    head, *body = (f"| {' | '.join(cell.strip(' ') for cell in row)} |" for row in rows)
    return "\n".join((head, f"|{'|'.join(rules)}|", *body))


def run_together(pieces: Iterable[str]) -> str:
    """Two code spans that touched would not close, and what is in them would act."""
    kept: list[str] = []
    for piece in filter(None, pieces):
        if kept and kept[-1].endswith("`") and piece.startswith("`"):
            kept.append(" ")
        kept.append(piece)
    return "".join(kept)


def _blocks(nodes: Iterable[SyntaxTreeNode], level: int) -> str:
    return "\n\n".join(filter(None, (_block(node, level) for node in nodes)))


def _block(node: SyntaxTreeNode, level: int) -> str:
    match node.type:
        case "heading":
            marks = "#" * min(level + int(node.tag[1]) - 1, 6)
            return f"{marks} {_inline(node.children[0], in_a_cell=True)}"
        case "fence" | "code_block":
            return _code_block(node.content, node.info.strip())
        case "bullet_list" | "ordered_list":
            return listed(
                (f"{item.info}." if item.info else "-", _blocks(item.children, level))
                for item in node.children
            )
        case "blockquote":
            return "> " + _blocks(node.children, level).replace("\n", "\n> ")
        case "table":
            return _table([row.children for part in node.children for row in part.children])
        case "hr":
            return "___"
    return with_breaks(_inline(node.children[0]).split("\n"))


def _code_block(code: str, info: str) -> str:
    """What follows the opening fence is kept as text, unless it is one of the usual languages."""
    if not info or _LANGUAGES.fullmatch(info.lower()):
        return fenced(code, info)
    return f"{escaped(info)}\n\n{fenced(code)}"


def _table(rows: Sequence[Sequence[SyntaxTreeNode]]) -> str:
    alignments = {"text-align:right": "--:", "text-align:center": ":-:"}
    rules = [alignments.get(str(cell.attrs.get("style")), "---") for cell in rows[0]]
    texts = [[_inline(cell.children[0], in_a_cell=True) for cell in row] for row in rows]
    return tabled(texts, rules)


def _inline(parent: SyntaxTreeNode, *, in_a_cell: bool = False) -> str:
    pieces: list[str] = []
    for node in parent.children:
        if node.type in ("strong", "em"):
            mark = "**" if node.type == "strong" else "*"
            pieces.append(mark + _inline(node, in_a_cell=in_a_cell) + mark)
        elif node.type == "softbreak":
            pieces.append(" " if in_a_cell else "\n")
        elif node.type == "code_inline" and not (in_a_cell and "|" in node.content):
            pieces.append(_code_span(node.content))
        else:
            pieces.append(
                _indented(node.content) if pieces[-1:] == ["\n"] else escaped(node.content)
            )
    return run_together(pieces)


def _code_span(code: str) -> str:
    ticks = "`" * (_longest_backticks(code) + 1)
    space = " " if code.strip(" ") and (code[0] in "` " or code[-1] in "` ") else ""
    return f"{ticks}{space}{code}{space}{ticks}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _indented(line: str) -> str:
    text = line.lstrip(" ")
    return "\u00a0" * (len(line) - len(text)) + escaped(text) if text else ""


def _hanging(text: str, indent: str) -> str:
    return re.sub(r"\n(?=[^\n])", f"\n{indent}", text)
