"""Who bills a call and at what rate: against worked figures, and against genai-prices itself."""

import re
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import product
from pathlib import Path

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from genai_prices.types import ClauseEquals, ConditionalPrice, ModelInfo, ModelPrice

from slowtui.store import StoreError
from slowtui.store.derive.usage import price_calls
from slowtui.store.formats.llms import read_llm
from slowtui.store.model.call import Tokens
from slowtui.store.pricing.list_prices import ListPrices
from slowtui.store.pricing.prices import ModelName, Prices, load_prices
from slowtui.store.pricing.rates import billed_tokens
from tests.builders import SONNET, Run, usage

NOON = "2026-12-01T12:00Z"
BEDROCK_SONNET = "anthropic.claude-sonnet-4-5-20250929-v1:0"
LOCAL_URL = "http://localhost:8000/v1"


def run_of(*calls):
    """Each call is a model and what differs from 100,000 tokens in and 10,000 out, at NOON."""
    run = Run()
    for agent, (llm, info) in enumerate(calls, 1):
        info = {"input": 100_000, "output": 10_000, "started_at": NOON, "finished_at": NOON} | info
        run.propose(agent, 0, "Pick a date")
        run.proposals[-1] |= {"llm_used": llm, "llm_call_info": usage(**info)}
    return run


def cost(llm, prices=None, **info):
    found = price_calls(run_of((llm, info)).read(), prices or Prices())[0].cost
    return None if found is None else round(found, 9)


def openai(model="gpt-5", **settings):
    return {"provider": "openai", "model": model, **settings}


@pytest.fixture
def own(tmp_path):
    def load(text):
        (tmp_path / "prices.toml").write_text(text)
        return load_prices(tmp_path / "prices.toml")

    return load


@pytest.mark.parametrize(
    ("llm", "dollars"),
    [
        ("openai:gpt-5", 0.225),
        ("OpenAI/GPT-5", 0.225),
        ({"model": "openai:gpt-5"}, 0.225),
        (openai("openai:gpt-5"), 0.225),
        (openai(base_url=None), 0.225),
        (openai(base_url=""), 0.225),
        ({"model_provider": "openai", "model_name": "gpt-5"}, 0.225),
        ({"provider": "ChatOpenAI", "model": None, "model_name": "gpt-5"}, 0.225),
        (openai("ft:gpt-4o-mini-2024-07-18:acme::abc"), 0.042),
        ("groq:openai/gpt-oss-120b", 0.021),
        ("mistralai:mistral-large-latest", 0.26),
        ("xai:grok-4", 0.45),
        ("together:together/Tev1-4B-experimental", 0.0042),
        ("perplexity:sonar-pro", 0.464),
        ("openrouter:deepseek/deepseek-r1:free", 0),
        ("litellm:anthropic/claude-sonnet-4-5", 0.45),
        ("litellm:gpt-5", 0.225),
        ("google_genai:models/gemini-2.5-flash", 0.055),
        ({"provider": "google", "model": "google_genai:gemini-2.5-flash"}, 0.055),
        ("google_anthropic_vertex:claude-sonnet-4-5@20250929", 0.45),
        ("azure_openai:phi-4", 0.0175),
        ("azure_ai:gpt-4o", 0.35),
        ({"provider": "azure_openai", "azure_deployment": "gpt-35-turbo"}, 0.065),
        (f"bedrock_converse:global.{BEDROCK_SONNET}", 0.45),
        (f"anthropic_bedrock:us.{BEDROCK_SONNET}", 0.495),
        (f"bedrock:arn:aws:bedrock:us-east-1::foundation-model/{BEDROCK_SONNET}", 0.495),
        ({"model_provider": "bedrock", "provider": "anthropic", "model_id": BEDROCK_SONNET}, 0.495),
        ("bedrock_mantle_openai:openai.gpt-5.5", 0.88),
    ],
)
def test_a_model_is_priced_however_langchain_users_name_it(llm, dollars):
    assert cost(llm) == dollars


@pytest.mark.parametrize(
    ("model", "url", "dollars"),
    [
        ("gpt-5", "https://api.openai.com/v1", 0.225),
        ("gpt-5", " HTTPS://API.OpenAI.com:443/v1/ ", 0.225),
        ("gpt-5", "api.openai.com", 0.225),
        ("openai/gpt-oss-120b", "https://api.groq.com/openai/v1", 0.021),
        ("anthropic/claude-sonnet-4.5", "https://openrouter.ai/api/v1", 0.45),
        ("gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai/", 0.055),
        ("phi-4", "https://lab.openai.azure.com/openai/v1", 0.0175),
        ("openai.gpt-5.5", "https://bedrock-mantle.us-east-1.api.aws/openai/v1", 0.88),
    ],
)
def test_a_model_behind_a_vendors_url_has_that_vendors_price(model, url, dollars):
    assert cost(openai(model, base_url=url)) == dollars
    assert cost({"model": model, "base_url": url}) == dollars


@pytest.mark.parametrize(
    "llm",
    [
        openai(base_url=LOCAL_URL),
        openai(base_url="localhost:8000"),
        openai(base_url="http://[::1]:8000/v1"),
        openai(base_url="http://[broken"),
        openai(base_url="***"),
        openai(base_url={"host": "gpu"}),
        openai(base_url="https://llm.example.org/https://api.openai.com"),
        openai(base_url="https://api.openai.com.example.org/v1"),
        openai(base_url="https://api.openai.com@llm.example.org/v1"),
        openai(openai_api_base=LOCAL_URL),
        openai(base_url=None, settings={"base_url": LOCAL_URL}),
        {"provider": "litellm", "model": "openai/gpt-5", "api_base": LOCAL_URL},
        {"provider": "openai_compatible", "model": "gpt-5"},
        {"provider": "ollama", "model": "openai:gpt-5"},
        "litellm:ollama/gpt-5",
        "gpt-5",
    ],
)
def test_a_local_or_unknown_server_is_never_billed_as_openai(llm):
    assert cost(llm) is None


@pytest.mark.parametrize(
    ("name", "provider", "model"),
    [
        ("gemma3:27b", None, "gemma3:27b"),
        ("ollama:gemma3:27b", "ollama", "gemma3:27b"),
        ("ollama/gemma3:27b", "ollama", "gemma3:27b"),
        (BEDROCK_SONNET, None, BEDROCK_SONNET),
        ({"provider": "ollama", "model": "deepseek:7b"}, "ollama", "deepseek:7b"),
    ],
)
def test_a_colon_in_a_models_own_name_stays(name, provider, model):
    assert (read_llm(name).provider, read_llm(name).model) == (provider, model)


def test_the_address_that_is_cached_holds_no_secret():
    llm = read_llm(openai(base_url="https://me:hunter2@llm.example:8443/v1?key=hunter2"))
    assert llm.base_url == "llm.example:8443/v1"


def test_a_call_is_priced_on_the_tier_that_served_it():
    assert cost(openai(service_tier="auto")) == 0.225
    assert cost(openai(service_tier="flex")) == 0.1125
    assert cost(openai(model_kwargs={"service_tier": "priority"})) == 0.45
    assert cost(openai(service_tier="priority"), service_tier="default") == 0.225
    assert cost(openai(), service_tier="flex") == 0.1125


def test_anthropics_fast_mode_is_dearer():
    opus = {"model": "anthropic:claude-opus-4-8", "service_tier": "auto"}
    assert cost(opus | {"speed": "fast"}) > cost(opus | {"speed": "standard"}) == cost(opus)


def test_a_tier_that_the_list_lacks_has_no_price():
    assert cost(openai(service_tier="scale")) is None
    assert cost({"model": f"bedrock:us.{BEDROCK_SONNET}", "service_tier": "flex"}) is None
    assert cost(openai(service_tier="flex"), started_at="2025-09-01T12:00Z") is None


def test_azure_takes_the_makers_price_on_the_standard_tier_alone():
    assert cost("azure_openai:gpt-5", service_tier="default") == 0.225
    assert cost("azure_openai:gpt-5", service_tier="priority") is None


def test_the_one_hour_cache_has_its_own_price_or_none():
    # 10,000 at $3 + 30,000 at $3.75 + 60,000 at $6 + 10,000 at $15, a million.
    writes = {"cache_write_tokens": 90_000, "cache_write_1h_tokens": 60_000}
    assert cost(SONNET, **writes) == 0.6525
    assert cost("openrouter:anthropic/claude-sonnet-4.5", **writes) is None
    assert cost(SONNET, cache_write_tokens=10, cache_write_1h_tokens=11) is None


def by_the_library(size, hour=0):
    """The same counts as we hold them, and as genai-prices does."""
    ours = Tokens(size, 900, size + 900, 400, 300, 200, hour)
    theirs = Usage(
        input_tokens=size,
        output_tokens=900,
        output_reasoning_tokens=400,
        cache_read_tokens=300,
        cache_write_tokens=200,
        cache_write_1h_tokens=hour,
    )
    return billed_tokens(ours), theirs


def test_every_listed_model_costs_what_the_library_says():
    when, priced = datetime.fromisoformat(NOON), 0
    ours, theirs = by_the_library(5000)
    for vendor in providers:
        for model in vendor.models:
            expected = float(
                model.calc_price(theirs, vendor, genai_request_timestamp=when).total_price
            )
            rate = ListPrices(vendor, model, None, free=False).rate(ours, when.timestamp())
            found = rate and rate.cost(ours)
            assert found == (pytest.approx(expected) if expected else None), model.id
            priced += found is not None
    assert priced > 1000


def around(*moments):
    return [datetime.fromisoformat(m) + timedelta(microseconds=d) for m in moments for d in (-1, 0)]


@pytest.mark.parametrize(
    ("provider", "model", "tiers", "hour"),
    [
        ("openai", "gpt-5.6-sol", [None, "flex", "priority", "fast"], 0),
        ("deepseek", "deepseek-chat", [None], 0),
        ("google", "gemini-2.5-pro", [None], 0),
        ("anthropic", "claude-sonnet-4-5", [None], 50),
    ],
)
def test_a_remembered_rate_follows_date_time_size_and_tier(provider, model, tiers, hour):
    days = ["2026-10-13", "2026-12-01"] + (["2025-06-01", "2026-08-21"] if tiers == [None] else [])
    hours = ["00:00", "00:30", "01:00", "04:00", "06:00", "10:00", "16:30"]
    moments = around(*(f"{day}T{time}Z" for day, time in product(days, hours)))
    sizes = [1000, 200_000, 200_001, 272_000, 272_001]
    prices, rates = Prices(), set()
    for when, size, tier in product(moments, sizes, tiers):
        ours, theirs = by_the_library(size, hour)
        expected = calc_price(
            theirs,
            model,
            provider_id=provider,
            genai_request_timestamp=when,
            price_context={"service_tier": tier} if tier else None,
        ).total_price
        found = prices.cost(ModelName(provider, model, None, tier), ours, when.timestamp())
        assert found == pytest.approx(float(expected)), (when, size, tier)
        rates.add(round(found, 9))
    assert len(rates) >= len(sizes)


def test_a_rate_is_worked_out_once_for_calls_that_share_it(monkeypatch):
    asked, get_prices = [], ModelInfo.get_prices
    monkeypatch.setattr(ModelInfo, "get_prices", lambda *a: asked.append(a) or get_prices(*a))
    start = datetime.fromisoformat(NOON).timestamp()
    for n in range(1000):
        tokens = billed_tokens(Tokens(1000 + n, n))
        assert Prices().cost(ModelName("openai", "gpt-4o-2024-11-20"), tokens, start + 600 * n)
    assert len(asked) <= 1


def test_a_new_kind_of_constraint_in_the_list_is_still_obeyed():
    @dataclass
    class Sundays:
        def active(self, moment):
            return moment.weekday() == 6

    prices = [
        ConditionalPrice(prices=ModelPrice(input_mtok=Decimal(2))),
        ConditionalPrice(Sundays(), prices=ModelPrice(input_mtok=Decimal(1))),
    ]
    listing = ListPrices(
        providers[0], ModelInfo("m", ClauseEquals("m"), prices=prices), None, False
    )
    weekend = [datetime(2026, 12, day, tzinfo=UTC).timestamp() for day in (5, 6)]
    assert [listing.rate(billed_tokens(Tokens(1, 0)), when).input for when in weekend] == [2, 1]


def test_the_list_is_not_imported_for_local_models_or_own_prices(folder, tmp_path):
    root = folder(
        run_of(("ollama:llama3", {}), (openai(base_url=LOCAL_URL), {}), ("openai:o3", {}))
    )
    program = (
        "import sys; from slowtui.store import query;"
        "print(query(sys.argv[1], 'SELECT sum(cost_usd) c FROM calls', prices=sys.argv[2]),"
        "'genai_prices' in sys.modules)"
    )
    prices = tmp_path / "prices.toml"
    prices.write_text(
        '"openai/o3" = {input = 10, output = 0}\n"localhost/gpt-5" = {input = 0, output = 0}'
    )
    out = subprocess.check_output([sys.executable, "-c", program, root, prices], text=True)
    assert out == "[{'c': 1.0}] False\n"


def test_the_documented_price_file(own):
    page = (Path(__file__).parents[3] / "docs/estimates.md").read_text("utf-8")
    prices = own(re.search(r"```toml\n(.*?)```", page, re.S)[1])
    assert cost({"model": "ollama:gemma3:27b", "base_url": "http://gpu:11434"}, prices) == 0
    assert cost(openai("gpt-oss-120b", base_url=LOCAL_URL), prices) == 0.007
    assert cost(openai("o3"), prices) == 0.224
    assert cost(openai("o3", base_url="https://api.openai.com/v1"), prices) == 0.224
    assert cost(openai("o3", service_tier="priority"), prices) == 0.224
    assert cost(openai("o3", service_tier="flex"), prices) == 0.112
    assert cost(openai("o3", base_url=LOCAL_URL), prices) is None


def test_own_prices_go_by_the_names_that_a_user_would_try(own):
    names = ["openai/qwen3", "Groq/llama-9", "azure/gpt-4o", "localhost/gpt-5"]
    prices = own("\n".join(f'"{name}" = {{input = 10, output = 0}}' for name in names))
    assert cost(openai("qwen3", base_url=LOCAL_URL), prices) == 1
    assert cost(openai("llama-9", base_url="https://api.groq.com/openai/v1"), prices) == 1
    assert cost("azure_openai:gpt-4o", prices) == 1
    assert cost(openai(base_url=LOCAL_URL), prices) == 1


def test_an_own_price_for_one_tier_leaves_the_others_to_the_list(own):
    prices = own('["openai/gpt-5".scale]\ninput = 0\noutput = 0\nper_call = 2')
    assert (cost(openai(service_tier="scale"), prices), cost(openai(), prices)) == (2, 0.225)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[o3]\ninput = 1", "should be a table named in quotes"),
        ('["a/b"]', "has no input price"),
        ('["a/b".flex]\ninput = 1', '["a/b".flex] has no output price'),
        ('["a/b"]\ninput = "1"', "input should be dollars a million tokens"),
        ('["a/b"]\nper_call = nan', "per_call should be dollars a call"),
        ('["a/b"]\ninput = 1\noutput = 1\n["a/b".default]', "is given twice"),
    ],
)
def test_a_mistake_in_a_price_file_is_named(own, text, complaint):
    with pytest.raises(StoreError, match=re.escape(complaint)):
        own(text)


def test_ones_own_price_changes_only_the_calls_to_that_server(cli, folder, tmp_path):
    writes = {"cache_write_tokens": 90_000, "cache_write_1h_tokens": 60_000}
    root = folder(
        run_of(
            (openai(base_url=LOCAL_URL), {}), (openai(), {"service_tier": "flex"}), (SONNET, writes)
        )
    )
    assert cli("ls", root, "--json").json[0]["cost_usd"] == pytest.approx(0.1125 + 0.6525)
    (tmp_path / "p.toml").write_text('["localhost/gpt-5"]\ninput = 10\noutput = 0')
    [row] = cli("ls", root, "--json", "--prices", tmp_path / "p.toml").json
    assert row["cost_usd"] == pytest.approx(1 + 0.1125 + 0.6525)
