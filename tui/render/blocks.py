"""Blocks as lines, for panes and for commands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rich.text import Text

from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.output import blocks as doc
from slowtui.store.output.blocks import Block, Phrase
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import literal, prose
from slowtui.tui.kit.text import BLANK, HeadingLine, facts, indented, joined, line, styled, wrap
from slowtui.tui.render.grid import chart_lines
from slowtui.tui.render.names import agent_style
from slowtui.tui.render.phrases import phrase_line, phrase_rows
from slowtui.tui.render.steps import GraphRows

OUTLINE_DEPTH = 2
"""A document can jump to the headings that are less deep than this."""
_WITHOUT_A_GAP = {
    (doc.Title, doc.Fields),
    (doc.Title, doc.Grid),
    (doc.Title, doc.Paragraph),
    (doc.Paragraph, doc.Paragraph),
    (doc.Paragraph, doc.Prose),
    (doc.Fields, doc.Paragraph),
    (doc.Grid, doc.Paragraph),
    (doc.Folded, doc.Folded),
}


def draw(blocks: Iterable[Block], width: int) -> Iterator[Text]:
    """For a pane."""
    return _Page(width, width).lines(blocks)


def draw_below(blocks: Iterable[Block], width: int) -> Iterator[Text]:
    """For a pane that has other rows above them. There is no gap if there are no blocks."""
    for number, row in enumerate(draw(blocks, width)):
        yield from (row,) if number else (BLANK, row)


def report_lines(blocks: Iterable[Block], width: int, table_width: int = 0) -> Iterator[Text]:
    """For a long document, whose main headings stand out. Its tables may be given more room."""
    return _Page(width, table_width or width, is_report=True).lines(blocks)


@dataclass(frozen=True)
class _Page:
    width: int
    table_width: int
    is_report: bool = False
    depth: int = 0
    """How many headings its blocks stand under."""
    indent: int = 0

    def lines(self, blocks: Iterable[Block]) -> Iterator[Text]:
        blocks = list(blocks)
        numbers = [b.number for b in blocks if isinstance(b, doc.Titled) and b.number]
        digits = len(str(max(numbers, default=0)))
        for previous, block in zip([None, *blocks], blocks, strict=False):
            if previous and _needs_a_gap(previous, block):
                yield BLANK
            if isinstance(block, doc.Titled):
                yield from self._titled(block, digits)
            elif self.indent:
                yield from indented(self._body(block), " " * self.indent)
            else:
                yield from self._body(block)

    def _titled(self, block: doc.Titled, digits: int) -> Iterator[Text]:
        """A step's blocks hang under its title. Under the outermost headings none is indented."""
        is_main = self.is_report and self.depth == 0
        style = "dim" if block.is_minor else f"bold {styles.ACCENT}" if is_main else "bold"
        title, note = styled(phrase_line(block.title), style), phrase_line(block.note)
        label = f"{block.number:>{digits}} " if block.number else ""
        step = len(label) or (2 if block.is_minor or self.depth else 0)
        indent = min(self.indent + step, self.width // 3)
        heading = title if label else joined([title, note])
        first, *rest = wrap(heading, self.width, line(" " * self.indent, (label, styles.ACCENT)))
        is_outlined = self.depth < OUTLINE_DEPTH and not block.is_minor
        yield HeadingLine(first.plain, spans=first.spans) if is_outlined else first
        yield from rest
        if label and note:
            yield from wrap(note, self.width, " " * indent)
        yield from replace(self, depth=self.depth + 1, indent=indent).lines(block.blocks)

    def _body(self, block: Block) -> Iterable[Text]:
        width = self.width - self.indent
        match block:
            case doc.Title(text, note):
                return wrap(joined([(text, "bold"), note]), width)
            case doc.Paragraph(phrase) if self.depth or not self.is_report:
                return wrap(phrase_line(phrase), width)
            case doc.Paragraph(phrase) | doc.Folded(phrase):  # these follow each other closely
                return wrap(phrase_line(phrase), width - 2, "", "  ")
            case doc.Prose(text, formatted):
                return prose(text, width) if formatted else literal(text, width)
            case doc.Verbatim(text):
                return literal(text, width)
            case doc.Bullets(items):
                return _bullets(items, width)
            case doc.Fields(pairs):
                named = ((n if isinstance(n, str) else phrase_line(n), v) for n, v in pairs)
                return facts(((name, phrase_line(value)) for name, value in named), width)
            case doc.Grid():
                return chart_lines(block, width, self.table_width - self.indent)
            case doc.Quote(title, blocks, agent):
                rows = [*wrap(phrase_line(title), width - 2), *draw(blocks, width - 2)]
                return indented(rows, line(("▎", agent_style(agent) if agent else "dim"), " "))
            case doc.StepGraph(steps):
                graph = build_graph(steps)
                return GraphRows(steps, graph).drawing(width).lines(graph.order)
            case doc.Changes(change, names):
                from slowtui.tui.render.diff import change_lines  # 4 ms that a table does without

                return change_lines(change, *names, width)
        raise TypeError(block)


def _needs_a_gap(previous: Block, block: Block) -> bool:
    is_minor = any(isinstance(each, doc.Titled) and each.is_minor for each in (previous, block))
    return not is_minor and (type(previous), type(block)) not in _WITHOUT_A_GAP


def _bullets(items: Sequence[Phrase], width: int) -> Iterator[Text]:
    for item in items:
        rows = phrase_rows(item, width - 2)
        yield line(("• ", "dim"), next(rows, BLANK))
        yield from indented(rows, "  ")
