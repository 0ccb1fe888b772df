"""A trace together with the quick answers that every view of it needs."""

from dataclasses import dataclass

from slowtui.store.derive.checks import findings
from slowtui.store.derive.prices import Prices
from slowtui.store.derive.rounds import progress
from slowtui.store.derive.tally import Tally, count_votes, standings
from slowtui.store.derive.usage import Call, add_up, list_calls
from slowtui.store.formats.slow_thinker.stored import Json, Problem
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.model.summary import Details, Summary, outline


@dataclass(frozen=True, eq=False, repr=False)
class Insight:
    trace: Trace
    summary: Summary
    problems: list[Problem]
    tally: Tally
    calls: list[Call]
    price_revision: str

    def as_json(self) -> Json:
        return {
            **self.trace.stored.parts(),
            "winner_proposal_id": self.trace.winner_id,
            "problems": [problem.as_json(self.trace.task_id) for problem in self.problems],
        }


def examine(trace: Trace, prices: Prices) -> Insight:
    problems, tally, calls = findings(trace), count_votes(trace), list_calls(trace, prices)
    kinds = [problem.kind for problem in problems]
    summary = outline(trace.stored)
    summary.details = Details(
        totals=add_up(calls),
        damage=kinds.count("damage"),
        notes=kinds.count("note"),
        progress="" if trace.state == "complete" else progress(trace),
        standings=standings(trace, tally),
        torn=bool(trace.stored.unread),
    )
    return Insight(trace, summary, problems, tally, calls, prices.revision)
