"""What stands within a block: text that says what it means, and leaves its look to a renderer."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from slowtui.store.model.agent import Agent

Tone = Literal["plain", "strong", "quiet", "warning", "good", "bad", "added", "dropped"]


class Toned(NamedTuple):
    """Text to be shown exactly as it is."""

    text: str
    tone: Tone = "plain"
    agent: Agent | None = None
    """Whose colour it has."""


class Written(NamedTuple):
    """Text in which a model may have used Markdown."""

    text: str


class Bar(NamedTuple):
    """It repeats a figure that stands beside it, so a renderer may leave it out."""

    share: float
    agent: Agent | None = None


Phrase = str | Toned | Written | Bar | list["Phrase"]


def parts_of(phrase: Phrase) -> list[Toned | Written | Bar]:
    if isinstance(phrase, list):
        return [part for each in phrase for part in parts_of(each)]
    return [Toned(phrase) if isinstance(phrase, str) else phrase]


def text_of(phrase: Phrase) -> str:
    return "".join(part.text for part in parts_of(phrase) if not isinstance(part, Bar))


def is_empty(phrase: Phrase) -> bool:
    return not any(isinstance(part, Bar) or part.text for part in parts_of(phrase))


def quiet(text: str) -> Toned:
    return Toned(text, "quiet")


def joined(phrases: Iterable[Phrase], separator: str = " · ") -> Phrase:
    """Empty phrases are left out."""
    kept = [phrase for phrase in phrases if not is_empty(phrase)]
    return [piece for phrase in kept for piece in (quiet(separator), phrase)][1:]
