"""Panes with a cursor on one step (a graph, or two plans aligned), and where a step came from."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.diff import Diff, StepChange
from slowtui.store.derive.steps.evolution import Appearance, Idea
from slowtui.store.derive.steps.graph import Graph, build_graph, cycle_name, schedule
from slowtui.store.model.records import Proposal, Step
from slowtui.store.output.changes import NO_STEPS
from slowtui.store.views.records import as_stored
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import BLANK, Legend, Part, clip, facts, joined, line, section, wrap
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.diff import change_details, change_title, diff_rows
from slowtui.tui.render.names import agent_name, agent_style, proposal_name
from slowtui.tui.render.steps import NEEDED_BY, NEEDS, GraphRows

ORIGIN_LEGEND: Legend = {
    "r0 by 1+3": "The step was first seen in round 0, from agents 1 and 3 (estimated)"
}
ARRIVAL_LEGEND: Legend = ORIGIN_LEGEND | {
    "copied from 2": "It has agent 2's earlier wording exactly",
    "taken up": "Another agent had it earlier, in other words",
}


def first_seen(idea: Idea) -> Text:
    if len({proposal.agent for proposal in idea.origins}) == 1:
        return proposal_name(idea.origins[0])
    return line("agents ", _numbers(idea.origins), f", round {idea.origins[0].round}")


def source_of(idea: Idea | None) -> Part:
    """The shortest account of a step's origin."""
    if idea is None:
        return "in no proposal", styles.WARNING
    return line((f"r{idea.origins[0].round} by ", "dim"), _numbers(idea.origins))


def arrival(idea: Idea, proposal: Proposal) -> Part:
    """How a step came to be in a proposal, if it was not simply kept."""
    seen = next(seen for seen in idea.appearances if seen.proposal is proposal)
    how = seen.how
    if how == "first seen":
        return "new" if proposal.round else "", styles.GOOD
    if how == "copied":
        return line(("copied from ", "dim"), _numbers(idea.authors_of(seen)))
    if how == "taken up":
        return line(("taken up, ", "dim"), source_of(idea))
    return "reworded" if how == "reworded" else "", "dim"


def copied_from(idea: Idea, seen: Appearance) -> Text:
    """Whose wording a copied step has, who need not be the one that had the idea."""
    agents = sorted({author.agent for author in idea.authors_of(seen)})
    return line(("copied from ", "dim"), joined(map(agent_name, agents), (" and ", "dim")))


def _numbers(proposals: Sequence[Proposal]) -> Text:
    agents = sorted({proposal.agent for proposal in proposals})
    return joined([(str(agent), agent_style(agent)) for agent in agents], ("+", "dim"))


def origin(idea: Idea, width: int) -> Iterator[Text]:
    adopters = [
        line(
            proposal_name(seen.proposal),
            line((" (", "dim"), copied_from(idea, seen), (")", "dim"))
            if seen.how == "copied"
            else "",
        )
        for seen in idea.adoptions
    ]
    taken_up = joined(adopters) or ("nobody", "dim")
    return facts([("first seen", first_seen(idea)), ("taken up by", taken_up)], width)


class StepDiff(RowList[StepChange]):
    def __init__(self, *, weight: float = 1) -> None:
        super().__init__(
            identity=lambda change: (change.before, change.after),
            text=self._searchable,
            weight=weight,
            fitted=True,
        )
        self.diff = Diff((), (), [])

    def show_diff(self, subject: Hashable, diff: Diff, before: Part, after: Part) -> None:
        self.diff = diff
        self.title = partial(change_title, diff, before, after)
        self.placeholder = NO_STEPS
        self.show(diff.changes, partial(diff_rows, diff, (before, after)), subject=subject)

    def details(self, width: int) -> Iterator[Text]:
        if self.selected:
            yield from change_details(self.diff, self.selected, width)

    def _searchable(self, change: StepChange) -> str:
        return "\n".join(step.text for step in self.diff.steps_of(change) if step)


class GraphPane(RowList[int]):
    def __init__(self, title: Part = "", *, weight: float = 1, min_title: int = 28) -> None:
        """Tags give way before a title shrinks below `min_title`."""
        self._min_title = min_title
        super().__init__(title, text=self._searchable, weight=weight, fitted=True)
        self.steps: Sequence[Step] = ()
        self.graph = build_graph(())
        self._ideas: Sequence[Idea | None] = ()
        self._rows = GraphRows((), self.graph)

    def show_steps(
        self,
        subject: Hashable,
        steps: Sequence[Step],
        ideas: Sequence[Idea | None],
        tag: Callable[[int], Part],
    ) -> None:
        """`ideas` is empty until the steps have been matched."""
        if steps is not self.steps or ideas is not self._ideas:
            self.steps, self._ideas, self.graph = steps, ideas, build_graph(steps)
            self._rows = GraphRows(steps, self.graph, tag if ideas else None, self._min_title)
        self.show(self.graph.order, self._rows.drawing, subject=subject)

    @property
    def step(self) -> Step | None:
        return None if self.selected is None else self.steps[self.selected]

    @property
    def idea(self) -> Idea | None:
        return self._ideas[self.selected] if self._ideas and self.selected is not None else None

    def details(self, width: int) -> Iterator[Text]:
        if self.selected is not None:
            yield from step_details(self.steps, self.graph, self.selected, self.idea, width)

    def rows(self, active: bool) -> list[Text]:
        self._rows.select(self.selected)
        return super().rows(active)

    def _searchable(self, number: int) -> str:
        return self.steps[number].text


def step_details(
    steps: Sequence[Step], graph: Graph, number: int, idea: Idea | None, width: int
) -> Iterator[Text]:
    step = steps[number]

    def listed(glyph: str, style: str, others: list[int]) -> Iterator[Text]:
        for other in others:
            yield from wrap(clip(steps[other].title), width, (f"{glyph} {other + 1} ", style))

    yield from wrap((step.title, "bold"), width, (f"{number + 1} ", "dim"))
    yield from prose(step.description, width)
    warnings = [("cycle", cycle_name(cycle)) for cycle in graph.cycles if number in cycle]
    warnings += [("needs a missing step", name) for name in graph.dangling[number]]
    yield from facts((((name, styles.WARNING), value) for name, value in warnings), width)
    yield from section("Needs", listed("▲", NEEDS, graph.needs[number]))
    yield from section("Needed by", listed("▼", NEEDED_BY, graph.needed_by[number]))
    order = schedule(graph)
    if order and len(order.stages) > 1:
        yield from section("Can run beside", listed("=", "dim", order.beside(number)))
    if idea:
        yield from section("Origin (estimated)", origin(idea, width))
    yield from section("Other fields", draw(as_stored(step.unknown_fields), width))
    yield from (BLANK, line(("╌" * width, "dim")))
