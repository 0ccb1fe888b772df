"""Rounds, models and stability, on runs whose history is known."""

import pytest

from tests.builders import LOCAL, Run, fair
from tests.experiments import failed
from tests.other_councils import boxed, debate, save


def test_each_round_has_its_change_overlap_and_cost(cli, source):
    path = source(fair(), fair(day=1), failed("Village fair", "pair"))
    rows = cli("rounds", path, "--json").json
    assert [(row["round"], row["tasks"]) for row in rows] == [(0, 2), (1, 2), (2, 2)]
    # Agent 1 keeps two steps of three, and agent 2 adds a third to its two. Then nothing changes.
    assert [row["changed"] for row in rows] == [None, pytest.approx((1 / 3 + 1 / 5) / 2), 0]
    assert [row["overlap"] for row in rows] == pytest.approx([2 / 5, 2 / 3, 2 / 3])
    assert rows[1]["cost_usd"] == pytest.approx(0.0045 + 0.0028)
    assert (rows[1]["accuracy"], rows[1]["right_to_wrong"]) == (None, None)
    assert "Left out 1 of 3 runs: failed (1)." in cli("rounds", path).out


def test_where_the_truth_is_stored_a_round_has_its_accuracy_and_its_turns(cli, tmp_path):
    answers = [(9, 18), (7, 18), (18, 12), (18, 18)]
    path = save(tmp_path / "gsm.json", debate(*[list(map(boxed, each)) for each in answers]))
    first, second = cli("rounds", path, "--json").json
    assert (first["accuracy"], second["accuracy"]) == (0.5, 0.75)
    assert (second["wrong_to_right"], second["right_to_wrong"]) == (2, 1)
    assert (second["changed"], second["agreement"], second["cost_usd"]) == (0.75, 0.5, None)


def test_a_model_has_its_wins_its_steps_and_who_copies_it(cli, source):
    rows = {row["model"]: row for row in cli("models", source(fair()), "--json").json}
    sonnet, o3 = rows["claude-sonnet-4-5"], rows["o3"]
    assert (sonnet["wins"], sonnet["seats"], o3["wins"]) == (0, 1, 1)
    # Sonnet was first with the date, the hall, cakes and posters. The plan has the first two.
    assert (sonnet["first_seen_steps"], sonnet["reached_plan"]) == (4, 2)
    assert (o3["first_seen_steps"], o3["reached_plan"]) == (2, 2)
    assert (sonnet["wordings"], sonnet["copied_wordings"], sonnet["most_copied_by"]) == (4, 1, "o3")
    assert (o3["copied_wordings"], o3["most_copied_by"]) == (0, None)
    assert (sonnet["change"], o3["change"]) == pytest.approx((1 / 6, 1 / 10))


def test_a_copy_is_credited_to_whoever_worded_it_and_not_to_whoever_thought_of_it(cli, folder):
    run = Run().propose(1, 0, "Book the hall").propose(2, 0, "Bake cakes")
    run.propose(2, 1, "Book the hall").propose(3, 2, "Book the hall", llm=LOCAL)
    for agent, number in ((2, 1), (3, 2)):
        run.proposal(agent, number)["proposal_content"]["steps"][0]["description"] += " Do it soon."
    rows = cli("models", folder(run), "--view", "copying", "--json").json
    assert rows == [{"author": "o3", "copier": "llama3", "steps": 1}]


def repeat(day, winner, *titles, name="Village fair"):
    run = Run(name, day=day).propose(winner, 0, *titles)
    return run.select(run.proposal(winner, 0))


def repeats():
    return [
        repeat(0, 1, "Pick a date", "Book the hall"),
        repeat(1, 1, "Pick a date", "Book the hall", "Bake cakes"),
        repeat(2, 2, "Pick a date", "Hire a band"),
    ]


def test_repeats_agree_on_some_of_the_winner_and_the_plan(cli, source):
    path = source(*repeats(), repeat(0, 1, "Bake cakes", name="Picnic"))
    [row] = cli("stability", path, "--json").json
    assert (row["tasks"], row["same_winner"], row["winner"]) == (
        3,
        2,
        "agent 1 (claude-sonnet-4-5)",
    )
    assert row["overlap"] == pytest.approx((4 / 5 + 2 / 4 + 2 / 5) / 3)
    steps = cli("stability", path, "--view", "steps", "--json").json
    assert {step["title"]: step["reach"] for step in steps} == {
        "Pick a date": "all",
        "Book the hall": "most",
        "Bake cakes": "one",
        "Hire a band": "one",
    }
    assert "fewer than 3 repeats (1)" in cli("stability", path).out


def test_chosen_runs_are_one_set_whatever_their_prompts(cli, folder):
    runs = [repeat(0, 1, "Pick a date", name=name) for name in ("A", "B", "C", "D")]
    path, chosen = folder(*runs), [word for run in runs[:3] for word in ("--task", run.id[:8])]
    [row] = cli("stability", path, *chosen, "--json").json
    assert (row["prompt"], row["tasks"], row["overlap"]) == ("3 prompts", 3, 1)
    assert "It takes 3 completed runs" in cli("stability", path, *chosen[:4]).out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("compare --metric cost", "None of these runs has a cost"),
        ("rounds", "None of these runs has a second round"),
        ("bias", "These runs have no ballots"),
        ("models", "No model is recorded"),
        ("stability", "It takes 3 completed runs"),
    ],
)
def test_a_filter_that_leaves_no_run_is_answered_in_words(cli, folder, words, said):
    command, *more = words.split()
    assert cli(command, folder(fair()), *more, "--filter", "label:none").out.startswith(said)


def test_two_runs_differ_by_stage_and_by_verdict(cli, folder):
    usual, costly = fair(), fair(day=1)
    costly.proposal(2, 1)["llm_call_info"] |= {"output_tokens": 9000, "total_tokens": 10_000}
    costly.analyses[0]["content"]["brief"] = "It rambled."
    words = "diff", folder(usual, costly), usual.id, costly.id
    found = cli(*words, "--json").json
    tokens = {
        s["stage"]: s["after"]["total_tokens"] - s["before"]["total_tokens"]
        for s in found["stages"]
    }
    assert tokens == {"round 0": 0, "round 1": 8900, "round 2": 0, "vote": 0, "analysis": 0}
    verdict = {"field": "brief", "before": "The council **agreed** early.", "after": "It rambled."}
    assert verdict in found["verdicts"]
    assert "2.2k → 11.1k ×5.0" in " ".join(cli(*words).out.split())
