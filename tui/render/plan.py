"""A plan as one document: the order of its work, and then each step with its description."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.graph import Graph, cycle_name
from slowtui.store.derive.steps.schedule import schedule
from slowtui.store.model.records import Step
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import BLANK, Heading, Part, facts, indented, joined, wrap
from slowtui.tui.render.document import generic


def plan_document(steps: Sequence[Step], graph: Graph, width: int) -> Iterator[Text]:
    """Each step's title is a heading, in the order of the graph."""
    yield from facts(order_facts(graph), width)
    order = schedule(graph)
    chain = set(order.longest_chain if order else ())
    digits = len(str(len(steps)))
    indent = " " * (digits + 1)
    for number in graph.order:
        step, room = steps[number], width - len(indent)
        label = f"{number + 1:>{digits}} ", styles.ACCENT
        first, *rest = wrap((step.title or "untitled", "bold"), width, label)
        yield from (BLANK, Heading(first.plain, spans=first.spans), *rest)
        needs, lost = step_numbers(graph.needs[number]), ", ".join(graph.dangling[number])
        notes = [
            (f"after {needs}" if needs else "", "dim"),
            (f"needs a missing step: {lost}" if lost else "", styles.WARNING),
            ("on the longest chain" if number in chain and len(chain) > 1 else "", "dim"),
        ]
        if note := joined(notes):
            yield from wrap(note, width, indent)
        yield from indented(prose(step.description, room), indent)
        yield from indented(generic(step.unknown_fields, room), indent)


def order_facts(graph: Graph) -> list[tuple[Part, Part]]:
    if graph.cycles:
        cycle = cycle_name(graph.cycles[0])
        return [(("cycle", styles.WARNING), f"{cycle}, so the steps have no order of work")]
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
        ("longest chain", joined([chain, (length, "dim")])),
        ("side by side", "none: each step needs the one before" if is_one_chain else stages),
    ]


def step_numbers(steps: Iterable[int]) -> str:
    return ", ".join(str(step + 1) for step in steps)
