"""The debate against its first vote, on debates whose history is known."""

import pytest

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
        assert "2 tasks" in tui.words
        assert "Sum 1?" in tui.words
        assert "Sum 2?" not in tui.words
