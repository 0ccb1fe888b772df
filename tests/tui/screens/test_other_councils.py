"""The browser on tasks in free text: llm-council, MALLM and multi-agent debate."""

import json

import pytest

from tests.builders import fair
from tests.driver import drive
from tests.other_councils import (
    ANSWERS,
    NO,
    PANEL,
    SYNTHESIS,
    boxed,
    conversation,
    debate,
    discussion,
    question,
    reply,
    save,
    voted_discussion,
    voting,
)

FORMATS = {"llm-council": conversation(), "mallm": [voted_discussion()], "debate": debate()}


@pytest.fixture
def file(tmp_path):
    return lambda value: save(tmp_path / "data/results.json", value)


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize("name", FORMATS)
async def test_no_tab_speaks_of_plans_or_shows_an_unknown_as_zero(file, name, size):
    async with drive(file(FORMATS[name]), "enter", size) as screen:
        for tab in "1234":
            await screen.press(tab)
            assert "4 Answer" in screen.text
            for foreign in ("step", "plan", "$0", "None", "unknown model"):
                assert foreign not in screen.text, (tab, screen.text)


@pytest.mark.parametrize(
    ("name", "tabs"),
    [("mallm", "1 Task 2 Rounds 3 Votes 4 Answer"), ("debate", "1 Task 2 Rounds 4 Answer")],
)
async def test_a_tab_that_a_format_cannot_fill_is_not_offered(file, name, tabs):
    async with drive(file(FORMATS[name]), "enter 4 6") as screen:
        assert " ".join(screen.lines[1].split()) == tabs
        assert "6 does nothing here" in screen.words
        assert "Final answer" in screen.text


@pytest.mark.parametrize(("name", "hint"), [("mallm", "1-4 tabs"), ("debate", "1 2 4 tabs")])
async def test_the_footer_names_only_the_tabs_that_are_offered(file, name, hint):
    async with drive(file(FORMATS[name]), "enter") as screen:
        assert screen.lines[-1].strip().startswith(hint)


async def test_the_next_task_shows_the_chosen_tab_whenever_it_has_one(file, folder):
    sources = [folder(run := fair()), file(debate())]
    async with drive(sources, task=run.id, place="calls") as screen:
        assert "By stage" in screen.text
        await screen.press("J")
        assert "answer (derived) 18" in screen.words
        assert "Calls" not in screen.text
        await screen.press("K")
        assert "By stage" in screen.text


async def test_asking_for_a_tab_that_the_format_lacks_says_why(file, cli):
    [task] = cli("ls", path := file(debate()), "--json").json
    async with drive(path, task=task["task_id"], place="votes:raw") as screen:
        assert "Votes: not recorded by multi-agent debate." in screen.words
        assert "answer (derived) 18" in screen.words


async def test_columns_that_are_empty_give_way(file):
    async with drive(file(debate()), size=(160, 45)) as screen:
        head = next(line for line in screen.lines if "council" in line).split()
        assert {"answer", "correct"} <= set(head)
        assert not {"cost", "tokens", "created", "winner", "models"} & set(head)


async def test_the_grid_shows_who_changed_its_mind(file):
    async with drive(file(debate()), "enter 2 ]") as screen:
        assert [" ".join(line.split()) for line in screen.lines[3:9]] == [
            "agent round 0 round 1",
            "agent 1 9 ✗ ▸→18 ✓ !",  # these prompts do not quote the other agents
            "agent 2 18 ✓ 18 ✓ !",
            "agent 3 12 ✗ 12 ✗ !",
            "agreeing 1 of 3 2 of 3",
            "correct 1 of 3 2 of 3",
        ]
        assert "answer 18 · ✓ correct · changed from 9" in screen.words


@pytest.mark.parametrize("keys", ["", "m"])
async def test_the_place_of_an_answer_is_marked_whether_formatted_or_literal(file, keys):
    value = debate(["There are **18** eggs.\n\nAgent 2 agrees."])
    async with drive(file(value), f"enter 2 {keys}") as screen:
        assert "found in There are **⟦18⟧** eggs. Agent…" in screen.words
        reply = "There are **18** eggs." if keys else "There are 18 eggs."
        assert f"{reply} ◀ Agent 2 agrees." in screen.words


async def test_a_reply_with_no_answer_is_plain_to_see_and_is_counted(file):
    async with drive(file(debate(["I give up."], [boxed(18)])), "enter 2") as screen:
        assert "agent 1 ▸none ✗ agent 2 18 ✓" in screen.words
        assert "answer none found · ✗ incorrect" in screen.words
        assert "◀" not in screen.text
        await screen.press("4")
        assert "no answer in 1 of 2 replies" in screen.words


async def test_without_short_answers_the_grid_shows_how_each_text_begins(file):
    async with drive(file(conversation()), "enter 2", (100, 24)) as screen:
        assert "A acme/ash ▸ 7 words Boil vinegar in it, and rinse twice. 2.00" in screen.words
        assert "1.33 ★" in screen.words


async def test_a_proposal_is_a_document_until_it_is_asked_for_literally(file):
    async with drive(file(conversation()), "enter 2") as screen:
        assert "**" not in screen.text
        await screen.press("m")
        assert ANSWERS[0] in screen.text


async def test_rounds_are_diffed_word_by_word(file):
    async with drive(file(debate()), "enter 2 ] d") as screen:
        assert "boxed{[-9-]{+18+}}" in screen.words


async def test_two_members_answers_can_be_compared(file):
    async with drive(file(conversation()), "enter 2 space j d") as screen:
        assert "acme/ash, round 0 → acme/beech, round 0" in screen.words
        assert "overnight+}" in screen.words


async def test_the_raw_view_has_a_debates_exact_prompt(file):
    async with drive(file(debate()), "enter 2 ] r") as screen:
        assert "Here is what the other agents said." in screen.words


async def test_a_persona_is_shown_with_what_it_saw_and_who_won_each_vote(file):
    async with drive(file([voted_discussion()]), "enter 2 j ]", (160, 45)) as screen:
        assert "Available to it (not necessarily used)" in screen.words
        assert "round 0 Teacher" in screen.words
        assert "round 1 Biologist" in screen.words
        assert "won the vote tie Sailor" in screen.words


async def test_rankings_are_a_matrix_and_a_review_names_its_models(file):
    async with drive(file(conversation()), "enter 3") as screen:
        start = next(n for n, line in enumerate(screen.lines) if line.startswith(" voter"))
        assert screen.lines[start : start + 2] == [
            " voter            A    B    C★",
            "▌acme/ash         2    3    1",
        ]
        assert "Response C (zenith/cherry) is the most practical." in screen.words
        assert "won" not in screen.words
        await screen.press("enter")
        assert "── zenith/cherry, round 0" in screen.text


async def test_each_round_has_its_own_matrix(file):
    points = {"Biologist": {0: 3, 1: 7}, "Sailor": {1: 10}}
    approvals = dict(zip(PANEL, ([0, 1], [0, 1], [2]), strict=True))
    votes = {
        1: voting("approval_voting", approvals, None),
        2: voting("cumulative_voting", points, 1),
    }
    async with drive(file([discussion(votes=votes)]), "enter 3") as screen:
        assert "Biologist 3 7 ·" in screen.words
        assert f"▸round 1 Sailor won 17–3, by 14 points · {NO}" in screen.words
        await screen.press("[")
        assert "Round 0 · Tied 2–2–1" in screen.words
        assert "Biologist ● ● ·" in screen.words


async def test_a_debates_answer_is_called_derived(file):
    async with drive(file(debate([boxed(12)], [boxed(18)])), "enter 4") as screen:
        assert "answer (derived) 12 · ✗ incorrect · tied truth 18" in screen.words


async def test_the_chairmans_text_is_the_answer_and_has_no_truth(file):
    async with drive(file(conversation()), "enter") as screen:
        assert f"answer {SYNTHESIS} written by acme/chair" in screen.words
        await screen.press("4")
        assert "truth not recorded" in screen.words
        assert screen.words.count(SYNTHESIS) == 1


async def test_an_undecided_discussion_is_incorrect(file):
    async with drive(file([discussion(finalAnswer=None)]), "enter 4") as screen:
        assert "ended without a final answer. answer none · ✗ incorrect truth B) No" in screen.words


@pytest.mark.parametrize(
    ("name", "keys", "text"),
    [
        ("llm-council", "2", ANSWERS[0]),
        ("llm-council", "4", SYNTHESIS),
        ("mallm", "3", "Biologist chose Sailor"),
        ("debate", "2 ]", boxed(18)),
        ("debate", "4", "18"),
    ],
)
async def test_what_is_selected_is_copied_as_it_was_written(file, copied, name, keys, text):
    async with drive(file(FORMATS[name]), f"enter {keys} y y") as screen:
        await screen.until(lambda: copied)
        assert copied == [text]


async def test_a_search_leads_to_the_review_that_holds_the_phrase(file):
    async with drive(file(conversation(question(), reply(("CAB", "")))), "ctrl+f") as screen:
        await screen.press("cannot enter")
        await screen.until("I cannot choose")
        await screen.press("enter")
        assert "acme/beech" in screen.cursor


async def test_a_reply_arrives_in_the_open_task(file):
    async with drive(file(conversation(question())).parent, "enter 4") as screen:
        assert "4 Answer" in screen.lines[1]
        assert "unanswered" in screen.text
        file(conversation())
        await screen.until(SYNTHESIS)


async def test_a_file_that_is_being_rewritten_keeps_its_runs_and_then_gains_one(file):
    path = file([discussion()])
    longer = json.dumps([discussion(), discussion(name="cod", input=["Is a cod a fish?"])])
    async with drive(path) as screen:
        path.write_text(longer[:-500])
        await screen.until("problem")
        assert "whale" in screen.cursor
        path.write_text(longer)
        await screen.until(lambda: "Is a cod" in screen.text and "problem" not in screen.text)


async def test_a_new_conversation_appears_and_a_deleted_one_goes(file):
    path = file(conversation())
    async with drive(path.parent) as screen:
        save(path.with_name("new.json"), conversation(question("Why rust?"), name="rust"))
        await screen.until("Why rust?")
        path.unlink()
        await screen.until(lambda: "1 task" in screen.lines[0])


@pytest.mark.parametrize("keys", ["", "enter", "enter 4"])
async def test_an_answer_that_was_not_derived_says_why(file, keys):
    async with drive(file(debate(truth="Paris")), keys) as screen:
        assert ("4 Answer" in screen.lines[1]) == bool(keys)
        assert "answer not derived" in screen.words
        assert "an option's letter or a number" in screen.words


async def test_a_wide_index_shares_the_prompts_room_with_the_winner(file):
    members = ("acme/ash", "acme/beech", "zenith/cherry-2.5-flash")
    value = conversation(question("How do I descale a kettle? " * 4), reply(members=members))
    value["title"] = "A kettle with a long history " * 3
    async with drive(file(value), size=(200, 50)) as screen:
        column = screen.lines[2].index("winner")
        assert screen.cursor[column:].split()[0] == "zenith/cherry-2.5-flash"
