"""Is this configuration better, or is it noise?"""

import pytest

from tests.builders import LOCAL, fair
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
from tests.other_councils import debate, discussion, save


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
    assert "short is 1.00 lower (−1.65 to −0.35) on 4 prompts." in said(cli, path)
    assert "long is 1.00 higher (+0.35 to +1.65)" in said(cli, path, *SCORE, "--baseline", "sho")


def test_one_group_has_a_mean_and_no_gap(cli, tmp_path):
    printed = said(cli, debates(tmp_path, only=[1, 0, 1]), *CORRECT)
    assert "The group's mean" in printed
    assert not [word for word in ("baseline", "gap", "Holm") if word in printed]


def test_a_task_with_no_truth_is_not_scored_rather_than_not_correct(cli, tmp_path):
    questions = debate() | debate(asked="How many hens are there?", truth="")
    printed = said(cli, save(tmp_path / "gsm.json", questions), *CORRECT)
    assert "Left out 1 of 2 tasks: not scored (1)." in printed


def test_more_groups_make_a_claim_harder(cli, folder):
    base = {"Fair": [5], "Wedding": [7], "Picnic": [3], "Gala": [6]}
    better = {"Fair": [6], "Wedding": [7.3], "Picnic": [4.5], "Gala": [7]}
    noise = {"Fair": [6], "Wedding": [6], "Picnic": [4], "Gala": [5.5]}
    path = folder(*experiment({"a": base, "b": better, "c": noise}))
    b = compared(cli, path)["b"]
    assert b["p_value"] < 0.05 < b["p_adjusted"] == pytest.approx(2 * b["p_value"])
    assert "but among 2 comparisons that may be chance" in said(cli, path)
    assert "on 4 prompts: these tasks cannot tell them apart" in said(cli, path)


def test_without_a_shared_prompt_nothing_is_paired(cli, folder):
    path = folder(*experiment({"a": {"Fair": [1], "Gala": [2]}, "b": {"Picnic": [9]}}))
    row = compared(cli, path)["b"]
    assert (row["mean"], row["pairs"], row["difference"], row["p_value"]) == (9, 0, None, None)
    assert "No group shares a prompt with a" in said(cli, path)


def test_two_prompts_are_too_few_for_a_claim(cli, folder):
    base = {"Fair": [6.8], "Gala": [5.1], "Picnic": [0.3]}
    path = folder(*experiment({"a": base, "b": {"Fair": [9], "Gala": [9.5]}}))
    row = compared(cli, path)["b"]
    assert (row["difference_low"], row["p_value"], row["p_adjusted"]) == (None, None, None)
    assert "3.30 higher on 2 prompts (1 unshared left out), too few" in said(cli, path)


@pytest.mark.parametrize(
    ("prompts", "p", "words"),
    [(3, 0.25, ": these tasks cannot tell them apart."), (8, 2 / 256, ", by as much on each.")],
)
def test_the_same_gap_on_every_prompt_is_judged_by_the_sign_test(cli, folder, prompts, p, words):
    base = [0.3 + 1.7 * n for n in range(prompts)]
    path = folder(*one_each(a=base, b=[score + 0.5 for score in base]))
    assert compared(cli, path)["b"]["p_value"] == p
    assert f" higher on {prompts} prompts{words}" in said(cli, path)


def test_runs_that_are_left_out_are_counted_with_their_reason(cli, folder):
    others = failed("Fair", "long"), fair("Fair", "long", 7), scored("Gala", "long", "high", 8)
    path = folder(*experiment(), *others)
    row = compared(cli, path)["long"]
    assert (row["tasks"], row["total"], row["failed"], row["left_out"]) == (5, 8, 1, 3)
    text = said(cli, path)
    assert "Left out 3 of 15 tasks" in text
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


def test_means_and_costs_are_set_side_by_side_only_on_shared_prompts(cli, folder):
    path = folder(*experiment({"a": {"Easy": [9], "Hard": [2]}, "b": {"Hard": [3]}}))
    assert "3.00 vs 2.00 +1.00" in said(cli, path)
    rows = cli("compare", path, *SCORE, "--view", "cost", "--json").json
    assert [row["mean"] for row in rows] == [2, 3]


def test_all_right_against_none_is_a_difference_with_an_interval_for_each(cli, tmp_path):
    path = debates(tmp_path, strong=[1] * 30, weak=[0] * 30)
    strong, weak = compared(cli, path, *CORRECT).values()
    assert (strong["low"], strong["high"]) == (pytest.approx(0.8865, abs=1e-4), 1)
    assert weak["p_value"] == 2 / 2**30
    assert "weak is 100 points lower (−100 to −81) on 30 prompts." in said(cli, path, *CORRECT)


def test_four_changed_answers_in_forty_are_no_difference(cli, tmp_path):
    path = debates(tmp_path, before=[1] * 20 + [0] * 20, later=[1] * 24 + [0] * 16)
    assert compared(cli, path, *CORRECT)["later"]["p_value"] == 0.125
    assert "(−2 to +21) on 40 prompts: these tasks cannot tell" in said(cli, path, *CORRECT)


def test_a_stored_true_or_false_is_a_rate(cli, folder):
    runs = one_each(a=[True] * 19 + [False])
    [row] = compared(cli, folder(*runs)).values()
    assert (row["low"], row["high"]) == pytest.approx((0.7639, 0.9911), abs=1e-4)
    assert "95% 76% to 99%" in said(cli, folder(*runs))


def test_a_small_gap_is_never_written_as_zero(cli, folder, tmp_path):
    path = debates(tmp_path, a=[1] * 900 + [0] * 500, b=[1] * 906 + [0] * 494)
    assert "b is 0.4 points higher (+0.03 to +1)" in said(cli, path, *CORRECT)

    base = [0.9991 + n * 1e-5 for n in range(6)]
    better = [score + 2e-4 + n * 3e-6 for n, score in enumerate(base)]
    text = said(cli, folder(*one_each(a=base, b=better)))
    assert "b is 0.0002 higher (+0.0002 to +0.0002)" in text
    assert "0.9993" in text


def test_a_price_is_given_only_for_a_difference_that_is_claimed(cli, folder):
    runs = one_each(a=[6] * 8, b=[5, 7.1] * 4, c=[8, 8.5] * 4)
    path = folder(*runs)
    assert "The council of c costs an estimated $0.034 a task, against $0.034." in said(cli, path)
    assert "The council of" not in said(cli, path, *SCORE, "--filter", "-label=c")


def test_an_accuracy_comes_with_its_replies_that_have_no_answer(cli, tmp_path):
    mute = debate(["I cannot say."], ["Nor can I."], asked="How many?")
    path = save(tmp_path / "runs" / "eggs.json", debate() | mute)
    for view in ("groups", "prompts"):
        rows = cli("compare", path, *CORRECT, "--view", view, "--json").json
        assert sum(row["unanswered"] for row in rows) == 2
    text = said(cli, path, *CORRECT)
    assert "No answer was found in 2 of 8 replies. 1 task ended with no answer, counted as" in text
    assert "correct failed no answer" in text
    assert " 1/2 0 2 " in text


def test_a_discussion_that_ends_undecided_is_wrong_and_not_absent(cli, tmp_path):
    talks = [discussion(name="whale"), discussion(name="again", finalAnswer=None)]
    [row] = compared(cli, save(tmp_path / "runs" / "shy.json", talks), *CORRECT).values()
    assert (row["tasks"], row["failed"], row["mean"]) == (2, 1, 0.5)


def test_a_report_says_what_could_not_be_read_and_a_command_says_it_once(cli, tmp_path):
    path = debates(tmp_path, a=[1], b=[0])
    (path / "cut.json").write_text((path / "a.json").read_text()[:-9])
    result = cli("compare", path, *CORRECT)
    assert "cut.json" in result.err
    assert "cut.json" not in result.out
    cli("compare", path, *CORRECT, "-o", "report.md")
    assert "cut.json" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize("option", ["--metric", "--baseline"])
def test_an_option_that_is_given_twice_is_refused(cli, folder, option):
    words = ("--by", "label", "--metric", "cost", "--baseline", "long", option, "rounds")
    assert option in cli("compare", folder(*experiment()), *words, code=2).err
