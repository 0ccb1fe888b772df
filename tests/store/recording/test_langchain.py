"""Recording from the real LangChain packages and SDKs, which talk to a scripted local server."""

import json
import os
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from pydantic import BaseModel

from slowtui.store import Recorder, RefusedError, call_info, parse_proposal
from tests.builders import O3

NOON = datetime(2026, 12, 1, 12, tzinfo=UTC)
PLAN = {"steps": [{"step_id": "S1", "title": "Shop", "description": "Bread.", "dependencies": []}]}
TEXT = json.dumps(PLAN)
COUNTS = ("reasoning_tokens", "cached_input_tokens", "cache_write_tokens", "cost_usd")


class Plan(BaseModel):
    steps: list[dict]


@pytest.fixture
def replies(monkeypatch):
    """What the server is to answer, in order. LangChain finds it through the environment."""
    waiting = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            reply = waiting.pop(0)
            if isinstance(reply, list):  # the chunks of a stream
                kind = "text/event-stream"
                body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in reply)
            else:
                kind, body = "application/json", json.dumps(reply)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

    for name in list(os.environ):
        if re.search("^(LANGSMITH|LANGCHAIN|OPENAI|ANTHROPIC)_|_PROXY$", name.upper()):
            monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setenv(f"{vendor}_API_KEY", "unused")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield waiting
        server.shutdown()


def from_openai(text, tier):
    """A reasoning model's reply, in the Responses API."""
    said = [{"type": "output_text", "text": text, "annotations": []}]
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": "gpt-5",
        "status": "completed",
        "service_tier": tier,
        "output": [
            {
                "type": "reasoning",
                "id": "rs_1",
                "summary": [{"type": "summary_text", "text": "Hm."}],
            },
            {"type": "message", "id": "m_1", "role": "assistant", "content": said},
        ],
        "usage": {
            "input_tokens": 100_000,
            "output_tokens": 5000,
            "total_tokens": 105_000,
            "input_tokens_details": {"cached_tokens": 80_000},
            "output_tokens_details": {"reasoning_tokens": 4000},
        },
    }


def chat_completion(tier, **fields):
    """The same reply, in the Chat Completions API."""
    message = {"role": "assistant", "content": TEXT}
    return {
        "id": "chat_1",
        "created": 0,
        "model": "gpt-5",
        "service_tier": tier,
        "choices": [{"index": 0, "finish_reason": "stop", "message": message, "delta": message}],
        "usage": {
            "prompt_tokens": 100_000,
            "completion_tokens": 5000,
            "total_tokens": 105_000,
            "prompt_tokens_details": {"cached_tokens": 80_000},
            "completion_tokens_details": {"reasoning_tokens": 4000},
        },
    } | fields


def from_anthropic(*blocks, **served):
    by_lifetime = {"ephemeral_5m_input_tokens": 40_000, "ephemeral_1h_input_tokens": 60_000}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "stop_reason": "end_turn",
        "content": blocks,
        "usage": {
            "input_tokens": 1000,
            "output_tokens": 2000,
            "cache_creation_input_tokens": 100_000,
            "cache_creation": by_lifetime,
            **served,
        },
    }


def chat_model(**llm):
    from langchain.chat_models import init_chat_model  # slow to import

    return init_chat_model(**llm)


@pytest.fixture
def recorded(cli, source):
    """Records one proposal, and returns the counts that `slowtui usage` gives for it."""

    def record(llm, answer, usage):
        target = source()
        with Recorder(target).start_task("Plan.", {}) as task:
            task.add_proposal("p_1", llm, 0, answer, call=call_info(usage, NOON, NOON))
        [call] = cli("usage", target, "--json").json
        return pytest.approx([call[name] for name in COUNTS])

    return record


def test_the_documented_recipe(cli, replies, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replies += [from_openai(text, "flex") for text in (TEXT, TEXT, "It feeds everyone.")]
    page = (Path(__file__).parents[3] / "docs/recording.md").read_text("utf-8")
    page = page.partition("## LangChain")[2]
    program = {"__name__": "recipe"}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], program)
    assert isinstance(program["message"].content, list)

    shown = cli("show", "runs", program["task"].task_id, "--json").json
    assert [p["raw_llm_response_text"] for p in shown["proposals"]] == [TEXT, TEXT]
    assert [p["proposal_content"]["steps"][0]["title"] for p in shown["proposals"]] == ["Shop"] * 2
    assert shown["votes"][0]["justification"] == "It feeds everyone."
    assert cli("check", "runs", "--json").json == []
    # The server was a local one, so OpenAI's price does not apply.
    calls = cli("usage", "runs", "--json").json
    assert [[call[name] for name in COUNTS] for call in calls] == [[4000, 80_000, 0, None]] * 3


@pytest.mark.parametrize(
    ("tier", "dollars"), [("default", 0.085), ("flex", 0.0425), ("priority", 0.17)]
)
def test_openais_counts_and_price_survive_every_tier(recorded, replies, tier, dollars):
    llm = {"model": "openai:gpt-5", "reasoning": {"effort": "low"}}
    replies.append(from_openai(TEXT, tier))
    message = chat_model(**llm).invoke("Plan.")
    assert recorded(llm, message.content, message.usage_metadata) == [4000, 80_000, 0, dollars]


def test_a_priority_request_that_was_served_as_default_is_billed_so(recorded, replies):
    llm = {"model": "openai:gpt-5", "reasoning": {"effort": "low"}, "service_tier": "priority"}
    replies.append(from_openai(TEXT, "default"))
    message = chat_model(**llm).invoke("Plan.")
    assert recorded(llm, message, message) == [4000, 80_000, 0, 0.085]


@pytest.mark.filterwarnings("ignore:The model .* is deprecated")
def test_anthropics_thinking_and_cache_writes(recorded, replies):
    llm = {"model": "anthropic:claude-sonnet-4-5", "max_tokens": 4000}
    thinking = {"type": "thinking", "thinking": "{Bread first.}", "signature": "s"}
    replies.append(from_anthropic(thinking, {"type": "text", "text": f"```json\n{TEXT}\n```"}))
    message = chat_model(**llm).invoke("Plan.")
    # 1,000 at $3 + 40,000 at $3.75 + 60,000 at $6 + 2,000 at $15, a million.
    assert recorded(llm, message, message) == [0, 0, 100_000, 0.543]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_what_openais_sdk_returns(recorded, replies, api):
    from openai import OpenAI

    if api == "chat":
        replies.append(chat_completion("flex"))
        response = OpenAI().chat.completions.create(model="gpt-5", messages=[])
    else:
        replies.append(from_openai(TEXT, "flex"))
        response = OpenAI().responses.create(model="gpt-5", input="Plan.")
    assert recorded("openai:gpt-5", TEXT, response) == [4000, 80_000, 0, 0.0425]
    whole = call_info(response, NOON, NOON)
    assert call_info(response.model_dump(), NOON, NOON) == whole
    for usage in (response.usage, response.usage.model_dump()):
        assert call_info(usage, NOON, NOON) | {"service_tier": "flex"} == whole


@pytest.mark.filterwarnings("ignore:The model .* is deprecated")
def test_anthropics_sdk_and_langchain_give_the_same_counts(replies):
    from anthropic import Anthropic

    served = {"cache_read_input_tokens": 500, "output_tokens_details": {"thinking_tokens": 70}}
    replies += [from_anthropic({"type": "text", "text": TEXT}, **served)] * 2
    response = Anthropic().messages.create(model="claude-sonnet-4-5", max_tokens=9, messages=[])
    message = chat_model(model="anthropic:claude-sonnet-4-5", max_tokens=9).invoke("Plan.")
    for given in (response, response.usage, message, message.response_metadata):
        counts = list(call_info(given, NOON).values())[:7]
        assert counts == [101_500, 2000, 103_500, 70, 500, 100_000, 60_000]


@pytest.mark.filterwarnings("ignore:The model .* is deprecated")
@pytest.mark.parametrize(
    ("served", "tier"),
    [
        ({"service_tier": "standard", "speed": "fast"}, "fast"),
        ({"service_tier": "standard", "speed": "standard"}, "standard"),
        ({"service_tier": "batch"}, "batch"),
        ({"service_tier": "priority", "speed": "standard"}, "priority"),
        ({"service_tier": "standard"}, None),
    ],
)
def test_the_speed_and_tier_that_served_an_anthropic_call(replies, served, tier):
    replies.append(from_anthropic({"type": "text", "text": TEXT}, **served))
    message = chat_model(model="anthropic:claude-sonnet-4-5", max_tokens=9).invoke("Plan.")
    assert call_info(message, NOON).get("service_tier") == tier


@pytest.mark.parametrize("first", ["flex", "auto"])
def test_a_stream_that_ends_twice_has_one_tier(recorded, replies, first):
    replies.append([chat_completion(first, usage=None), chat_completion("flex")])
    llm = {"model": "openai:gpt-5", "use_responses_api": False}
    start, *rest = chat_model(**llm).stream("Plan.")
    message = sum(rest, start)
    assert call_info(message, NOON)["service_tier"] == "flex"
    assert recorded(llm, TEXT, message) == [4000, 80_000, 0, 0.0425]


def test_a_doubled_tier_that_was_stored_has_its_price(cli, tmp_path):
    call = call_info(chat_completion("flex"), NOON, NOON) | {"service_tier": "flexflex"}
    with Recorder(tmp_path / "runs").start_task("Plan.", {}) as task:
        task.add_proposal("p_1", "openai:gpt-5", 0, TEXT, call=call)
    assert cli("usage", "runs", "--json").json[0]["cost_usd"] == pytest.approx(0.0425)


@pytest.mark.parametrize(
    "usage", [{"inputTokens": 120}, {"usage": {"promptTokenCount": 9}}, {"input_tokens": "many"}]
)
def test_usage_that_is_not_understood_is_refused(usage):
    with pytest.raises(RefusedError, match="token"):
        call_info(usage, NOON)


def test_a_count_that_is_absent_is_not_zero(recorded):
    assert call_info({"prompt_tokens": 120}, NOON)["output_tokens"] is None
    assert recorded("openai:gpt-5", TEXT, {"prompt_tokens": 120}) == [0, 0, 0, None]


@pytest.mark.parametrize(
    ("details", "written", "for_an_hour"),
    [
        ({"cache_creation": 70}, 70, None),
        ({"cache_creation": 0, "ephemeral_5m_input_tokens": 70}, 70, None),
        ({"cache_creation": 70, "ephemeral_1h_input_tokens": 70}, 70, 70),
        ({"cache_creation": None, "ephemeral_1h_input_tokens": None}, 0, None),
        ({"flex": 100, "flex_cache_creation": 70}, 70, None),
    ],
)
def test_cache_writes_are_counted_once_in_every_spelling(details, written, for_an_hour):
    info = call_info({"input_tokens": 100, "input_token_details": details}, NOON)
    assert (info["cache_write_tokens"], info.get("cache_write_1h_tokens")) == (written, for_an_hour)


def test_a_structured_answer_without_its_message_has_no_usage():
    with pytest.raises(RefusedError, match="include_raw=True"):
        call_info(Plan(**PLAN), NOON)


def test_an_analysis_may_be_a_pydantic_object(tmp_path):
    task = Recorder(tmp_path / "runs").start_task("Plan.", {})
    assert task.add_analysis(O3, Plan(**PLAN)).stored["content"] == PLAN


def test_text_blocks_are_joined():
    blocks = [{"type": "reasoning", "text": "Hm."}, TEXT[:9], {"type": "text", "text": TEXT[9:]}]
    assert parse_proposal(blocks).content["steps"][0]["title"] == "Shop"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [([{"type": "reasoning"}], "it has no text"), (PLAN["steps"], ""), (None, ""), ("```", "JSON")],
)
def test_an_answer_with_no_plan_in_it_is_refused(answer, reason):
    with pytest.raises(RefusedError, match=f"not a proposal: .*{reason}"):
        parse_proposal(answer)
