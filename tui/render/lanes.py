"""A dependency graph in lanes, one step a row, as `git log --graph` draws history.

A step holds a lane from its own row down to the last step that needs it. When the lanes are
all held, a step is drawn hollow beside them and holds none; its dependents name it in words.
"""

from slowtui.store.derive.steps.graph import Graph

NODE, LANELESS = "●", "○"

# By the sides that a horizontal line leaves from, for a lane that goes on and one that ends.
_JOINS = {"right": "├╰", "both": "┼┴", "left": "┤╯"}


def draw_lanes(graph: Graph, most: int) -> dict[int, str]:
    """The drawing for each step, in the order of the rows, all equally wide."""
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
