"""A plan's steps as the rows of its graph, and as plain text."""

from collections.abc import Callable, Sequence

from rich.text import Text

from slowtui.store.derive.steps.graph import Graph, cycle_name, dependencies
from slowtui.store.model.records import Step
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import Legend, Part, clip, fit, line

# A dependency graph in lanes, one step a row, as `git log --graph` draws history. A step holds a
# lane from its own row down to the last step that needs it. When the lanes are all held, a step is
# drawn hollow beside them and holds none; its dependents name it in words.

NODE, LANELESS = "●", "○"

# By the sides that a horizontal line leaves from, for a lane that goes on and one that ends.
_JOINS = {"right": "├╰", "both": "┼┴", "left": "┤╯"}


def draw_lanes(graph: Graph, most: int) -> dict[int, str]:
    """The drawing for each step, as `git log --graph` draws history, all equally wide.

    A step holds a lane from its own row down to the last step that needs it. When the lanes are
    all held, a step is drawn hollow beside them and holds none; its dependents name it in words.
    """
    row_of = {step: row for row, step in enumerate(graph.order)}
    last_use = [max(map(row_of.__getitem__, users), default=-1) for users in graph.needed_by]
    lanes: list[int | None] = [None] * most
    drawings = {}
    for row, step in enumerate(graph.order):
        needs = set(graph.needs[step])
        joining = [lane for lane, holder in enumerate(lanes) if holder in needs]
        ending = [n for n, held in enumerate(lanes) if held is not None and last_use[held] == row]
        free = [lane for lane, holder in enumerate(lanes) if holder is None]
        own = (ending or free or [most])[0]
        laneless = own == most and last_use[step] > row
        drawings[step] = _row([*lanes, None], own, joining, ending, LANELESS if laneless else NODE)
        for lane in ending:
            lanes[lane] = None
        if own < most and last_use[step] > row:
            lanes[own] = step
    width = max(map(len, drawings.values()), default=0)
    return {step: drawing.ljust(width) for step, drawing in drawings.items()}


def _row(
    lanes: list[int | None], own: int, joining: list[int], ending: list[int], node: str
) -> str:
    left, right = min([own, *joining]), max([own, *joining])
    cells = []
    for lane, holder in enumerate(lanes):
        across = "─" if left <= lane < right else " "
        if lane == own:
            glyph = node
        elif lane in joining:
            sides = "right" if lane == left else "left" if lane == right else "both"
            glyph = _JOINS[sides][lane in ending]
        else:
            glyph = across if holder is None else "│"
        cells.append(glyph + across)
    return "".join(cells).rstrip()


NEEDS, NEEDED_BY = "cyan", "magenta"
GRAPH_LEGEND: Legend = {
    "●─╯": "A step, joined to the lanes of the steps that it needs",
    "← 2,5": "It needs steps 2 and 5. “?” is a missing step, and “+3” three more",
    "▲ △": "Needed by the selected step, directly or not",
    "▼ ▽": "Needs the selected step, directly or not",
    "○": "A step with no lane left; those that need it name it after ←",
}
_MOST_NAMED_NEEDS = 3


class GraphRows:
    """Draws a graph at one width, with the steps related to `selected` marked."""

    def __init__(
        self,
        steps: Sequence[Step],
        graph: Graph,
        tag: Callable[[int], Part] | None = None,
        min_title: int = 28,
    ) -> None:
        self._steps, self._graph, self._tag, self._min_title = steps, graph, tag, min_title
        self._marks: dict[int, tuple[str, str]] = {}
        self._selected: int | None = None

    def select(self, step: int | None) -> None:
        """Solid marks are direct relations, and hollow ones indirect."""
        if step == self._selected:
            return
        self._selected, self._marks = step, {}
        if step is not None:
            self._marks |= dict.fromkeys(self._graph.downstream(step), ("▽", NEEDED_BY))
            self._marks |= dict.fromkeys(self._graph.upstream(step), ("△", NEEDS))
            self._marks |= dict.fromkeys(self._graph.needed_by[step], ("▼", NEEDED_BY))
            self._marks |= dict.fromkeys(self._graph.needs[step], ("▲", NEEDS))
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
                min_width=self._min_title,
            ),
            Column("", self._needs),
            Column("", self._tag or (lambda step: ""), priority=1),
        ]
        cycles = [fit((f"cycle: {cycle_name(c)}", styles.WARNING), width) for c in graph.cycles]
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
        if self._graph.dangling[step]:
            names.append("?")
        if len(names) > _MOST_NAMED_NEEDS + 1:
            more = len(names) - _MOST_NAMED_NEEDS
            return f"← {','.join(names[:_MOST_NAMED_NEEDS])} +{more}", "dim"
        return f"← {','.join(names)}" if names else "", "dim"


def steps_as_text(steps: Sequence[Step]) -> str:
    """The stored text, uncleaned, for the clipboard and the pager."""
    paragraphs = []
    for number, (step, needs) in enumerate(zip(steps, dependencies(steps), strict=True), 1):
        after = f" (after {', '.join(str(needed + 1) for needed in needs)})" if needs else ""
        paragraphs.append(f"{number}. {step.title}{after}\n{step.description}\n")
    return "\n".join(paragraphs)
