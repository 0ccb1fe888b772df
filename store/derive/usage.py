"""Calls with their cost, and sums over them. What is unknown stays None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

from slowtui.store.base.times import instant
from slowtui.store.model.call import Call, Tokens, Totals
from slowtui.store.model.columns import TIME, Public, public_columns
from slowtui.store.model.run import Run
from slowtui.store.pricing.prices import ModelName, Prices
from slowtui.store.pricing.rates import billed_tokens, has_reasoning_apart, total_tokens

N = TypeVar("N", int, float)
Interval = tuple[float, float]

UNKNOWN_MODEL = "unknown model"


class PricedCall(NamedTuple):
    """A row of the table `calls`."""

    stage: Annotated[str, Public("round 0, vote, analysis: brief and so on")]
    caller: Annotated[str, Public("agent 1, voter 2 or analyst", "agent")]
    provider: Annotated[str | None, Public("As recorded")]
    model: Annotated[str | None, Public("As recorded")]
    input: Annotated[int | None, Public("Cached and written ones included", "input_tokens")]
    output: Annotated[int | None, Public("Reasoning included, unless it is apart", "output_tokens")]
    total: Annotated[int | None, Public("As reported, or input plus output", "total_tokens")]
    reasoning: Annotated[int | None, Public("As reported", "reasoning_tokens")]
    cached: Annotated[int | None, Public("Read from the provider's cache", "cached_input_tokens")]
    written: Annotated[int | None, Public("Written to it", "cache_write_tokens")]
    seconds: Annotated[float | None, Public("Retry waits included", "duration_seconds")]
    cost: Annotated[float | None, Public("Estimated", "cost_usd")]
    started_at: Annotated[str | None, Public("In ISO 8601. SQL gives it in UTC", type=TIME)]
    reasoning_apart: Annotated[bool, Public("Reported outside output")]
    record_id: Annotated[str | None, Public("Its proposal, vote or analysis")]
    round: Annotated[int | None, Public("Null for the analyst")]
    number: int
    """Its position among its run's calls, counted from 0."""
    role: str
    colour: int | None
    """Its agent's colour, if it proposed."""
    base_url: str | None
    service_tier: str | None
    start: float | None
    """When it began, in seconds since 1970. It is None unless `end` is known too."""
    end: float | None
    priced_at: float | None

    @property
    def by_analyst(self) -> bool:
        return self.role == "analyst"


CALL_COLUMNS = public_columns(PricedCall)
"""The keys of `usage --json`, but for `task_id`."""


class Subtotal(NamedTuple):
    """The council's part of a group of calls, or the analyst's."""

    name: str
    by_analyst: bool
    totals: Totals


GROUPINGS: dict[str, Callable[[PricedCall], str]] = {
    "stage": lambda call: "analysis" if call.role == "analyst" else call.stage,
    "agent": lambda call: call.caller,
    "model": lambda call: call.model or UNKNOWN_MODEL,
    "task": lambda call: "",
}


def price_calls(run: Run, prices: Prices) -> list[PricedCall]:
    priced = []
    for number, call in enumerate(run.calls):
        llm, tokens = call.llm, call.tokens
        name = ModelName(
            llm.provider, llm.model, llm.base_url, call.service_tier or llm.service_tier
        )
        start, end = _interval(call)
        when = call.started_at or call.saved_at or run.head.created_at
        priced_at = start or (instant(when) if when else None)
        priced.append(
            PricedCall(
                stage=call.stage,
                caller=call.caller,
                provider=name.provider,
                model=name.model,
                input=tokens.input,
                output=tokens.output,
                total=total_tokens(tokens),
                reasoning=tokens.reasoning,
                cached=tokens.cached,
                written=tokens.written,
                seconds=None if call.seconds is None else float(call.seconds),
                cost=_cost(prices, name, tokens, priced_at),
                started_at=call.started_at.isoformat() if call.started_at else None,
                reasoning_apart=has_reasoning_apart(tokens),
                record_id=call.record_id or None,
                round=call.round,
                number=number,
                role=call.role,
                colour=call.agent.colour_number if call.agent and call.role == "agent" else None,
                base_url=name.base_url,
                service_tier=name.service_tier,
                start=start,
                end=end,
                priced_at=priced_at,
            )
        )
    return priced


def round_calls(calls: Iterable[PricedCall], number: int) -> list[PricedCall]:
    """The calls that proposed in a round."""
    return [call for call in calls if call.role == "agent" and call.round == number]


def subtotals(calls: Iterable[PricedCall], by: str) -> list[Subtotal]:
    """The subtotals of one run's calls. By task, the name is empty."""
    groups, name_of = defaultdict(list), GROUPINGS[by]
    for call in calls:
        groups[name_of(call), call.role == "analyst"].append(call)
    return [Subtotal(*group, add_up(members)) for group, members in groups.items()]


def totals_by_name(parts: Iterable[Subtotal], by: str) -> dict[str, Totals]:
    """Subtotals added up over runs. Stages come in a run's order: rounds, vote, analysis."""
    groups = defaultdict(list)
    for part in parts:
        groups[part.name].append(part.totals)
    names = sorted(groups, key=_stage_order) if by == "stage" else groups
    return {name: combine(groups[name]) for name in names}


def add_up(calls: Sequence[PricedCall]) -> Totals:
    """The totals of calls from one run."""
    if not calls:
        return Totals()
    column: Any = PricedCall._make(zip(*calls, strict=True))  # each field holds all the calls'
    return Totals(
        calls=len(calls),
        tokens=known_sum(column.total),
        cost=known_sum(column.cost),
        summed_seconds=known_sum(column.seconds),
        wall_seconds=known_sum([end - start for start, end in _phases(calls).values()]),
        input=known_sum(column.input),
        output=known_sum(column.output),
        reasoning=known_sum(column.reasoning),
        cached=known_sum(column.cached),
        written=known_sum(column.written),
        unreported=column.total.count(None),
        unpriced=column.cost.count(None),
        untimed=column.seconds.count(None),
        without_input=column.input.count(None),
        without_output=column.output.count(None),
        without_reasoning=column.reasoning.count(None),
        without_cached=column.cached.count(None),
        without_written=column.written.count(None),
        reasoning_apart=sum(column.reasoning_apart),
    )


def combine(totals: Sequence[Totals]) -> Totals:
    """The totals of separate runs or phases as one. Their wall times add up."""
    if len(totals) <= 1:
        return totals[0] if totals else Totals()
    if len(totals) == 2:  # a task's council and its analyst, so this is done for every task
        pairs = zip(*totals, strict=True)
        return Totals._make([b if a is None else a if b is None else a + b for a, b in pairs])
    return Totals._make(map(known_sum, zip(*totals, strict=True)))


def timeline(calls: Sequence[PricedCall]) -> dict[int, Interval]:
    """By call number, the seconds into the task's wall time, with its phases laid end to end."""
    shifts, elapsed = {}, 0.0
    for phase, (start, end) in sorted(_phases(calls).items(), key=lambda item: item[1]):
        shifts[phase] = elapsed - start
        elapsed += end - start
    return {
        call.number: (call.start + shifts[_phase(call)], call.end + shifts[_phase(call)])
        for call in calls
        if call.start is not None and call.end is not None
    }


def known_sum(values: Sequence[N | None]) -> N | None:
    if None not in values:
        return sum(values) if values else None  # type: ignore[arg-type]
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def known_mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _cost(prices: Prices, name: ModelName, tokens: Tokens, when: float | None) -> float | None:
    billed = billed_tokens(tokens)
    return prices.cost(name, billed, when) if billed else None


def _interval(call: Call) -> tuple[float | None, float | None]:
    if call.started_at and call.finished_at:
        start, end = instant(call.started_at), instant(call.finished_at)
        return (start, end) if start <= end else (None, None)
    if call.started_at and call.seconds is not None:
        return instant(call.started_at), instant(call.started_at) + call.seconds
    return None, None


def _stage_order(stage: str) -> tuple[bool, bool, int, str]:
    return stage == "analysis", not stage.startswith("round"), len(stage), stage


def _phase(call: PricedCall) -> str:
    """The council is one phase, and each analysis another: one may run days later."""
    return (call.role == "analyst" and call.record_id) or ""


def _phases(calls: Iterable[PricedCall]) -> dict[str, Interval]:
    spans: dict[str, Interval] = {}
    for call in calls:
        if call.start is not None and call.end is not None:
            start, end = spans.get(phase := _phase(call), (call.start, call.end))
            spans[phase] = min(start, call.start), max(end, call.end)
    return spans
