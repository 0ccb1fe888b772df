"""The demo has an answer to every question, and each finds what was planted in it."""

import csv
import sys

from tests.driver import drive

SCORE, SECOND_OPINION = "analysis.outcome.score", "analysis.second_opinion.score"


def by_group(cli, *words):
    return {row["group"]: row for row in cli(*words, "--demo", "--json").json}


def test_it_is_sound_and_varied_and_says_that_it_is_made_up(cli):
    tasks = cli("ls", "--demo", "--json").json
    statuses = [task["status"] for task in tasks]
    assert (statuses.count("failed"), statuses.count("running")) == (1, 1)
    assert [task["format"] for task in tasks] == ["slow-thinker"] * 101 + ["mapped"] * 60
    assert [found["where"] for found in cli("check", "--demo", "--json").json] == ["the run failed"]
    for task in (tasks[1], tasks[-1]):
        assert "Illustrative" in cli("show", "--demo", task["task_id"]).out


def test_only_the_running_task_differs_from_one_start_to_the_next(cli):
    words = "ls", "--demo", "--json", "--filter=-status:running"
    assert cli(*words).json == cli(*words).json


def test_the_dear_council_scores_higher_and_a_second_opinion_bears_the_score_out(cli):
    frontier = by_group(cli, "compare", "--metric", SCORE)["frontier-3x3"]
    assert frontier["is_claimed"]
    assert frontier["difference_low"] < 0.9 < frontier["difference_high"]
    [found] = cli("agreement", "--demo", SCORE, SECOND_OPINION, "--json").json
    assert found["spearman_low"] > 0.3


def test_voters_lean_to_the_first_listed_and_to_nothing_else(cli):
    effects = cli("bias", "--demo", "--json").json
    assert [each["effect"] for each in effects if each["p_adjusted"] < 0.05] == ["first_listed"]


def test_plans_stand_above_debates_in_the_table_of_rounds(cli):
    is_debate = [group.startswith("debate") for group in by_group(cli, "rounds")]
    assert is_debate == [False, False, False, True, True]


def test_only_the_critical_debate_beats_its_first_vote(cli):
    gains = by_group(cli, "rounds", "--view", "gain")
    assert gains["debate-critical"]["difference_low"] > 0 > gains["debate-agreeable"]["difference"]
    compared = by_group(cli, "compare", "--metric", "correct")["debate-critical"]
    assert compared["better"] > compared["worse"] > 0


def test_agreeable_agents_are_more_often_talked_out_of_a_correct_answer(cli):
    rows = cli("rounds", "--demo", "--view", "influence", "--json").json
    given_up = {
        row["group"]: row["changes"] / row["chances"]
        for row in rows
        if row["situation"] == "outvoted_right"
    }
    assert given_up["debate-agreeable"] > 2 * given_up["debate-critical"] > 0
    pairs = cli("rounds", "--demo", "--view", "follows", "--json").json
    assert {pair["takes"] for pair in pairs if pair["followed"]} == {"answers", "steps"}


def test_stopping_once_all_agree_saves_calls_and_changes_nothing(cli):
    rows = cli("rounds", "--demo", "--view", "rules", "--json").json
    stopped = [row for row in rows if row["rule"] == "stop once all agree"]
    assert [(row["winner_changed"], row["calls"] < 0.9) for row in stopped] == [(0, True)] * 2
    assert any(row["rule"] == "no same-model votes" and row["winner_changed"] for row in rows)


def test_a_phrase_is_a_metric_and_a_command_is_a_judge(cli, tmp_path):
    rates = by_group(cli, "compare", "--metric", "says:/I agree/")
    assert rates["debate-agreeable"]["mean"] > rates["budget-2x2"]["mean"] == 0
    grades = tmp_path / "size.csv"
    judge = sys.executable, "-c", "print(len(open(0).read()))"
    cli("score", "--demo", "--filter", "prompt:kettle", "-o", grades, "--", *judge)
    assert len(list(csv.DictReader(grades.read_text().splitlines()))) == 9


def test_a_copy_holds_the_plans_and_says_that_it_lacks_the_debates(cli, tmp_path):
    assert "debates are left out" in cli("copy", "--demo", tmp_path / "runs").err
    assert len(cli("ls", tmp_path / "runs", "--json").json) == 101


async def test_a_few_debates_do_not_take_the_cost_from_a_narrow_list_of_plans():
    async with drive(None) as screen:
        assert "cost" in screen.lines[2]
        assert "correct" not in screen.lines[2]
        await screen.press("F G enter")
        assert "correct" in screen.lines[2]
