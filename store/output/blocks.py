"""The blocks that every report is a list of. `depth` counts the headings that one stands under."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from slowtui.store.model.agent import Agent

if TYPE_CHECKING:
    from slowtui.store.derive.compare import Change
    from slowtui.store.model.agent import Agent
    from slowtui.store.model.records import Step
    from slowtui.store.output.sheet import Grid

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


@dataclass(frozen=True)
class Block:
    depth: int


@dataclass(frozen=True)
class Title(Block):
    """It begins a report. A file may hold several."""

    text: str
    note: str = ""


@dataclass(frozen=True)
class Heading(Block):
    text: str
    note: str = ""


@dataclass(frozen=True)
class Paragraph(Block):
    text: Phrase


@dataclass(frozen=True)
class Prose(Block):
    """A text of any length from a trace."""

    text: str
    formatted: bool = True
    """Whether it is Markdown, and not to be shown as it was typed."""


@dataclass(frozen=True)
class Verbatim(Block):
    """One side of an exchange, in which every space counts."""

    text: str


@dataclass(frozen=True)
class Bullets(Block):
    items: Sequence[Phrase]


@dataclass(frozen=True)
class Fields(Block):
    pairs: Sequence[tuple[str, Phrase]]


@dataclass(frozen=True)
class Table(Block):
    headers: Sequence[str]
    rows: Sequence[Sequence[Phrase]]
    figures: Collection[int] = ()
    """The positions of the columns that stand to the right."""
    is_beside: bool = False
    """Whether each row is a name, and then its value for each of the things that are compared."""


@dataclass(frozen=True)
class Quote(Block):
    """What one speaker said, in the colour of the agent whom it supports."""

    title: Phrase
    blocks: Sequence[Block]
    agent: Agent | None = None


@dataclass(frozen=True)
class Folded(Block):
    """Detail behind a title. A page opens it on a click, and the terminal gives only the title."""

    title: Phrase
    blocks: Sequence[Block]


@dataclass(frozen=True)
class StepGraph(Block):
    steps: Sequence[Step]


@dataclass(frozen=True)
class Changes(Block):
    """Two plans or two texts, with what differs marked."""

    change: Change
    names: tuple[str, str]


@dataclass(frozen=True)
class Chart(Block):
    """One of a sheet's grids, with its bars, intervals and plot."""

    grid: Grid


def section(title: str, blocks: Iterable[Block], depth: int = 0, note: str = "") -> list[Block]:
    """The blocks under a heading, or nothing if there are none."""
    body = list(blocks)
    return [Heading(depth, title, note), *body] if body else []


def fields(depth: int, pairs: Iterable[tuple[str, Phrase]]) -> list[Block]:
    """Those that have a value, or nothing if none has."""
    filled = [(name, value) for name, value in pairs if not is_empty(value)]
    return [Fields(depth, filled)] if filled else []


def table(
    depth: int,
    headers: Sequence[str],
    rows: Sequence[Sequence[Phrase]],
    figures: Collection[int] = (),
) -> list[Block]:
    """A table without its empty columns, or nothing if it has no others."""
    kept = [n for n in range(len(headers)) if not all(is_empty(row[n]) for row in rows)]
    cells = [[row[number] for number in kept] for row in rows]
    right = [position for position, number in enumerate(kept) if number in figures]
    return [Table(depth, [headers[number] for number in kept], cells, right)] if kept else []
