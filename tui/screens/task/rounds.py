"""Tab 2: who proposed what, and what changed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.formats.slow_thinker.models import Proposal
from slowtui.tui import routes
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import joined, wrap
from slowtui.tui.kit.view import Hint, Host
from slowtui.tui.render.lineage import arrival
from slowtui.tui.render.names import model_name, proposal_name
from slowtui.tui.render.records import proposal_details
from slowtui.tui.render.steps import steps_as_text
from slowtui.tui.screens.common.items import Item, answer_item
from slowtui.tui.screens.common.step_diff import StepDiff
from slowtui.tui.screens.task.places import Place
from slowtui.tui.screens.task.round_figures import convergence
from slowtui.tui.screens.task.round_grid import RoundGrid
from slowtui.tui.screens.task.step_graph import StepGraph
from slowtui.tui.screens.task.tab import Reading, Tab


class RoundsTab(Tab):
    name = "rounds"

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host, reading)
        self._grid = RoundGrid(weight=4)
        self._graph = StepGraph(weight=4, least_title=40)
        self._diff = StepDiff(weight=4)
        self._detail = Document(weight=3, side=True)
        self._overlap = Document("Did they converge or copy?", weight=8)
        self._diffing = self._converging = False

    def arrange(self) -> list[Pane]:
        evolution, grid = self.reading.evolution, self._grid
        grid.placeholder = self.why_empty("proposals", "No proposal has been saved.")
        grid.show_trace(self.insight, evolution, [p.id for p in self.host.marked_proposals])
        if not grid.items:
            return [grid]
        if self._converging:
            self._overlap.show(self._convergence, version=(self.insight, evolution))
            return [self._overlap]
        steps = self._arrange_steps(grid.proposal)
        if self.active in (self._graph, self._diff):
            self.active = steps
        on_step = steps is self._diff or self.active in (steps, self._detail)
        self._detail.side = steps is not self._diff  # two plans side by side need the width
        self._detail.title = "Step and proposal" if on_step else "Proposal"
        subject = grid.proposal and grid.proposal.id, steps, on_step and steps.cursor + 1
        lines = partial(self._details, steps if on_step else None)
        self._detail.show(lines, subject=subject, version=(self.insight, evolution))
        return [grid, steps, self._detail]

    def hints(self) -> list[Hint]:
        if not self.trace.proposals:
            return super().hints()
        if self._converging:
            return [("view", "back to the grid")]
        marked = len(self.host.marked_proposals)
        diff = ("diff", "compare" if marked else "graph" if self._diffing else "diff")
        focus = [("next_pane", "pane"), *[("lineage", "lineage")] * (self.active is not self._grid)]
        first = [("next", "round"), *focus, diff, ("view", "overlap")]
        first += [("mark", "mark")] * (self.active is self._grid)
        return [*first, ("raw", "raw"), ("copy", "copy"), ("zoom", "zoom"), ("find", "find")]

    def item(self) -> Item:
        if (proposal := self._grid.proposal) is None:
            return super().item()
        item = answer_item(self.trace, proposal, partial(steps_as_text, proposal.steps))
        if self._diffing:
            item = replace(item, place=f"{proposal.id}:diff")
        elif self.active is self._graph and (step := self._graph.step):
            place = f"{proposal.id}:{self._graph.number}"
            item = replace(item, text=lambda: step.text, noun="step", place=place)
        return replace(item, steps=proposal.steps)

    def retreat(self) -> bool:
        if self._converging:
            self._converging = False
        elif self.active is not self._grid:
            self.active = self._grid
        elif self._diffing:
            self._diffing = False
        else:
            return False
        return True

    def go_to(self, place: Place) -> None:
        self._converging, self._diffing = False, place.detail == "diff"
        self.arrange()
        if proposal := self.trace.proposal_by_id.get(place.record_id):
            self._grid.go_to(proposal)
        self.active = self._grid if place.position is None else self._graph
        self.arrange()
        self._graph.select(place.position)

    def do_open(self) -> None:
        self.active = self._graph if self.active is self._grid else self._detail

    def do_previous(self) -> None:
        self._grid.turn(-1)

    def do_next(self) -> None:
        self._grid.turn(1)

    def do_view(self) -> None:
        self._converging = not self._converging

    def do_mark(self) -> None:
        marked, proposal = self.host.marked_proposals, self._grid.proposal
        if proposal:
            others = [other for other in marked if other.id != proposal.id]
            marked[:] = others if len(others) < len(marked) else [*others[-1:], proposal]

    def do_diff(self) -> None:
        pair, proposal = list(self.host.marked_proposals), self._grid.proposal
        if len(pair) == 1 and proposal and proposal.id != pair[0].id:
            pair.append(proposal)
        if len(pair) == 2:
            self.host.marked_proposals.clear()
            self.host.go(routes.CompareProposals(*pair))
        else:
            self._diffing, self._converging = not self._diffing, False
            if self._diffing and proposal and not previous_proposal(self.trace, proposal):
                self.host.say("This agent has no earlier round. ] goes on, with the diff open.")

    def do_lineage(self) -> None:
        evolution, proposal, change = (
            self.reading.evolution,
            self._grid.proposal,
            self._diff.selected,
        )
        idea = self._graph.idea
        if self._diffing and evolution and proposal and proposal.id in evolution.diffs and change:
            holder = previous_proposal(self.trace, proposal) if change.after is None else proposal
            position = change.before if change.after is None else change.after
            idea = evolution.ideas_in[(holder or proposal).id][position or 0]
        self.show_lineage(idea)

    def _arrange_steps(self, proposal: Proposal | None) -> StepGraph | StepDiff:
        evolution, graph = self.reading.evolution, self._graph
        if proposal is None:
            graph.title = f"Round {self._grid.round}"
            graph.placeholder = "This agent has no readable record in this round."
            graph.show_steps(None, (), (), str)
            return graph
        ideas = evolution.ideas_in[proposal.id] if evolution else ()
        graph.show_steps(proposal.id, proposal.steps, ideas, lambda n: arrival(ideas[n], proposal))
        graph.placeholder = "This proposal has no steps."
        previous = previous_proposal(self.trace, proposal)
        if self._diffing and evolution and previous:
            names = f"round {previous.round_number}", proposal_name(proposal)
            self._diff.show_diff(proposal.id, evolution.diffs[proposal.id], *names)
            return self._diff
        why = self.reading.no_evolution if previous else "nothing to diff"
        note = (why * self._diffing, "dim")
        graph.title = joined([proposal_name(proposal), model_name(proposal.llm_used), note])
        return graph

    def _details(self, steps: StepGraph | StepDiff | None, width: int) -> Iterator[Text]:
        if steps:
            yield from steps.details(width)
        if proposal := self._grid.proposal:
            yield from proposal_details(proposal, self.trace, width)

    def _convergence(self, width: int) -> Iterator[Text]:
        if evolution := self.reading.evolution:
            return convergence(self.insight, evolution, width)
        return wrap(self.reading.no_evolution, width)
