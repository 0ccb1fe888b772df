"""The debate against its first vote, on debates whose history is known."""

from xml.etree import ElementTree

import numpy
import pytest

from slowtui.store.questions.estimates import Pair, bounded_mean, is_significant, rate_gap
from tests.builders import fair
from tests.other_councils import discussion, save
from tests.store.questions.test_behaviour import said, sums

WON, LOST, STEADY = [(9, 18), (9, 18), (18, 18)], [(18, 9), (18, 9), (9, 9)], [(18, 18)] * 3


def test_the_gain_is_that_of_the_vote_and_stands_beside_its_calls(cli, tmp_path):
    path = save(tmp_path / "sums.json", sums(*[WON] * 9, LOST, *[STEADY] * 10))
    (row,) = cli("rounds", path, "--view", "gain", "--json").json
    assert (row["prompts"], row["gained"], row["lost"]) == (20, 9, 1)
    assert row["difference"] == pytest.approx(0.4)
    assert 0 < row["difference_low"] < 0.4 < row["difference_high"]
    assert row["p_value"] == pytest.approx(2 * 11 / 2**10)  # McNemar's exact test
    assert (row["first_calls"], row["calls"], row["cost_usd"]) == (3, 6, None)
    text = said(cli, "rounds", path, "--view", "gain")
    assert "The debate took 2.0 times the calls of its first vote." in text
    assert "hear each other" not in text


def test_a_first_vote_of_mallm_is_not_passed_off_as_a_plain_one(cli, tmp_path):
    path = save(tmp_path / "mallm.json", [discussion()])
    assert "can hear each other within a round" in said(cli, "rounds", path, "--view", "gain")


def test_plans_have_no_gain_and_the_answer_says_why(cli, source):
    assert "needs a stored truth" in said(cli, "rounds", source(fair()), "--view", "gain")


async def test_the_screen_draws_each_round_and_enter_lists_what_was_gained_or_lost(browse, folder):
    save(folder() / "sums.json", sums(WON, LOST, *[STEADY] * 3))
    async with browse(keys="E 2 v") as tui:
        assert "Correct by round: sums" in tui.words
        await tui.press("enter")
        assert "gained or lost, sums" in tui.words
        assert "2 tasks" in tui.words
        assert "Sum 1?" in tui.words
        assert "Sum 2?" not in tui.words


def test_the_command_draws_one_agent_the_vote_and_the_best_choice(cli, tmp_path):
    words = "rounds", save(tmp_path / "sums.json", sums(WON, WON, LOST, STEADY)), "--view", "gain"
    text = " ".join(said(cli, *words).replace("■", "").replace("·", "").split())
    assert "one agent vote best choice vote's interval 0 58% 50% 100% 15% to 85% 1 75%" in text

    cli(*words, "-o", "gain.svg")
    cli(*words, "-o", "gain.html")
    groups = ElementTree.parse(tmp_path / "gain.svg").iterfind(".//{*}g[@class='curve-1']")
    first, last = (float(dot.get("cy")) for dot in [*groups][-1].iterfind("{*}circle"))
    assert first - last == pytest.approx(266 / 4, abs=0.1)  # a quarter of the panel's height
    assert 'aria-label="correct by round"' in (tmp_path / "gain.html").read_text()


def test_a_chart_counts_only_the_tasks_that_it_draws_and_fits_its_axis_to_them(cli, tmp_path):
    save(tmp_path / "runs/sums.json", sums(LOST, *[STEADY] * 39))
    save(tmp_path / "runs/once.json", sums([(18,)], [(9,)]))
    cli("rounds", tmp_path / "runs", "--view", "gain", "-o", "gain.svg")
    cli("compare", tmp_path / "runs", "--metric", "right_to_wrong", "-o", "compare.tex")
    assert "40 of 42 tasks from" in (tmp_path / "compare.tex").read_text()
    texts = [each.text for each in ElementTree.parse(tmp_path / "gain.svg").iterfind(".//{*}text")]
    assert "40 of 42 tasks from “runs”" in texts
    assert [text for text in texts if text and text.endswith("%")] == [
        f"{tick}%" for tick in range(80, 101, 5)
    ]


async def test_a_small_screen_shows_every_round_though_the_groups_are_many(browse, tmp_path):
    for number in range(12):
        save(tmp_path / f"runs/file{number}.json", sums([(number + 1, 9, 9, 18)]))
    async with browse(tmp_path / "runs", keys="E 2 v", size=(80, 24)) as tui:
        assert "3 ■■■■■■■■■■ 100%" in tui.words


@pytest.mark.parametrize(("prompts", "repeats"), [(20, 1), (100, 1), (8, 5), (30, 3)])
def test_a_debate_that_only_stirs_the_answers_is_seldom_said_to_help(prompts, repeats):
    """Three agents. Each answers afresh half the time, and is no likelier to be correct."""
    random, shape = numpy.random.default_rng(3), (1000, prompts, repeats, 3)
    ease = random.beta(1, 1, (1000, prompts, 1, 1))
    first = random.random(shape) < ease
    last = numpy.where(random.random(shape) < 0.5, random.random(shape) < ease, first)
    votes = ((answers.sum(axis=3) > 1).astype(int).tolist() for answers in (last, first))
    gaps = [rate_gap(list(map(Pair, range(prompts), *each))) for each in zip(*votes, strict=True)]
    claimed = sum(is_significant(gap.p_value) for gap in gaps)
    print(f"claimed {claimed / 10}%")
    assert claimed <= 50


@pytest.mark.parametrize("prompts", [8, 100])
def test_the_interval_of_fewer_agents_holds_their_true_gap(prompts):
    """One of three agents against their vote, where an agent is correct seven times in ten."""
    correct = numpy.random.default_rng(3).binomial(3, 0.7, (1000, prompts))
    truth = 0.7 - (0.7**3 + 3 * 0.7**2 * 0.3)
    found = [
        bounded_mean(gaps, -1, 1, against=0) for gaps in (correct / 3 - (correct > 1)).tolist()
    ]
    covered = sum(each.low <= truth <= each.high for each in found)
    print(f"covered {covered / 10}%")
    assert covered >= 950


async def test_the_screen_exports_its_curves_and_its_table(browse, folder, tmp_path):
    save(folder() / "sums.json", sums(WON, LOST, *[STEADY] * 3))
    async with browse(keys="E 2 v x s enter") as tui:
        await tui.press("x t enter")
    assert 'aria-label="correct by round"' in (tmp_path / "slowtui-rounds.svg").read_text()
    assert " & gained & lost & " in (tmp_path / "slowtui-rounds.tex").read_text()
