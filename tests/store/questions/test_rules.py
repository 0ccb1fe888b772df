"""Saved answers and ballots under other rules, on councils that can be recounted by hand."""

import random
from math import comb

import pytest

from slowtui.store.questions.estimates import bounded_mean
from tests.builders import fair
from tests.experiments import voted
from tests.other_councils import conversation, discussion, question, reply, save
from tests.store.questions.test_behaviour import said, sums


def rules(cli, path):
    return {row["rule"]: row for row in cli("rounds", path, "--view", "rules", "--json").json}


def figures(row):
    return pytest.approx((row["right"], row["winner_changed"], row["calls"]))


def test_stopping_early_keeps_the_answer_of_that_round(cli, tmp_path):
    steady, late = [(18, 18, 18)] * 3, [(9, 18, 18), (9, 18, 18), (18, 18, 18)]
    silent, spoilt = [(18, 18, 18), (18, 18, 18), (None, None, 18)], [(18, 9, 9)] * 3
    path = save(tmp_path / "sums.json", sums(steady, late, silent, spoilt))
    rows = rules(cli, path)
    assert figures(rows["all rounds"]) == (0.75, 0, 1)
    assert figures(rows["stop after round 0"]) == (0.75, 0.5, 1 / 3)
    assert figures(rows["stop once all agree"]) == (1, 0.25, (3 + 6 + 9 + 3) / 36)
    text = said(cli, "rounds", path, "--view", "rules")
    assert "is correct on 4 of 4 prompts, against 3 with all rounds" in text
    assert "It takes 21 of 36 calls." in text


def test_fewer_agents_answer_before_they_have_heard_the_others(cli, tmp_path):
    rows = rules(cli, save(tmp_path / "sums.json", sums([(9, 18), (18, 18), (18, 18)])))
    assert figures(rows["1 of the agents, no debate"]) == (2 / 3, 1 / 3, 1 / 6)
    # Two of the three pairs tie, which is a change, and half correct.
    assert figures(rows["2 of the agents, no debate"]) == (2 / 3, 2 / 3, 2 / 6)


async def test_a_rule_that_only_some_tasks_can_have_is_held_against_those(browse, cli, tmp_path):
    save(tmp_path / "runs/pairs.json", sums([(9, 9)] * 2, [(7, 7)] * 2))
    save(tmp_path / "runs/trios.json", sums([(18, 18), (18, 18), (9, 18)], [(18, 18)] * 3))
    row = cli("rounds", tmp_path / "runs", "--view", "rules", "--by", "format", "--json").json[-1]
    assert (row["tasks"], row["right_as_run"], row["right"]) == (2, 1, pytest.approx(5 / 6))
    async with browse(tmp_path / "runs", keys="E 2 c format enter v v v v", size=(80, 24)) as tui:
        assert "all rounds 4 50%" in tui.words
        assert " 2 100%→83% −16.7" in tui.words


async def test_a_voting_rule_leads_to_the_votes_or_says_that_it_changes_nothing(browse):
    async with browse(fair(), keys="E 2 v v G enter") as tui:
        assert "This rule changes the winner of no task." in tui.words
        await tui.press("k enter")
        assert "changed-winner, pair, 2 of the voters" in tui.words
        await tui.press("enter")
        assert tui.app.stack[-1].front.title == "Votes"


def test_agents_who_heard_each_other_from_the_start_are_not_taken_apart(cli, tmp_path):
    rows = rules(cli, save(tmp_path / "mallm.json", [discussion()]))
    assert list(rows) == ["all rounds", "stop once all agree", "stop after round 0"]


def test_fewer_voters_change_the_winner_and_save_their_cost(cli, source):
    rows = rules(cli, source(fair()))
    assert list(rows) == [
        "all ballots",
        "1 of the voters",
        "2 of the voters",
        "no same-model votes",
    ]
    assert figures(rows["1 of the voters"]) == (None, 1 / 3, 7 / 9)
    assert figures(rows["2 of the voters"]) == (None, 2 / 3, 8 / 9)
    assert rows["1 of the voters"]["saved_usd"] == pytest.approx((2 * 0.0045 + 0.0028) * 2 / 3)
    assert figures(rows["no same-model votes"]) == (None, 0, 1)


def test_a_winner_may_owe_its_win_to_its_own_model(cli, source):
    order = (1, 2, 3)
    rows = rules(cli, source(voted(0, [(order, 1), (order, 3), (order, 1)])))
    assert rows["no same-model votes"]["winner_changed"] == 1


def test_rankings_are_counted_in_three_more_ways(cli, tmp_path):
    """Each is first once. B has the most points, and beats both the others head to head."""
    ranked = conversation(question(), reply(rankings=("ABC", "BAC", "CBA")))
    rows = rules(cli, save(tmp_path / "council.json", ranked))
    assert (rows["plurality"]["winner_changed"], rows["plurality"]["tied"]) == (1, 1)
    assert (rows["Borda"]["winner_changed"], rows["Copeland"]["winner_changed"]) == (0, 0)


def test_the_subsets_of_a_large_council_are_counted_exactly(cli, tmp_path):
    rows = rules(cli, save(tmp_path / "sums.json", sums([(18,)] * 25 + [(9,)] * 15)))
    majorities = sum(comb(25, n) * comb(15, 21 - n) for n in range(11, 22))
    assert rows["21 of the agents, no debate"]["right"] == pytest.approx(majorities / comb(40, 21))


def test_subsets_too_many_to_count_are_left_out_and_said_to_be(cli, tmp_path):
    path = save(tmp_path / "sums.json", sums([(n,) for n in range(1, 31)]))
    assert list(rules(cli, path))[-1] == "3 of the agents, no debate"
    assert "too many to count: 26 rows" in said(cli, "rounds", path, "--view", "rules")


@pytest.mark.parametrize(("prompts", "split"), [(5, 0.5), (20, 0.1), (20, 0.5), (100, 0.1)])
def test_the_interval_of_a_changed_winner_holds_where_few_votes_are_split(prompts, split):
    """One voter of three changes a split vote a third of the time, and no other vote."""
    chance, missed = random.Random(0), 0
    for _ in range(400):
        shares = [(chance.random() < split) / 3 for _ in range(prompts)]
        found = bounded_mean(shares, 0, 1, against=0)
        missed += not found.low <= split / 3 <= found.high
    assert missed / 400 <= 0.05
