"""A report's phrases as styled lines."""

from rich.text import Text

from slowtui.store.output.blocks import Bar, Phrase, Tone, Toned, Written, parts_of
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import inline
from slowtui.tui.kit.text import Part, bar, line
from slowtui.tui.render.names import agent_style

_BAR_WIDTH = 12
_STYLES: dict[Tone, str] = {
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


def _part(part: Toned | Written | Bar) -> Part:
    if isinstance(part, Written):
        return inline(part.text)
    colour = agent_style(part.agent) if part.agent else ""
    if isinstance(part, Bar):
        return bar(part.share, _BAR_WIDTH, colour)
    return part.text, colour or _STYLES[part.tone]
