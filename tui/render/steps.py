"""A plan's steps: the rows of its graph, and one step in full."""

from collections.abc import Callable, Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.evolution import Idea
from slowtui.store.derive.steps.graph import Graph, cycle_name, dependencies
from slowtui.store.formats.slow_thinker.models import Step
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import BLANK, Part, clip, facts, fit, line, section, wrap
from slowtui.tui.render import palette
from slowtui.tui.render.lanes import LANELESS, NODE, draw_lanes
from slowtui.tui.render.lineage import origin
from slowtui.tui.render.records import other_fields

_NEEDS, _NEEDED_BY = "cyan", "magenta"
_MOST_NAMED_NEEDS = 3


class GraphRows:
    """Draws a graph at one width, with the steps related to `selected` marked."""

    def __init__(
        self,
        steps: Sequence[Step],
        graph: Graph,
        tag: Callable[[int], Part] | None = None,
        least_title: int = 28,
    ) -> None:
        self._steps, self._graph, self._tag, self._least_title = steps, graph, tag, least_title
        self._marks: dict[int, tuple[str, str]] = {}
        self._selected: int | None = None

    def select(self, step: int | None) -> None:
        """Solid marks are direct relations, and hollow ones indirect."""
        if step == self._selected:
            return
        self._selected, self._marks = step, {}
        if step is not None:
            self._marks |= dict.fromkeys(self._graph.downstream(step), ("▽", _NEEDED_BY))
            self._marks |= dict.fromkeys(self._graph.upstream(step), ("△", _NEEDS))
            self._marks |= dict.fromkeys(self._graph.needed_by[step], ("▼", _NEEDED_BY))
            self._marks |= dict.fromkeys(self._graph.needs[step], ("▲", _NEEDS))
            self._marks.pop(step, None)

    def drawing(self, width: int) -> Drawing[int]:
        graph = self._graph
        lanes = draw_lanes(graph, max(3, min(width // 12, 12)))
        digits = len(str(len(self._steps)))
        columns: list[Column[int]] = [
            Column(
                "", lambda step: line(self._lanes(step, lanes[step]), self._number(step, digits))
            ),
            Column(
                "",
                lambda step: clip(self._steps[step].title) or ("untitled", "dim"),
                least=self._least_title,
            ),
            Column("", self._needs),
            Column("", self._tag or (lambda step: ""), optional=1),
        ]
        cycles = [fit((f"cycle: {cycle_name(c)}", palette.WARNING), width) for c in graph.cycles]
        return Drawing(table(columns, graph.order, width).row, cycles[:2])

    def _lanes(self, step: int, drawing: str) -> Text:
        before, node, after = drawing.partition(NODE if NODE in drawing else LANELESS)
        style = self._marks.get(step, ("", ""))[1]
        return line((before, "dim"), (node, style), (after, "dim"))

    def _number(self, step: int, digits: int) -> Text:
        glyph, style = self._marks.get(step, (" ", "dim"))
        return line((f" {glyph}{step + 1:>{digits}}", style))

    def _needs(self, step: int) -> Part:
        names = [str(needed + 1) for needed in self._graph.needs[step]]
        names += ["?"] * bool(self._graph.dangling[step])
        if len(names) > _MOST_NAMED_NEEDS + 1:
            more = len(names) - _MOST_NAMED_NEEDS
            return f"← {','.join(names[:_MOST_NAMED_NEEDS])} +{more}", "dim"
        return f"← {','.join(names)}" if names else "", "dim"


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
    yield from facts((((name, palette.WARNING), value) for name, value in warnings), width)
    yield from section("Needs", listed("▲", _NEEDS, graph.needs[number]))
    yield from section("Needed by", listed("▼", _NEEDED_BY, graph.needed_by[number]))
    if idea:
        yield from section("Origin (estimated)", origin(idea, width))
    yield from other_fields(width, step)
    yield from (BLANK, line(("╌" * width, "dim")))


def steps_as_text(steps: Sequence[Step]) -> str:
    """For the clipboard and the pager: the stored text, uncleaned."""
    paragraphs = []
    for number, (step, needs) in enumerate(zip(steps, dependencies(steps), strict=True), 1):
        after = f" (after {', '.join(str(needed + 1) for needed in needs)})" if needs else ""
        paragraphs.append(f"{number}. {step.title}{after}\n{step.description}\n")
    return "\n".join(paragraphs)
