"""The agent × round grid, with a cursor on one cell."""

from collections.abc import Collection

from rich.text import Text

from slowtui.store.base.text import Matches
from slowtui.store.derive.examined import Insight
from slowtui.store.derive.rounds import Seat, round_numbers, seats
from slowtui.store.derive.steps.evolution import Evolution
from slowtui.store.formats.slow_thinker.models import Proposal
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.render import palette
from slowtui.tui.render.steps import steps_as_text
from slowtui.tui.screens.task.round_figures import grid, round_at


class RoundGrid(RowList[Seat]):
    highlights_row = False

    def __init__(self, *, weight: float) -> None:
        super().__init__("Rounds", identity=lambda seat: seat.key, weight=weight, fitted=True)
        self.round = 0
        self._insight: Insight | None = None
        self._evolution: Evolution | None = None
        self._marked: Collection[str] = ()
        self._seats: list[Seat] = []
        self._rounds: list[int] = []

    def show_trace(
        self, insight: Insight, evolution: Evolution | None, marked: Collection[str]
    ) -> None:
        starting = not self._seats
        if insight is not self._insight:
            self._seats, self._rounds = seats(insight.trace), round_numbers(insight.trace)
        self._insight, self._evolution, self._marked = insight, evolution, marked
        self._update("")
        if insight.trace.proposals and (starting or self.round not in self._rounds):
            self.go_to(insight.trace.proposals[0])

    @property
    def proposal(self) -> Proposal | None:
        return self.selected.proposals.get(self.round) if self.selected else None

    def go_to(self, proposal: Proposal) -> None:
        self.round = proposal.round_number
        self.select(next(s.key for s in self._seats if s.proposals.get(self.round) is proposal))

    def turn(self, rounds: int) -> None:
        if self._rounds:
            number = self._rounds.index(self.round) + rounds
            self.round = self._rounds[max(min(number, len(self._rounds) - 1), 0)]

    def do_left(self) -> None:
        self.turn(-1)

    def do_right(self) -> None:
        self.turn(1)

    def click(self, x: int, y: int) -> None:
        super().click(x, y)
        if self._insight and self._rounds:
            self.round = round_at(self._insight, self.width, self.round, x)

    def count_matches(self) -> int:
        return len(self._holding_phrase())

    def nearest_match(self) -> int:
        found = self._holding_phrase()
        return found.index(self.proposal) if self.proposal in found else 0

    def reveal_match(self, number: int) -> None:
        self.go_to(self._holding_phrase()[number])

    def _holding_phrase(self) -> list[Proposal]:
        """Finding in the grid goes through the proposals whose steps hold the phrase."""
        proposals = self._insight.trace.proposals if self._insight else ()
        return [p for p in proposals if Matches(steps_as_text(p.steps), self.phrase)]

    def rows(self, active: bool) -> list[Text]:
        self._update(palette.cursor(active))
        return super().rows(active)

    def _update(self, style: str) -> None:
        if insight := self._insight:
            self.show(
                self._seats,
                lambda width: grid(
                    insight,
                    self._evolution,
                    width,
                    (self.selected, self.round, style),
                    self._marked,
                ),
                version=(self._evolution, self.cursor, self.round, style, self._marked),
            )
