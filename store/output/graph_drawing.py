"""Where a plan's steps and arrows go in a picture, in pixels.

It is a layered drawing. Each step is in a row below those that it needs. An arrow that crosses a
row keeps a lane of its own there, so that it passes behind no box, and the arrows from one step
share their lane.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Literal, NamedTuple

from slowtui.store.derive.steps.graph import Graph, build_graph, schedule
from slowtui.store.model.records import Step

MOST_STEPS, MOST_ARROWS = 200, 600
BOX_WIDTH, BOX_HEIGHT = 184, 48
_GAP, _ROW_GAP, _MARGIN, _LOOP, _HEAD = 18, 34, 6, 44, 6
_MOST_IN_A_ROW = 4
_SWEEPS = 3

Kind = Literal["plain", "chain", "cycle"]
"""`chain` is on the longest chain, and `cycle` is an arrow that closes one."""


class Box(NamedTuple):
    number: int
    title: str
    x: int
    y: int
    kind: Kind


class Arrow(NamedTuple):
    path: str
    head: str
    kind: Kind


class GraphDrawing(NamedTuple):
    width: int
    height: int
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]


@dataclass(eq=False)
class _Slot:
    """A step's box or, in a later row, the lane of its arrows."""

    row: int
    width: int
    x: float = 0
    above: list["_Slot"] = field(default_factory=list)
    below: list["_Slot"] = field(default_factory=list)

    @property
    def top(self) -> int:
        return _MARGIN + self.row * (BOX_HEIGHT + _ROW_GAP)


def draw_graph(steps: Sequence[Step]) -> GraphDrawing | None:
    """None for a graph that is too large to be read as a picture."""
    graph = build_graph(steps)
    if len(steps) > MOST_STEPS or sum(map(len, graph.needs)) > MOST_ARROWS:
        return None
    boxes = _boxes(graph)
    routes = _routes(graph, boxes)
    slots = list(dict.fromkeys([*boxes.values(), *(s for way in routes.values() for s in way)]))
    _place(slots)

    order = schedule(graph)
    chain = order.longest_chain if order and len(order.longest_chain) > 1 else []
    links = set(pairwise(chain))
    arrows = [
        _arrow(route, "chain" if ends in links else "plain") for ends, route in routes.items()
    ]
    arrows += _loops(graph, boxes)
    drawn = [
        Box(
            step + 1,
            steps[step].title or "untitled",
            round(slot.x - BOX_WIDTH / 2),
            slot.top,
            "chain" if step in chain else "plain",
        )
        for step, slot in boxes.items()
    ]
    width = max(slot.x + slot.width / 2 for slot in slots) + (_LOOP if graph.cycles else _MARGIN)
    height = max(slot.top for slot in slots) + BOX_HEIGHT + _MARGIN
    return GraphDrawing(
        round(width), height, drawn, sorted(arrows, key=lambda a: a.kind != "plain")
    )


def _boxes(graph: Graph) -> dict[int, _Slot]:
    """A row that is full sends a step further down, so that the picture fits a page's width."""
    boxes: dict[int, _Slot] = {}
    filled: Counter[int] = Counter()
    for step in graph.order:
        row = max((boxes[need].row + 1 for need in graph.needs[step] if need in boxes), default=0)
        while filled[row] == _MOST_IN_A_ROW:
            row += 1
        filled[row] += 1
        boxes[step] = _Slot(row, BOX_WIDTH)
    return boxes


def _routes(graph: Graph, boxes: dict[int, _Slot]) -> dict[tuple[int, int], list[_Slot]]:
    """For each arrow that points down, its slot in every row from its start to its end."""
    routes = {}
    for step, box in boxes.items():
        lane = [box]
        for later in graph.needed_by[step]:
            drop = boxes[later].row - box.row
            lane += [_Slot(box.row + number, 0) for number in range(len(lane), drop)]
            if drop > 0:
                routes[step, later] = [*lane[:drop], boxes[later]]
    for upper, lower in dict.fromkeys(pair for way in routes.values() for pair in pairwise(way)):
        upper.below.append(lower)
        lower.above.append(upper)
    return routes


def _place(slots: Sequence[_Slot]) -> None:
    """Each slot moves towards its neighbours, by turns those above and those below."""
    by_row = defaultdict(list)
    for slot in slots:
        by_row[slot.row].append(slot)
    rows = [by_row[number] for number in sorted(by_row)]
    for downwards in [True, False] * _SWEEPS + [True]:
        for row in rows if downwards else reversed(rows):
            for slot in row:
                neighbours = slot.above if downwards else slot.below
                slot.x = fmean(other.x for other in neighbours) if neighbours else slot.x
            row.sort(key=lambda slot: slot.x)
            _spread(row)
    _narrow(rows)


def _spread(row: Sequence[_Slot]) -> None:
    """Pushed apart to the right or to the left, none overlap. Nor do they halfway between."""
    offsets = _offsets(row)
    wanted = [slot.x - offset for slot, offset in zip(row, offsets, strict=True)]
    rightwards = accumulate(wanted, max)
    leftwards = list(accumulate(reversed(wanted), min))[::-1]
    for slot, offset, right, left in zip(row, offsets, rightwards, leftwards, strict=True):
        slot.x = offset + (right + left) / 2


def _narrow(rows: Sequence[Sequence[_Slot]]) -> None:
    """Into the width of the fullest row or of a full row of boxes, against the left margin."""
    slots = [slot for row in rows for slot in row]
    needed = (_offsets(row)[-1] + (row[0].width + row[-1].width) / 2 for row in rows)
    room = max(*needed, _MOST_IN_A_ROW * (BOX_WIDTH + _GAP))
    left = min(slot.x - slot.width / 2 for slot in slots)
    right = max(slot.x + slot.width / 2 for slot in slots)
    start = left + max(right - left - room, 0) / 2
    for row in rows:
        offsets = _offsets(row)
        least, most = row[0].width / 2, room - offsets[-1] - row[-1].width / 2
        for slot, offset in zip(row, offsets, strict=True):
            slot.x = _MARGIN + offset + max(min(slot.x - start - offset, most), least)


def _offsets(row: Sequence[_Slot]) -> list[float]:
    """How far each slot's centre is from the first's, if they stand as close as they may."""
    gaps = ((a.width + b.width) / 2 + (_GAP if a.width + b.width else 9) for a, b in pairwise(row))
    return list(accumulate(gaps, initial=0.0))


def _arrow(route: Sequence[_Slot], kind: Kind) -> Arrow:
    parts = [f"M{route[0].x:.0f} {route[0].top + BOX_HEIGHT}"]
    for upper, lower in pairwise(route):
        x, y = round(_entry(upper, lower)), lower.top - _HEAD
        middle = y - (_ROW_GAP - _HEAD) // 2
        parts.append(f"C{upper.x:.0f} {middle} {x} {middle} {x} {y}")
        if not lower.width:
            parts.append(f"V{lower.top + BOX_HEIGHT}")
    return Arrow("".join(parts), f"M{x - 4} {y - 1}h8l-4 {_HEAD + 1}z", kind)


def _entry(upper: _Slot, lower: _Slot) -> float:
    """The arrows into one box stand side by side, in the order in which they arrive."""
    arriving = sorted(lower.above, key=lambda slot: slot.x)
    spacing = min(lower.width / (len(arriving) + 1), 28)
    return lower.x + spacing * (arriving.index(upper) - (len(arriving) - 1) / 2)


def _loops(graph: Graph, boxes: dict[int, _Slot]) -> Iterator[Arrow]:
    """An arrow that cannot point down goes round the right side."""
    for step, box in boxes.items():
        for other in (boxes[later] for later in graph.needed_by[step]):
            if other.row <= box.row:
                start, end = (round(slot.x + BOX_WIDTH / 2) for slot in (box, other))
                low, high, side = box.top + BOX_HEIGHT - 12, other.top + 12, max(start, end) + _LOOP
                path = f"M{start} {low}C{side} {low} {side} {high} {end} {high}"
                yield Arrow(path, f"M{end} {high}l{_HEAD + 1} -4v8z", "cycle")
