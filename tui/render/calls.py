"""The columns of a list of calls: the Calls tab, and `usage`."""

from slowtui.store.base.times import parse_time
from slowtui.store.derive.usage import PricedCall
from slowtui.store.output import units
from slowtui.store.views.usage import COUNTS, REASONING_APART, Count, token_count
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import Legend, Part
from slowtui.tui.render.names import colour
from slowtui.tui.render.phrases import phrase_line

CALLS_LEGEND: Legend = {
    "reason": "Reasoning tokens, which are part of the output",
    "cached": "Input tokens that were read from the provider's cache",
    "written": "Input tokens that were written to that cache",
    "summed, wall": "The calls' times added up; the time from first start to last finish",
    "≥": "A total that lacks some calls. Costs are estimates",
    "†": REASONING_APART,
}


def call_columns() -> dict[str, Column[PricedCall]]:
    def counted(count: Count) -> Column[PricedCall]:
        return Column(
            count.title,
            lambda call: phrase_line(token_count(count.of_call(call))),
            right=True,
            priority=count.priority,
            order=count.of_call,
        )

    return {
        "stage": Column(
            "stage", _stage, min_width=12, is_name=True, stays=True, order=lambda call: call.stage
        ),
        "agent": Column(
            "agent", caller, min_width=8, is_name=True, stays=True, order=lambda call: call.caller
        ),
        "model": Column("model", _model, min_width=14, is_name=True, priority=6, order=_model),
        **{count.title: counted(count) for count in COUNTS},
        "time": Column(
            "time",
            lambda call: units.duration(call.seconds),
            right=True,
            order=lambda call: call.seconds,
        ),
        "start": Column(
            f"start ({units.zone_name()})",
            lambda call: (units.short_time(parse_time(call.started_at), "%H:%M:%S"), "dim"),
            right=True,
            priority=7,
            order=lambda call: call.started_at and call.priced_at,
        ),
        "cost": Column("cost", _cost, right=True, order=lambda call: call.cost),
    }


def _cost(call: PricedCall) -> Part:
    return f"†{units.dollars(call.cost)}" if call.reasoning_apart else units.dollars(call.cost)


def _stage(call: PricedCall) -> str:
    """The next column already says that it is the analyst's."""
    return call.stage.removeprefix("analysis: ")


def _model(call: PricedCall) -> str:
    return call.model or "unknown"


def caller(call: PricedCall) -> tuple[str, str]:
    """Who made a call, and in which colour."""
    return call.caller, "" if call.colour is None else colour(call.colour)
