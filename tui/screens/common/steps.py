"""Panes with a cursor on one step: a plan's graph, and two plans aligned."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from rich.text import Text

from slowtui.store.derive.steps.diff import Diff, StepChange
from slowtui.store.derive.steps.evolution import Idea
from slowtui.store.derive.steps.graph import Graph, build_graph, cycle_name, schedule
from slowtui.store.model.records import Step
from slowtui.store.output.changes import NO_STEPS
from slowtui.store.views.records import as_stored
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import BLANK, Part, clip, facts, line, section, wrap
from slowtui.tui.render.blocks import draw
from slowtui.tui.render.diff import change_details, change_title, diff_rows
from slowtui.tui.render.steps import NEEDED_BY, NEEDS, GraphRows
from slowtui.tui.screens.common.origins import origin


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
