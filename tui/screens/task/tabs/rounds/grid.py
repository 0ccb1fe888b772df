"""The agent × round grid, with a cursor on one cell."""

from collections.abc import Collection

from rich.text import Text

from slowtui.store.base.text import Matches, plural
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.rounds import Seat, seats
from slowtui.store.derive.steps.evolution import Evolution
from slowtui.store.model.records import Proposal
from slowtui.tui.kit import styles
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import joined
from slowtui.tui.render.steps import steps_as_text
from slowtui.tui.screens.task.tab import turned
from slowtui.tui.screens.task.tabs.rounds.drawing import (
    Cursor,
    Needs,
    Widths,
    geometry,
    grid,
    needs_of,
)


class RoundGrid(RowList[Seat]):
    highlights_row = False

    def __init__(self, *, weight: float) -> None:
        super().__init__(
            "Rounds", identity=lambda seat: (seat.agent, seat.turn), weight=weight, fitted=True
        )
        self.round = 0
        self._examined: CheckedRun | None = None
        self._evolution: Evolution | None = None
        self._marked: Collection[str] = ()
        self._short_prompts: Collection[str] = ()
        self._seats: list[Seat] = []
        self._rounds: list[int] = []
        self._needs = Needs(0, Widths(1, 1), 0)

    def show_run(
        self,
        examined: CheckedRun,
        evolution: Evolution | None,
        marked: Collection[str],
        short_prompts: Collection[str],
    ) -> None:
        """`marked` and `short_prompts` hold proposals' ids."""
        starting = not self._seats
        if examined is not self._examined or evolution is not self._evolution:
            self._needs = needs_of(examined, evolution)
        if examined is not self._examined:
            self._seats, self._rounds = seats(examined.run), examined.run.rounds
        self._examined, self._evolution, self._marked = examined, evolution, marked
        self._short_prompts = short_prompts
        warning = f"! {plural(len(short_prompts), 'raw prompt')} lacking a proposal"
        self.title = joined(["Rounds", (warning if short_prompts else "", styles.WARNING)])
        self._update("")
        if examined.run.proposals and (starting or self.round not in self._rounds):
            self.go_to(examined.run.proposals[0])

    @property
    def proposal(self) -> Proposal | None:
        return self.selected.proposals.get(self.round) if self.selected else None

    def go_to(self, proposal: Proposal) -> None:
        self.round = proposal.round
        self.select(
            next((s.agent, s.turn) for s in self._seats if s.proposals.get(self.round) is proposal)
        )

    def turn(self, rounds: int) -> None:
        if self._rounds:
            self.round = turned(self._rounds, self.round, rounds)

    def do_left(self) -> None:
        self.turn(-1)

    def do_right(self) -> None:
        self.turn(1)

    def click(self, x: int, y: int) -> bool:
        on_a_row = super().click(x, y)
        if self._rounds:
            clicked = geometry(self._needs, self._rounds, self.round, self.width).round_at(x)
            self.round = self.round if clicked is None else clicked
        return on_a_row

    def count_matches(self) -> int:
        return len(self._holding_phrase())

    def nearest_match(self) -> int:
        found = self._holding_phrase()
        return found.index(self.proposal) if self.proposal in found else 0

    def reveal_match(self, number: int) -> None:
        self.go_to(self._holding_phrase()[number])

    def _holding_phrase(self) -> list[Proposal]:
        """Finding in the grid goes through the proposals that hold the phrase."""
        proposals = self._examined.run.proposals if self._examined else ()
        return [p for p in proposals if Matches(p.text or steps_as_text(p.steps), self.phrase)]

    def rows(self, active: bool) -> list[Text]:
        self._update(styles.cursor(active=active))
        return super().rows(active)

    def _update(self, style: str) -> None:
        if examined := self._examined:
            self.show(
                self._seats,
                lambda width: grid(
                    examined,
                    self._evolution,
                    self._needs,
                    width,
                    Cursor(self.selected, self.round, style),
                    self._marked,
                    self._short_prompts,
                ),
                version=(
                    self._evolution,
                    self.cursor,
                    self.round,
                    style,
                    self._marked,
                    self._short_prompts,
                ),
            )
