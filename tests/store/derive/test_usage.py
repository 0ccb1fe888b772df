"""Costs and times, checked against figures worked out by hand."""

import pytest

from slowtui.store.derive.usage import add_up, price_calls, timeline
from slowtui.store.output import units
from slowtui.store.pricing.prices import Prices
from slowtui.store.pricing.rates import Rate
from tests.builders import LOCAL, O3, SONNET, Run, fair, usage


def cost(llm, prices=None, **info):
    run = Run().propose(1, 0, "Pick a date")
    run.proposals[0] |= {"llm_used": llm, "llm_call_info": usage(**info)}
    return price_calls(run.read(), prices or Prices())[0].cost


def test_cached_and_written_tokens_have_their_own_prices():
    # 3,000 at $3 + 8,000 at $0.30 + 1,000 at $3.75 + 2,000 at $15, a million.
    counts = {"input": 12_000, "cached_input_tokens": 8_000, "cache_write_tokens": 1_000}
    assert cost(SONNET, output=2_000, **counts) == pytest.approx(0.04515)


@pytest.mark.parametrize(
    ("started_at", "expected"),
    [
        ("2025-06-01T12:00Z", 0.0052),
        ("2025-06-01T20:00Z", 0.0026),
        ("2025-06-01T12:00-08:00", 0.0026),
    ],
)
def test_a_call_is_priced_at_its_own_time(started_at, expected):
    counts = {"input": 10_000, "cached_input_tokens": 4_000, "output": 3_000}
    assert cost("deepseek/deepseek-chat", started_at=started_at, **counts) == pytest.approx(
        expected
    )


def test_reasoning_reported_outside_output_is_billed_as_output():
    assert cost(O3, reasoning_tokens=50) == pytest.approx(0.0028)
    assert cost(O3, reasoning_tokens=50, total_tokens=1150) == pytest.approx(0.0032)


@pytest.mark.parametrize("llm", ["openai/openai/o3", "OpenAI/models/o3"])
def test_a_vendor_prefix_is_stripped(llm):
    assert cost(llm) == pytest.approx(0.0028)


@pytest.mark.parametrize("llm", ["ollama/o3", "o3", "openai/no-such-model", "google/gemma-3", None])
def test_an_unknown_model_has_no_cost(llm):
    assert cost(llm) is None


def test_unreported_or_impossible_usage_has_no_cost():
    assert cost(O3, input=0, output=0) is None
    assert cost(O3, cached_input_tokens=1001) is None


def test_own_prices_add_and_override():
    prices = Prices({"ollama/llama3": Rate(0, 0), "openai/o3": Rate(10, 100, cache_read=1)})
    assert cost(LOCAL, prices) == 0
    assert cost(O3, prices, cached_input_tokens=500, cache_write_tokens=100) == pytest.approx(
        0.0155
    )
    assert prices.revision.startswith(Prices().revision + " + own prices")


def test_a_partial_total_says_what_it_lacks():
    run = Run().propose(1, 0, "A").propose(2, 0, "A", llm=LOCAL).propose(3, 0, "A")
    run.proposals[2]["llm_call_info"] = None
    totals = add_up(price_calls(run.read(), Prices()))
    assert units.cost_in_words(totals) == "≥$0.0045 (estimated, 2 of 3 calls unpriced)"
    assert units.tokens_in_words(totals) == "≥2,200 (1 of 3 calls unreported)"
    assert units.time_in_words(totals) == "10s wall, ≥20.0s summed"


def test_wall_time_leaves_out_the_days_before_a_later_analysis():
    calls = price_calls(fair().analyse({}, start=86_400).read(), Prices())
    assert (add_up(calls).wall_seconds, add_up(calls).summed_seconds) == (90, 110)
    assert timeline(calls)[calls[-1].number] == (80, 90)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (units.dollars(None), "–"),
        (units.dollars(0.00001), "<$.0001"),
        (units.dollars(1234.5), "$1,234.50"),
        (units.short_count(999_999), "1.0M"),
        (units.duration(59.99), "1m00s"),
        (units.duration(3725), "1h02m"),
    ],
)
def test_units(text, expected):
    assert text == expected
