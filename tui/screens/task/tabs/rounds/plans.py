"""The Rounds tab for plans: a proposal's graph, its diff step by step, and the overlap."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.derive.rounds import previous_proposal
from slowtui.store.model.head import Format
from slowtui.store.model.place import Mode, Place
from slowtui.store.model.records import Proposal
from slowtui.store.views.plan import plan_blocks
from slowtui.store.views.records import reply_title
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, joined, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.diff import DIFF_LEGEND
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.phrases import phrase_line
from slowtui.tui.render.steps import GRAPH_LEGEND, steps_as_text
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.common.steps import ARRIVAL_LEGEND, GraphPane, StepDiff, arrival
from slowtui.tui.screens.task.tab import OpenTask
from slowtui.tui.screens.task.tabs.rounds.convergence import convergence
from slowtui.tui.screens.task.tabs.rounds.drawing import PLAN_GRID_LEGEND
from slowtui.tui.screens.task.tabs.rounds.tab import TALL, RoundsTab, proposal_details

_AROUND_THE_LISTS = 11  # rows: the bars, two frames, and the grid's heading and figures
_LEAST_IN_FULL = 8


class PlanRoundsTab(RoundsTab):
    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._graph = GraphPane(weight=4, min_title=40)
        self._diff = StepDiff(weight=4)
        self._detail = Document(weight=3, side=True, fitted=True)
        self._overlap = Document("Did they converge or copy?", weight=1, side=True)
        self._in_full = Document("In full", weight=1)
        self._followed: object = None
        self._converging = False

    @staticmethod
    def suits(format_: Format) -> bool:
        return format_.has_plans

    def arrange(self) -> list[Pane]:
        evolution, grid = self.task.evolution, self.grid
        self.arrange_grid()
        if not grid.items:
            return [grid]
        self._overlap.show(self._convergence, version=(self.examined, evolution))
        if self._converging:
            return [self._overlap]
        steps = self._arrange_steps(grid.proposal)
        if self.active in (self._graph, self._diff):
            self.active = steps
        on_step = steps is self._diff or self.active in (steps, self._detail)
        self._detail.side = steps is not self._diff  # two plans side by side need the width
        self._detail.title = "Step and proposal" if on_step else "Proposal"
        subject = grid.proposal and grid.proposal.id, steps, on_step and steps.cursor + 1
        lines = partial(self._details, steps if on_step else None)
        version = self.examined, evolution, self.task.short_prompts
        self._detail.show(lines, subject=subject, version=version)
        if steps is self._diff or not self.wide:
            return [grid, steps, self._detail]
        overlap = [self._overlap] if self.host.rows >= TALL else []
        return [grid, steps, *self._arrange_in_full(), self._detail, *overlap]

    def hints(self) -> list[Hint]:
        if not self.run.proposals:
            return super().hints()
        if self._converging:
            return [(Action.VIEW, "back to the grid")]
        marked = len(self.host.marked_proposals)
        diff = (Action.DIFF, "compare" if marked else "graph" if self.diffing else "diff")
        hints: list[Hint] = [(Action.NEXT, "round"), (Basic.NEXT_PANE, "pane")]
        if self.active is self.grid:
            hints += [diff, (Action.VIEW, "overlap"), (Action.MARK, "mark")]
        else:
            hints += [(Action.LINEAGE, "lineage"), diff, (Action.VIEW, "overlap")]
        return [
            *hints,
            (Action.RAW, "raw"),
            (Action.COPY, "copy"),
            (Basic.ZOOM, "zoom"),
            (Basic.FIND, "find"),
        ]

    def legend(self) -> Legend:
        return PLAN_GRID_LEGEND | ARRIVAL_LEGEND | (DIFF_LEGEND if self.diffing else GRAPH_LEGEND)

    def item(self) -> Item:
        if (proposal := self.grid.proposal) is None:
            return super().item()
        item = self.item_of(proposal, partial(steps_as_text, proposal.steps))
        if self.diffing:
            item = replace(item, place=proposal.place._replace(mode=Mode.DIFF))
        elif self.active is self._graph and (step := self._graph.step):
            place = proposal.place._replace(position=self._graph.selected)
            item = replace(item, text=lambda: step.text, noun="step", place=place)
        return replace(item, steps=proposal.steps)

    def retreat(self) -> bool:
        if converging := self._converging:
            self.do_view()
        return converging or super().retreat()

    def go_to(self, place: Place) -> None:
        self._converging = False
        super().go_to(place)
        if place.position is not None:
            self.active = self._graph
            self.arrange()
            self._graph.select(place.position)

    def do_open(self) -> None:
        self.active = self._graph if self.active is self.grid else self._detail

    def do_view(self) -> None:
        self._converging = not self._converging
        self.active = self._overlap if self._converging else self.grid

    def do_diff(self) -> None:
        self._converging = False
        super().do_diff()

    def do_lineage(self) -> None:
        evolution, proposal, change = (
            self.task.evolution,
            self.grid.proposal,
            self._diff.selected,
        )
        idea = self._graph.idea
        if self.diffing and evolution and proposal and proposal.id in evolution.diffs and change:
            holder = previous_proposal(self.run, proposal) if change.after is None else proposal
            position = change.before if change.after is None else change.after
            idea = evolution.ideas_in[(holder or proposal).id][position or 0]
        self.show_lineage(idea)

    def _arrange_steps(self, proposal: Proposal | None) -> GraphPane | StepDiff:
        evolution, graph = self.task.evolution, self._graph
        if proposal is None:
            graph.title = f"Round {self.grid.round}"
            graph.placeholder = "This agent has no readable record in this round."
            graph.show_steps(None, (), (), str)
            return graph
        ideas = evolution.ideas_in[proposal.id] if evolution else ()
        graph.show_steps(proposal.id, proposal.steps, ideas, lambda n: arrival(ideas[n], proposal))
        damage = proposal.step_damage
        graph.placeholder = (
            f"Its steps are damaged: {damage.message}" if damage else "This proposal has no steps."
        )
        previous = previous_proposal(self.run, proposal)
        if self.diffing and evolution and previous and proposal.id in evolution.diffs:
            names = f"round {previous.round}", proposal_name(proposal)
            self._diff.show_diff(proposal.id, evolution.diffs[proposal.id], *names)
            return self._diff
        why = self.task.no_evolution if previous and not evolution else "nothing to diff"
        note = (why if self.diffing else "", "dim")
        graph.title = joined([phrase_line(reply_title(proposal)), note])
        return graph

    def _arrange_in_full(self) -> list[Pane]:
        """The steps with their descriptions, if there is room. It follows the graph's cursor."""
        graph, proposal = self._graph, self.grid.proposal
        longest = max((len(each.steps) for each in self.run.proposals), default=0)
        spare = self.host.rows - _AROUND_THE_LISTS - len(self.grid.items) - longest
        if proposal is None or not graph.steps or spare < _LEAST_IN_FULL:
            return []
        self._in_full.show(
            lambda width: draw(plan_blocks(graph.steps, graph.graph), width), subject=proposal.id
        )
        if self._followed != (proposal.id, graph.cursor):
            self._followed = proposal.id, graph.cursor
            self._in_full.go_to_heading(graph.cursor + 1 if graph.cursor else 0)
        return [self._in_full]

    def _details(self, steps: GraphPane | StepDiff | None, width: int) -> Iterator[Text]:
        if steps:
            yield from steps.details(width)
        if proposal := self.grid.proposal:
            quoted = self.task.short_prompts.get(proposal.id)
            yield from proposal_details(proposal, self.run, quoted, width)

    def _convergence(self, width: int) -> Iterator[Text]:
        if evolution := self.task.evolution:
            return convergence(self.examined, evolution, width)
        return wrap(self.task.no_evolution, width)
