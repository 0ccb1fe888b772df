"""Two tasks side by side: what was set differently, and what came of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from slowtui.store.base.values import leaves, same_value
from slowtui.store.derive.prices import Prices
from slowtui.store.derive.steps.diff import Diff, diff_steps
from slowtui.store.derive.tally import count_votes
from slowtui.store.derive.usage import add_up, list_calls
from slowtui.store.formats.slow_thinker.stored import Json
from slowtui.store.formats.slow_thinker.trace import Trace
from slowtui.store.model.summary import Totals

_VERSIONS = ("package_version", "executor_version", "trace_version")


class Difference(NamedTuple):
    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Comparison:
    before: Trace
    after: Trace
    setup: list[Difference]
    """In the configuration, the prompt, the versions and any unknown field of the task."""
    outcomes: tuple[Json, Json]
    totals: tuple[Totals, Totals]
    plans: Diff

    def as_json(self) -> Json:
        results = [
            dict(leaves({"outcome": outcome, "usage": totals.as_json()}, ""))
            for outcome, totals in zip(self.outcomes, self.totals, strict=True)
        ]
        differences = self.setup + _differences(*results)
        return {"differences": [d._asdict() for d in differences], "steps": self.plans.as_json()}


def compare_tasks(before: Trace, after: Trace, prices: Prices) -> Comparison:
    return Comparison(
        before,
        after,
        _differences(_setup(before), _setup(after)),
        (_outcome(before), _outcome(after)),
        (add_up(list_calls(before, prices)), add_up(list_calls(after, prices))),
        diff_steps(before.plan_steps, after.plan_steps),
    )


def _differences(before: Json, after: Json) -> list[Difference]:
    return [
        Difference(path, before.get(path), after.get(path))
        for path in sorted(before | after)
        if not same_value(before.get(path), after.get(path))
    ]


def _setup(trace: Trace) -> Json:
    prompt = trace.stored.prompt or {}
    setup = {
        "configuration": trace.configuration.settings if trace.configuration else None,
        "prompt": {name: prompt.get(name) for name in ("name", "initial_prompt", "input_elements")},
        "task": {name: getattr(trace.task, name) for name in (*_VERSIONS, "base_files")}
        | trace.task.extra,
    }
    return dict(leaves(setup, ""))


def _outcome(trace: Trace) -> Json:
    winner = trace.winner
    return {
        "status": trace.status or None,
        "winner": winner.name if winner else None,
        "winning_model": winner.llm_used.model if winner else None,
        "ballots": count_votes(trace).verdict if trace.votes else None,
        "plan_steps": len(trace.plan_steps) if trace.plan else None,
        "proposals": len(trace.proposals),
        "analyses": len(trace.analyses),
    }
