"""What the Rounds tab does in every format: the grid, turning rounds, marking and diffing."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.derive.prompts.quotes import PromptQuotes
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.views.records import described
from slowtui.store.views.rounds import about_proposal
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import facts, wrap
from slowtui.tui.render.blocks import draw_below
from slowtui.tui.render.exchanges import absences
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.task.tab import OpenTask, TabView
from slowtui.tui.screens.task.tabs.rounds.grid import RoundGrid

TALL = 44
"""The rows from which a screen has room for more than the grid and one proposal."""


class RoundsTab(TabView):
    tab, title = Tab.ROUNDS, "Rounds"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self.grid = RoundGrid(weight=5)
        self.diffing = False

    def arrange_grid(self) -> None:
        self.grid.placeholder = self.why_empty("proposals")
        marked = [proposal.id for proposal in self.host.marked_proposals]
        self.grid.show_run(self.examined, self.task.evolution, marked, self.task.short_prompts)

    def retreat(self) -> bool:
        if self.active is not self.grid:
            self.active = self.grid
        elif self.diffing:
            self.diffing = False
        else:
            return False
        return True

    def go_to(self, place: Place) -> None:
        self.diffing, self.active = place.mode is Mode.DIFF, self.grid
        self.arrange_grid()
        if proposal := self.run.proposal_by_id.get(place.record_id):
            self.grid.go_to(proposal)

    def do_previous(self) -> None:
        self.grid.turn(-1)

    def do_next(self) -> None:
        self.grid.turn(1)

    def do_mark(self) -> None:
        marked, proposal = self.host.marked_proposals, self.grid.proposal
        if proposal:
            others = [other for other in marked if other.id != proposal.id]
            marked[:] = others if len(others) < len(marked) else [*others[-1:], proposal]

    def do_diff(self) -> None:
        pair, proposal = list(self.host.marked_proposals), self.grid.proposal
        if len(pair) == 1 and proposal and proposal.id != pair[0].id:
            pair.append(proposal)
        if len(pair) == 2:
            self.host.marked_proposals.clear()
            self.host.go(routes.CompareProposals(*pair))
            return
        self.diffing = not self.diffing
        if self.diffing and proposal and not previous_proposal(self.run, proposal):
            key = self.host.keymap.key
            if len(self.run.rounds) > 1:
                advice = f"{key(Action.NEXT)} goes on, with the diff open."
            else:
                advice = f"To compare two, mark one with {key(Action.MARK)}."
            self.host.say(f"This agent has no earlier round. {advice}")


def proposal_details(
    proposal: Proposal, run: Run, quoted: PromptQuotes | None, width: int
) -> Iterator[Text]:
    """`quoted` is given for a prompt that lacks something."""
    yield from draw_below(about_proposal(run, proposal), width)
    if quoted:
        yield from wrap(
            ("! Its raw prompt lacks some of these, wholly or in part:", styles.WARNING), width
        )
        yield from facts(absences(quoted), width)
    yield from draw_below(described(run, proposal.describe()[-1:]), width)  # its unknown fields
