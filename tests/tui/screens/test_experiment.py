"""The experiment screen, from the index and back to the tasks."""

import json
import shlex

import pytest

from tests.builders import fair, write_folder
from tests.experiments import SCORES, debates, experiment, failed, scored, voted
from tests.other_councils import save
from tests.store.questions.test_behaviour import sums


async def test_it_opens_on_the_analysts_score_and_enter_lists_the_runs(browse):
    async with browse(*experiment(), keys="E") as tui:
        assert "analysis.score by configuration" in tui.words
        assert "short is 1.00 lower (−1.65 to −0.35) on 4 prompts." in tui.words
        await tui.press("j enter")
        assert "7 tasks" in tui.words
        assert "long" not in tui.words


async def test_enter_lists_just_the_tasks_of_the_prompts_that_got_better(browse):
    scores = {"a": {"Fair": [1], "Gala": [5], "Picnic": [3]}}
    scores["b"] = {"Fair": [2], "Gala": [4], "Picnic": [3]}
    async with browse(*experiment(scores), keys="E j tab enter") as tui:
        assert "higher in b" in tui.words
        assert "2 tasks" in tui.words
        assert "Fair" in tui.words
        assert "Gala" not in tui.words


async def test_it_says_what_could_not_be_read(browse, folder):
    (folder(*experiment()) / "cut.json").write_text('{"Eggs?": [[[{"role": "user", "cont')
    async with browse(*experiment(), keys="E") as tui:
        assert "Not read: runs: cut.json" in tui.words


async def test_it_keeps_to_the_filter_and_copies_the_command_that_does_too(browse, copied, cli):
    async with browse(*experiment(), keys="/ -prompt:Gala enter E") as tui:
        assert "on 3 prompts" in tui.words
        await tui.press("y l")
        await tui.press("y j")
    command, rows = copied
    assert cli(*shlex.split(command)[1:], "--json").json == json.loads(rows)


async def test_the_metric_the_grouping_and_the_baseline_can_be_chosen(browse):
    async with browse(*experiment(), keys="E j B enter") as tui:
        assert "long is 1.00 higher" in tui.words
        await tui.press("M")
        await tui.press("tokens enter")
        assert "tokens by configuration" in tui.words
        await tui.press("c")
        await tui.press("prompt enter")
        assert "No group shares a prompt" in tui.words


async def test_the_tables_take_turns_and_every_column_sorts(browse):
    async with browse(*experiment(), keys="E v") as tui:
        assert "Fair 6.00 5.00" in " ".join(tui.cursor.split())
        await tui.press("s j enter")
        assert "Wedding" in tui.cursor
        await tui.press("s enter")
        assert "Picnic" in tui.cursor
        await tui.press("v")
        assert "council's cost per task" in tui.words


async def test_three_marked_runs_are_compared_for_stability(browse):
    async with browse(*experiment(), keys="space j space j space d") as tui:
        assert "3 marked tasks" in tui.words
        assert "Two plans share 100% of their steps" in tui.words
        assert "all ●●● Pick a date" in tui.words


async def test_a_new_run_is_taken_in_on_reload(browse, folder):
    async with browse(*experiment(), keys="E") as tui:
        folder(*experiment(), failed("Fair", "long"))
        await tui.until("tasks have changed")
        await tui.press("R")
        assert "Left out 1 of 13 tasks: failed (1)." in tui.words
        assert "tasks have changed" not in tui.words


async def test_a_table_is_exported(browse, tmp_path):
    async with browse(*experiment(), keys="E 4 x c enter"):
        assert (tmp_path / "slowtui-models.csv").read_text().startswith("model,tasks,seats,wins")


TABLES_BY_TAB = {
    "1": ["The group's mean", "Each", "Against"],
    "2": ["Each"],
    "3": ["How", "Votes", "Who"],
    "4": ["Each", "Who"],
    "5": ["Tasks"],
    "6": ["By"],
}


@pytest.mark.parametrize("size", [(80, 24), (200, 50), (40, 12)])
async def test_every_table_opens_on_either_backend_and_shows_names_as_text(browse, source, size):
    runs = [scored("[bold]Fair", "[red]a\x1b[2J", day, day) for day in range(3)]
    async with browse(source(*runs), keys="E", size=size) as tui:
        for tab, titles in TABLES_BY_TAB.items():
            await tui.press(tab)
            for title in titles:
                assert tui.app.stack[-1].front.grid.title.startswith(title)
                assert f" {title} " in tui.text
                assert "\x1b" not in tui.text
                await tui.press("v")
        assert "[red]a" in tui.cursor


async def test_a_tab_or_a_table_that_the_format_cannot_fill_is_not_offered(browse, tmp_path):
    async with browse(debates(tmp_path, few=[1, 0, 1], many=[1, 1, 1]), keys="E") as tui:
        tabs = " ".join(tui.lines[1].split())
        assert tabs == "1 Compare 2 Rounds 5 Stability 6 Stats 7 Agreement"
        await tui.press("3 v")
        assert "━━ Each prompt" in tui.text
        await tui.press("v")
        assert "━━ Gap from the baseline" in tui.text


async def test_the_copied_command_prints_the_table_in_front(browse, copied, cli):
    for keys in ("E v", "E 3 v v", "F F", "/ -prompt:Gala enter E 6"):
        async with browse(*experiment(), keys=keys) as tui:
            await tui.press("y l")
            await tui.press("y j")
        *_, command, rows = copied
        assert cli(*shlex.split(command)[1:], "--json").json == json.loads(rows) != []


async def test_the_groups_follow_a_new_task_without_a_reload(browse, folder):
    async with browse(*experiment(), keys="F") as tui:
        assert "12 tasks in 2 groups; 12 completed." in tui.words
        folder(*experiment(), failed("Fair", "long"))
        await tui.until("13 tasks in 2 groups; 12 completed.")


async def test_blind_mode_offers_only_the_groups_and_no_command(browse):
    async with browse(*experiment(), keys="b F") as tui:
        assert tui.lines[1].split() == ["6", "Stats", "7", "Agreement"]
        assert "12 tasks in 4 groups" in tui.words
        await tui.press("1 F")
        assert "unrated" in tui.cursor
        await tui.press("y")
        assert "JSON" in tui.text
        assert "command" not in tui.text


def repeats_with_a_runaway():
    runs = [fair(day=day) for day in range(3)]
    runs[2].proposal(2, 1)["llm_call_info"] |= {"output_tokens": 15_000, "total_tokens": 16_000}
    return runs


async def test_a_costly_run_is_marked_and_compared_with_its_typical_repeat(browse, source):
    async with browse(source(*repeats_with_a_runaway()), size=(100, 40)) as tui:
        assert "▲4×" in tui.cursor
        assert tui.text.count("▲") == 1
        assert "Its cost: 4.3 times the median of its 3 repeats." in tui.words
        await tui.press("d")
        assert "round 1 $0.0073 → $0.13 ×17.3" in tui.words
        assert "agent 2, round 1 o3 1.0k → 1.0k 100 → 15.0k" in tui.words


async def test_an_outlier_is_marked_though_its_repeats_are_out_of_sight(browse, filled):
    runs = repeats_with_a_runaway()
    runs[2].task["created_at"] = "2026-12-01T00:00:00+00:00"
    others = [fair(f"Other {day}", day=day) for day in range(5, 35)]
    async with browse(filled(*runs, *others)) as tui:
        await tui.until("▲4×")


def test_outliers_take_three_whole_repeats(cli, tmp_path):
    def outliers(name, runs):
        rows = cli("ls", write_folder(tmp_path / name, *runs), "--filter", "has:outlier", "--json")
        return [row["task_id"] for row in rows.json]

    runs = repeats_with_a_runaway()
    assert outliers("three", runs) == [runs[2].id]
    assert outliers("two", runs[1:]) == []
    del runs[0].proposals[0]["llm_call_info"]
    assert outliers("partial", runs) == []


async def test_a_ballot_says_in_which_order_its_voter_saw_the_candidates(browse):
    async with browse(voted(0, [((2, 1, 3), 2), ((1, 3), 3)]), keys="enter 3") as tui:
        assert "order shown: agent 2, agent 1, agent 3" in tui.words
        await tui.press("j")
        assert "order shown: unknown" in tui.words


async def test_a_plot_keeps_its_axis_beside_the_prompts_that_got_better(browse):
    scores = {
        label: {f"Prompt {n}": [n + len(label)] for n in range(9)} for label in ("a", "bb", "ccc")
    }
    async with browse(*experiment(scores), keys="E j", size=(160, 45)) as tui:
        assert "against the baseline" in tui.words
        assert "$0.00 council's cost per task" in tui.words


async def test_a_long_label_is_shortened_in_sentences_until_they_are_zoomed(browse):
    label = "gsm_Mistral-7B-Instruct_persona_kantian+gothic_agents{}_rounds3".format
    scores = {label(3): SCORES["long"], label(5): SCORES["short"]}
    async with browse(*experiment(scores), keys="E") as tui:
        assert "agents5… is 1.00" in tui.words
        await tui.press("shift+tab z")
        assert f"{label(5)} is 1.00" in tui.words


async def test_the_metric_that_is_suggested_is_one_that_the_listed_tasks_have(browse, folder):
    path = folder(*experiment())
    save(path / "sums.json", sums([(9, 18)], [(9, 9)]))
    async with browse(path, keys="E") as tui:
        assert "analysis.score by configuration" in tui.words
        assert "Without any value for analysis.score: 1 group." in tui.words
        await tui.press("escape / format:debate enter E")
        assert "correct by configuration" in tui.words
