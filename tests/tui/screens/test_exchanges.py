"""Reading long exchanges: folding, moving between them, and comparing two."""

import json

import pytest

from tests.builders import fair

LAST = "enter 6 j j j j j r"  # agent 2, round 2


def council(name="Village fair", day=0):
    """Each prompt holds the earlier rounds, but the last agent was not shown the first plan."""
    run = fair(name, day=day)
    for proposal in run.proposals:
        odd = proposal is run.proposals[-1]
        shown = [p for p in run.proposals if p["proposal_id"] in proposal["source_proposal_ids"]]
        plans = "".join(
            f"[{p['proposal_id']}]\n{json.dumps(p['proposal_content'], indent=2)}\n"
            for p in (shown[1:] if odd else shown)
        )
        advice = "Keep yours." if odd else "Borrow freely."
        proposal["raw_llm_prompt_text"] = f"Plan the {name}.\n{plans}{advice}"
    return run


async def test_folding_shows_the_instructions_and_names_what_is_missing(browse, copied):
    async with browse(run := council(), keys=LAST) as screen:
        assert "Keep yours." not in screen.text
        assert "not found agent 1, round 0" in screen.words
        await screen.press("f")
        assert [row.strip(" ▌").partition(" · ")[0] for row in screen.lines[2:7]] == [
            "Plan the Village fair.",
            "▸ agent 2, round 0",
            "▸ agent 1, round 1",
            "▸ agent 2, round 1",
            "Keep yours.",
        ]
        await screen.press("j enter")
        assert "▾ agent 1, round 1" in screen.cursor
        assert run.proposal(1, 1)["proposal_id"] in screen.text
        await screen.press("enter y y")
        assert "▸ agent 1, round 1" in screen.cursor
    assert copied == [run.proposals[-1]["raw_llm_prompt_text"]]


async def test_finding_opens_the_fold_that_holds_the_phrase(browse):
    async with browse(council(), keys=f"{LAST} f / posters enter") as screen:
        assert '"title": "Print posters"' in screen.text
        await screen.press("g")
        assert "▸ agent 2, round 0" in screen.text


async def test_a_long_prompt_is_folded_even_if_the_key_comes_first(browse):
    run = council()
    run.proposals[-1]["raw_llm_prompt_text"] += "\n" + "filler\n" * 50_000
    async with browse(run, keys=f"{LAST} f") as screen:
        assert "▸ agent 2, round 0" in screen.text


async def test_brackets_walk_through_all_of_a_tasks_exchanges(browse):
    async with browse(council(), keys=f"{LAST} f [") as screen:
        assert "agent 1, round 2" in screen.lines[0]
        assert "Borrow freely." in screen.text
        await screen.press("] ]")
        assert "You are voter 1." in screen.text
        await screen.press("] ] ] ]")
        assert "Assess the run." in screen.text
        assert "no later exchange" in screen.words


async def test_the_plans_exchange_is_the_winners(browse):
    async with browse(council(), keys="enter 4 r f") as screen:
        assert "Keep yours." in screen.text


async def test_the_next_task_shows_the_same_agents_exchange(browse, copied):
    older = council("Harvest supper")
    async with browse(older, council(day=1), keys=f"{LAST} J f y i") as screen:
        assert "Plan the Harvest supper." in screen.text
        await screen.press("J")
        assert "last task" in screen.words
        await screen.press("K")
        assert "Plan the Village fair." in screen.text
    assert copied == [older.proposal(2, 2)["proposal_id"]]


@pytest.mark.parametrize("marks", ["space [ d", "space [ space [ d"])
async def test_two_marked_exchanges_are_compared(browse, marks):
    async with browse(council(), keys=f"{LAST} {marks}", size=(120, 40)) as screen:
        assert "[-Keep yours-]{+Borrow freely+}" in screen.text
        assert "{+▸ agent 1, round 0" in screen.text
        await screen.press("f")
        assert '"step_id"' in screen.text


async def test_m_goes_from_stored_text_to_indented_json_to_markdown(browse, copied):
    run = fair()
    response = "A **bold** plan, which I have thought about for long: "
    response += '{"title": "\\u00e9t\\u00e9", "cost": 1.10}'
    run.proposals[0]["raw_llm_response_text"] = response
    async with browse(run, keys="enter 2 r tab m") as screen:
        assert '"title": "été", "cost": 1.10' in screen.words
        await screen.press("m y y")
        assert "A bold plan" in screen.text
        await screen.press("m")
        assert response in screen.words
    assert copied == [response]


async def test_a_plan_reads_as_one_document(browse):
    run = fair()
    run.propose(1, 3, "Pick a date", ("Book the hall", 1), ("Hire a band", 1), ("Bake cakes", 2))
    async with browse(run.select(run.proposals[-1]), keys="enter 4 f") as screen:
        assert "longest chain 1 → 2 → 4 · 3 of 4 steps" in screen.words
        assert "side by side (1) → (2, 3) → (4)" in screen.words
        assert "2 Book the hall after 1 · on the longest chain Sign the rental" in screen.words
        await screen.press("escape j j f")
        assert "3 Hire a band" in screen.lines[3]
        await screen.press("f")
        assert "Hire a band" in screen.cursor


def test_the_command_compares_two_exchanges(cli, source):
    run = council()
    one, other = run.proposals[-2:]
    where = source(run)
    words = "diff", where, one["proposal_id"][:8], other["proposal_id"], "--raw"
    shown = " ".join(cli(*words).out.split())
    assert "[-Borrow freely-]{+Keep yours+}" in shown
    assert "not found agent 1, round 0" in shown
    found = cli(*words, "--json").json
    assert found["after"]["missing_proposal_ids"] == [run.proposals[0]["proposal_id"]]
    kept = "".join(piece["text"] for piece in found["prompt"] if piece["change"] != "added")
    assert kept == one["raw_llm_prompt_text"]


def test_the_command_takes_votes_and_the_exchanges_of_an_analysis(cli, folder):
    run = fair()
    run.analyses[0]["raw_llm_prompt_text"] = ["You are first.", "You are second."]
    where, analysis = folder(run), run.analyses[0]["analysis_id"]
    out = cli("diff", where, run.votes[0]["vote_id"], f"{analysis}:2", "--raw").out
    assert "You are [-voter 1-]{+second+}." in out
    assert "Not recorded for both" in out
    assert (
        "has 2 exchanges" in cli("diff", where, analysis, f"{analysis}:3", "--raw", code=None).err
    )
    assert "not the id of" in cli("diff", where, analysis, run.id, "--raw", code=None).err


@pytest.mark.parametrize(
    ("response", "excerpt"),
    [
        ('Here:\n{"a": "\\"\\u5009\\u5eab\\"\\nnext"}', 'Here:\n{"a": ""倉庫"\nnext"}'),
        ("倉庫 5 \\times 3 \\neq 8", "倉庫 5 \\times 3 \\neq 8"),
        (json.dumps({"a": "棚" * 999 + "倉庫"}), "…" + "棚" * 40 + '倉庫"}'),
    ],
)
def test_a_search_excerpt_is_decoded_where_it_is_json(cli, folder, response, excerpt):
    run = fair()
    run.proposals[0]["raw_llm_response_text"] = response
    [hit] = cli("search", folder(run), "倉庫", "--raw", "--json").json
    assert hit["excerpt"] == excerpt


async def test_blind_mode_forgets_an_exchange_that_was_marked_before(browse):
    async with browse(council(), keys="enter 2 r space b") as screen:
        await screen.press("2 r ] d")
        assert "Mark one exchange" in screen.words
        assert "sonnet" not in screen.text


async def test_an_id_in_a_justification_reads_as_a_name_and_is_copied_as_written(browse, copied):
    run = fair()
    written = run.votes[0]["justification"] = f"I like {run.proposal(2, 1)['proposal_id']} best."
    async with browse(run, keys="enter 3 y y") as screen:
        assert "I like agent 2, round 1 best." in screen.words
    assert copied == [written]


async def test_the_grid_marks_a_prompt_that_lacks_a_proposal(browse):
    async with browse(council(), keys="enter 2 ] ] j", size=(200, 50)) as screen:
        assert "1 raw prompt lacking a proposal" in screen.words
        first, second = (line.split("│")[1] for line in screen.lines[4:6])
        assert "!" not in first
        assert "!" in second.partition("▸")[2]
        assert "not found agent 1, round 0" in screen.words
        await screen.press("k")
        assert "not found" not in screen.words
        await screen.press("?")
        assert "Its raw prompt lacks all or part of a proposal" in screen.words
        assert "counts only wording" in screen.words
