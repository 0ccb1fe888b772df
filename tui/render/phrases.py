"""A view's phrases as styled lines."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.output.blocks import Bar, Phrase, Tone, Toned, Written, parts_of
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import inline, literal, prose
from slowtui.tui.kit.text import Part, bar, line, wrap
from slowtui.tui.render.names import agent_style

TONE_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "warning": styles.WARNING,
    "good": styles.GOOD,
    "bad": styles.BAD,
    "added": f"underline {styles.GOOD}",
    "dropped": f"underline {styles.BAD}",
}


def phrase_line(phrase: Phrase) -> Text:
    return line(*map(_part, parts_of(phrase)))


def phrase_rows(phrase: Phrase, width: int) -> Iterator[Text]:
    """A phrase that is one text keeps its line breaks."""
    if isinstance(phrase, Written):
        return prose(phrase.text, width)
    return literal(phrase, width) if isinstance(phrase, str) else wrap(phrase_line(phrase), width)


def _part(part: Toned | Written | Bar) -> Part:
    if isinstance(part, Written):
        return inline(part.text)
    colour = agent_style(part.agent) if part.agent else ""
    if isinstance(part, Bar):
        return bar(part.share, part.length, colour or styles.CODE)
    return part.text, f"{TONE_STYLES[part.tone]} {colour}".strip()
