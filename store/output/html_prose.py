"""A model's Markdown as HTML. The parser escapes all text, and knows no tag, link or image."""

from functools import cache

from markdown_it.token import Token
from markupsafe import Markup
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from slowtui.store.base.text import visible
from slowtui.store.output.commonmark import parser

_LONGEST_COLOURED = 20_000  # characters
_CLASSES = (
    (token.Comment, "comment"),
    (token.Keyword, "keyword"),
    (token.Name.Tag, "name"),
    (token.Name.Function, "name"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Generic.Inserted, "good"),
    (token.Generic.Deleted, "bad"),
)


def prose(text: str) -> Markup:
    markdown = parser()
    tokens = markdown.parse(visible(text))
    for each in tokens:
        _fit_the_page(each)
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def inline(text: str) -> Markup:
    return Markup(parser().renderInline(visible(text)))


def _fit_the_page(each: Token) -> None:
    """The text's headings go below the page's own, and the page's policy forbids `style`."""
    if each.type in ("heading_open", "heading_close"):
        each.tag = "h5" if each.tag in ("h1", "h2") else "h6"
    elif style := each.attrs.pop("style", None):
        each.attrSet("class", str(style).removeprefix("text-align:"))
    elif each.type == "fence":
        each.type, each.content = "html_block", _code(each.content, each.info.strip())


def _code(code: str, language: str) -> Markup:
    """Pygments only says where the colours go: the text is never its own."""
    lexer = _lexer(language.lower()) if len(code) <= _LONGEST_COLOURED else None
    tokens = list(lexer.get_tokens_unprocessed(code)) if lexer else []
    if "".join(text for _, _, text in tokens) != code:
        tokens = [(0, token.Text, code)]
    pieces = []
    for _, kind, text in tokens:
        name = next((name for parent, name in _CLASSES if kind in parent), "")
        pieces.append(Markup('<span class="{}">{}</span>').format(name, text) if name else text)
    label = Markup('<span class="language">{}</span>').format(language) if language else ""
    return Markup("<pre>{}<code>{}</code></pre>\n").format(label, Markup().join(pieces))


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(language)
    except ClassNotFound:
        return None
