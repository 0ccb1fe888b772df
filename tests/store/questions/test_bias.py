"""Can the vote be trusted?"""

import pytest

from slowtui.store.derive.prompts.passages import order_shown
from tests.builders import fair, write_folder
from tests.experiments import by_text, voted
from tests.other_councils import NO, YES, discussion, save, voted_discussion, voting

BALLOTS = [((2, 1, 3), 2), ((1, 3, 2), 3), ((3, 2, 1), 3)]


def effects(cli, path):
    return {row["effect"]: row for row in cli("bias", path, "--json").json}


def on_prompt(number, ballots, day=0):
    run, other = voted(100 * number + day, ballots), fair(f"Fair {number}")
    run.prompt, run.task["prompt_key"] = other.prompt, other.task["prompt_key"]
    return run


def said(cli, path):
    return " ".join(cli("bias", path).out.split())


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
        runs = [on_prompt(n, [((1, 2, 3), 1 + n % 2)] * voters) for n in range(12)]
        found = effects(cli, write_folder(tmp_path / str(voters), *runs))["first_listed"]
        return found["high"] - found["low"]

    assert width(20) == pytest.approx(width(1))


def test_a_strong_leaning_is_said(cli, folder):
    runs = [on_prompt(n, [((2, 1, 3), 2), ((1, 2, 3), 1 if n else 2)]) for n in range(12)]
    text = said(cli, folder(*runs))
    assert "first-listed candidate gets 96% (" in text
    assert "on 12 prompts, against 33% by chance." in text


def test_a_leaning_with_no_exception_is_judged_by_the_number_of_prompts(cli, folder):
    runs = [on_prompt(n, [((2, 1, 3), 2)] * 3, day) for n in range(6) for day in range(2)]
    first = effects(cli, folder(*runs))["first_listed"]
    assert (first["observed"], first["high"], first["prompts"], first["tasks"]) == (1, 1, 6, 12)
    assert (first["low"], first["p_value"]) == pytest.approx((0.025 ** (1 / 6), 2 * (1 / 3) ** 6))


def test_the_repeats_of_one_prompt_prove_no_leaning(cli, folder):
    path = folder(*(voted(day, [((1, 2, 3), 3)] * 3) for day in range(12)))
    longest = effects(cli, path)["longest"]
    assert (longest["observed"], longest["prompts"], longest["p_value"]) == (1, 1, None)
    assert "The longest candidate: too few to tell, with 1 prompt." in said(cli, path)


def test_a_prompt_with_more_repeats_weighs_no_more(cli, folder):
    repeated = [on_prompt(0, [((1, 2, 3), 1)], day) for day in range(9)]
    path = folder(*repeated, on_prompt(1, [((1, 2, 3), 2)]))
    assert effects(cli, path)["first_listed"]["observed"] == 0.5


def test_one_vote_that_no_other_voter_shares_is_no_leaning(cli, folder):
    runs = [on_prompt(n, [((1, 2, 3), 1), ((1, 2, 3), 1 if n else 2)]) for n in range(8)]
    rows = {r["model"]: r for r in cli("bias", folder(*runs), "--view", "models", "--json").json}
    assert (rows["o3"]["observed"], rows["o3"]["expected"]) == (1 / 8, 0)
    assert rows["o3"]["p_value"] > 0.5


def test_a_model_that_favours_itself_is_named(cli, folder):
    runs = [on_prompt(n, [((1, 2, 3), 1), ((1, 2, 3), 2)]) for n in range(10)]
    text = said(cli, folder(*runs))
    assert "o3 gives its own model 100% of its votes, and others give 0%." in text


def test_ballots_of_unknown_order_are_counted(cli, folder):
    path = folder(voted(0, [*BALLOTS, ((2, 1), 1)]))
    assert "The order is known on 3 of 4 ballots." in said(cli, path)


def test_a_ballot_with_a_single_candidate_is_not_one_of_unknown_order(cli, tmp_path):
    ballots = {"Biologist": 0, "Sailor": 0, "Teacher": 0}
    votes = {
        1: voting("consensus_voting", ballots, 0, (YES, NO)),
        2: voting("consensus_voting", ballots, 0, (NO,)),
    }
    text = said(cli, save(tmp_path / "quiz.json", [discussion(votes=votes)]))
    assert "Left out 3 of 6 ballots, which were invalid or had a single candidate." in text
    assert "order is known" not in text


def test_a_council_of_one_model_does_not_seem_to_vote_for_itself(cli, tmp_path):
    path = save(tmp_path / "quiz.json", [voted_discussion()])
    assert cli("bias", path, "--view", "matrix", "--json").json == []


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
