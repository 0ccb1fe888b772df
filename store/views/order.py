"""What a plan's dependencies imply, in words, for the screens and the reports alike."""

from collections.abc import Iterable

from slowtui.store.derive.steps.graph import Graph, cycle_name
from slowtui.store.derive.steps.schedule import schedule
from slowtui.store.output.phrases import Phrase, Toned, joined, quiet


def order_facts(graph: Graph) -> list[tuple[str, Phrase]]:
    if graph.cycles:
        cycle = cycle_name(graph.cycles[0])
        return [("cycle", Toned(f"{cycle}, so the steps have no order of work", "warning"))]
    order = schedule(graph)
    if order is None or len(graph.order) == 1:
        return []
    if len(order.stages) == 1:
        return [("order", "No step names another that it needs.")]
    chain = " → ".join(str(step + 1) for step in order.longest_chain)
    length = f"{len(order.longest_chain)} of {len(graph.order)} steps"
    stages = " → ".join(f"({step_numbers(stage)})" for stage in order.stages)
    is_one_chain = len(order.stages) == len(graph.order)
    return [
        ("longest chain", joined([chain, quiet(length)])),
        ("side by side", "none: each step needs the one before" if is_one_chain else stages),
    ]


def step_numbers(steps: Iterable[int]) -> str:
    return ", ".join(str(step + 1) for step in steps)
