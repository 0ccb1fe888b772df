"""Figures that could end up in a paper, checked against sums worked out by hand."""

import json

import pytest

from tests.builders import LOCAL, O3, SONNET, Run, fair


@pytest.fixture
def by_model(cli, source):
    def groups(*runs):
        rows = cli("stats", source(*runs), "--by", "model", "--json").json
        return {row["group"]: row for row in rows}

    return groups


def council(*choices, day=0, winner=None):
    """Agent 1 is Sonnet and agent 2 is o3, as are odd and even voters. Each chooses an agent."""
    run = Run(day=day).propose(1, 0, "A").propose(2, 0, "B")
    for voter, agent in enumerate(choices, 1):
        run.vote(voter, run.proposal(agent, 0)["proposal_id"])
    return run.select(run.proposal(winner or choices[0], 0))


def test_medians_rest_on_completed_runs_and_the_others_are_shown_apart(cli, source):
    failed = Run(day=1, status="failed").propose(1, 0, "A")
    begun = Run(day=2).propose(1, 0, "A").propose(2, 0, "A", llm=LOCAL)
    [group] = cli("stats", source(fair(), council(1, day=3), failed, begun), "--json").json
    assert (group["group"], group["tasks"], group["completed"]) == ("pair", 4, 2)
    assert group["total_tokens"] == {
        "median": 7150,
        "min": 3300,
        "max": 11_000,
        "tasks": 2,
        "partial": 0,
    }
    assert group["not_completed"] == pytest.approx(
        {"tasks": 2, "total_tokens": 3300, "cost_usd": 0.009, "partial": 1}
    )


def test_a_model_that_everyone_likes_does_not_seem_to_favour_itself(by_model):
    sonnet = by_model(council(1, 1, 1, 1))["claude-sonnet-4-5"]
    assert (sonnet["same_model_votes"], sonnet["expected_same_model_votes"]) == (2, 2)


def test_a_model_that_alone_likes_itself_stands_out(by_model):
    sonnet = by_model(council(1, 2, 1, 2, 1))["claude-sonnet-4-5"]
    assert (sonnet["same_model_votes"], sonnet["expected_same_model_votes"]) == (3, 0)


def test_without_other_voters_nothing_is_expected(by_model):
    sonnet = by_model(council(1))["claude-sonnet-4-5"]
    assert (sonnet["same_model_votes"], sonnet["expected_same_model_votes"]) == (1, None)


def test_a_ballot_with_no_rival_model_is_counted_neither_here_nor_by_bias(cli, folder):
    alone = Run(day=1).propose(1, 0, "A", llm=SONNET).propose(2, 0, "B", llm=SONNET)
    for voter in (1, 2):
        alone.vote(voter, alone.proposal(1, 0)["proposal_id"])
    root = folder(alone.select(alone.proposal(1, 0)), council(1, 2, 2))
    sonnet, _ = cli("stats", root, "--by", "model", "--json").json
    assert (sonnet["votes"], sonnet["compared_votes"]) == (3, 2)
    assert (sonnet["same_model_votes"], sonnet["expected_same_model_votes"]) == (1, 0)
    tested, _ = cli("bias", root, "--view", "models", "--json").json
    assert (tested["ballots"], tested["observed"], tested["expected"]) == (2, 0.5, 0)


def test_the_groups_are_saved_in_each_form(cli, folder, tmp_path):
    root = folder(fair())
    for form in ("json", "csv", "md", "html"):
        cli("stats", root, "-o", tmp_path / f"out.{form}")
    assert json.loads((tmp_path / "out.json").read_text()) == cli("stats", root, "--json").json
    assert (tmp_path / "out.csv").read_text() == cli("stats", root, "--csv").out
    for form in ("md", "html"):
        assert "1 task in 1 group; 1 completed." in (tmp_path / f"out.{form}").read_text()


def test_a_model_is_charged_for_its_own_calls_alone(by_model):
    run = Run().propose(1, 0, "A").propose(2, 0, "B", llm=LOCAL)
    run.vote(1, run.proposal(1, 0)["proposal_id"]).select(run.proposal(1, 0))
    groups = by_model(run)
    local, sonnet = groups["llama3"], groups["claude-sonnet-4-5"]
    assert (local["total_tokens"]["median"], local["cost_usd"]["median"]) == (1100, None)
    assert sonnet["cost_usd"]["median"] == pytest.approx(0.009)
    assert sonnet["duration_seconds"]["median"] == 20


def test_a_win_goes_to_the_model_that_wrote_the_proposal(by_model):
    run = Run().propose(1, 0, "A", llm=SONNET).propose(1, 1, "A", llm=O3)
    run.vote(1, run.proposal(1, 1)["proposal_id"]).select(run.proposal(1, 1))
    assert {name: row["wins"] for name, row in by_model(run).items()} == {
        "claude-sonnet-4-5": 0,
        "o3": 1,
    }


def test_a_tie_is_one_win_shared(by_model):
    groups = by_model(council(1, 2))
    assert [(row["wins"], row["ties"]) for row in groups.values()] == [(0.5, 1), (0.5, 1)]


@pytest.mark.parametrize("part", ["proposals", "votes"])
def test_a_total_without_a_whole_file_does_not_pass_for_whole(cli, folder, part):
    root = folder(run := fair())
    (root / run.id / f"{part}.json").unlink()
    [row] = cli("ls", root, "--json").json
    assert row["unreported_calls"] > 0
    assert "≥" in cli("ls", root).out


def test_any_field_groups(cli, source):
    runs = [fair(day=day) for day in (0, 1, 30)]
    for run, seed in zip(runs, (10, 9, 10), strict=True):
        run.task["seed"] = seed
    path = source(*runs)

    def sizes(by):
        return [
            (row["group"], row["tasks"]) for row in cli("stats", path, "--by", by, "--json").json
        ]

    assert sizes("month") == [("2026-01", 2), ("2026-02", 1)]
    assert sizes("task.seed") == [("9", 1), ("10", 2)]
    assert "cost_usd.median" in cli("stats", path, "--by", "day", "--csv").out
