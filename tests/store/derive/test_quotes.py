"""Earlier proposals are found in a prompt however its writer set them out."""

import json
import re

import pytest

from slowtui.store.backends.source import Source
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.derive.prompts.quotes import PromptQuotes, find_quoted, quoted_for
from slowtui.store.sources.store import Store
from slowtui.tui.kit.text import line
from slowtui.tui.render.exchanges import absences
from tests.builders import fair

BEFORE, AFTER = "Plan it: Village fair.\nRead these.\n\n", "\n\nNow improve on them."


def content(proposal, **options):
    return json.dumps(proposal["proposal_content"], **options)


def listing(proposal):
    steps = enumerate(proposal["proposal_content"]["steps"], 1)
    return "\n".join(f"{n}. {step['title']}: {step['description']}" for n, step in steps)


LAYOUTS = {
    "an element": lambda p: f"<plan ref='{p['proposal_id']}'>\n{content(p)}\n</plan>",
    "a heading and a fence": lambda p: f"### {p['proposal_id']}\n```json\n{content(p)}\n```",
    "bare JSON": lambda p: content(p, indent=2),
    "sorted keys": lambda p: content(p, sort_keys=True),
    "a record": lambda p: json.dumps({"id": p["proposal_id"], "plan": p["proposal_content"]}),
    "a list with its id": lambda p: f"Proposal {p['proposal_id']}:\n{listing(p)}",
    "the raw response": lambda p: p["raw_llm_response_text"],
}


def quoted_in(write, *, reader=-1):
    """The last proposal could see the four of rounds 0 and 1."""
    stored = fair()
    prompt = stored.proposals[reader]["raw_llm_prompt_text"] = write(stored.proposals[:4])
    run = stored.read()
    return prompt, find_quoted(RunExchange(run, run.proposals[reader]))


def names(proposals):
    return [proposal.name for proposal in proposals]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_proposal_is_found_from_its_first_character_to_its_last(layout):
    prompt, quoted = quoted_in(lambda ps: BEFORE + "\n\n".join(map(layout, ps[::-1])) + AFTER)
    stored = fair().proposals[3::-1]
    assert [quote.proposal.id for quote in quoted.quotes] == [p["proposal_id"] for p in stored]
    assert [prompt[quote.start : quote.end] for quote in quoted.quotes] == list(map(layout, stored))
    assert not quoted.missing


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), listing], ids=[*LAYOUTS, "a list"])
def test_one_that_is_left_out_is_named_though_the_others_share_its_steps(layout):
    _, quoted = quoted_in(lambda ps: "\n\n".join(map(layout, [ps[0], ps[2], ps[3]])))
    assert names(quoted.missing) == ["agent 2, round 0"]


def test_instructions_in_the_same_json_are_no_part_of_a_proposal():
    def write(ps):
        return json.dumps({"plan": ps[0]["proposal_content"], "task": "Improve on it"})

    prompt, quoted = quoted_in(write)
    [quote] = quoted.quotes
    assert prompt[quote.end :] == ', "task": "Improve on it"}'


def test_a_sentence_that_has_the_id_is_no_part_of_a_proposal():
    prompt, quoted = quoted_in(
        lambda ps: f"{ps[0]['proposal_id']} is weak. Fix it.\n{content(ps[0])}"
    )
    assert prompt[: quoted.quotes[0].start].endswith("Fix it.\n")


def test_a_shortened_or_reworded_proposal_says_so():
    def write(ps):
        cut = listing(ps[0]).split("\n")[0]
        return f'{ps[0]["proposal_id"]}\n{cut}\n<p id="{ps[1]["proposal_id"]}">In brief.</p>'

    _, quoted = quoted_in(write)
    assert [quote.name for quote in quoted.quotes] == [
        "agent 1, round 0 (in part)",
        "agent 2, round 0 (by its id)",
    ]
    assert names(quoted.only_named) == ["agent 2, round 0"]
    assert names(quoted.missing) == ["agent 1, round 1", "agent 2, round 1"]


def test_of_two_proposals_with_the_same_steps_the_id_tells_which_is_there():
    stored = fair()
    shown = stored.proposal(1, 2)
    stored.votes[0]["raw_llm_prompt_text"] = f"{shown['proposal_id']}\n{listing(shown)}"
    run = stored.read()
    quoted = find_quoted(RunExchange(run, run.votes[0]))
    assert [quote.name for quote in quoted.quotes] == ["agent 1, round 2"]
    assert names(quoted.missing) == ["agent 2, round 2"]


def test_nothing_is_missing_from_a_prompt_that_was_not_recorded():
    assert quoted_in(lambda ps: None)[1] == PromptQuotes()


def test_a_proposal_that_begins_as_the_one_before_ends_is_found_whole():
    shared = "SELECT count(*) FROM guests"
    stored = fair()
    first, second = (p["proposal_content"]["steps"] for p in stored.proposals[:2])
    first[-1]["description"] += f"\n{shared}"
    second[0]["description"] = f"Count who will come.\n{shared}"
    second[0]["title"] = "Count the guests"
    stored.proposals[2]["raw_llm_prompt_text"] = "\n".join(map(content, stored.proposals[:2]))
    run = stored.read()
    quotes = find_quoted(RunExchange(run, run.proposals[2])).quotes
    assert [quote.name for quote in quotes] == ["agent 1, round 0", "agent 2, round 0"]


def reply(agent, round_):
    """One long line, which shares nothing with any other reply."""
    return " ".join(f"Agent {agent} in round {round_} weighs point {n}." for n in range(12))


def lacks(tmp_path, shown, round_=1, reply=reply):
    """What is said of agent 3's prompt, in a debate whose program shows it `shown[round]`."""
    chats = [[{"role": "user", "content": "What is 6 times 7?"}] for _ in range(3)]
    for agent, chat in enumerate(chats, 1):
        for number in range(3):
            if number:
                chat.append({"role": "user", "content": "\n\n".join(shown.get(number, ["Go on."]))})
            chat.append({"role": "assistant", "content": reply(agent, number)})
    (path := tmp_path / "debate.json").write_text(json.dumps({"6 times 7?": [chats, "#### 42"]}))
    store = Store([Source.at(path)])
    run = store.examine(store.find_task(store.tasks()[0]["task_id"])).run
    [reader] = [p for p in run.proposals if p.name == f"agent 3, round {round_}"]
    pairs = absences(quoted_for(run, reader))
    return {name: line(value).plain for (name, _), value in pairs if value}


def test_a_prompt_with_all_that_was_available_gets_no_remark(tmp_path):
    assert lacks(tmp_path, {1: [reply(1, 0), reply(2, 0)]}) == {}


def test_a_later_agent_that_was_shown_this_rounds_replies(tmp_path):
    assert lacks(tmp_path, {1: [reply(1, 1), reply(2, 1)]}) == {
        "not found": "agent 1, round 0 · agent 2, round 0",
        "instead": "from this same round: agent 1, round 1 · agent 2, round 1",
    }


def test_an_agent_that_was_shown_an_older_round_again(tmp_path):
    assert lacks(tmp_path, {1: [reply(1, 0), reply(2, 0)], 2: [reply(1, 0), reply(2, 1)]}, 2) == {
        "not found": "agent 1, round 1",
        "instead": "from an older round: agent 1, round 0",
    }


def test_a_chats_earlier_turns_stand_in_for_nothing(tmp_path):
    assert lacks(tmp_path, {1: [reply(2, 0)], 2: [reply(2, 1)]}, 2) == {
        "not found": "agent 1, round 1",
        "instead": "no other proposal was recognised",
    }


@pytest.mark.parametrize("part", [slice(230), slice(-230, None)], ids=["its start", "its end"])
def test_a_reply_that_was_cut_within_a_line_is_there_in_part(tmp_path, part):
    [(name, said)] = lacks(tmp_path, {1: [reply(1, 0)[part], reply(2, 0)]}).items()
    share = int(re.fullmatch(r"agent 1, round 0 \(about (\d+)%\)", said)[1])
    assert name == "only part"
    assert abs(share - 100 * 230 / len(reply(1, 0))) < 10


def test_a_reply_that_gathers_the_quoted_lines_is_not_taken_for_the_quotes(tmp_path):
    def gathering(agent, round_):
        return (
            f"{reply(1, 0)}\n{reply(2, 0)}" if (agent, round_) == (1, 1) else reply(agent, round_)
        )

    shown = {1: [f"One agent: {reply(1, 0)}", f"Another: {reply(2, 0)}"]}
    assert lacks(tmp_path, shown, reply=gathering) == {}
