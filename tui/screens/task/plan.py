"""Tab 4: the result, where each step came from, and what was left out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.evolution import Idea
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import table
from slowtui.tui.kit.text import joined, line
from slowtui.tui.kit.view import Hint, Host
from slowtui.tui.render.lineage import lost_columns, lost_details, source_of
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.records import plan_details
from slowtui.tui.render.steps import steps_as_text
from slowtui.tui.screens.common.items import Item
from slowtui.tui.screens.task.places import Place
from slowtui.tui.screens.task.step_graph import StepGraph
from slowtui.tui.screens.task.tab import Reading, Tab


class PlanTab(Tab):
    name = "plan"

    def __init__(self, host: Host, reading: Reading) -> None:
        super().__init__(host, reading)
        self._graph = StepGraph("Plan", weight=1.3)
        self._lost = RowList[Idea](
            "Ideas that never reached the plan (estimated)",
            identity=lambda idea: (idea.appearances[0].proposal.id, idea.appearances[0].position),
            fitted=True,
        )
        self._detail = Document(side=True)
        self._on_lost = False

    def arrange(self) -> list[Pane]:
        trace, evolution, graph = self.trace, self.reading.evolution, self._graph
        ideas = evolution.plan if evolution else ()
        graph.show_steps(None, trace.plan_steps, ideas, lambda step: source_of(ideas[step]))
        if trace.plan is None:
            graph.placeholder = self.why_empty("plan", "No plan has been selected.")
            return [graph]
        graph.placeholder = "The plan has no steps that could be found."
        winner = line("★ ", proposal_name(trace.winner)) if trace.winner else "winner unknown"
        graph.title = joined(["Plan", winner, ("origins estimated" * bool(ideas), "dim")])
        lost = evolution.lost if evolution else ()
        self._lost.placeholder = "None." if evolution else self.reading.no_evolution
        self._lost.show(lost, partial(table, lost_columns(), lost))
        if self.active is not self._detail:
            self._on_lost = self.active is self._lost
        self._detail.title = "Idea" if self._on_lost else "Step and plan"
        subject = self._on_lost, graph.cursor, self._lost.cursor
        self._detail.show(self._details, subject=subject, version=(self.insight, evolution))
        if self.wide:
            return [graph, self._detail, self._lost]
        return [self._lost if self._on_lost else graph, self._detail]

    def hints(self) -> list[Hint]:
        if self.trace.plan is None:
            return super().hints()
        view = ("view", "plan" if self._on_lost else "lost ideas")
        first = [("lineage", "lineage"), view, ("winner", "winner"), ("next_pane", "pane")]
        return [*first, ("copy", "copy"), ("save", "export"), ("zoom", "zoom"), ("find", "find")]

    def item(self) -> Item:
        trace, item = self.trace, super().item()
        if trace.plan is None:
            return item
        return replace(
            item,
            name="plan",
            noun="",
            place=f"plan:{self._graph.number}",
            text=partial(steps_as_text, trace.plan_steps),
            id=trace.plan.plan_id or "",
            stored=trace.plan.stored,
            exchanges=trace.winner.exchanges if trace.winner else (),
            steps=trace.plan_steps,
        )

    def go_to(self, place: Place) -> None:
        self.active = self._graph
        self.arrange()
        self._graph.select(place.position)

    def do_open(self) -> None:
        self.active = self._detail

    def do_view(self) -> None:
        self.active = self._graph if self._on_lost else self._lost

    def do_lineage(self) -> None:
        self.show_lineage(self._lost.selected if self._on_lost else self._graph.idea)

    def _details(self, width: int) -> Iterator[Text]:
        if not self._on_lost:
            yield from self._graph.details(width)
            yield from plan_details(self.trace, width)
        elif self._lost.selected:
            yield from lost_details(self._lost.selected, width)
