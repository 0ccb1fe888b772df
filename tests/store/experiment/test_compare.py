"""Is this configuration better, or is it noise?"""

import pytest

from tests.builders import LOCAL, fair
from tests.experiments import experiment, failed, scored

SCORE = ("--metric", "analysis.score")


def compared(cli, path, *more):
    rows = cli("compare", path, *(more or SCORE), "--json").json
    return {row["group"]: row for row in rows}


def said(cli, path, *more):
    return " ".join(cli("compare", path, *(more or SCORE)).out.split())


def test_repeats_are_averaged_and_prompts_are_paired(cli, source):
    rows = compared(cli, source(*experiment()), *SCORE, "--baseline", "short")
    assert (rows["short"]["tasks"], rows["short"]["prompts"]) == (7, 4)
    assert rows["short"]["mean"] == 5.25  # the mean of its seven runs would be 4.57
    assert rows["short"]["difference"] is None

    # The differences are 1, 0.5, 1.5 and 1: a standard error of 0.2041, and t(3) is 3.1824.
    long = rows["long"]
    assert (long["pairs"], long["difference"]) == (4, 1)
    assert long["difference_low"] == pytest.approx(0.3504, abs=1e-4)
    assert long["difference_high"] == pytest.approx(1.6496, abs=1e-4)
    assert long["p_value"] == long["p_adjusted"] == pytest.approx(0.01628, abs=1e-5)


def test_the_result_is_said_in_a_sentence_in_either_direction(cli, folder):
    path = folder(*experiment())
    assert "short is 1.00 lower (0.35 to 1.65) on 4 prompts." in said(cli, path)
    assert "long is 1.00 higher (0.35 to 1.65)" in said(cli, path, *SCORE, "--baseline", "sho")


def test_more_groups_make_a_claim_harder(cli, folder):
    base = {"Fair": [5], "Wedding": [7], "Picnic": [3], "Gala": [6]}
    better = {"Fair": [6], "Wedding": [7.3], "Picnic": [4.5], "Gala": [7]}
    noise = {"Fair": [6], "Wedding": [6], "Picnic": [4], "Gala": [5.5]}
    path = folder(*experiment({"a": base, "b": better, "c": noise}))
    b = compared(cli, path)["b"]
    assert b["p_value"] < 0.05 < b["p_adjusted"] == pytest.approx(2 * b["p_value"])
    assert "but among 2 comparisons that may be chance" in said(cli, path)
    assert "on 4 prompts: these runs cannot tell them apart" in said(cli, path)


def test_without_a_shared_prompt_nothing_is_paired(cli, folder):
    path = folder(*experiment({"a": {"Fair": [1], "Gala": [2]}, "b": {"Picnic": [9]}}))
    row = compared(cli, path)["b"]
    assert (row["mean"], row["pairs"], row["difference"], row["p_value"]) == (9, 0, None, None)
    assert "No group shares a prompt with a" in said(cli, path)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"Fair": [9], "Gala": [9.5]}, "on 2 prompts (1 unshared left out), too few"),
        ({"Fair": [7.3], "Gala": [5.6], "Picnic": [0.8]}, "on 3 prompts, with no spread"),
    ],
)
def test_few_prompts_or_no_spread_give_no_claim(cli, folder, other, reason):
    base = {"Fair": [6.8], "Gala": [5.1], "Picnic": [0.3]}
    path = folder(*experiment({"a": base, "b": other}))
    row = compared(cli, path)["b"]
    assert row["difference"] > 0
    assert (row["difference_low"], row["p_value"], row["p_adjusted"]) == (None, None, None)
    assert reason in said(cli, path)


def test_runs_that_are_left_out_are_counted_with_their_reason(cli, folder):
    others = failed("Fair", "long"), fair("Fair", "long", 7), scored("Gala", "long", "high", 8)
    path = folder(*experiment(), *others)
    row = compared(cli, path)["long"]
    assert (row["tasks"], row["total"], row["failed"], row["left_out"]) == (5, 8, 1, 3)
    text = said(cli, path)
    assert "Left out 3 of 15 runs" in text
    for reason in ("failed (1)", "no analysis.score (1)", "analysis.score is not a number (1)"):
        assert reason in text


def test_a_run_that_stopped_early_or_lacks_a_price_is_no_saving(cli, folder):
    unpriced = fair("Fair", "b", 1)
    unpriced.proposals[0]["llm_used"] = {"provider": "acme", "model": "unheard-of"}
    path = folder(fair("Fair", "a"), fair("Fair", "b"), failed("Fair", "b"), unpriced)
    assert compared(cli, path, "--metric", "cost")["b"]["difference"] == 0
    assert "cost lacks some calls (1)" in said(cli, path, "--metric", "cost")


def test_the_councils_cost_leaves_out_the_analyst(cli, folder):
    [row] = cli("compare", folder(scored("Fair", "a", 5)), *SCORE, "--view", "cost", "--json").json
    assert row["council_cost_usd"] == pytest.approx(5 * 0.0045 + 4 * 0.0028)
    assert row["analyst_cost_usd"] == pytest.approx(0.0028)


def test_by_model_a_run_is_in_one_group_only(cli, folder):
    other = scored("Fair", "b", 6)
    other.proposals[0]["llm_used"] = LOCAL
    rows = compared(cli, folder(scored("Fair", "a", 5), other), *SCORE, "--by", "model")
    assert sorted(rows) == ["claude-sonnet-4-5, llama3, o3", "claude-sonnet-4-5, o3"]


def test_the_filter_chooses_the_runs(cli, folder):
    rows = compared(cli, folder(*experiment()), *SCORE, "--filter", "-prompt:Gala")
    assert rows["short"]["pairs"] == 3


def test_mistakes_are_answered_with_what_there_is(cli, folder):
    path = folder(*experiment())
    assert "analysis.score" in cli("compare", path, "--metric", "analysis.scor", code=2).err
    assert "not a number" in cli("compare", path, "--metric", "label", code=2).err
    assert "long, short" in cli("compare", path, *SCORE, "--baseline", "x", code=2).err


def test_a_report_is_written_in_the_format_of_its_ending(cli, folder, tmp_path):
    path = folder(*experiment({"=a|b": {"Fair": [1]}, "c": {"Fair": [2]}}))
    for name in ("r.md", "r.csv"):
        cli("compare", path, *SCORE, "-o", name)
    assert "| \\=a\\|b |" in (tmp_path / "r.md").read_text()
    assert "\n'=a|b,1,1," in (tmp_path / "r.csv").read_text()
    assert "--force" in cli("compare", path, *SCORE, "-o", "r.md", code=1).err
    assert "End it in" in cli("compare", path, *SCORE, "-o", "r.txt", code=1).err
    assert "would change" in cli("compare", path, *SCORE, "-o", path / "r.md", code=1).err


def with_template(runs, template):
    for run in runs:
        run.task["template"] = template
    return runs


def test_no_difference_is_claimed_between_groups_that_differ_in_something_else_too(cli, folder):
    runs = experiment()
    short, long = with_template(runs[:7], "v1"), with_template(runs[7:], "v2")
    path = folder(*short, *long)
    assert compared(cli, path)["short"]["also_differs_in"] == ["task.template"]
    assert "on 4 prompts, but task.template may be the cause." in said(cli, path)
    by_template = compared(cli, path, *SCORE, "--by", "task.template")
    assert by_template["v2"]["also_differs_in"] == ["configuration"]


def test_repeats_that_are_mixed_alike_in_both_groups_are_named(cli, folder):
    runs = experiment({label: {"Fair": [4, 6], "Gala": [5, 7]} for label in "ab"})
    path = folder(*with_template(runs[::2], "v1"), *with_template(runs[1::2], "v2"))
    assert compared(cli, path)["b"]["also_differs_in"] == []
    assert "Runs that differ in task.template count as repeats." in said(cli, path)


def test_means_and_costs_are_set_side_by_side_only_on_shared_prompts(cli, folder):
    path = folder(*experiment({"a": {"Easy": [9], "Hard": [2]}, "b": {"Hard": [3]}}))
    assert "3.00 vs 2.00 +1.00" in said(cli, path)
    rows = cli("compare", path, *SCORE, "--view", "cost", "--json").json
    assert [row["mean"] for row in rows] == [2, 3]
