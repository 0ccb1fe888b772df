"""The Analysis tab: what the analyst said."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rich.text import Text

from slowtui.store.model.head import Format
from slowtui.store.model.place import Place, Tab
from slowtui.store.model.records import Analysis
from slowtui.store.output import units
from slowtui.store.output.blocks import Block, Titled, in_order, text_of
from slowtui.store.views.overview import about_analysis, analysis_blocks
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Drawing
from slowtui.tui.kit.text import clip, in_full, joined, line
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import OUTLINE_DEPTH, draw_below, report_lines
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView, turned

_COPY_WIDTH = 100
_OUTLINE_WIDTH = 32


class OutlineEntry(NamedTuple):
    """A row of the outline: an analysis, or one of its headings counted from 1."""

    analysis_id: str
    heading: int
    text: Text


class AnalysisTab(TabView):
    tab, title = Tab.ANALYSIS, "Analysis"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._outline = RowList[OutlineEntry](
            "Outline", identity=lambda entry: entry[:2], fitted=True
        )
        self._document = Document(weight=2, side=True)
        self._id = ""
        self._formatted = True
        self._outlined: object = None
        self._entries: list[OutlineEntry] = []
        self._followed: OutlineEntry | None = None
        self.active = self._document

    @staticmethod
    def suits(format_: Format) -> bool:
        return format_.has_analyses

    def side_width(self, columns: int) -> int:
        return columns - _OUTLINE_WIDTH

    def arrange(self) -> list[Pane]:
        analyses, outline, document = self.run.analyses, self._outline, self._document
        if self._outlined != (self.examined, self._formatted):
            self._outlined = self.examined, self._formatted
            self._entries = [entry for each in analyses for entry in self._outline_of(each)]
        outline.placeholder = self.why_empty("analyses")
        outline.show(self._entries, lambda width: Drawing(lambda entry: entry.text))
        entry = outline.selected
        jumped = self.active is outline and entry is not None and entry != self._followed
        if jumped and entry:
            self._id = entry.analysis_id
        if (analysis := self._analysis) is None:
            outline.title = "Analysis"
            return [outline]
        self._id = analysis.id
        number = f"Analysis {analyses.index(analysis) + 1} of {len(analyses)}"
        literal = ("" if self._formatted else "literal", "dim")
        document.title = joined([number, analysis.llm.model or "", literal])
        document.show(partial(self._lines, analysis), subject=analysis.id, version=self._outlined)
        if jumped and entry:
            document.go_to_heading(entry.heading)
        elif self.active is not outline:
            last = max(e.heading for e in self._entries if e.analysis_id == analysis.id)
            outline.select((analysis.id, min(document.heading, last)))
        self._followed = outline.selected
        return [outline, document]

    def hints(self) -> list[Hint]:
        if not self.run.analyses:
            return super().hints()
        turn: list[Hint] = [(Action.NEXT, "analysis")] if len(self.run.analyses) > 1 else []
        pane = (Basic.NEXT_PANE, "document" if self.active is self._outline else "outline")
        form = (Action.FORMAT, "literal" if self._formatted else "formatted")
        return [
            *turn,
            pane,
            form,
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.FIND, "find"),
            (Basic.ZOOM, "zoom"),
        ]

    def item(self) -> Item:
        if (analysis := self._analysis) is None:
            return super().item()

        def text() -> str:
            rows = in_full(report_lines(self._blocks(analysis), _COPY_WIDTH))
            return "\n".join(row.plain for row in rows)

        return self.item_of(analysis, text)

    def go_to(self, place: Place) -> None:
        self._id, self.active = place.record_id, self._document

    def do_open(self) -> None:
        self.active = self._document

    def do_format(self) -> None:
        self._formatted = not self._formatted

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    @property
    def _analysis(self) -> Analysis | None:
        analyses = self.run.analyses
        return next((a for a in analyses if a.id == self._id), analyses[0] if analyses else None)

    def _turn(self, direction: int) -> None:
        if analysis := self._analysis:
            self.go_to(turned(self.run.analyses, analysis, direction).place)

    def _blocks(self, analysis: Analysis) -> Iterator[Block]:
        return analysis_blocks(self.run, analysis, formatted=self._formatted)

    def _outline_of(self, analysis: Analysis) -> Iterator[OutlineEntry]:
        no_date = "date hidden" if self.run.format.blind else "undated"
        when = units.full_time(analysis.saved_at) or no_date
        yield OutlineEntry(analysis.id, 0, line((when, "bold")))
        headings = (
            line("  " * (depth + 1), clip(text_of(block.title)))
            for depth, block in in_order(self._blocks(analysis))
            if isinstance(block, Titled) and depth < OUTLINE_DEPTH
        )
        for number, heading in enumerate(headings, 1):
            yield OutlineEntry(analysis.id, number, heading)

    def _lines(self, analysis: Analysis, width: int) -> Iterator[Text]:
        yield from report_lines(self._blocks(analysis), width)
        yield from draw_below(about_analysis(self.run, analysis), width)


VIEWS = [AnalysisTab]
