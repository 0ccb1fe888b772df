"""A run with its summary, problems and priced calls, which every view of it needs."""

from dataclasses import dataclass

from slowtui.store.base.jsontext import Json
from slowtui.store.derive.checks import check_counts, find_problems
from slowtui.store.derive.rounds import progress
from slowtui.store.derive.tally import verdict
from slowtui.store.derive.usage import PricedCall, combine, price_calls, subtotals
from slowtui.store.model.call import Totals
from slowtui.store.model.election import Election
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

    def as_json(self) -> Json:
        """The records as stored. Free-text formats store no tally, so they are given ours."""
        run = self.run
        shown = run.records() | {
            "winner_proposal_id": run.outcome.winner_id,
            "problems": [problem.as_json(run.task_id) for problem in self.problems],
        }
        if not run.format.has_plans:
            names = ("kind", "method", "text", "answer", "truth", "tie", "correct")
            shown["outcome"] = {name: getattr(run.outcome, name) for name in names}
            shown["elections"] = list(map(_election_json, run.elections))
        return shown


def examine(run: Run, prices: Prices) -> CheckedRun:
    problems, calls = find_problems(run), price_calls(run, prices)
    summary = summarize(run)
    summary.progress, summary.checks = progress(run), check_counts(problems)
    if run.format.has_usage:
        summary.totals = combine([part.totals for part in subtotals(calls, "task")])
    else:
        summary.totals = Totals(calls=None, wall_seconds=run.seconds)
    return CheckedRun(run, summary, problems, calls, prices.revision)


def _election_json(election: Election) -> Json:
    candidates = [
        {
            "id": candidate.id,
            "name": candidate.name,
            "model": candidate.model,
            "score": election.score(candidate),
        }
        for candidate in election.ranked
    ]
    return {
        "round": election.round,
        "rule": election.rule,
        "verdict": verdict(election),
        "candidates": candidates,
    }
