"""A whole trace reduced to its row of the index."""

from dataclasses import replace

from slowtui.store.derive.findings import findings
from slowtui.store.derive.prices import Prices
from slowtui.store.derive.rounds import progress
from slowtui.store.derive.tally import standings
from slowtui.store.derive.usage import add_up, list_calls
from slowtui.store.records.summary import Details, Summary, outline
from slowtui.store.records.trace import Trace


def digest(trace: Trace, prices: Prices) -> Summary:
    kinds = [problem.kind for problem in findings(trace)]
    details = Details(
        totals=add_up(list_calls(trace, prices)),
        damage=kinds.count("damage"),
        notes=kinds.count("note"),
        progress="" if trace.state == "complete" else progress(trace),
        standings=standings(trace),
        torn=bool(trace.stored.unread),
    )
    return replace(outline(trace.stored), details=details)
