"""One model's list prices, from genai-prices.

The library's `calc_price` checks a model's prices anew for every call. A rate changes only at a
few dates, times of day and input sizes, so it is worked out once for each stretch between them.
"""

from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, time, timedelta
from typing import Any

from genai_prices.types import (
    ConditionalPrice,
    ModelInfo,
    ModelPrice,
    PriceVariant,
    Provider,
    StartDateConstraint,
    TieredPrices,
    TimeOfDateConstraint,
)

from slowtui.store.base.times import instant
from slowtui.store.pricing.rates import Billed, Rate

_DAY = timedelta(days=1).total_seconds()
# The list files a tier under one of these, by what its vendor calls it.
_WORDS_FOR_A_TIER = ("service_tier", "speed", "processing")


class ListPrices:
    def __init__(self, vendor: Provider, model: ModelInfo, tier: str | None, free: bool) -> None:
        """`tier` is None for the standard one. `free` says that no price means no charge."""
        self._model, self._free = model, free
        self._context = dict.fromkeys(_WORDS_FOR_A_TIER, tier) if tier else {}
        # A vendor may borrow the maker's entry, as Azure does, but its tiers are its own.
        borrowed = not any(model is own for own in vendor.models)
        self._tier_prices = [
            variant
            for variant in model.price_variants or ()
            if not borrowed and variant.when.items() <= self._context.items()
        ]
        self._rates: dict[tuple[float, int, int], Rate | None] = {}

        standard = model.prices
        if isinstance(standard, ModelPrice):
            standard = [ConditionalPrice(prices=standard)]
        every: list[ConditionalPrice | PriceVariant] = [*standard, *self._tier_prices]
        constraints = [each.constraint for each in every if each.constraint]
        self._dates, self._times_of_day = _changes_in_time(constraints)
        self._sizes = _changes_in_size([each.prices for each in every])

    def rate(self, tokens: Billed, when: float) -> Rate | None:
        stretch = (
            when if self._dates is None else bisect_right(self._dates, when),
            bisect_right(self._times_of_day, when % _DAY),
            bisect_left(self._sizes, tokens.input),
        )
        try:
            rate = self._rates[stretch]
        except KeyError:
            rate = self._rates[stretch] = self._look_up(tokens.input, when)
        # The one-hour cache is dearer than the other, so it cannot take that price.
        if rate is None or (tokens.written_for_an_hour and rate.cache_write_1h is None):
            return None
        return rate

    def _look_up(self, size: int, when: float) -> Rate | None:
        moment = datetime.fromtimestamp(when, UTC)
        tier_is_listed = any(
            variant.constraint is None or variant.constraint.active(moment)
            for variant in self._tier_prices
        )
        if self._context and not tier_is_listed:
            return None  # the library would fall back on the standard price
        prices = self._model.get_prices(moment, self._context)
        rate = Rate(
            input=_at_size(prices.input_mtok, size) or 0,
            output=_at_size(prices.output_mtok, size) or 0,
            cache_read=_at_size(prices.cache_read_mtok, size),
            cache_write=_at_size(prices.cache_write_mtok, size),
            cache_write_1h=_at_size(prices.cache_write_1h_mtok, size),
            reasoning=_at_size(prices.output_reasoning_mtok, size),
            per_call=(_at_size(prices.requests_kcount, size) or 0) / 1000,
        )
        # Some models are listed with no token price at all, which does not make them free.
        return rate if rate.input or rate.output or rate.per_call or self._free else None


def _at_size(price: Any, size: int) -> float | None:
    if isinstance(price, TieredPrices):
        passed = [tier.price for tier in price.tiers if size > tier.start]
        price = passed[-1] if passed else price.base
    return None if price is None else float(price)


def _changes_in_size(prices: list[ModelPrice]) -> list[int]:
    values = [value for price in prices for value in vars(price).values()]
    return sorted({t.start for v in values if isinstance(v, TieredPrices) for t in v.tiers})


def _changes_in_time(constraints: list[Any]) -> tuple[list[float] | None, list[float]]:
    """The dates, in seconds since 1970, and the times of day, in seconds since midnight UTC.

    The dates are None if a later genai-prices has a new kind of constraint, under which a rate
    may change at any moment.
    """
    dates, times_of_day = set(), set()
    for constraint in constraints:
        if isinstance(constraint, StartDateConstraint):
            dates.add(instant(datetime.combine(constraint.start_date, time())))
        elif isinstance(constraint, TimeOfDateConstraint):
            for edge in (constraint.start_time, constraint.end_time):
                times_of_day.add(instant(datetime.combine(datetime(2000, 1, 1), edge)) % _DAY)
        else:
            return None, []
    return sorted(dates), sorted(times_of_day)
