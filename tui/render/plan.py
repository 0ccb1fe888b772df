"""A plan as one document: the order of its work, and then each step with its description."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from slowtui.store.derive.steps.graph import Graph, schedule
from slowtui.store.model.records import Step
from slowtui.store.views.records import order_facts, step_numbers
from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import BLANK, HeadingLine, facts, indented, joined, wrap
from slowtui.tui.render.document import generic
from slowtui.tui.render.phrases import phrase_line


def plan_document(steps: Sequence[Step], graph: Graph, width: int) -> Iterator[Text]:
    """Each step's title is a heading, in the order of the graph."""
    yield from order_lines(graph, width)
    order = schedule(graph)
    chain = set(order.longest_chain if order else ())
    digits = len(str(len(steps)))
    indent = " " * (digits + 1)
    for number in graph.order:
        step, room = steps[number], width - len(indent)
        label = f"{number + 1:>{digits}} ", styles.ACCENT
        first, *rest = wrap((step.title or "untitled", "bold"), width, label)
        yield from (BLANK, HeadingLine(first.plain, spans=first.spans), *rest)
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


def order_lines(graph: Graph, width: int) -> Iterator[Text]:
    return facts(((name, phrase_line(fact)) for name, fact in order_facts(graph)), width)
