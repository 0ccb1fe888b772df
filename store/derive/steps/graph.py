"""The dependencies within one plan. Steps are known by their position in it, from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

from slowtui.store.model.records import Step

MAX_NAMED_CYCLES = 20


@dataclass(frozen=True)
class Graph:
    needs: list[list[int]]
    needed_by: list[list[int]]
    dangling: list[list[str]]
    """For each step, the dependencies that name no step."""
    order: list[int]
    """Every step once, after what it needs as far as cycles allow, and otherwise as stored."""
    cycles: list[list[int]]
    """In a cycle each step is needed by the next, and the last by the first."""

    def upstream(self, step: int) -> set[int]:
        return _reachable(self.needs, step)

    def downstream(self, step: int) -> set[int]:
        return _reachable(self.needed_by, step)


def build_graph(steps: Sequence[Step]) -> Graph:
    needs = dependencies(steps)
    needed_by: list[list[int]] = [[] for _ in steps]
    for step, needed in enumerate(needs):
        for other in needed:
            needed_by[other].append(step)
    ids = {step.id for step in steps}
    dangling = [[name for name in step.needs if name not in ids] for step in steps]
    return Graph(needs, needed_by, dangling, *_order(needs, needed_by))


def dependencies(steps: Sequence[Step]) -> list[list[int]]:
    position = {step.id: number for number, step in reversed(list(enumerate(steps)))}
    return [sorted({position[d] for d in step.needs if d in position}) for step in steps]


def is_in_order(steps: Sequence[Step]) -> bool:
    """Whether each step has an id of its own and needs only earlier ones, as nearly all do."""
    earlier: set[str] = set()
    for step in steps:
        if not earlier.issuperset(step.needs):
            return False
        earlier.add(step.id)
    return len(earlier) == len(steps)


def cycle_name(cycle: Sequence[int]) -> str:
    return " → ".join(str(step + 1) for step in (*cycle, cycle[0]))


def _order(needs: list[list[int]], needed_by: list[list[int]]) -> tuple[list[int], list[list[int]]]:
    """Kahn's algorithm, which names a cycle and cuts it whenever no step is ready.

    `graphlib` stops at the first cycle, and does not keep the stored order.
    """
    waiting = {step: set(needed) for step, needed in enumerate(needs) if needed}
    ready = [step for step, needed in enumerate(needs) if not needed]
    order: list[int] = []
    cycles: list[list[int]] = []

    def release(step: int, done: Sequence[int]) -> None:
        waiting[step].difference_update(done)
        if not waiting[step]:
            del waiting[step]
            heappush(ready, step)

    while ready or waiting:
        if ready:
            order.append(done := heappop(ready))
            for step in needed_by[done]:
                if step in waiting:
                    release(step, [done])
        elif len(cycles) < MAX_NAMED_CYCLES:
            cycles.append(cycle := _find_cycle(waiting))
            release(cycle[0], cycle[-1:])
        else:
            release(step := min(waiting), needs[step])
    return order, cycles


def _find_cycle(waiting: dict[int, set[int]]) -> list[int]:
    visited: dict[int, int] = {}
    step = min(waiting)
    while step not in visited:
        visited[step] = len(visited)
        step = min(waiting[step])
    cycle = list(visited)[visited[step] :][::-1]
    lowest = cycle.index(min(cycle))
    return cycle[lowest:] + cycle[:lowest]


def _reachable(edges: list[list[int]], start: int) -> set[int]:
    found: set[int] = set()
    frontier = {start}
    while frontier:
        frontier = set().union(*(edges[step] for step in frontier)) - found
        found |= frontier
    return found


class Schedule(NamedTuple):
    stages: list[list[int]]
    """Each step in the earliest stage that its needs allow. None needs another of its stage."""
    longest_chain: list[int]
    """Each of these needs the one before. Of equally long chains, it is one that ends first."""

    def beside(self, step: int) -> list[int]:
        """The other steps of its stage."""
        stage = next(stage for stage in self.stages if step in stage)
        return [other for other in stage if other != step]


def schedule(graph: Graph) -> Schedule | None:
    """A plan with a cycle has none, and neither has one without steps."""
    if graph.cycles or not graph.order:
        return None
    stage_of: dict[int, int] = {}
    for step in graph.order:
        stage_of[step] = max((stage_of[needed] + 1 for needed in graph.needs[step]), default=0)
    stages: list[list[int]] = [[] for _ in range(max(stage_of.values()) + 1)]
    for step in sorted(stage_of):
        stages[stage_of[step]].append(step)
    chain = [stages[-1][0]]
    while needs := graph.needs[chain[-1]]:
        chain.append(max(needs, key=stage_of.__getitem__))
    return Schedule(stages, chain[::-1])
