"""Blocks as Markdown. All text is escaped, so it reads as written and does nothing."""

from collections.abc import Iterable, Iterator

from slowtui.store.base.text import visible
from slowtui.store.output import blocks as doc
from slowtui.store.output import escaping
from slowtui.store.output.blocks import Phrase, Toned, Written, parts_of, text_of
from slowtui.store.output.changes import spelled_out
from slowtui.store.output.mermaid import flowchart

_MARKS = {"strong": "**", "added": "**", "dropped": "~~"}


def as_markdown(blocks: Iterable[doc.Block]) -> str:
    return "\n\n".join(filter(None, _paragraphs(blocks))) + "\n"


def _paragraphs(blocks: Iterable[doc.Block], start: int = 0) -> Iterator[str]:
    for depth, block in doc.in_order(blocks, start):
        level = min(depth + 2, 6)
        match block:
            case doc.Title(text, note):
                yield from (f"# {_line(text)}", _line(note))
            case doc.Titled(title, _, note, number):
                before = f"{number}. " if number else ""
                after = f" ({text_of(note)})" if text_of(note) else ""
                yield f"{'#' * level} {_line([before, title, after])}"
            case doc.Quote(title, inner) | doc.Folded(title, inner):
                yield f"{'#' * level} {_line(title)}"
                yield from _paragraphs(inner, depth + 1)
            case doc.Changes():
                yield from _paragraphs(spelled_out(block), depth)
            case _:
                yield _body(block, level)


def _body(block: doc.Block, level: int) -> str:
    match block:
        case doc.Paragraph(phrase):
            return _lines(phrase)
        case doc.Prose(text, formatted):
            return escaping.formatted(text, level) if formatted else escaping.typed(text)
        case doc.Verbatim(text):
            return escaping.fenced(visible(text))
        case doc.Bullets(items):
            return escaping.listed(("-", _item(item, level)) for item in items)
        case doc.Fields(pairs):
            return "\n".join(f"- **{_line(text_of(name))}:** {_line(fact)}" for name, fact in pairs)
        case doc.Grid():
            return _table(block)
        case doc.StepGraph(steps):
            return escaping.fenced(flowchart([("", steps)]), "mermaid")
    raise TypeError(block)


def _table(grid: doc.Grid) -> str:
    """A column that has only drawings in it is left out."""
    shown = [n for n in grid.filled_columns if any(text_of(r.cells[n].text) for r in grid.rows)]
    head = [_line(grid.columns[number].title) for number in shown]
    rows = [[_line(row.cells[number].text) for number in shown] for row in grid.rows]
    rules = ["---" if grid.columns[number].is_name else "--:" for number in shown]
    return escaping.tabled([head, *rows], rules) if shown else ""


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
