"""The Plan tab, with where each step came from and what was lost. In free text it is Answer."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.steps.evolution import Idea
from slowtui.store.model.head import Format
from slowtui.store.model.place import Place, Tab
from slowtui.store.views.answers import final_answer
from slowtui.store.views.overview import statement
from slowtui.store.views.plan import order_of_work, plan_blocks
from slowtui.store.views.records import described
from slowtui.tui.items import Item
from slowtui.tui.keys import Action
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.text import Legend, clip, joined, line, section, wrap
from slowtui.tui.kit.view import Hint
from slowtui.tui.render.blocks import draw, draw_below
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.steps import GRAPH_LEGEND, steps_as_text
from slowtui.tui.screens.common.page import Browser
from slowtui.tui.screens.common.steps import ORIGIN_LEGEND, GraphPane, first_seen, origin, source_of
from slowtui.tui.screens.task.tab import OpenTask, TabView

_LONGEST_LINE = 120  # cells; a longer one is hard to follow


class PlanTab(TabView):
    tab, title = Tab.PLAN, "Plan"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._graph = GraphPane("Plan", weight=1.3)
        self._lost = RowList[Idea](
            "Ideas that never reached the plan (estimated)",
            identity=lambda idea: (idea.appearances[0].proposal.id, idea.appearances[0].position),
            fitted=True,
        )
        self._detail = Document(side=True)
        self._document = Document()
        self._on_lost = self._unfolded = False

    @staticmethod
    def suits(format_: Format) -> bool:
        return format_.has_plans

    def arrange(self) -> list[Pane]:
        run, evolution, graph = self.run, self.task.evolution, self._graph
        ideas = evolution.plan if evolution else ()
        graph.show_steps(None, run.outcome.steps, ideas, lambda step: source_of(ideas[step]))
        if run.outcome.kind == "none":
            graph.placeholder = self.why_empty("outcome")
            return [graph]
        graph.placeholder = "The plan has no steps that could be found."
        winner = line("★ ", proposal_name(run.winner)) if run.winner else "winner unknown"
        graph.title = joined(["Plan", winner, ("origins estimated" if ideas else "", "dim")])
        if self._unfolded:
            self._document.title = joined(["Plan", winner])
            self._document.show(self._whole_plan, version=self.examined)
            return [self._document]
        lost = evolution.lost if evolution else ()
        self._lost.placeholder = "None." if evolution else self.task.no_evolution
        self._lost.show(lost, partial(table, _lost_columns(), lost))
        if self.active is not self._detail:
            self._on_lost = self.active is self._lost
        self._detail.title = "Idea" if self._on_lost else "Step and plan"
        subject = self._on_lost, graph.cursor, self._lost.cursor
        self._detail.show(self._details, subject=subject, version=(self.examined, evolution))
        if self.wide:
            return [graph, self._detail, self._lost]
        return [self._lost if self._on_lost else graph, self._detail]

    def hints(self) -> list[Hint]:
        if self.run.outcome.kind == "none":
            return super().hints()
        if self._unfolded:
            taking = (Action.COPY, "copy"), (Action.SAVE, "export")
            return [(Action.FOLD, "graph"), (Basic.FIND, "find"), *taking, (Basic.BACK, "back")]
        view = (Action.VIEW, "plan" if self._on_lost else "lost ideas")
        first = [
            (Action.FOLD, "read all"),
            (Action.LINEAGE, "lineage"),
            view,
            (Action.WINNER, "winner"),
            (Basic.NEXT_PANE, "pane"),
        ]
        return [
            *first,
            (Action.COPY, "copy"),
            (Action.SAVE, "export"),
            (Basic.ZOOM, "zoom"),
            (Basic.FIND, "find"),
        ]

    def legend(self) -> Legend:
        return ORIGIN_LEGEND | GRAPH_LEGEND | {"★": "The proposal that won"}

    def item(self) -> Item:
        outcome = self.run.outcome
        if outcome.kind == "none":
            return super().item()
        return replace(
            self.item_of(outcome, partial(steps_as_text, outcome.steps)),
            place=outcome.place._replace(position=self._graph.selected),
            exchanges=outcome.exchanges if self.run.winner else (),
            steps=outcome.steps,
        )

    def go_to(self, place: Place) -> None:
        self.active, self._unfolded = self._graph, False
        self.arrange()
        self._graph.select(place.position)

    def retreat(self) -> bool:
        if was_unfolded := self._unfolded:
            self.do_fold()
        return was_unfolded

    def do_open(self) -> None:
        self.active = self._detail

    def do_view(self) -> None:
        self.active, self._unfolded = self._graph if self._on_lost else self._lost, False

    def do_fold(self) -> None:
        """The document opens at the selected step, and the graph at the step last read."""
        graph = self._graph
        if not graph.steps:
            self.host.say("There are no steps to read.")
        elif self._unfolded:
            graph.cursor = max(min(self._document.heading, len(graph.steps)) - 1, 0)
            self.active, self._unfolded = graph, False
        else:
            self._unfolded, self._on_lost = True, False
            self.arrange()
            self._document.go_to_heading(graph.cursor + 1 if graph.cursor else 0)

    def do_lineage(self) -> None:
        if self._unfolded:
            self.do_fold()
        self.show_lineage(self._lost.selected if self._on_lost else self._graph.idea)

    def _whole_plan(self, width: int) -> Iterator[Text]:
        steps = plan_blocks(self._graph.steps, self._graph.graph)
        about = described(self.run, self.run.outcome.describe())
        return draw([*steps, *about], min(width, _LONGEST_LINE))

    def _details(self, width: int) -> Iterator[Text]:
        if not self._on_lost:
            yield from self._graph.details(width)
            yield from section("Order of work", draw(order_of_work(self._graph.graph), width))
            yield from draw_below(described(self.run, self.run.outcome.describe()), width)
        elif self._lost.selected:
            yield from _lost_details(self._lost.selected, width)


def _lost_columns() -> list[Column[Idea]]:
    return [
        Column("idea", lambda idea: clip(idea.latest.title), min_width=20),
        Column("first seen", first_seen),
        Column("held by", lambda idea: plural(len(idea.appearances), "proposal"), priority=1),
    ]


def _lost_details(idea: Idea, width: int) -> Iterator[Text]:
    yield from wrap((idea.latest.title, "bold"), width)
    yield from prose(idea.latest.description, width)
    yield from section("Origin (estimated)", origin(idea, width))


class AnswerTab(TabView):
    tab, title = Tab.PLAN, "Answer"

    def __init__(self, host: Browser, task: OpenTask) -> None:
        super().__init__(host, task)
        self._answer = Document("Final answer")
        self._prompt = Document("Prompt", side=True)

    @staticmethod
    def suits(format_: Format) -> bool:
        return not format_.has_plans

    def arrange(self) -> list[Pane]:
        self._answer.show(lambda width: draw(final_answer(self.run), width), version=self.run)
        self._prompt.show(partial(draw, statement(self.run)), version=self.run)
        return [self._answer, self._prompt] if self.wide else [self._answer]

    def hints(self) -> list[Hint]:
        hints: list[Hint] = [(Action.COPY, "copy"), (Action.SAVE, "export"), (Basic.FIND, "find")]
        if self.run.winner:
            hints.insert(0, (Action.WINNER, self.run.format.winner_word))
        return [*hints, *super().hints()]

    def legend(self) -> Legend:
        return {"✓ ✗": "The answer is correct, or incorrect, by the truth that is stored"}

    def item(self) -> Item:
        outcome = self.run.outcome
        if outcome.kind == "none":
            return super().item()
        item = self.item_of(outcome, lambda: outcome.text or outcome.answer)
        return item if outcome.stored else replace(item, stored=self.run.stored, exchanges=())


VIEWS = [PlanTab, AnswerTab]
