"""The columns of a task and of a call, as `ls`, `usage` and SQL give them."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from slowtui.store.base.jsontext import Json
from slowtui.store.derive.usage import PricedCall
from slowtui.store.model.summary import Summary
from slowtui.store.model.totals import Totals

T = TypeVar("T")


class Column(NamedTuple, Generic[T]):
    name: str
    meaning: str
    value: Callable[[T], Any]


def as_json(columns: Sequence[Column[T]], thing: T) -> Json:
    return {name: value(thing) for name, _, value in columns}


TASK_COLUMNS: list[Column[Summary]] = [
    Column("task_id", "Its id", lambda task: task.task_id),
    Column("status", "As the writer words it", lambda task: task.status or None),
    Column("state", "complete, failed or unfinished", lambda task: task.state),
    Column(
        "created_at", "In ISO 8601", lambda task: task.created_at and task.created_at.isoformat()
    ),
    Column("prompt_name", "Or the start of its statement", lambda task: task.prompt_name or None),
    Column("label", "The configuration's label", lambda task: task.label or None),
    Column("models", "Those of its agents and voters, as a JSON list", lambda task: task.models),
    Column("proposer_count", "Agents", lambda task: task.agents),
    Column("voter_count", "Voters", lambda task: task.voters),
    Column("round_count", "Rounds", lambda task: task.rounds),
    Column("winner", "The winning agent, as the record spells it", lambda task: task.winner_label),
    Column("analysis_count", "Analyses", lambda task: task.analyses),
    Column("calls", "Model calls, the analyst's included", lambda task: task.totals.calls),
    Column("total_tokens", "Summed over its calls", lambda task: task.totals.tokens),
    Column(
        "unreported_calls", "Calls that total_tokens lacks", lambda task: task.totals.unreported
    ),
    Column("cost_usd", "Estimated", lambda task: task.totals.cost),
    Column("unpriced_calls", "Calls that cost_usd lacks", lambda task: task.totals.unpriced),
    Column("duration_seconds", "Wall time", lambda task: task.totals.wall_seconds),
    Column("summed_seconds", "Its calls' times added up", lambda task: task.totals.summed_seconds),
    Column("damage", "Things that cannot be read", lambda task: task.checks and task.checks.damage),
    Column("notes", "Other problems", lambda task: task.checks and task.checks.notes),
    Column("format", "slow-thinker, llm-council, mallm or debate", lambda task: task.format.name),
    Column("source", "Where it was found", lambda task: task.source),
    Column("prompt_key", "The prompt's identity", lambda task: task.prompt_key or None),
    Column("configuration_key", "The configuration's", lambda task: task.configuration_key or None),
    Column("proposal_count", "Proposals in all rounds", lambda task: task.proposals),
    Column("vote_count", "Ballots in all rounds", lambda task: task.votes),
    Column("winner_model", "Null in an unresolved tie", lambda task: task.winner_model),
    Column("tie", "Whether the deciding vote was tied", lambda task: task.tie),
    Column("answer", "The final short answer", lambda task: task.answer or None),
    Column("correct", "Whether it was right, where the truth is stored", lambda task: task.correct),
    Column("unanswered", "Its replies in which no answer was found", lambda task: task.unanswered),
]
CHECKED_COLUMNS = {"damage", "notes"}
"""These two need every step to be read."""

CALL_COLUMNS: list[Column[PricedCall]] = [
    Column("stage", "round 0, vote, analysis: brief and so on", lambda call: call.stage),
    Column("agent", "agent 1, voter 2 or analyst", lambda call: call.caller),
    Column("provider", "As recorded", lambda call: call.provider),
    Column("model", "As recorded", lambda call: call.model),
    Column("input_tokens", "Cached and written ones included", lambda call: call.input),
    Column("output_tokens", "Reasoning included, unless it is apart", lambda call: call.output),
    Column("total_tokens", "As reported, or input plus output", lambda call: call.total),
    Column("reasoning_tokens", "As reported", lambda call: call.reasoning),
    Column("cached_input_tokens", "Read from the provider's cache", lambda call: call.cached),
    Column("cache_write_tokens", "Written to it", lambda call: call.written),
    Column("duration_seconds", "Retry waits included", lambda call: call.seconds),
    Column("cost_usd", "Estimated", lambda call: call.cost),
    Column("started_at", "In ISO 8601", lambda call: call.started_at),
    Column("reasoning_apart", "Reported outside output", lambda call: bool(call.reasoning_apart)),
    Column("record_id", "Its proposal, vote or analysis", lambda call: call.record_id or None),
    Column("round", "Null for the analyst", lambda call: call.round),
]

SUBTOTAL_COLUMNS: list[Column[Totals]] = [
    Column("calls", "Calls", lambda totals: totals.calls),
    Column("input_tokens", "Summed", lambda totals: totals.input),
    Column("output_tokens", "Summed", lambda totals: totals.output),
    Column("total_tokens", "Summed", lambda totals: totals.tokens),
    Column("reasoning_tokens", "Summed", lambda totals: totals.reasoning),
    Column("cached_input_tokens", "Summed", lambda totals: totals.cached),
    Column("cache_write_tokens", "Summed", lambda totals: totals.written),
    Column("duration_seconds", "Summed, as for a call", lambda totals: totals.summed_seconds),
    Column("wall_seconds", "Each task's wall time, added up", lambda totals: totals.wall_seconds),
    Column("cost_usd", "Estimated", lambda totals: totals.cost),
    Column("unreported_calls", "Calls that the tokens lack", lambda totals: totals.unreported),
    Column("unpriced_calls", "Calls that the cost lacks", lambda totals: totals.unpriced),
]
