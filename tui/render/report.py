"""A report's blocks as lines, for the commands that print one."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from slowtui.store.derive.compare import Change
from slowtui.store.derive.steps.diff import Diff
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.output import blocks as doc
from slowtui.tui.kit.text import BLANK, Part, indented, joined, line, wrap
from slowtui.tui.render.diff import change_details, diff_rows, diff_title
from slowtui.tui.render.document import draw
from slowtui.tui.render.names import agent_style
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.render.sheet import chart_lines
from slowtui.tui.render.steps import GraphRows
from slowtui.tui.render.text_diff import marked_text, word_counts


def report_lines(blocks: Iterable[doc.Block], width: int, chart_width: int = 0) -> Iterator[Text]:
    """The tables of an experiment may be given more room than the sentences."""
    previous: doc.Block | None = None
    for block in blocks:
        if _needs_a_gap(previous, block):
            yield BLANK
        yield from _lines(block, width, chart_width or width)
        previous = block


def change_lines(change: Change, before: Part, after: Part, width: int) -> Iterator[Text]:
    if not isinstance(change, Diff):
        yield line(before, " → ", after, "  ", word_counts(change))
        yield from marked_text(change, width)
        return
    yield diff_title(change, before, after, width)
    drawing = diff_rows(change, (before, after), width)
    for step in change.changes:
        yield drawing.row(step)
        if step.change == "changed":
            yield from indented(change_details(change, step, width - 6), " " * 6)


def _needs_a_gap(previous: doc.Block | None, block: doc.Block) -> bool:
    """Sentences, folds and the parts of a deeply nested value follow each other without one."""
    if previous is None or isinstance(previous, doc.Title | doc.Heading):
        return False
    if isinstance(previous, doc.Paragraph | doc.Chart) and isinstance(block, doc.Paragraph):
        return False
    if isinstance(previous, doc.Folded) and isinstance(block, doc.Folded):
        return False
    return block.depth < 2


def _lines(block: doc.Block, width: int, chart_width: int) -> Iterable[Text]:
    match block:
        case doc.Title(_, text, note):
            return wrap(joined([(text, "bold"), note]), width)
        case doc.Paragraph(0, finding):
            return wrap(phrase_line(finding), width - 2, "", "  ")
        case doc.Chart(_, grid):
            return chart_lines(grid, width, chart_width)
        case doc.Folded(_, title):
            return wrap(phrase_line(title), width - 2, "", "  ")
        case doc.Quote(_, title, blocks, agent):
            rows = [*wrap(phrase_line(title), width - 2), *draw(blocks, width - 2, top=2)]
            return indented(rows, line(("▎", agent_style(agent) if agent else "dim"), " "))
        case doc.StepGraph(_, steps):
            graph = build_graph(steps)
            return GraphRows(steps, graph).drawing(width).lines(graph.order)
        case doc.Changes(_, change, names):
            return change_lines(change, *names, width)
    return draw([block], width)
