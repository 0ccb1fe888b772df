"""The parts of a run's report that several kinds of record have: sections, steps and exchanges."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from slowtui.store.base.text import plural
from slowtui.store.derive.exchanges import exchanges_of
from slowtui.store.derive.steps.graph import Graph, build_graph, cycle_name, schedule
from slowtui.store.model.records import Proposal, Section, Step, Vote
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Block,
    Folded,
    Heading,
    Paragraph,
    Phrase,
    Prose,
    Toned,
    Verbatim,
    fields,
    joined,
    quiet,
    section,
)
from slowtui.store.views.nested_values import NestedValues


def described(run: Run, sections: Iterable[Section], depth: int) -> Iterator[Block]:
    """An empty section is left out."""
    for each in sections:
        if each.value in (None, "", [], {}):
            continue
        if each.title:
            yield from section(each.title, section_body(run, each, depth + 1), depth)
        else:
            yield from section_body(run, each, depth)


def section_body(run: Run, shown: Section, depth: int = 0) -> Iterable[Block]:
    if shown.style == "facts":
        return fields(depth, ((name, _fact(fact)) for name, fact in shown.value.items()))
    name_of = run.name_of if shown.style == "named" else None
    return NestedValues(name_of, formatted=shown.style == "written").blocks(shown.value, depth)


def step_blocks(steps: Sequence[Step], depth: int) -> Iterator[Block]:
    graph = build_graph(steps)
    for number, step in enumerate(steps):
        needs = [str(needed + 1) for needed in graph.needs[number]]
        needs += ["a missing step"] if graph.dangling[number] else []
        after = f"after {', '.join(needs)}" if needs else ""
        yield Heading(depth, f"{number + 1}. {step.title or 'untitled'}", after)
        if step.description:
            yield Prose(depth + 1, step.description)
        if step.unknown_fields:
            yield from NestedValues(formatted=False).blocks(step.unknown_fields, depth + 1)


def with_model(reply: Proposal | Vote) -> Phrase:
    """Its name, and its model where that adds something."""
    agent = reply.agent if isinstance(reply, Proposal) else reply.voter
    name = Toned(reply.name, agent=agent if isinstance(reply, Proposal) else None)
    return name if reply.llm.model in (None, agent.label) else [name, quiet(f" ({reply.llm})")]


def exchange_blocks(run: Run) -> Iterator[Block]:
    """Those with a side that was recorded."""
    for each in exchanges_of(run):
        sides = {"Prompt": each.exchange.prompt, "Response": each.exchange.response}
        if all(text is None for text in sides.values()):
            continue
        blocks: list[Block] = []
        for side, text in sides.items():
            size = "" if text is None else plural(len(text), "character")
            body = Paragraph(3, quiet("Not recorded.")) if text is None else Verbatim(3, text)
            blocks += [Heading(2, side, size), body]
        reply = each.reply
        name = Toned(each.name, agent=reply.agent if isinstance(reply, Proposal) else None)
        yield Folded(1, joined([name, quiet(str(reply.llm) if reply.llm.model else "")]), blocks)


def _fact(value: str | datetime | None) -> str:
    return value if isinstance(value, str) else units.full_time(value)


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
