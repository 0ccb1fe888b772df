import shlex

import pytest

from slowtui.store.model.place import Tab
from tests.builders import Run, fair, id_of
from tests.driver import drive

TABS = "123456"


async def test_next_round_keeps_the_agent(browse):
    async with browse(fair(), keys="enter 2 j ]") as screen:
        assert "agent 2, round 1" in screen.text


async def test_the_rounds_tab_at_80_by_24(browse):
    run = fair()
    for proposal in run.proposals:
        proposal["raw_llm_prompt_text"] = ""  # they quote no proposal, which the grid would mark
    async with browse(run, keys="enter 2 ]") as screen:
        assert screen.lines[1:13] == [
            "  1 Task  2 Rounds  3 Votes  4 Plan  5 Analysis  6 Calls",
            "━━ Rounds " + "━" * 70,
            " agent                round 0          round 1          round 2         votes",
            " 1 claude-sonnet-4-5  3 steps         ▸3  +1 −1         3  same         ■ 1",
            " 2 o3                 2 steps          3  +1            3  ~1           ■■ 2 ★",
            " overlap (est.)       ■■■····· 40%     ■■■■■··· 67%     ■■■■■··· 67%",
            " word for word        40%              67% 1 copied     67%",
            " tokens, cost         2.2k $0.0073     2.2k $0.0073     2.2k $0.0073",
            "── agent 1, round 1 · anthropic/claude-sonnet-4-5 " + "─" * 20 + " 1 of 3 ──",
            "▌●  1  Pick a date",
            " ● ▼2  Book the hall  ← 1",
            " ● ▽3  Print posters  ← 2  new",
        ]


async def test_a_proposal_shows_all_that_it_holds(browse):
    run = fair()
    run.proposal(1, 1)["proposal_content"]["notes"] = "From the notes period."
    run.proposal(1, 1)["retries"] = 4
    async with browse(run, keys="enter 2 ]", size=(160, 45)) as screen:
        for text in (
            "Low",
            "• Everyone comes",
            "From the notes period.",
            "temperature 0.7",
            "retries 4",
        ):
            assert text in screen.words
        assert "round 0 agent 1, agent 2" in screen.words


async def test_the_diff_stays_open_from_round_to_round(browse):
    async with browse(fair(), keys="enter 2 ] d") as screen:
        assert "− 3 Bake cakes dropped" in screen.words
        await screen.press("j ]")
        assert "~ 3 Hire a band rewired" in screen.words


async def test_any_two_marked_proposals_are_diffed_side_by_side(browse):
    async with browse(fair(), keys="enter 2 space j ] ] space d", size=(120, 40)) as screen:
        assert "agent 1, round 0 → agent 2, round 2" in screen.text
        assert "2 Book the hall 2 Book the hall" in screen.words


async def test_lineage_shows_who_held_a_step_and_leads_to_the_proposal(browse):
    async with browse(fair(), keys="enter 4 j") as screen:
        await screen.press("L")
        assert "2 o3 · = copied ● kept" in screen.words
        await screen.press("j j enter")
        assert "agent 2, round 1 · openai/o3" in screen.text


async def test_the_plan_shows_origins_and_lost_ideas(browse):
    async with browse(fair(), keys="enter 4") as screen:
        assert "Hire a band ← 1,2 r0 by 2" in screen.words
        await screen.press("v")
        assert "Print posters agent 1, round 1 2 proposals" in screen.words


async def test_enter_goes_from_a_vote_to_its_proposal_and_esc_returns(browse):
    async with browse(fair(), keys="enter 3 j enter") as screen:
        assert "agent 2, round 2 · openai/o3" in screen.text
        await screen.press("escape")
        assert "Music makes the evening." in screen.text
        assert "agent 2 · same model" in screen.cursor


async def test_justifications_are_grouped_with_the_dissent(browse):
    async with browse(fair(), keys="enter 3 v") as screen:
        assert "agent 1 · 1 vote · dissent" in screen.text


async def test_a_tie_a_cycle_and_gaps_are_all_named(browse):
    run = Run().propose(10, 0, "A").propose(1, 0, "A").propose(2, 0, "A")
    run.propose(10, 1).propose(2, 1, ("A", 3), ("B", 1), ("C", 2), ("D", 5), "E")
    two, ten = run.proposal(2, 1), run.proposal(10, 1)
    for voter, choice in enumerate((two, ten, two, ten, {"proposal_id": id_of("x")}), 1):
        run.vote(voter, choice["proposal_id"])
    async with browse(run.select(two), keys="enter 2 ]") as screen:
        assert [line.split()[0] for line in screen.lines[4:7]] == ["1", "2", "10"]
        assert "no record" in screen.lines[4]
        await screen.press("G")
        assert "This proposal has no steps." in screen.text
        await screen.press("3")
        assert "Tied 2–2, recorded winner agent 2 · 1 invalid vote" in screen.text
        await screen.press("4")
        assert "cycle: 1 → 2 → 3 → 1" in screen.text


async def test_two_proposals_from_one_agent_in_a_round_both_show(browse):
    run = Run().propose(1, 0, "First try").propose(2, 0, "Second try")
    run.proposals[1]["proposing_agent_id"] = "planner_1"
    async with browse(run, keys="enter 2 j") as screen:
        assert "Second try" in screen.text


async def test_analyses_read_as_documents_newest_first(browse):
    run = fair().analyse({"summary": "A later, plainer one."}, start=500)
    async with browse(run, keys="enter 5") as screen:
        assert "A later, plainer one." in screen.text
        await screen.press("]")
        assert "Brief The council agreed early. Version 5" in screen.words
        assert "agent 2, round 2 1" in screen.words
        await screen.press("m")
        assert "**agreed**" in screen.text
        await screen.press("tab G")
        assert run.proposal(2, 2)["proposal_id"] in screen.text
        assert "agreed" not in screen.text


async def test_calls_are_subtotalled_with_wall_time_beside_summed(browse):
    async with browse(fair(), keys="enter 6") as screen:
        assert "total 10 10,000 1,000 0 0 0 11,000 1m40s 1m20s $0.036" in screen.words
        await screen.press("F F v")
        assert "all analyst 1" in screen.words
        assert "09:00:20" in screen.text


async def test_a_call_shows_the_rate_that_priced_it(browse, tmp_path):
    async with browse(fair(), keys="enter 6") as screen:
        assert "rate $3.00 input, $15.00 output a million · list price" in screen.words
    prices = tmp_path / "prices.toml"
    prices.write_text('["anthropic/claude-sonnet-4-5"]\ninput = 0.125\noutput = 2\nper_call = 0.5')
    async with browse(fair(), keys="enter 6", size=(100, 24), prices=prices) as screen:
        rate = "$0.125 input, $2.00 output a million, and $0.50 a call · your prices"
        assert rate in screen.words
        assert screen.cursor.rstrip(" ┃│").endswith("$0.50")


async def test_next_task_keeps_the_tab_and_the_index_follows(browse):
    async with browse(fair(), fair("Second", day=1), keys="enter 3 J") as screen:
        assert "Village fair" in screen.lines[0]
        assert "Ballots" in screen.text
        await screen.press("escape")
        assert "Village fair" in screen.cursor


async def test_find_goes_from_match_to_match_across_panes(browse):
    async with browse(fair(), keys="enter 4 / audition enter") as screen:
        assert "Hire a band" in screen.cursor
        await screen.press("/ zeppelin enter")
        assert "is not on this screen" in screen.text


async def test_the_same_traces_give_the_same_screens_on_both_backends(folder, filled):
    runs = fair(), Run("Unfinished", day=1).propose(1, 0, "Pick a date")
    seen = []
    for path in (folder(*runs), filled(*runs)):
        async with drive(path, size=(160, 45)) as screen:
            seen.append([])
            for keys in (
                "j",
                "enter",
                "2 ] d",
                "r",
                "v",
                "escape 3",
                "4",
                "L",
                "escape 5",
                "6",
                "escape F",
            ):
                await screen.press(keys)
                seen[-1].append(screen.lines[1:])
    assert seen[0] == seen[1]
    assert len(set(map(tuple, seen[0]))) == len(seen[0])


@pytest.mark.parametrize(
    "keys", ["2 j ]", "2 ] enter j", "2 ] d", "2 j r", "3 G", "4 G", "5", "6 j j"]
)
async def test_the_copied_command_reopens_the_place(browse, copied, keys):
    async with browse(run := fair(), keys=f"enter {keys}") as screen:
        there = screen.text
        await screen.press("y l")
    program, path, _, task, _, place = shlex.split(copied[0])
    assert (program, task) == ("slowtui", run.id)
    async with drive(path, task=task, place=place) as screen:
        assert screen.text == there


async def test_a_half_written_task_opens_on_every_tab(browse, folder):
    root = folder(run := Run().propose(1, 0, "A"))
    (root / run.id / "proposals.json").write_text('[{"proposal_id": "a')
    async with browse(root, keys="enter") as screen:
        assert "proposals.json: the JSON is cut off" in screen.text
        said = [
            "Plan it",
            "could not be read",
            "No vote",
            "No plan",
            "not been analysed",
            "could not be read",
        ]
        for tab, text in zip(TABS, said, strict=True):
            await screen.press(tab)
            assert text in screen.text


async def test_an_invalid_records_stored_json_can_be_read(browse):
    run = fair()
    run.proposals[0]["proposal_content"] = "not an object"
    async with browse(run, keys="enter ! enter") as screen:
        assert '"proposal_content": "not an object"' in screen.text


async def test_brackets_and_tags_show_as_typed_on_every_tab(browse):
    typed = "[/INST] list[int] <think>\x1b"
    run = Run(typed).propose(1, 0, typed, llm={"provider": "x", "model": typed})
    run.vote(1, run.proposals[0]["proposal_id"], typed).select(run.proposals[0]).analyse(
        {"brief": typed}
    )
    async with browse(run, keys="enter", size=(200, 45)) as screen:
        for tab in TABS:
            await screen.press(tab)
            assert screen.app.stack.top().front.tab == list(Tab)[int(tab) - 1]
            assert "[/INST] list[int] <think>^[" in "\n".join(screen.lines[1:])
            assert "\x1b" not in screen.text


async def test_a_plan_of_150_steps_scrolls_at_80_columns(browse):
    specs = [(f"Step number {n}", *range(max(n - 9, 1), n, 4)) for n in range(1, 151)]
    run = Run().propose(1, 0, *specs)
    async with browse(run.select(run.proposals[0]), keys="enter 4 z G") as screen:
        assert "150 Step number 150 ← 141,145,149" in " ".join(screen.cursor.split())


async def test_a_damaged_proposal_is_not_shown_as_absent_nor_its_round_as_whole(browse):
    run = fair()
    run.proposal(1, 0)["proposal_content"] = "not an object"
    async with browse(run, keys="enter 2") as screen:
        assert "✗ damaged" in screen.lines[4]
        assert "≥1.1k ≥$0.0028" in screen.text


async def test_find_in_the_grid_goes_through_the_proposals(browse):
    async with browse(fair(), keys="enter 2 / posters enter") as screen:
        assert "agent 1, round 1 ·" in screen.text
        await screen.press("n")
        assert "agent 1, round 2 ·" in screen.text


async def test_esc_closes_a_diff_and_then_lands_on_the_task_that_was_open(browse):
    async with browse(
        run := fair(), Run("Newer", day=1), task=run.id, keys="2 ] d escape"
    ) as screen:
        assert "d diff" in screen.lines[-1]
        await screen.press("escape")
        assert "Village fair" in screen.cursor


async def test_no_key_acts_on_a_ballot_that_is_out_of_sight(browse):
    async with browse(fair(), keys="enter 3 r") as screen:
        assert "You are voter" in screen.text
        await screen.press("escape v r")
        assert "You are voter" not in screen.text


async def test_keys_typed_ahead_of_a_loading_task_wait_for_it(browse):
    async with browse(fair(), keys="enter 4 j L / quiet") as screen:
        assert "lineage" in screen.lines[0]
        assert screen.app.is_running


async def test_a_task_that_is_read_at_once_opens_with_no_frame_in_between(browse, monkeypatch):
    monkeypatch.setattr("slowtui.tui.app._HELD_FRAME_SECONDS", 60)
    async with browse(fair()) as screen:
        board, frames = screen.app.screen.board, []
        monkeypatch.setattr(board, "show", lambda rows: frames.append(" ".join(map(str, rows))))
        await screen.press("enter")
    assert frames
    assert all("2 Rounds" in frame and "Reading…" not in frame for frame in frames)
