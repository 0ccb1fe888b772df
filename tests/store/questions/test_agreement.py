"""Setting a judge against the user's ratings, or one rater against another."""

import pytest
from scipy.stats import spearmanr

from slowtui.store.reviews.file import Edit
from tests.experiments import one_each
from tests.reviewing import save_edit

SCORES, RATINGS = [2, 3, 5, 6, 6, 8, 9, 9.5, 7], [1, 2, 2, 3, 4, 4, 5, 1]
RUNS = one_each(zebra=SCORES)


@pytest.fixture
def reviews(tmp_path):
    """The last task is unrated, and the one before is the analyst's favourite but rated 1."""
    for run, rating in zip(RUNS, RATINGS, strict=False):
        save_edit(tmp_path / "reviews.json", run.id, Edit(rating=rating))
    return tmp_path / "reviews.json"


@pytest.fixture
def two_raters(cli, folder, tmp_path):
    """The row of figures, and what is said, for two columns of a joined file."""

    def ask(ann, bob):
        rows = zip((run.id for run in RUNS), ann, bob, strict=False)
        lines = ["task_id,ann,bob", *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "by.csv").write_text("\n".join(lines))
        words = ["agreement", folder(*RUNS), "by.ann", "by.bob", "--join", tmp_path / "by.csv"]
        [row] = cli(*words, "--json").json
        return row, " ".join(cli(*words).out.split())

    return ask


def test_the_analysts_score_against_ratings(cli, source, reviews):
    words = ["agreement", source(*RUNS), "analysis.score", "rating", "--reviews", reviews]
    [row] = cli(*words, "--json").json
    assert " ".join(row) == "tasks spearman spearman_low spearman_high kappa kappa_low kappa_high"
    assert (row["tasks"], row["kappa"]) == (8, None)
    assert row["spearman"] == pytest.approx(spearmanr(SCORES[:8], RATINGS).statistic)
    assert row["spearman_low"] < 0 < row["spearman"] < row["spearman_high"]
    said = cli(*words).out
    assert "These tasks do not show whether" in said
    assert "Left out 1 of 9 tasks: no rating (1)." in said
    worst = cli(*words, "--view", "differences", "--json").json[0]
    assert (worst["task_id"], worst["first"], worst["second"]) == (RUNS[7].id, 9.5, 1)
    counts = cli(*words, "--view", "counts", "--json").json
    assert [each["second"] for each in counts if each["first"] == "6" and each["tasks"]] == [*"34"]


def test_ratings_on_one_scale_get_a_weighted_kappa(two_raters):
    row, said = two_raters([1, 2, 3, 1, 2, 3, 2], [1, 2, 3, 2, 1, 3, "unsure"])
    # The mean squared miss is 1/3, and by chance it would be 4/3.
    assert (row["tasks"], row["kappa"]) == (6, pytest.approx(0.75))
    assert "weighted kappa 0.75" in said
    assert "by.bob is not a number (1)" in said


def test_categories_get_kappa_alone_whatever_their_letter_case(two_raters):
    row, _ = two_raters(["good"] * 4 + ["poor"] * 4, ["Good"] * 3 + ["poor"] * 4 + ["good"])
    assert (row["spearman"], row["kappa"]) == (None, pytest.approx(0.5))


@pytest.mark.parametrize(
    "other", [[2, 4, 6, 10, 8], [0, 1, 2, 4, 3], [0, 0, 1, 1, 1], [1.5, 2, 3, 5, 4]], ids=str
)
def test_there_is_no_kappa_across_scales(two_raters, other):
    row, said = two_raters([1, 2, 3, 4, 5], other)
    assert row["spearman"] > 0.8
    assert row["kappa"] is None
    assert "No kappa" in said


@pytest.mark.parametrize(
    ("ann", "bob", "reason"),
    [
        ([3, 3, 3, 3], [1, 2, 3, 4], "only one value of by.ann"),
        (["good", "poor"] * 2, ["fine", "weak"] * 2, "nor named in the same categories"),
        ([1, 2, "", ""], ["", "", 1, 2], "No task has both"),
    ],
)
def test_agreement_that_cannot_be_known_is_not_zero(two_raters, ann, bob, reason):
    row, said = two_raters(ann, bob)
    assert {value for key, value in row.items() if key != "tasks"} == {None}
    assert reason in said


def test_three_prompts_give_no_interval(two_raters):
    row, said = two_raters([1, 2, 3], [1, 3, 2])
    assert (row["spearman"], row["spearman_low"], row["kappa_low"]) == (0.5, None, None)
    assert "too few prompts" in said


async def test_the_tab_leads_to_the_task_on_which_they_differ_most(browse, reviews):
    async with browse(*RUNS, reviews=reviews, keys="E 7") as tui:
        await tui.until("analysis.score and rating")
        await tui.press("tab enter")
        assert "Job 7" in tui.words
        assert "Job 6" not in tui.words


async def test_blind_mode_offers_only_what_it_shows(browse, reviews):
    async with browse(*RUNS, reviews=reviews, blind=True, keys="F 7") as tui:
        await tui.until("margin against rating")
        for key in "Mc":
            await tui.press(key)
            assert "steps" in tui.words
            await tui.press("analysis.")
            assert "analysis.score" not in tui.words
            await tui.press("escape")
        assert "zebra" not in tui.words


@pytest.mark.parametrize(
    ("grades", "has_kappa"),
    [([1, 2, 3, 5, 4, 3], True), ([1, 2, 3, 2, 3, 3], False), ([1, 2, 3, 5, 4, 9], False)],
    ids=["1 to 5", "perhaps 1 to 3", "1 to 10, as an unrated task shows"],
)
def test_ratings_run_to_five_though_none_was_above_three(cli, folder, tmp_path, grades, has_kappa):
    runs = one_each(zebra=grades)
    for run, rating in zip(runs, [1, 2, 3, 3, 2], strict=False):
        save_edit(tmp_path / "reviews.json", run.id, Edit(rating=rating))
    words = folder(*runs), "analysis.score", "rating", "--reviews", tmp_path / "reviews.json"
    [row] = cli("agreement", *words, "--json").json
    assert (row["kappa"] is not None) == has_kappa


async def test_with_no_ratings_the_screen_suggests_another_of_the_analysts_numbers(browse):
    runs = one_each(zebra=SCORES)
    for number, run in enumerate(runs):
        run.analyses.clear()
        run.analyse({"score": SCORES[number], "clarity": number % 3})
    async with browse(*runs, keys="E 7") as tui:
        assert "analysis.score against analysis.clarity" in tui.words
