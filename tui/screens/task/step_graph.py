"""A plan's dependency graph, with a cursor on one step."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.evolution import Idea
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.formats.slow_thinker.models import Step
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.text import Part
from slowtui.tui.render.steps import GraphRows, step_details


class StepGraph(RowList[int]):
    def __init__(self, title: Part = "", *, weight: float = 1, least_title: int = 28) -> None:
        """Tags give way before a title shrinks below `least_title`."""
        self._least_title = least_title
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
            self._rows = GraphRows(steps, self.graph, tag if ideas else None, self._least_title)
        self.show(self.graph.order, self._rows.drawing, subject=subject)

    @property
    def step(self) -> Step | None:
        return None if self.selected is None else self.steps[self.selected]

    @property
    def number(self) -> int:
        """The selected step's, as it is shown."""
        return (self.selected or 0) + 1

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
