"""Every model call of a task, with its tokens, time and cost. What is unknown stays None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from slowtui.store.base.limits import MAX_RECORDS
from slowtui.store.derive.prices import Billed, Prices
from slowtui.store.derive.rounds import damaged_cells
from slowtui.store.formats.slow_thinker.models import Analysis, CallInfo, Proposal
from slowtui.store.formats.slow_thinker.rules import Agent, Llm, instant
from slowtui.store.formats.slow_thinker.stored import LIST_PARTS, Json
from slowtui.store.formats.slow_thinker.trace import Answered, Trace
from slowtui.store.model.summary import Totals

N = TypeVar("N", int, float)
Interval = tuple[float, float]

CALL_FIELDS = (
    *("task_id", "stage", "agent", "provider", "model"),
    *(*CallInfo.TOKEN_FIELDS, "duration_seconds", "cost_usd"),
    *("started_at", "reasoning_apart", "record_id"),
)

_NO_INFO = CallInfo.model_validate({})


@dataclass(frozen=True)
class Usage:
    """Token counts as far as they were reported. All zeros means that none were."""

    info: CallInfo

    @property
    def reported(self) -> bool:
        return any(getattr(self.info, name) for name in CallInfo.TOKEN_FIELDS)

    def count(self, name: str) -> int | None:
        if name == "total_tokens":
            return self.total
        return getattr(self.info, name) if self.reported else None

    @property
    def total(self) -> int | None:
        info = self.info
        if info.total_tokens or info.input_tokens is None or info.output_tokens is None:
            return info.total_tokens or None
        return info.input_tokens + info.output_tokens or None

    @property
    def reasoning_apart(self) -> bool:
        """Some integrations leave reasoning out of the output count, which the total shows."""
        info = self.info
        parts = (info.input_tokens or 0) + (info.output_tokens or 0) + (info.reasoning_tokens or 0)
        return bool(info.reasoning_tokens) and info.total_tokens == parts

    @property
    def billed(self) -> Billed | None:
        info = self.info
        cached, written = info.cached_input_tokens or 0, info.cache_write_tokens or 0
        if not info.input_tokens or info.output_tokens is None:
            return None
        if cached + written > info.input_tokens:
            return None
        apart = (info.reasoning_tokens or 0) if self.reasoning_apart else 0
        return Billed(info.input_tokens, cached, written, info.output_tokens + apart)

    @property
    def inconsistency(self) -> str | None:
        info = self.info
        if info.input_tokens is None or info.output_tokens is None:
            return None
        if (info.cached_input_tokens or 0) + (info.cache_write_tokens or 0) > info.input_tokens:
            return "cached and cache-write tokens exceed input, so it is not priced"
        if self.reasoning_apart:
            return None
        if info.total_tokens and info.total_tokens != info.input_tokens + info.output_tokens:
            return "total tokens are not input plus output"
        if (info.reasoning_tokens or 0) > info.output_tokens:
            return "reasoning tokens exceed output"
        return None


@dataclass(frozen=True, eq=False)
class Call:
    """It holds on to none of its record's text, so the calls of a whole source fit in memory."""

    task_id: str
    record_id: str
    llm: Llm
    stage: str
    agent: str
    proposer: Agent | None
    by_analyst: bool
    usage: Usage
    cost: float | None

    @property
    def info(self) -> CallInfo:
        return self.usage.info

    @property
    def phase(self) -> str:
        """The council is one phase, and each analysis another: one may run days later."""
        return self.record_id if self.by_analyst else self.task_id

    @property
    def interval(self) -> Interval | None:
        info = self.info
        if info.started_at and info.finished_at:
            start, end = instant(info.started_at), instant(info.finished_at)
            return (start, end) if start <= end else None
        if info.started_at and info.duration_seconds is not None:
            return instant(info.started_at), instant(info.started_at) + info.duration_seconds
        return None

    def as_json(self) -> Json:
        started_at = self.info.started_at.isoformat() if self.info.started_at else None
        who = self.task_id, self.stage, self.agent, self.llm.provider, self.llm.model
        spent = *map(self.usage.count, CallInfo.TOKEN_FIELDS), self.info.duration_seconds, self.cost
        rest = started_at, self.usage.reasoning_apart, self.record_id or None
        return dict(zip(CALL_FIELDS, (*who, *spent, *rest), strict=True))


GROUPINGS: dict[str, Callable[[Call], str]] = {
    "stage": lambda call: "analysis" if call.by_analyst else call.stage,
    "agent": lambda call: call.agent,
    "model": lambda call: call.llm.model or "unknown model",
    "task": lambda call: call.task_id,
}


def usages(trace: Trace) -> Iterator[tuple[Answered, str, str, Usage]]:
    """The record, stage, agent and usage of each call, in the order of the run."""
    for proposal in trace.proposals:
        usage = Usage(proposal.llm_call_info or _NO_INFO)
        yield proposal, f"round {proposal.round_number}", proposal.agent.name(), usage
    for vote in trace.votes:
        yield vote, "vote", vote.name, Usage(vote.llm_call_info or _NO_INFO)
    for analysis in reversed(trace.analyses):
        for call in analysis.llm_calls:
            stage = f"analysis: {call.call}" if call.call else "analysis"
            yield analysis, stage, "analyst", Usage(call)
        if not analysis.llm_calls:
            yield analysis, "analysis", "analyst", Usage(_NO_INFO)


def list_calls(trace: Trace, prices: Prices) -> list[Call]:
    calls = []
    for record, stage, agent, usage in usages(trace):
        when = usage.info.started_at or _saved_at(record) or trace.task.created_at
        billed = usage.billed
        cost = prices.cost(record.llm_used, billed, when) if billed else None
        proposer = record.agent if isinstance(record, Proposal) else None
        who = stage, agent, proposer, isinstance(record, Analysis)
        calls.append(Call(trace.task_id, record.id, record.llm_used, *who, usage, cost))
    # A record that cannot be read was a call too. Without it, a part would pass for the total.
    unknown = [(f"round {n}", agent.name(), agent, False) for agent, n in damaged_cells(trace)]
    lacking: list[tuple[str, str, Agent | None, bool]] = list(unknown)
    for part in LIST_PARTS:
        lost = min(len(trace.stored.records(part)) - len(getattr(trace, part)), MAX_RECORDS)
        lost += bool(calls and part in trace.stored.unread) - len(unknown) * (part == "proposals")
        lacking += [(f"unreadable {part}", "unknown", None, part == "analyses")] * lost
    return calls + [Call(trace.task_id, "", Llm(), *who, Usage(_NO_INFO), None) for who in lacking]


def round_calls(calls: Iterable[Call], number: int) -> list[Call]:
    return [call for call in calls if call.stage == f"round {number}"]


def add_up(calls: Sequence[Call]) -> Totals:
    tokens, costs = [call.usage.total for call in calls], [call.cost for call in calls]
    return Totals(
        calls=len(calls),
        tokens=known_sum(tokens),
        unreported=tokens.count(None),
        cost=known_sum(costs),
        unpriced=costs.count(None),
        summed_seconds=known_sum([call.info.duration_seconds for call in calls]),
        wall_seconds=known_sum([end - start for start, end in _phases(calls).values()]),
        untimed=sum(call.info.duration_seconds is None for call in calls),
    )


def subtotal_json(calls: Sequence[Call]) -> Json:
    """`duration_seconds` is summed, as for a call."""
    totals = add_up(calls)
    return {
        "calls": totals.calls,
        **{name: known_sum(c.usage.count(name) for c in calls) for name in CallInfo.TOKEN_FIELDS},
        "duration_seconds": totals.summed_seconds,
        "wall_seconds": totals.wall_seconds,
        "cost_usd": totals.cost,
        "unreported_calls": totals.unreported,
        "unpriced_calls": totals.unpriced,
    }


def group_calls(calls: Iterable[Call], by: str) -> dict[str, list[Call]]:
    """Stages come in the order of a run: the rounds, the vote, the analysis."""
    groups = defaultdict(list)
    for call in sorted(calls, key=_stage_order) if by == "stage" else calls:
        groups[GROUPINGS[by](call)].append(call)
    return groups


def timeline(calls: Sequence[Call]) -> dict[Call, Interval]:
    """Seconds into the task's wall time, with the phases laid end to end."""
    shifts, elapsed = {}, 0.0
    for phase, (start, end) in sorted(_phases(calls).items(), key=lambda item: item[1]):
        shifts[phase] = elapsed - start
        elapsed += end - start
    return {
        call: (interval[0] + shifts[call.phase], interval[1] + shifts[call.phase])
        for call in calls
        if (interval := call.interval)
    }


def known_sum(values: Iterable[N | None]) -> N | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _stage_order(call: Call) -> tuple[bool, bool, int, str]:
    stage = GROUPINGS["stage"](call)
    return call.by_analyst, call.proposer is None, len(stage), stage


def _phases(calls: Iterable[Call]) -> dict[str, Interval]:
    spans: dict[str, Interval] = {}
    for call in calls:
        if interval := call.interval:
            start, end = spans.get(call.phase, interval)
            spans[call.phase] = min(start, interval[0]), max(end, interval[1])
    return spans


def _saved_at(record: Answered) -> datetime | None:
    return record.created_at if isinstance(record, Analysis) else record.timestamp
