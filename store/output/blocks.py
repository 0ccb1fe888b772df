"""What views and questions build, and what the terminal, Markdown and HTML draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from slowtui.store.base.jsontext import Json
    from slowtui.store.derive.compare import Change
    from slowtui.store.model.agent import Agent
    from slowtui.store.model.place import Place
    from slowtui.store.model.records import Step
    from slowtui.store.model.summary import Summary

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
    length: int = 12
    """In a terminal's cells."""


Phrase = str | Toned | Written | Bar | list["Phrase"]
Fact = tuple[Phrase, Phrase]
"""A name and its value."""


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


def strong(text: str) -> Toned:
    return Toned(text, "strong")


def warning(text: str) -> Toned:
    return Toned(text, "warning")


def joined(phrases: Iterable[Phrase], separator: str = " · ") -> Phrase:
    """Empty phrases are left out."""
    kept = [phrase for phrase in phrases if not is_empty(phrase)]
    return [piece for phrase in kept for piece in (quiet(separator), phrase)][1:]


class Block:
    """One part of a page. Some hold others."""


@dataclass(frozen=True)
class Title(Block):
    """It begins a report. A file may hold several."""

    text: str
    note: str = ""


@dataclass(frozen=True)
class Titled(Block):
    title: Phrase
    blocks: Sequence[Block]
    note: Phrase = ""
    number: int | None = None
    """A step's number, which stands before its title."""
    is_minor: bool = False
    """Whether the title is only a key in stored data, and so is drawn quietly and compactly."""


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
    pairs: Sequence[Fact]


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


GridLayout = Literal["lines", "list", "wrapped", "beside"]
"""One line a row; the same, but clear without its headings; cells whose text wraps; or a name
and then its value for each of the things that are compared, in columns of equal width."""


class Interval(NamedTuple):
    """A figure with its 95% interval, if it has one, and what it is held against, if anything."""

    value: float
    low: float | None
    high: float | None
    reference: float | None = 0


class Cell(NamedTuple):
    text: Phrase = ""
    order: Any = None
    """What it sorts by. None is unknown."""
    tone: Tone = "plain"
    share: float | None = None
    """A number from 0 to 1, to be drawn as a bar beside the text."""
    interval: Interval | None = None
    """It is drawn in place of the text, on an axis that its column shares."""


class GridColumn(NamedTuple):
    title: str
    is_name: bool = False
    """A name stands to the left and may be shortened. A figure never is."""
    priority: int = 0
    """1 is the highest. Where room is short the lowest are dropped, and 0 never is."""
    narrowest: int | None = None
    """The cells that a name may be shortened to, if not the usual number."""


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    cells: Sequence[Cell]
    tasks: Sequence[Summary] = ()
    """The tasks behind it."""
    records: Sequence[Json] = ()
    """What it is in JSON and CSV. A row of a matrix is several records."""
    places: Mapping[str, Place] | None = None
    """By task id, where in each task the thing that it counts happened."""
    only: str = ""
    """Which of its counts the tasks are behind, if they are not all that it is about."""


class Point(NamedTuple):
    label: str
    """A letter, which the grid's rows explain."""
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    """The 95% interval of `y`, if it has one."""


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    low_text: str
    high_text: str

    def share(self, value: float) -> float:
        """How far along it a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5


class Plot(NamedTuple):
    x: Axis
    y: Axis
    points: Sequence[Point]


class Panel(NamedTuple):
    title: str
    steps: Sequence[str]
    """What stands along its foot."""
    lines: Sequence[Sequence[Interval]]
    """A figure for each step, in each of the lines that `Curves` names."""


class Curves(NamedTuple):
    """A small chart of the same few lines for each row of a grid."""

    x_title: str
    y: Axis
    """It is of shares."""
    names: Sequence[str]
    panels: Sequence[Panel]


@dataclass(frozen=True, eq=False)
class Grid(Block):
    """The one table. A column with nothing in it is not drawn."""

    name: str
    """One word, by which a command's `--view` asks for it."""
    title: str
    columns: Sequence[GridColumn]
    rows: Sequence[Row]
    keys: Sequence[str] = ()
    """Those of its rows' records."""
    axis: Axis | None = None
    """The scale of its column of intervals."""
    plot: Plot | None = None
    note: str = ""
    """How to read it."""
    matrix: int = 0
    """How many of its last columns all hold one kind of figure, and so can be shaded by it."""
    layout: GridLayout = "lines"
    breakdown: Grid | None = None
    """Its rows taken apart and drawn. Commands and reports give it too."""
    curves: Curves | None = None
    """What a page or an SVG file draws of the breakdown."""
    task_count: int | None = None
    """How many tasks its figures rest on, for a caption."""
    why_no_tasks: str = "No task stands behind this row."
    """What is said of a row that has none to list."""

    @property
    def records(self) -> list[Json]:
        return [record for row in self.rows for record in row.records]

    def shade(self, cell: Cell) -> float:
        """How dark a cell of its matrix is, from 0 to 1. The largest figure has the darkest."""
        return max(cell.order / self._largest, 0) if cell.order and self._largest else 0

    @cached_property
    def _largest(self) -> float:
        return max(cell.order or 0 for row in self.rows for cell in row.cells[-self.matrix :])

    @property
    def filled_columns(self) -> list[int]:
        """The positions of the columns that have something in them. The others give way."""
        return [
            number
            for number in range(len(self.columns))
            if any(row.cells[number].order is not None for row in self.rows)
        ]


def section(title: Phrase, blocks: Iterable[Block]) -> list[Block]:
    """The blocks under a title, or nothing if there are none."""
    body = list(blocks)
    return [Titled(title, body)] if body else []


def paragraph(text: Phrase) -> list[Block]:
    """Nothing if the text is empty."""
    return [] if is_empty(text) else [Paragraph(text)]


def fields(facts: Iterable[Fact]) -> list[Block]:
    """Those that have a value, or nothing if none has."""
    filled = [(name, value) for name, value in facts if not is_empty(value)]
    return [Fields(filled)] if filled else []


def table(
    columns: Iterable[GridColumn | str],
    rows: Iterable[Iterable[Phrase]],
    layout: GridLayout = "wrapped",
) -> list[Block]:
    """A grid of phrases, or nothing if it has no rows. A `str` is the title of a column of text."""
    heads = [GridColumn(each, is_name=True) if isinstance(each, str) else each for each in columns]
    body = [Row("", [Cell(p, None if is_empty(p) else text_of(p)) for p in row]) for row in rows]
    return [Grid("", "", heads, body, layout=layout)] if body else []


def in_order(blocks: Iterable[Block], depth: int = 0) -> Iterator[tuple[int, Block]]:
    """Each block, after the titles that it stands under, with how many those are."""
    for block in blocks:
        yield depth, block
        if isinstance(block, Titled):
            yield from in_order(block.blocks, depth + 1)
