"""What a task used: its totals, its subtotals, and one call with the rate that priced it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from slowtui.store.derive.examined import CheckedRun
from slowtui.store.derive.usage import PricedCall, Subtotal, add_up, combine, totals_by_name
from slowtui.store.model.call import Tokens, Totals
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.store.output.blocks import (
    Bar,
    Block,
    Fact,
    GridColumn,
    Paragraph,
    Phrase,
    fields,
    joined,
    quiet,
    strong,
    table,
    warning,
)
from slowtui.store.pricing.prices import ModelName, Prices
from slowtui.store.pricing.rates import KINDS, billed_tokens, inconsistency
from slowtui.store.views.records import described, model_facts


class Count(NamedTuple):
    """One kind of tokens, as a column."""

    title: str
    of_call: Callable[[PricedCall], int | None]
    of_totals: Callable[[Totals], int | None]
    lacking: Callable[[Totals], int | None]
    """The number of calls that the sum lacks."""
    priority: int


COUNTS = (
    Count("input", lambda c: c.input, lambda t: t.input, lambda t: t.without_input, 1),
    Count("output", lambda c: c.output, lambda t: t.output, lambda t: t.without_output, 1),
    Count("reason", lambda c: c.reasoning, lambda t: t.reasoning, lambda t: t.without_reasoning, 4),
    Count("cached", lambda c: c.cached, lambda t: t.cached, lambda t: t.without_cached, 4),
    Count("written", lambda c: c.written, lambda t: t.written, lambda t: t.without_written, 5),
    Count("total", lambda c: c.total, lambda t: t.tokens, lambda t: t.unreported, 0),
)
REASONING_APART = "Reasoning was reported outside output, and is billed as output"
_SHARE_BAR = 30


def usage_facts(examined: CheckedRun) -> list[Fact]:
    """The tokens and the cost come first."""
    totals = examined.summary.totals
    if totals.calls == 0:
        return []
    analyst = [call for call in examined.calls if call.by_analyst]
    is_recorded = totals.calls is not None
    return [
        ("tokens", units.tokens_in_words(totals)),
        ("cost", units.cost_in_words(totals)),
        ("of it, analyst", units.cost_in_words(add_up(analyst)) if analyst else ""),
        ("time", units.time_in_words(totals)),
        ("calls", units.count(totals.calls) if is_recorded else ""),
        ("prices", examined.price_revision if is_recorded else ""),
    ]


def subtotal_blocks(
    parts: Sequence[Subtotal],
    by: str,
    *,
    whole: Sequence[Subtotal],
    tasks: int = 1,
    with_shares: bool = False,
) -> Iterator[Block]:
    """`whole` is the same calls by task. Groups overlap in time, so theirs would not add up."""
    total = combine([part.totals for part in whole])
    groups: list[tuple[Phrase, Totals]] = [(strong("total"), total)]
    groups += totals_by_name(parts, by).items()
    if by in ("model", "task") and any(part.by_analyst for part in parts):
        for name, by_analyst in (("all council", False), ("all analyst", True)):
            own = [part.totals for part in whole if part.by_analyst == by_analyst]
            groups.append((name, combine(own)))

    def share(cost: float | None) -> Phrase:
        if not (with_shares and total.cost) or cost is None:
            return ""
        return Bar(cost / total.cost, length=_SHARE_BAR)

    columns: list[GridColumn | str] = [
        GridColumn(by, is_name=True, narrowest=12),
        GridColumn("calls"),
        *(GridColumn(count.title, priority=count.priority) for count in COUNTS),
        *map(GridColumn, ("summed", "wall", "cost")),
        "share of the cost",
    ]
    rows = (
        [
            name,
            units.count(totals.calls),
            *(_summed(count, totals) for count in COUNTS),
            units.summed_time(totals),
            units.wall_time(totals.wall_seconds),
            units.short_cost(totals),
            share(totals.cost),
        ]
        for name, totals in groups
    )
    yield from table(columns, rows, "lines")
    yield from map(Paragraph, _notes(total, by, tasks))


def call_blocks(run: Run, priced: PricedCall, prices: Prices) -> Iterator[Block]:
    call = run.calls[priced.number]
    counts = [f"{units.count(count.of_call(priced))} {count.title}" for count in COUNTS]
    apart = f"† {REASONING_APART}." if priced.reasoning_apart else ""
    facts: list[Fact] = [
        ("tokens", ", ".join(counts) if any(call.tokens) else "not reported"),
        ("rate", _rate(priced, call.tokens, prices)),
        ("started", units.full_time(call.started_at)),
        *model_facts(call.llm),
        ("finished", units.full_time(call.finished_at)),
        ("service tier", call.service_tier or ""),
        ("one-hour cache", units.count(hour) if (hour := call.tokens.written_for_an_hour) else ""),
        ("note", warning(inconsistency(call.tokens) or apart)),
    ]
    yield from fields(facts)
    yield from described(run, call.describe())


def token_count(number: int | None) -> Phrase:
    return units.count(number) if number else quiet(units.count(number))


def _rate(call: PricedCall, tokens: Tokens, prices: Prices) -> Phrase:
    """The price of each kind of token that the call had, and where those prices are from."""
    if (billed := billed_tokens(tokens)) is None:
        return ""
    name = ModelName(call.provider, call.model, call.base_url, call.service_tier)
    if (rate := prices.rate(name, billed, call.priced_at)) is None:
        return quiet("no price is known")
    charges = zip(KINDS, billed[1:], rate.prices(), strict=True)
    listed = ", ".join(f"{_price(price)} {kind}" for kind, count, price in charges if count)
    per_call = f", and {_price(rate.per_call)} a call" if rate.per_call else ""
    source = "your prices" if prices.own and prices.own_rate(name) else "list price"
    return joined([f"{listed} a million{per_call}", quiet(source)])


def _price(dollars: float) -> str:
    """It is not rounded to cents, so that the cost can be worked out from it."""
    return f"${dollars:.2f}" if round(dollars, 2) == dollars else f"${dollars:.10f}".rstrip("0")


def _summed(count: Count, totals: Totals) -> Phrase:
    """A sum of nothing but zeros says nothing, if some calls are missing from it."""
    total = count.of_totals(totals)
    if count.lacking(totals):
        return ["≥" if total else "", token_count(total or None)]
    return token_count(total or 0)


def _notes(total: Totals, by: str, tasks: int) -> Iterator[Phrase]:
    if total.unpriced:
        lacking = f"{total.unpriced:,} of {total.calls:,} calls"
        yield warning(f"The cost lacks {lacking}: no price or no usage.")
    wall = "Wall time is a group's first start to its last finish"
    if tasks > 1:
        yield quiet(f"{wall} in each task, added up.")
    elif by != "stage":
        yield quiet(f"{wall}, with each analysis apart.")
    if total.reasoning_apart:
        yield quiet(f"† {REASONING_APART}.")
