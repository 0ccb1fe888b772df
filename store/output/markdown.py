"""Blocks as Markdown. All text passes through `inert`, so it reads as written and does nothing."""

from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.base.text import visible
from slowtui.store.output import blocks as doc
from slowtui.store.output import escaping
from slowtui.store.output.blocks import Phrase, Toned, Written, parts_of, text_of
from slowtui.store.output.changes import spelled_out
from slowtui.store.output.mermaid import flowchart
from slowtui.store.output.sheet import Grid

_MARKS = {"strong": "**", "added": "**", "dropped": "~~"}


def as_markdown(blocks: Iterable[doc.Block]) -> str:
    return "\n\n".join(filter(None, _paragraphs(blocks))) + "\n"


def _paragraphs(blocks: Iterable[doc.Block]) -> Iterator[str]:
    for block in blocks:
        level = min(block.depth + 2, 6)
        match block:
            case doc.Title(_, text, note):
                yield from (f"# {_line(text)}", _line(note))
            case doc.Heading(_, text, note):
                yield f"{'#' * level} {_line(f'{text} ({note})' if note else text)}"
            case doc.Quote(_, title, inner) | doc.Folded(_, title, inner):
                yield f"{'#' * level} {_line(title)}"
                yield from _paragraphs(inner)
            case doc.Changes():
                yield from _paragraphs(spelled_out(block))
            case _:
                yield _body(block, level)


def _body(block: doc.Block, level: int) -> str:
    match block:
        case doc.Paragraph(_, phrase):
            return _lines(phrase)
        case doc.Prose(_, text, formatted):
            return escaping.formatted(text, level) if formatted else escaping.typed(text)
        case doc.Verbatim(_, text):
            return escaping.fenced(visible(text))
        case doc.Bullets(_, items):
            return escaping.listed(("-", _item(item, level)) for item in items)
        case doc.Fields(_, pairs):
            return "\n".join(f"- **{_line(name)}:** {_line(value)}" for name, value in pairs)
        case doc.Table(_, headers, rows, figures):
            return _table(headers, rows, [number in figures for number in range(len(headers))])
        case doc.StepGraph(_, steps):
            return escaping.fenced(flowchart([("", steps)]), "mermaid")
        case doc.Chart(_, grid):
            return _grid(grid)
    raise TypeError(block)


def _grid(grid: Grid) -> str:
    columns = [grid.columns[number] for number in grid.filled_columns]
    rows = [[row.cells[number].text for number in grid.filled_columns] for row in grid.rows]
    return _table([each.title for each in columns], rows, [not each.is_name for each in columns])


def _table(headers: Sequence[str], rows: Sequence[Sequence[Phrase]], right: Sequence[bool]) -> str:
    """A column that has only drawings in it is left out."""
    shown = [n for n in range(len(headers)) if any(text_of(row[n]) for row in rows)]
    cells = [[_line(row[number]) for number in shown] for row in (headers, *rows)]
    return escaping.tabled(cells, ["--:" if right[n] else "---" for n in shown]) if shown else ""


def _item(item: Phrase, level: int) -> str:
    return escaping.formatted(item.text, level) if isinstance(item, Written) else _lines(item)


def _line(phrase: Phrase) -> str:
    return " – ".join(filter(None, _rows(phrase)))


def _lines(phrase: Phrase) -> str:
    return escaping.with_breaks(_rows(phrase))


def _rows(phrase: Phrase) -> list[str]:
    """Neighbours with one mark are escaped as one text, since together they may be an address."""
    rows: list[list[tuple[str | None, str]]] = [[]]
    for part in parts_of(phrase):
        if isinstance(part, Written):
            rows[-1].append((None, part.text))
        elif isinstance(part, Toned):
            mark = _MARKS.get(part.tone, "")
            for number, text in enumerate(part.text.replace("\r\n", "\n").split("\n")):
                if number:
                    rows.append([])
                if rows[-1] and rows[-1][-1][0] == mark:
                    text = rows[-1].pop()[1] + text
                if text:
                    rows[-1].append((mark, text))
    return [escaping.run_together(_marked(*piece) for piece in row).strip(" ") for row in rows]


def _marked(mark: str | None, text: str) -> str:
    """With no mark at all, the text has its own. A mark must touch the words that it is around."""
    if mark is None:
        return escaping.formatted_line(text)
    line = escaping.escaped(text)
    words = line.strip()
    return line.replace(words, f"{mark}{words}{mark}", 1) if words else line
