"""Can the vote be trusted?"""

import re

import pytest

from slowtui.store.derive.embedded import order_shown
from tests.builders import fair, write_folder
from tests.experiments import by_text, voted

BALLOTS = [((2, 1, 3), 2), ((1, 3, 2), 3), ((3, 2, 1), 3)]


def effects(cli, path):
    return {row["effect"]: row for row in cli("bias", path, "--json").json}


def agents_shown(task):
    run = task.read()
    order = order_shown(run.election, run.votes[0])
    return order and [candidate.proposal.agent.number for candidate in order]


def test_each_effect_stands_beside_its_own_baseline(cli, source):
    found = effects(cli, source(voted(0, BALLOTS)))
    rates = {
        name: (row["ballots"], row["observed"], row["expected"]) for name, row in found.items()
    }
    assert rates["first_listed"] == pytest.approx((3, 2 / 3, 1 / 3))
    assert rates["longest"] == pytest.approx((3, 2 / 3, 1 / 3))
    # Sonnet's voters chose Sonnet once in two, and o3's voter chose Sonnet and not o3.
    assert rates["same_model"] == pytest.approx((3, 1 / 3, (1 + 1 + 0.5) / 3))
    assert found["first_listed"]["low"] is None


def test_a_model_that_everyone_likes_does_not_favour_itself(cli, folder):
    runs = [voted(day, [((1, 2, 3), 2)] * 4) for day in range(12)]
    rows = cli("bias", folder(*runs), "--view", "models", "--json").json
    assert {row["model"]: (row["observed"], row["expected"]) for row in rows} == {
        "o3": (1, 1),
        "claude-sonnet-4-5": (0, 0),
    }


def test_many_ballots_in_one_run_are_no_more_evidence_than_few(cli, tmp_path):
    def width(voters):
        runs = [voted(day, [((1, 2, 3), 1 + day % 2)] * voters) for day in range(12)]
        found = effects(cli, write_folder(tmp_path / str(voters), *runs))["first_listed"]
        return found["high"] - found["low"]

    assert width(20) == pytest.approx(width(1))


def test_a_strong_leaning_is_said(cli, folder):
    runs = [voted(day, [((2, 1, 3), 2), ((1, 2, 3), 1 if day else 2)]) for day in range(12)]
    text = " ".join(cli("bias", folder(*runs)).out.split())
    assert re.search(
        r"first-listed candidate gets 96% \(\d+% to .+?%\), against 33% by chance\.", text
    )


def test_a_leaning_with_no_exception_is_judged_by_the_number_of_runs(cli, folder):
    found = effects(cli, folder(*(voted(day, [((2, 1, 3), 2)] * 3) for day in range(6))))
    first = found["first_listed"]
    assert (first["observed"], first["high"]) == (1, 1)
    assert (first["low"], first["p_value"]) == pytest.approx((0.025 ** (1 / 6), (1 / 3) ** 6))


def test_the_order_is_found_by_id_or_by_text():
    assert agents_shown(voted(0, BALLOTS)) == [2, 1, 3]
    assert agents_shown(voted(0, BALLOTS, by_text)) == [2, 1, 3]


@pytest.mark.parametrize("shown", [(2, 1), (1, 2, 3, 3, 2, 1)], ids=["one lacking", "two orders"])
def test_the_order_is_unknown_unless_all_are_found_in_one_order(cli, folder, shown):
    run = voted(0, [(shown, 1)])
    assert agents_shown(run) is None
    found = effects(cli, folder(run))["first_listed"]
    assert (found["ballots"], found["observed"], found["expected"]) == (0, None, None)


def test_a_step_that_two_candidates_share_does_not_place_either():
    run = fair()
    first, second = run.proposal(1, 2), run.proposal(2, 2)
    run.votes[0]["raw_llm_prompt_text"] = f"{by_text(second)}\n{by_text(first)}"
    assert agents_shown(run) == [2, 1]


def test_who_votes_for_whom(cli, folder):
    rows = cli("bias", folder(voted(0, BALLOTS)), "--view", "matrix", "--json").json
    assert {(row["voter_model"][:2], row["candidate_model"][:2]): row["rate"] for row in rows} == {
        ("cl", "cl"): 0.5,
        ("cl", "o3"): 0.5,
        ("o3", "cl"): 1,
        ("o3", "o3"): 0,
    }
