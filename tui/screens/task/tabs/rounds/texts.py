"""The Rounds tab for free text: a proposal reads as a document, and diffs word by word."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

from rich.text import Text

from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.derive.word_diff import Piece, diff_words
from slowtui.store.model.head import Format
from slowtui.store.model.place import Mode, Place
from slowtui.store.model.records import Proposal
from slowtui.store.output.blocks import Block
from slowtui.store.views.answers import proposal_answer
from slowtui.store.views.overview import statement
from slowtui.store.views.records import reply_title
from slowtui.store.views.rounds import why_no_text
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import literal, prose, with_mark
from slowtui.tui.kit.text import BLANK, Legend, section, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.diff import WORD_DIFF_LEGEND, change_title, marked_text
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask
from slowtui.tui.screens.task.tabs.rounds.drawing import TEXT_GRID_LEGEND
from slowtui.tui.screens.task.tabs.rounds.seen import SeenReplies
from slowtui.tui.screens.task.tabs.rounds.tab import TALL, RoundsTab, proposal_details

_NARROWEST_SIDE = 43  # so that its headings fit
_NARROWEST_PAIR = 72  # columns, for a reply beside those that it had seen
_ANSWER_LEGEND: Legend = {
    "B ◀": "The highlighted words on this line are where the answer was found",
    "found in ⟦B⟧": "The same place, with the words around it",
    "saw B (2)": "Its raw prompt quotes two such answers. With none quoted: “could see”",
}


class TextRoundsTab(RoundsTab):
    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._text = Document(weight=6, fitted=True)
        self._others = Document("The others in this round", weight=1.5)
        self._details = Document("Proposal", weight=2, side=True, fitted=True)
        self._prompt = Document("Prompt", weight=2, side=True)
        self._formatted = True
        self._seen = SeenReplies(host, self._body)
        self._shows_seen = False
        """Whether the replies that the agent had seen stand beside its own."""

    @staticmethod
    def suits(format_: Format) -> bool:
        return not format_.has_plans

    @property
    def wide(self) -> bool:
        return super().wide or (self._shows_seen and self.host.columns >= _NARROWEST_PAIR)

    def side_width(self, columns: int) -> int:
        return columns // 2 if self._shows_seen else max(columns // 4, _NARROWEST_SIDE)

    def go_to(self, place: Place) -> None:
        super().go_to(place)
        self._shows_seen = place.mode is Mode.SEEN

    def arrange(self) -> list[Pane]:
        self.arrange_grid()
        if not self.grid.items:
            return [self.grid]
        proposal, wide = self.grid.proposal, self.wide
        if proposal is None:
            self._text.title = f"Round {self.grid.round}"
            self._text.show(partial(wrap, ("This agent said nothing in this round.", "dim")))
            return [self.grid, self._text]
        quoted = self.task.short_prompts.get(proposal.id)
        details = partial(proposal_details, proposal, self.run, quoted)
        previous = previous_proposal(self.run, proposal) if self.diffing else None
        if previous:
            pieces = _pieces(previous.text, proposal.text)
            names = f"round {previous.round}", proposal_name(proposal)
            self._text.title = partial(change_title, pieces, *names)
            body = partial(marked_text, pieces)
        else:
            self._text.title = phrase_line(reply_title(proposal))
            body = partial(self._body, proposal)
        if self._shows_seen:
            self._seen.turn_to(self.run, proposal)
        about = self._about(proposal)
        self._text.show(
            lambda width: chain(
                draw(about, width),
                [BLANK] if about else (),
                body(width),
                () if wide else details(width),
            ),
            subject=(proposal.id, bool(previous)),
            version=(self.run, quoted, wide, self._formatted, about),
        )
        self._details.show(details, subject=proposal.id, version=(self.run, quoted))
        self._prompt.show(partial(draw, statement(self.run)), version=self.run)
        self._prompt.side = not self._shows_seen
        if self._shows_seen:
            prompt = [self._prompt] if self.host.rows >= TALL else []
            return [self.grid, self._text, *self._seen.arrange(self._formatted), *prompt]
        if not wide:
            return [self.grid, self._text]
        return [
            self.grid,
            self._text,
            *self._arrange_others(proposal),
            self._details,
            self._prompt,
        ]

    def hints(self) -> list[Hint]:
        if not self.run.proposals:
            return super().hints()
        diff = "compare" if self.host.marked_proposals else "text" if self.diffing else "diff"
        hints: list[Hint] = [(Basic.OPEN, "read"), (Action.MARK, "mark")]
        if self.active is not self.grid:
            hints = [(Basic.BACK, "grid")]
        if len(self.run.rounds) > 1:
            hints.insert(0, (Action.NEXT, "round"))
        if len({proposal.agent for proposal in self.run.proposals}) > 1:
            hints.append((Action.VIEW, "alone" if self._shows_seen else "seen"))
        form = (Action.FORMAT, "literal" if self._formatted else "formatted")
        rest = (
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.ZOOM, "zoom"),
            (Basic.FIND, "find"),
        )
        return [*hints, (Action.DIFF, diff), *rest, form]

    def legend(self) -> Legend:
        return TEXT_GRID_LEGEND | _ANSWER_LEGEND | WORD_DIFF_LEGEND

    def item(self) -> Item:
        if (proposal := self.grid.proposal) is None:
            return super().item()
        item = self.item_of(proposal, lambda: proposal.text)
        mode = Mode.DIFF if self.diffing else Mode.SEEN if self._shows_seen else None
        return replace(item, place=proposal.place._replace(mode=mode))

    def do_open(self) -> None:
        self.active = self._text

    def do_view(self) -> None:
        self._shows_seen = not self._shows_seen

    def do_format(self) -> None:
        self._formatted = not self._formatted

    def _arrange_others(self, proposal: Proposal) -> list[Pane]:
        others = [p for p in self.run.proposals if p.round == proposal.round and p is not proposal]
        if not others or self.host.rows < TALL:
            return []

        def lines(width: int) -> Iterator[Text]:
            for other in others:
                yield from section(phrase_line(reply_title(other)), self._body(other, width))

        self._others.show(lines, subject=proposal.id, version=(self.run, self._formatted))
        return [self._others]

    def _about(self, proposal: Proposal) -> list[Block]:
        """Its answer and where that was found, or its answer and those that it had seen."""
        if self._shows_seen:
            return self._seen.summary(self.run, proposal)
        return proposal_answer(self.run, proposal)

    def _body(self, proposal: Proposal, width: int) -> Iterator[Text]:
        if blocks := why_no_text(proposal):
            return draw(blocks, width)
        rows = prose if self._formatted else literal
        if proposal.answer_span:
            return with_mark(rows, proposal.text, proposal.answer_span, width)
        return rows(proposal.text, width)


@lru_cache(4)
def _pieces(before: str, after: str) -> list[Piece]:
    return list(diff_words(before, after))
