"""What the Rounds tab does in every format: the grid, turning rounds, marking and diffing."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from slowtui.store.derive.prompts.quotes import PromptQuotes
from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.model.place import Mode, Place, Tab
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.tui import routes
from slowtui.tui.keys import Action
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, facts, joined, section, wrap
from slowtui.tui.render.exchanges import absences
from slowtui.tui.render.names import agent_name
from slowtui.tui.render.records import call_facts, sections
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.task.rounds.grid import RoundGrid
from slowtui.tui.screens.task.tab import OpenTask, TabView

TALL = 44
"""The rows from which a screen has room for more than the grid and one proposal."""


class RoundsTab(TabView):
    tab, title = Tab.ROUNDS, "Rounds"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self.grid = RoundGrid(weight=5)
        self.diffing = False

    def arrange_grid(self) -> None:
        self.grid.placeholder = self.why_empty("proposals", "No proposal has been saved.")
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
    described = proposal.describe()  # its unknown fields come last
    yield from sections(run, described[:-1], width)
    yield from section(
        "Call", facts([*call_facts(run, proposal), ("known as", proposal.alias)], width)
    )
    yield from section("Available to it (not necessarily used)", _available(proposal, run, width))
    if quoted:
        yield from wrap(("! Its prompt lacks the text of some of these:", styles.WARNING), width)
        yield from facts(absences(quoted), width)
    yield from sections(run, described[-1:], width)


def _available(proposal: Proposal, run: Run, width: int) -> Iterator[Text]:
    if proposal.available is None:
        return wrap((units.NOT_RECORDED, "dim"), width)
    if not proposal.available:
        return wrap(("No earlier proposal.", "dim"), width)
    by_round: dict[str, list[Part]] = defaultdict(list)
    for seen in map(run.proposal_by_id.get, proposal.available):
        if seen:
            by_round[f"round {seen.round}"].append(agent_name(seen.agent))
        else:
            by_round["unknown"].append(("an unreadable proposal", styles.WARNING))
    return facts(((when, joined(names, ", ")) for when, names in by_round.items()), width)
