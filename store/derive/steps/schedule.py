"""What a plan's dependencies imply about the order of work. It counts steps, not time."""

from typing import NamedTuple

from slowtui.store.derive.steps.graph import Graph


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
