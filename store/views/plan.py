"""A plan as one document: the order of its work, and then each step with its description."""

from collections.abc import Iterable, Iterator, Sequence

from slowtui.store.derive.steps.graph import Graph, cycle_name, schedule
from slowtui.store.model.records import Step
from slowtui.store.output.blocks import Block, Prose, Titled, fields, joined, quiet, warning
from slowtui.store.views.records import as_stored


def plan_blocks(steps: Sequence[Step], graph: Graph) -> Iterator[Block]:
    """The steps are in the order of the graph."""
    yield from order_of_work(graph)
    order = schedule(graph)
    chain = set(order.longest_chain if order else ())
    for number in graph.order:
        step, needs, lost = steps[number], graph.needs[number], ", ".join(graph.dangling[number])
        notes = [
            quiet(f"after {_numbers(needs)}" if needs else ""),
            warning(f"needs a missing step: {lost}" if lost else ""),
            quiet("on the longest chain" if number in chain and len(chain) > 1 else ""),
        ]
        body = [Prose(step.description)] if step.description else []
        blocks = [*body, *as_stored(step.unknown_fields)]
        yield Titled(step.title or "untitled", blocks, joined(notes), number + 1)


def order_of_work(graph: Graph) -> list[Block]:
    if graph.cycles:
        cycle = cycle_name(graph.cycles[0])
        return fields([("cycle", warning(f"{cycle}, so the steps have no order of work"))])
    order = schedule(graph)
    if order is None or len(graph.order) == 1:
        return []
    if len(order.stages) == 1:
        return fields([("order", "No step names another that it needs.")])
    chain = " → ".join(str(step + 1) for step in order.longest_chain)
    length = quiet(f"{len(order.longest_chain)} of {len(graph.order)} steps")
    stages = " → ".join(f"({_numbers(stage)})" for stage in order.stages)
    if len(order.stages) == len(graph.order):
        stages = "none: each step needs the one before"
    return fields([("longest chain", joined([chain, length])), ("side by side", stages)])


def _numbers(steps: Iterable[int]) -> str:
    return ", ".join(str(step + 1) for step in steps)
