"""A run with its summary, problems and priced calls, which every view of it needs."""

from dataclasses import dataclass

from slowtui.store.derive.checks import check_counts, find_problems
from slowtui.store.derive.rounds import progress
from slowtui.store.derive.usage import PricedCall, combine, price_calls, subtotals
from slowtui.store.model.call import Totals
from slowtui.store.model.problem import Problem
from slowtui.store.model.run import Run
from slowtui.store.model.summary import Summary, summarize
from slowtui.store.pricing.prices import Prices


@dataclass(frozen=True, eq=False, repr=False)
class CheckedRun:
    run: Run
    summary: Summary
    problems: list[Problem]
    calls: list[PricedCall]
    price_revision: str


def examine(run: Run, prices: Prices) -> CheckedRun:
    problems, calls = find_problems(run), price_calls(run, prices)
    summary = summarize(run)
    summary.progress, summary.checks = progress(run), check_counts(problems)
    if run.format.has_usage:
        summary.totals = combine([part.totals for part in subtotals(calls, "task")])
    else:
        summary.totals = Totals(calls=None, wall_seconds=run.seconds)
    return CheckedRun(run, summary, problems, calls, prices.revision)
