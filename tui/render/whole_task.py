"""A task from start to finish as one page, for `show`."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.base.text import plural
from slowtui.store.derive.examined import Insight
from slowtui.store.derive.steps.graph import build_graph
from slowtui.store.reports.blocks import Layout
from slowtui.tui.kit.text import facts, joined, section
from slowtui.tui.render import times
from slowtui.tui.render.document import draw
from slowtui.tui.render.names import proposal_name
from slowtui.tui.render.overview import outcome, setup
from slowtui.tui.render.records import plan_details
from slowtui.tui.render.steps import GraphRows
from slowtui.tui.render.votes import justifications


def whole_task(insight: Insight, width: int) -> Iterator[Text]:
    trace = insight.trace
    yield joined([(trace.title or trace.task_id, "bold"), trace.label])
    yield from outcome(insight, width, all_problems=True)
    proposals = (
        (
            proposal_name(p),
            joined([str(p.llm_used), plural(len(p.steps), "step"), (p.id[:8], "dim")]),
        )
        for p in trace.proposals
    )
    yield from section("Proposals", facts(proposals, width))
    graph = build_graph(trace.plan_steps)
    yield from section("Plan", GraphRows(trace.plan_steps, graph).drawing(width).lines(graph.order))
    yield from plan_details(trace, width)
    yield from justifications(insight.tally, width)
    for analysis in trace.analyses:
        title = joined(["Analysis", times.full_time(analysis.created_at)])
        yield from section(title, draw(Layout(trace.name_of).blocks(analysis.content), width))
    yield from setup(insight, width)
