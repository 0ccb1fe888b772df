"""Two tasks side by side: what was set differently, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import Json, leaves, same_value
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.steps.diff import Diff, diff_steps
from slowtui.store.derive.tally import verdict
from slowtui.store.derive.usage import PricedCall, subtotals, totals_by_name
from slowtui.store.derive.word_diff import Piece, diff_words
from slowtui.store.model.call import Totals
from slowtui.store.model.records import Outcome, Proposal
from slowtui.store.model.run import Run

Change = Diff | list[Piece]
"""Two plans step by step, or two free texts word by word."""

_MOST_FAR_CALLS = 3


class Difference(NamedTuple):
    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run
    setup: list[Difference]
    """What differs in the configuration, the prompt, the versions or the task's unknown fields."""
    outcomes: tuple[Json, Json]
    totals: tuple[Totals, Totals]
    stages: dict[str, tuple[Totals | None, Totals | None]]
    """None is for a stage that a task did not have."""
    calls: list[tuple[PricedCall, PricedCall]]
    """The few calls, paired by stage and caller, whose tokens differ most, if by twice or more."""
    verdicts: list[Difference]
    """What their newest analyses say outside any list, whether or not it differs."""
    results: Change
    """Between the plans, or the final answers."""

    def as_json(self) -> Json:
        results = [
            dict(leaves({"outcome": outcome, "usage": totals.as_json()}, ""))
            for outcome, totals in zip(self.outcomes, self.totals, strict=True)
        ]
        differences = self.setup + _differences(*results)
        kind = "steps" if isinstance(self.results, Diff) else "words"
        listed = [difference._asdict() for difference in differences]
        stages = [
            {"stage": name, "before": old and old.as_json(), "after": new and new.as_json()}
            for name, (old, new) in self.stages.items()
        ]
        return {
            "differences": listed,
            "stages": stages,
            "verdicts": [verdict._asdict() for verdict in self.verdicts],
            "steps": [],
            kind: changes_json(self.results),
        }


def compare_tasks(before: CheckedRun, after: CheckedRun) -> Comparison:
    setups = (dict(leaves(task.run.read_setup(), "")) for task in (before, after))
    return Comparison(
        before=before.run,
        after=after.run,
        setup=_differences(*setups),
        outcomes=(_outcome(before.run), _outcome(after.run)),
        totals=(before.summary.totals, after.summary.totals),
        stages=_stages(before, after),
        calls=_far_calls(before.calls, after.calls),
        verdicts=_verdicts(before.run, after.run),
        results=compare_replies(before.run.outcome, after.run.outcome),
    )


def compare_replies(before: Proposal | Outcome, after: Proposal | Outcome) -> Change:
    if not any(reply.text or reply.answer for reply in (before, after)):
        return diff_steps(before.steps, after.steps)
    old, new = (r.text or r.answer or "\n\n".join(s.text for s in r.steps) for r in (before, after))
    return list(diff_words(old, new))


def changes_json(changes: Change) -> list[Json]:
    return changes.as_json() if isinstance(changes, Diff) else [p._asdict() for p in changes]


def _differences(before: Json, after: Json) -> list[Difference]:
    return [
        Difference(path, before.get(path), after.get(path))
        for path in sorted(before | after)
        if not same_value(before.get(path), after.get(path))
    ]


def _stages(*tasks: CheckedRun) -> dict[str, tuple[Totals | None, Totals | None]]:
    parts = [subtotals(task.calls, "stage") for task in tasks]
    before, after = (totals_by_name(own, "stage") for own in parts)
    names = totals_by_name(chain(*parts), "stage")
    return {name: (before.get(name), after.get(name)) for name in names}


def _far_calls(
    before: Sequence[PricedCall], after: Sequence[PricedCall]
) -> list[tuple[PricedCall, PricedCall]]:
    counterparts = {(call.stage, call.caller): call for call in before}
    far = []
    for new in after:
        old = counterparts.get((new.stage, new.caller))
        if (
            old
            and old.total
            and new.total
            and max(old.total, new.total) >= 2 * min(old.total, new.total)
        ):
            far.append((abs(new.total - old.total), old, new))
    far.sort(key=lambda each: -each[0])
    return [(old, new) for _, old, new in far[:_MOST_FAR_CALLS]]


def _verdicts(*runs: Run) -> list[Difference]:
    """An analysis has no fixed form. Its lists go into detail, and the rest is its verdict."""
    contents = (run.analyses[0].content if run.analyses else None for run in runs)
    before, after = (dict(leaves(content, "")) if content else {} for content in contents)
    return [
        Difference(path, before.get(path), after.get(path))
        for path in before | after
        if "[" not in path and not isinstance(before.get(path, after.get(path)), list | dict)
    ]


def _outcome(run: Run) -> Json:
    winner, outcome = run.winner, run.outcome
    facts: Json = {
        "status": run.head.status or None,
        "winner": winner.name if winner else None,
        "winning_model": winner.llm.model if winner else None,
        "ballots": verdict(run.election) if run.election and run.votes else None,
    }
    if run.format.has_plans:
        facts["plan_steps"] = None if outcome.kind == "none" else len(outcome.steps)
    else:
        facts |= {"answer": outcome.answer or None, "correct": outcome.correct}
    facts["proposals"] = len(run.proposals)
    if run.format.has_analyses:
        facts["analyses"] = len(run.analyses)
    return facts
