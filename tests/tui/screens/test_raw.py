"""The raw view, and taking text away."""

import json

import pytest

from tests.builders import fair, usage

PROMPT = "You are planner 1.\r\n\tRound 0.  \n"


async def test_copying_gives_the_stored_string_exactly(browse, copied):
    run = fair()
    proposal = run.proposals[0]
    proposal["raw_llm_response_text"] = response = '{"a":\x1b[31m\0 "\\u00e9 日本"}'
    async with browse(run, keys="enter 2") as screen:
        for keys in ("y p", "y r", "y b", "y i", "r m w y y", "y j"):
            await screen.press(keys)
        assert "Sent stored JSON" in screen.text
    assert copied[:5] == [
        PROMPT,
        response,
        f"{PROMPT}\n\n{response}",
        proposal["proposal_id"],
        PROMPT,
    ]
    assert json.loads(copied[5]) == proposal


async def test_half_an_emoji_is_copied_as_a_replacement_and_said_so(browse, copied):
    run = fair()
    run.proposals[0]["raw_llm_response_text"] = "cut \ud83d"
    async with browse(run, keys="enter 2 y r") as screen:
        assert "A broken character became" in screen.words
    assert copied == ["cut \ufffd"]


async def test_json_is_pretty_printed_only_on_request(browse):
    async with browse(fair(), keys="enter 2 r") as screen:
        assert r'"note": "caf\u00e9"' in screen.words
        await screen.press("m tab G")
        assert '   "note": "café"' in screen.text


@pytest.mark.parametrize("wrap", ["", "w"])
async def test_find_reaches_a_match_deep_in_one_huge_line(browse, wrap):
    run = fair()
    run.proposals[0]["raw_llm_prompt_text"] = "start " + "hay " * 500_000 + "NEEDLE " + "hay " * 99
    async with browse(run, keys=f"enter 2 r {wrap}") as screen:
        assert "start hay" in screen.text
        await screen.press("/ needle enter")
        assert "hay NEEDLE" in screen.words


async def test_an_analysis_with_several_exchanges_steps_through_them(browse):
    run = fair()
    run.analyses[0]["raw_llm_prompt_text"] = ["First stage.", "Second stage."]
    async with browse(run, keys="enter 5 r ]") as screen:
        assert "Second stage." in screen.text
        assert "Not recorded." in screen.text


async def test_saving_writes_the_stored_text_and_asks_before_replacing(browse, tmp_path):
    async with browse(fair(), keys="enter 2 r x ctrl+u out.txt enter") as screen:
        assert (tmp_path / "out.txt").read_bytes() == PROMPT.encode()
        await screen.press("tab x ctrl+u out.txt enter")
        await screen.press("enter")
        assert (tmp_path / "out.txt").read_bytes() == PROMPT.encode()
        await screen.press("x ctrl+u out.txt enter")
        await screen.press("y")
        assert "titles" in (tmp_path / "out.txt").read_text()


async def test_a_name_from_the_trace_cannot_steer_the_suggested_path(browse, tmp_path):
    run = fair()
    run.proposals = [run.proposals[0] | {"proposing_agent_id": "../../$(x)/y"}]
    async with browse(run, keys="enter 2 r x enter"):
        assert len(list(tmp_path.glob("*-prompt.txt"))) == 1


async def test_x_exports_the_task(browse, tmp_path):
    async with browse(run := fair(), keys="enter x b enter") as screen:
        assert "Exported 1 task" in screen.text
    assert (tmp_path / f"slowtui-{run.id[:8]}" / run.id / "plan.json").exists()


@pytest.mark.parametrize(("keys", "response"), [("G", "Second."), ("G k", "First.")])
async def test_two_analyst_calls_of_one_name_each_copy_their_own_response(
    browse, copied, keys, response
):
    run = fair()
    [analysis] = run.analyses
    del analysis["raw_llm_prompt_text"], analysis["raw_llm_response_text"]
    analysis["llm_calls"] = [
        usage(start, call="round", raw_llm_prompt_text="Go on.", raw_llm_response_text=text)
        for start, text in ((70, "First."), (80, "Second."))
    ]
    async with browse(run, task=run.id, place="calls", keys=f"{keys} y r"):
        assert copied == [response]


async def test_keys_typed_ahead_of_long_markdown_scroll_it_and_not_the_plain_text(browse):
    run = fair()
    run.proposals[0]["raw_llm_prompt_text"] = "".join(f"- **point** {n}\n" for n in range(2000))
    async with browse(run, keys="enter 2 r m m G") as screen:
        assert "• point 1999" in screen.text
        assert "formatting…" not in screen.text
