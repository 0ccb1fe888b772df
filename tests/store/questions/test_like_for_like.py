"""A gap is credited to the grouping only if nothing else can account for it."""

import pytest

from tests.builders import LOCAL
from tests.experiments import (
    CORRECT,
    SCORE,
    compared,
    debates,
    experiment,
    failed,
    one_each,
    said,
    scored,
)

LOW = [5, 6, 7, 5, 6, 7, 5, 6]
HIGH = [7, 8.1, 9.2, 7.3, 8.4, 9.5, 7.6, 8.7]


def old_and_new():
    """The new runs score 2.35 more."""
    runs = one_each(old=LOW, new=HIGH)
    return runs[:8], runs[8:]


def with_fields(runs, **fields):
    for run in runs:
        run.task |= fields
    return runs


def one_round_more(runs):
    return [run.propose(1, 3, "Pick a date").propose(2, 3, "Hire a band") for run in runs]


def new_against_old(cli, path, *more):
    return compared(cli, path, *SCORE, "--baseline", "old", *more)["new"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("template", "v1", "v2"), ("heat", 0.2, 1.0), ("web", True, False)],
)
def test_a_setting_that_changed_with_the_group_withholds_the_claim(
    cli, source, name, before, after
):
    old, new = old_and_new()
    path = source(*with_fields(old, **{name: before}), *with_fields(new, **{name: after}))
    row = new_against_old(cli, path)
    assert (row["also_differs_in"], row["is_claimed"]) == ([f"task.{name}"], False)
    assert f"No claim for old: it also differs in task.{name}. The gap is −2.35" in said(cli, path)
    _, other = compared(cli, path, *SCORE, "--by", f"task.{name}").values()
    assert other["also_differs_in"] == ["configuration"]


def test_seeds_results_and_the_groups_own_name_are_no_settings(cli, folder):
    old, new = old_and_new()
    for run in (*old, *new):
        score, label = run.analyses[0]["content"]["score"], "old" if run in old else "new"
        run.task |= {"seed": len(run.id) + (run in old), "passed": score > 6.5, "arm": label}
    row = new_against_old(cli, folder(*old, *new))
    assert (row["is_claimed"], row["matched_on"], row["pairs"]) == (True, [], 8)


def test_runs_are_not_paired_by_a_text_that_may_be_their_result(cli, folder):
    runs = one_each(old=LOW, new=[7, 8, 8, 7, 6.2, 8, 5.1, 6.1])
    for run in runs:
        run.task["verdict"] = "good" if run.analyses[0]["content"]["score"] > 6.5 else "poor"
    row = new_against_old(cli, folder(*runs))
    assert (row["also_differs_in"], row["matched_on"], row["pairs"]) == (["task.verdict"], [], 8)


@pytest.mark.parametrize("change", [{"llm_used": LOCAL}, {"analyst_version": "0.3.0"}])
def test_another_analyst_matters_to_its_scores_and_not_to_the_council(cli, source, change):
    old, new = old_and_new()
    for run in new:
        run.analyses[0] |= change
    path = source(*old, *new)
    assert new_against_old(cli, path)["also_differs_in"] == ["analyst"]
    assert compared(cli, path, "--metric", "margin")["old"]["also_differs_in"] == []


def test_by_rounds_the_rest_of_the_council_must_be_alike(cli, folder):
    old, new = old_and_new()
    by_rounds = (*SCORE, "--by", "rounds")
    assert "rounds=4 is 2.35 higher" in said(cli, folder(*old, *one_round_more(new)), *by_rounds)

    for run in new:
        run.propose(3, 3, "Bake cakes", llm=LOCAL | {"temperature": 1.3})
    row = compared(cli, folder(*old, *new), *by_rounds)["4"]
    assert row["also_differs_in"] == ["model", "agents", "temperature"]


def test_a_run_that_broke_off_is_grouped_with_its_configuration(cli, folder):
    old, new = old_and_new()
    path = folder(*old, *one_round_more(new), failed("Job 0", "new"))
    rows = compared(cli, path, *SCORE, "--by", "rounds")
    assert {rounds: row["failed"] for rounds, row in rows.items()} == {"3": 0, "4": 1}


def test_an_uneven_mix_is_compared_within_each_part(cli, folder):
    runs = []
    for label, later in (("old", 1), ("new", 3)):
        for n in range(6):
            for day in range(4):
                run = scored(f"Job {n}", label, 5 + n % 3 + (2 + n / 10) * (day < later), day)
                runs += with_fields([run], wording="v2" if day < later else "v1")
    path = folder(*runs)
    row = new_against_old(cli, path)
    assert (row["difference"], row["matched_on"]) == (0, ["task.wording"])
    assert "uneven in task.wording, so only tasks alike in that are paired." in said(cli, path)


def test_repeats_that_are_mixed_alike_in_both_groups_are_named(cli, folder):
    runs = experiment({label: {"Fair": [4, 6], "Gala": [5, 7]} for label in "ab"})
    path = folder(*with_fields(runs[::2], template="v1"), *with_fields(runs[1::2], template="v2"))
    assert compared(cli, path)["b"]["also_differs_in"] == []
    assert "Tasks that differ in task.template count as repeats." in said(cli, path)


def test_a_host_that_falls_at_random_takes_no_prompt_away(cli, folder):
    old, new = old_and_new()
    for run, host in zip((*old, *new), "aabbaabb" + "abababab", strict=True):
        run.task["host"] = host
    row = new_against_old(cli, folder(*old, *new))
    assert (row["is_claimed"], row["pairs"]) == (True, 8)


STRONG, WEAK = [1] * 18 + [0] * 2, [1] * 4 + [0] * 16
BY_AGENTS = (*CORRECT, "--by", "agents")


def test_pooled_files_are_paired_by_their_names(cli, tmp_path):
    debates(tmp_path, 3, oak_agents3=STRONG, ash_agents3=WEAK)
    five = compared(cli, debates(tmp_path, 5, oak_agents5=STRONG), *BY_AGENTS)["5"]
    assert (five["difference"], five["matched_on"], five["doubts"]) == (0, ["file"], [])


def test_files_whose_names_only_start_alike_are_paired_with_no_claim(cli, tmp_path):
    debates(tmp_path, 3, gsm_oak_poet=WEAK, gsm_ash_poet=[0] * 20)
    path = debates(tmp_path, 5, gsm_oak_monk=STRONG)
    five = compared(cli, path, *BY_AGENTS)["5"]
    assert (five["paired_baseline_mean"], five["also_differs_in"]) == (pytest.approx(0.2), ["file"])
    assert "No claim for agents=5: it also differs in file." in said(cli, path, *BY_AGENTS)


def test_two_files_may_hold_different_models_unless_their_names_agree(cli, tmp_path):
    debates(tmp_path, 3, ash_agents3=WEAK)
    path = debates(tmp_path, 5, oak_agents5=STRONG, ash_agents5=STRONG)
    assert not compared(cli, path, *BY_AGENTS, "--filter", "-label:ash_agents5")["5"]["is_claimed"]
    assert compared(cli, path, *BY_AGENTS, "--filter", "label:ash")["5"]["is_claimed"]


def test_two_files_as_two_sources_are_what_is_compared(cli, tmp_path):
    path = debates(tmp_path, ash=WEAK, oak=STRONG)
    by_source = (path / "oak.json", *CORRECT, "--by", "source")
    assert compared(cli, path / "ash.json", *by_source)["oak.json"]["is_claimed"]


def test_a_second_try_at_the_failures_is_no_improvement(cli, tmp_path):
    path = debates(tmp_path, base=[0] * 20 + [1] * 60, retry=[1] * 9 + [0] * 11)
    assert compared(cli, path, *CORRECT)["retry"]["doubts"] == ["selection"]
    assert compared(cli, path, *CORRECT, "--baseline", "retry")["base"]["doubts"] == ["selection"]
    assert "a second try would differ by chance alone" in said(cli, path, *CORRECT)

    debates(tmp_path, base=[0] * 20 + [1] * 2 + [0] * 58)
    assert compared(cli, path, *CORRECT)["retry"]["is_claimed"]


def test_a_group_that_fails_on_many_prompts_is_not_judged_by_its_survivors(cli, folder):
    old, new = old_and_new()
    lost = [failed(f"Job {n}", "new") for n in range(4, 8)]
    path = folder(*old, *new[:4], *lost)
    row = new_against_old(cli, path)
    assert row["p_value"] < 0.001
    assert row["doubts"] == ["survivors"]
    assert "failed or are unfinished (4 against the baseline's 0)" in said(cli, path)


def test_a_failure_that_could_not_undo_the_gap_leaves_the_claim(cli, folder):
    old, new = old_and_new()
    assert new_against_old(cli, folder(*old, *new, failed("Job 0", "new")))["is_claimed"]
