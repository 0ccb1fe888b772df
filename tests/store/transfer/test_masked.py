"""No export carries a credential out, whatever the format of the run or of the export."""

import json
import re

import pytest

from slowtui.store.transfer.export import BUNDLE, FILE_FORMS
from slowtui.tui.app import SlowTui
from tests.builders import fair, snapshot, write_json

KEY = "sk-ant-api03-LEAK" + "A1b2" * 10
URL = "https://me:LEAK_1@git.example/a.toml"
# The key stands where a title is cut short.
QUESTION = f"Why does my client say that there is no such thing as {KEY} at {URL}?"


def everything_in(folder):
    return b"".join(content or b"" for _, content in snapshot(folder).values()).decode()


def leaky():
    run = fair()
    run.prompt |= {"name": None, "initial_prompt": QUESTION}
    run.configuration["configuration"]["api_key"] = "LEAKsetting9"
    run.task |= {"base_files": [URL], "final_output": f"Error: {URL}", "calls": {KEY: 1}}
    run.proposals[0]["raw_llm_prompt_text"] += KEY
    run.plan["steps"][0]["title"] = f"Sign in with {KEY}"
    run.votes[0]["justification"] = "The server refused LEAKsetting9."
    run.analyses[0]["llm_calls"][0]["llm_used"] = {"api_key": "LEAK"}
    run.analyses[0]["content"][KEY] = {"password": "LEAK"}
    return run


@pytest.mark.parametrize("form", [BUNDLE, *FILE_FORMS])
def test_credentials_are_masked_everywhere_and_the_user_is_told_where(cli, source, tmp_path, form):
    path = source(run := leaky())
    said = cli("export", path, run.id, "-o", "out/it", "--format", form).err
    assert "LEAK" not in everything_in(tmp_path / "out") + said
    assert "Sign in with" in everything_in(tmp_path / "out")
    places = re.search("credentials masked in (.*)", said)[1].split(", ")
    assert {re.sub(r"\[\d\]", "", place) for place in places} == {
        *("prompt.initial_prompt", "configuration.configuration.api_key"),
        *("task.base_files", "task.final_output", "task.calls.***", "plan.steps.title"),
        *("proposals.raw_llm_prompt_text", "votes.justification"),
        *("analyses.llm_calls.llm_used.api_key", "analyses.content.***"),
        "analyses.content.***.password",
    }


def test_a_masked_bundle_opens_whole_and_its_source_is_untouched(cli, folder):
    before = snapshot(root := folder(run := leaky()))
    cli("export", root, run.id, "-o", "bundle")
    shown = cli("show", "bundle", run.id, "--json").json
    assert shown["task"]["base_files"] == ["https://me:***@git.example/a.toml"]
    assert shown["votes"][0]["justification"] == "The server refused ***."
    assert not [p for p in cli("check", "bundle", "--json").json if p["kind"] == "damage"]
    assert snapshot(root) == before


def test_a_credential_that_one_task_names_is_masked_in_the_others(cli, folder, tmp_path):
    first, last = fair("First"), fair("Last")
    first.task["error"], last.task["api_key"] = "LEAKsetting9 has expired", "LEAKsetting9"
    cli("export", folder(first, last), first.id, last.id, "-o", "bundle")
    assert "LEAK" not in everything_in(tmp_path / "bundle")


def test_a_bundle_with_nothing_to_mask_is_its_source_again(cli, folder):
    run = fair(label="Basic council")
    run.votes[0]["llm_used"]["api_key"] = "***"
    run.task |= {"note": "Say which token = which owner.", "key": run.task["prompt_key"]}
    assert "masked" not in cli("export", root := folder(run), run.id, "-o", "bundle").err
    assert "1 unchanged" in cli("copy", "bundle", root).err


def llm_council(question, text):
    ranking = {"model": "a/x", "ranking": f"{text}\nFINAL RANKING:\n1. Response A"}
    reply = {
        "role": "assistant",
        "stage1": [{"model": "a/x", "response": text}],
        "stage2": [ranking | {"parsed_ranking": ["Response A"]}],
        "stage3": {"model": "a/chair", "response": text},
    }
    messages = [{"role": "user", "content": question}, reply]
    return {"id": "c", "created_at": "2026-01-15T09:00:00", "title": "", "messages": messages}


def mallm(question, text):
    message = {"message_id": 0, "turn": 1, "agent_id": "a", "persona": "Sailor", "message": text}
    result = {"votes": [0], "most_voted": 0, "final_answer": text, "agreed": True}
    voting = {"type": "simple_voting", "answers": [text], "alterations": {"anonymous": result}}
    return [
        {
            "dataset": text,
            "exampleId": "e",
            "instruction": "Answer.",
            "coordinatorId": "c0ffee",
            "personas": [{"agentId": "a", "model": "a/x", "persona": "Sailor"}],
            "paradigm": "memory",
            "input": [question],
            "finalAnswer": text,
            "votesEachTurn": {"1": voting},
            "globalMemory": [message | {"solution": text}],
        }
    ]


def debate(question, text):
    chat = [{"role": "user", "content": question}, {"role": "assistant", "content": text}]
    return {question: [[chat, chat], text]}


@pytest.mark.parametrize("write", [llm_council, mallm, debate])
def test_a_report_of_another_format_differs_only_by_its_masks(cli, tmp_path, write):
    def report(folder, question, text):
        write_json(tmp_path / folder / "runs.json", write(question, text))
        [task] = cli("ls", folder, "--json").json
        said = cli("export", folder, task["task_id"], "-o", f"{folder}.md").err
        text = (tmp_path / f"{folder}.md").read_text()
        return re.sub(r"\b[0-9a-f]{8}\b[0-9a-f-]*", "ID", text), said

    masked, said = report("leaky", QUESTION, f"Use {KEY} now.")
    clean_question = QUESTION.replace(KEY, "***").replace("LEAK_1", "***")
    clean, nothing = report("clean", clean_question, "Use *** now.")
    assert masked == clean
    assert "credentials masked in prompt, task." in said
    assert "LEAK" not in said
    assert "masked" not in nothing


@pytest.mark.parametrize("name", ["it.html", "it.md", "it.csv", "it.json"])
def test_a_saved_comparison_is_masked_too(cli, folder, tmp_path, name):
    root = folder(fair(label=f"at {URL}"), fair(label="local"))
    said = cli("compare", root, "--metric", "cost", "-o", f"out/{name}").err
    assert "credentials masked in" in said
    assert "git.example" in everything_in(tmp_path / "out")
    assert "LEAK" not in everything_in(tmp_path / "out")


@pytest.mark.parametrize("secret", [KEY, URL, 'password="LEAK is my name"'])
@pytest.mark.parametrize("before_the_cut", [10, 16, 18, 22])
def test_a_title_or_label_that_is_cut_leaves_no_part_of_a_credential(
    cli, folder, tmp_path, secret, before_the_cut
):
    run = fair(label=f"{'y' * (299 - before_the_cut)} {secret} and so on")
    run.prompt |= {"name": None, "initial_prompt": f"{'x' * (79 - before_the_cut)} {secret} now"}
    cli("compare", folder(run), "--metric", "cost", "-o", "out/it.html")
    assert "xxx" in everything_in(tmp_path / "out")
    assert "LEAK" not in everything_in(tmp_path / "out")


@pytest.mark.parametrize("key", ["b", "h", "m", "g"])
async def test_x_in_the_browser_masks_and_says_so(browse, tmp_path, monkeypatch, key):
    paged = []
    monkeypatch.setattr(SlowTui, "open_pager", lambda app, text: paged.append(text))
    async with browse(leaky(), keys=f"enter x {key} ctrl+u out/it enter") as screen:
        assert "Exported, with 1 notice" in screen.words
        await screen.press("o")
    assert paged[0].endswith("analyses[0].llm_calls[0].llm_used.api_key")
    assert "LEAK" not in everything_in(tmp_path / "out")


async def test_x_in_the_raw_view_masks_a_text_or_a_record(browse, tmp_path):
    run = leaky()
    run.proposals[0]["raw_llm_prompt_text"] = "You are a planner.\nUse LEAKsetting9.\n"
    async with browse(run, keys="enter 2 r x ctrl+u prompt.txt enter") as screen:
        assert "Credentials masked in line 2." in screen.words
        await screen.press("v x ctrl+u record.json enter")
        assert "Credentials masked in raw_llm_prompt_text." in screen.words
    masked = "You are a planner.\nUse ***.\n"
    assert (tmp_path / "prompt.txt").read_text() == masked
    record = json.loads((tmp_path / "record.json").read_text())
    assert record == run.proposals[0] | {"raw_llm_prompt_text": masked}


async def test_a_blind_export_does_not_say_where_it_masked(browse, tmp_path):
    async with browse(leaky(), keys="b enter x m ctrl+u out/it.md enter") as screen:
        assert "Exported 1 task to out/it.md. Credentials were masked." in screen.words
    assert "LEAK" not in everything_in(tmp_path / "out")
