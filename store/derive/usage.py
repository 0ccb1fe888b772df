"""Calls with their cost, and sums over them. What is unknown stays None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from slowtui.store.base.times import instant
from slowtui.store.model.call import Call, Tokens, Totals
from slowtui.store.model.run import Run
from slowtui.store.pricing.prices import ModelName, Prices
from slowtui.store.pricing.rates import billed_tokens, has_reasoning_apart, total_tokens

N = TypeVar("N", int, float)
Interval = tuple[float, float]

UNKNOWN_MODEL = "unknown model"


class PricedCall(NamedTuple):
    """A call as plain values. They are enough to price it again without reading its run."""

    number: int
    """Its position among its run's calls, counted from 0."""
    record_id: str
    role: str
    stage: str
    round: int | None
    caller: str
    provider: str | None
    model: str | None
    base_url: str | None
    service_tier: str | None
    input: int | None
    output: int | None
    total: int | None
    reasoning: int | None
    cached: int | None
    written: int | None
    written_for_an_hour: int | None
    reasoning_apart: int
    seconds: float | None
    started_at: str | None
    start: float | None
    """When it began, in seconds since 1970. It is None unless `end` is known too."""
    end: float | None
    priced_at: float | None
    cost: float | None

    @property
    def by_analyst(self) -> bool:
        return self.role == "analyst"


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
                number,
                call.record_id,
                call.role,
                call.stage,
                call.round,
                call.caller,
                *name,
                tokens.input,
                tokens.output,
                total_tokens(tokens),
                tokens.reasoning,
                tokens.cached,
                tokens.written,
                tokens.written_for_an_hour,
                int(has_reasoning_apart(tokens)),
                call.seconds,
                call.started_at.isoformat() if call.started_at else None,
                start,
                end,
                priced_at,
                _cost(prices, name, tokens, priced_at),
            )
        )
    return priced


def reprice(call: PricedCall, prices: Prices) -> PricedCall:
    name = ModelName(call.provider, call.model, call.base_url, call.service_tier)
    tokens = Tokens(*(getattr(call, count) for count in Tokens._fields))
    return call._replace(cost=_cost(prices, name, tokens, call.priced_at))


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
    return call.record_id if call.role == "analyst" else ""


def _phases(calls: Iterable[PricedCall]) -> dict[str, Interval]:
    spans: dict[str, Interval] = {}
    for call in calls:
        if call.start is not None and call.end is not None:
            start, end = spans.get(phase := _phase(call), (call.start, call.end))
            spans[phase] = min(start, call.start), max(end, call.end)
    return spans
