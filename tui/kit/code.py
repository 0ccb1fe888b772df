"""Source code in colour. Pygments only says where the colours go: the text is never its own."""

from functools import cache

from pygments import lexers, token
from pygments.lexer import Lexer
from rich.text import Text

from slowtui.tui.kit import styles
from slowtui.tui.kit.text import line

_STYLES = (
    (token.Comment, "dim italic"),
    (token.Name.Tag, styles.KEY),
    (token.Name.Function, styles.KEY),
    (token.Name.Class, styles.KEY),
    (token.Name.Builtin, styles.CODE),
    (token.String, styles.STRING),
    (token.Number, styles.CONSTANT),
    (token.Keyword.Constant, styles.CONSTANT),
    (token.Keyword, "bright_blue"),
    (token.Generic.Inserted, styles.GOOD),
    (token.Generic.Deleted, styles.BAD),
    (token.Generic.Heading, "bold"),
)


def coloured(code: str, language: str) -> list[Text]:
    """A row for each line. Code in an unknown language has one colour."""
    if language.lower() not in _languages():
        return [line((row, styles.CODE)) for row in code.split("\n")]
    text = Text(code)
    for start, kind, piece in _lexer(language.lower()).get_tokens_unprocessed(f"{code}\n"):
        if style := next((style for parent, style in _STYLES if kind in parent), None):
            text.stylize(style, start, start + len(piece))
    return list(text.split("\n", allow_blank=True))


@cache
def _languages() -> set[str]:
    """Asked for any other name, Pygments would search all installed packages."""
    return {name for _, names, *_ in lexers.get_all_lexers(plugins=False) for name in names}


@cache
def _lexer(language: str) -> Lexer:
    return lexers.get_lexer_by_name(language)
