"""Rounds, models and stability, on runs whose history is known."""

import pytest
from platformdirs import user_cache_path

from slowtui.store.derive.steps.matching import Matcher
from tests.builders import LOCAL, Run, fair
from tests.experiments import failed
from tests.other_councils import NO, YES, boxed, debate, discussion, save


def test_each_round_has_its_change_overlap_and_cost(cli, source):
    path = source(fair(), fair(day=1), failed("Village fair", "pair"))
    rows = cli("rounds", path, "--json").json
    assert [(row["round"], row["tasks"]) for row in rows] == [(0, 2), (1, 2), (2, 2)]
    # Agent 1 keeps two steps of three, and agent 2 adds a third to its two. Then nothing changes.
    assert [row["changed"] for row in rows] == [None, pytest.approx((1 / 3 + 1 / 5) / 2), 0]
    assert [row["overlap"] for row in rows] == pytest.approx([2 / 5, 2 / 3, 2 / 3])
    assert rows[1]["cost_usd"] == pytest.approx(0.0045 + 0.0028)
    assert (rows[1]["accuracy"], rows[1]["right_to_wrong"]) == (None, None)
    assert "Left out 1 of 3 tasks: failed (1)." in cli("rounds", path).out


def test_where_the_truth_is_stored_a_round_has_its_accuracy_and_its_turns(cli, tmp_path):
    answers = [(9, 18), (7, 18), (18, 12), (18, 18)]
    path = save(tmp_path / "gsm.json", debate(*[list(map(boxed, each)) for each in answers]))
    first, second = cli("rounds", path, "--json").json
    assert (first["accuracy"], second["accuracy"]) == (0.5, 0.75)
    assert (second["wrong_to_right"], second["right_to_wrong"]) == (2, 1)
    assert (second["changed"], second["agreement"], second["cost_usd"]) == (0.75, 0.5, None)
    printed = cli("rounds", path).out
    assert "✓→✗ (none) · ✗→✓" in printed  # one column, so that a narrow table shows both or neither
    assert "1 (0) · 2" in printed


def said(cli, *words):
    return " ".join(cli(*words).out.split())


def sums(*debates):
    """A debate is each agent's answers by round, and None is a reply with none. 18 is right."""
    found = {}
    for number, agents in enumerate(debates):
        replies = [[boxed(n) if n else "I cannot say." for n in answers] for answers in agents]
        found |= debate(*replies, asked=f"Sum {number}?")
    return found


def test_the_vote_may_fall_while_more_agents_are_right(cli, tmp_path):
    won_over, misled = [(18, 18), (18, 18), (9, 18)], [(18, 9), (18, 9), (9, 9)]
    path = save(tmp_path / "sums.json", sums(*[won_over] * 17, *[misled] * 3))
    rows = cli("rounds", path, "--json").json
    assert [row["accuracy"] for row in rows] == pytest.approx([2 / 3, 0.85])
    assert [(row["vote_right"], row["any_right"]) for row in rows] == [(1, 1), (0.85, 0.85)]
    assert said(cli, "rounds", path).startswith(
        "sums: the vote is correct on 20 of 20 prompts in round 0, and on 17 by round 1. "
        "With 0 gained and 3 lost, no change can be told from chance"
    )


@pytest.mark.parametrize(("answers", "word"), [((9, 18), "rise"), ((18, 9), "fall")])
def test_a_change_on_many_prompts_is_beyond_chance(cli, tmp_path, answers, word):
    path = save(tmp_path / "sums.json", sums(*[[answers]] * 8, *[[(18, 18)]] * 12))
    assert f"the {word} is beyond chance" in said(cli, "rounds", path)


def test_one_lucky_group_among_many_is_not_claimed(cli, tmp_path):
    save(tmp_path / "runs/lucky.json", sums(*[[(9, 18)]] * 6, *[[(18, 18)]] * 4))
    for number in range(3):
        save(tmp_path / f"runs/still{number}.json", sums(*[[(number + 1, number + 1)]] * 10))
    text = said(cli, "rounds", tmp_path / "runs")
    assert "beyond chance" not in text
    assert "With 6 gained and 0 lost, that may be chance among so many groups" in text


def test_among_many_groups_only_a_clear_change_has_a_sentence(cli, tmp_path):
    save(tmp_path / "runs/taught.json", sums(*[[(9, 18)]] * 12))
    for number in range(5):
        save(tmp_path / f"runs/still{number}.json", sums(*[[(number + 1, number + 1)]] * 12))
    text = said(cli, "rounds", tmp_path / "runs")
    assert "In 1, the change is beyond chance. taught: the vote is correct on 0 of 12" in text
    assert "still0:" not in text


def test_a_tie_goes_to_the_earliest_agent_and_no_answer_abstains(cli, tmp_path):
    agents = [(9, None, None), (18, None, None), (None, 18, None)]
    path = save(tmp_path / "sums.json", sums(agents))
    keys = "vote_right", "any_right", "tied", "unanswered"
    rows = [tuple(row[key] for key in keys) for row in cli("rounds", path, "--json").json]
    assert rows == [(0, 1, 1, 1), (1, 1, 0, 2), (0, 0, 0, 3)]
    assert "too few prompts to tell. Replies with no answer: 1, then 3." in said(
        cli, "rounds", path
    )


def quiz(name, *turns, asked="Is a whale a fish?", **more):
    return discussion(turns, name=name, input=[f"{asked}\n\n{YES}\n{NO}"], **more)


def test_a_discussion_that_stopped_early_counts_in_every_round(cli, tmp_path):
    easy = [quiz(f"easy {n}", [NO] * 3, asked=f"Easy {n}?") for n in range(3)]
    path = save(tmp_path / "quiz.json", [*easy, quiz("hard", [YES] * 3, [YES] * 3)])
    keys = "tasks", "stopped", "vote_right", "accuracy", "changed"
    rows = [tuple(row[key] for key in keys) for row in cli("rounds", path, "--json").json]
    assert rows == [(4, 0, 0.75, 0.75, None), (4, 3, 0.75, 0.75, 0)]


def test_an_agent_that_did_not_speak_in_the_last_round_keeps_its_vote(cli, tmp_path):
    path = save(tmp_path / "quiz.json", [quiz("whale", [NO, NO, NO], [YES])])
    last = cli("rounds", path, "--json").json[-1]
    assert (last["vote_right"], last["right"], last["scored"]) == (1, 2, 3)


def test_a_remark_with_no_solution_does_not_withdraw_an_answer(cli, tmp_path):
    run = quiz("whale", [NO, NO, YES, None, None])
    for message in run["globalMemory"][3:]:
        message["contribution"] = "feedback"
    [row] = cli("rounds", save(tmp_path / "quiz.json", [run]), "--json").json
    assert (row["vote_right"], row["scored"], row["unanswered"]) == (1, 3, 0)


def test_in_a_round_a_prompt_with_more_repeats_weighs_no_more(cli, tmp_path):
    repeated = [quiz(f"again {n}", [YES] * 3, [NO] * 3) for n in range(9)]
    other = quiz("other", [YES] * 3, [YES] * 3, asked="Is a bat a bird?")
    path = save(tmp_path / "quiz.json", [*repeated, other])
    last = cli("rounds", path, "--json").json[-1]
    assert (last["scored_prompts"], last["vote_right"], last["accuracy"]) == (2, 0.5, 0.5)
    assert "With 1 gained and 0 lost, that is too few prompts" in said(cli, "rounds", path)


def test_configurations_of_different_lengths_do_not_share_rows(cli, tmp_path):
    save(tmp_path / "runs/short.json", sums([(18, 18)]))
    save(tmp_path / "runs/long.json", sums([(9, 9, 9)]))
    rows = cli("rounds", tmp_path / "runs", "--by", "agents", "--json").json
    assert [(row["group"], row["vote_right"]) for row in rows] == [
        *[("1 (2 rounds)", 1)] * 2,
        *[("1 (3 rounds)", 0)] * 3,
    ]


def test_runs_with_no_truth_do_not_swell_the_count_beside_a_vote(cli, tmp_path):
    lives = debate(["She was born.", "She was born in May."], asked="Who was she?", truth=None)
    path = save(tmp_path / "mixed.json", sums([(18, 18)]) | lives)
    rows = cli("rounds", path, "--json").json
    assert [(row["group"], row["tasks"], row["vote_right"]) for row in rows[::2]] == [
        ("mixed", 1, 1),
        ("mixed (not scored)", 1, None),
    ]


def test_a_model_that_sat_once_is_not_said_to_win_every_time(cli, folder):
    guest = fair("Picnic")
    for number in range(3):
        guest.proposal(2, number)["llm_used"] = LOCAL
    text = said(cli, "models", folder(guest, *(fair(day=day) for day in range(5))))
    assert "to 100% of 5 seats for o3 (chance is 50%). Not counted: 1 model" in text
    assert "llama3 1 1/1 50%" in text


def test_a_models_accuracy_comes_with_its_replies_that_have_no_answer(cli, tmp_path):
    runs = [quiz(f"whale {n}", [NO, YES, "I cannot say."]) for n in range(2)]
    path = save(tmp_path / "quiz.json", runs)
    [row] = cli("models", path, "--json").json
    assert (row["right"], row["scored"], row["unanswered"]) == (2, 6, 2)
    assert "33% of 6 last replies for acme/ash (2 with no answer)" in said(cli, "models", path)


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


def test_a_set_of_repeats_is_matched_again_only_when_its_plans_change(cli, folder, monkeypatch):
    path = folder(*repeats())
    first = cli("stability", path, "--view", "steps", "--json").json
    with monkeypatch.context() as patched:
        patched.delattr(Matcher, "match")
        assert cli("stability", path, "--view", "steps", "--json").json == first

    folder(*repeats(), repeat(9, 1, "Bake cakes"))
    steps = cli("stability", path, "--view", "steps", "--json").json
    assert {step["title"]: (step["plans"], step["of"]) for step in steps}["Bake cakes"] == (2, 4)


def test_repeats_that_are_partly_in_a_database_leave_no_matches_on_disk(cli, folder, filled):
    *others, last = repeats()
    [row] = cli("stability", folder(*others), filled(last), "--json").json
    assert row["overlap"] == pytest.approx((4 / 5 + 2 / 4 + 2 / 5) / 3)
    cached = {file.name.partition(".")[0] for file in user_cache_path("slowtui").rglob("*.sqlite")}
    assert "plan" in cached
    assert "matched_plans" not in cached


def test_recounting_under_other_rules_matches_no_steps(cli, folder, monkeypatch):
    monkeypatch.delattr(Matcher, "match")
    rows = cli("rounds", folder(fair()), "--view", "rules", "--json").json
    assert rows[0]["rule"] == "all ballots"


@pytest.mark.parametrize(
    ("truth", "answers", "same"),
    [
        (NO, (NO, "B) No.", "B"), 3),
        ("24", ("24", "24.00", "24.5"), 2),
        ("Paris", ("Paris", "paris.", "Lyon"), 2),
        (NO, (NO, NO, None, None), 2),
        (NO, (None, None, None), 0),
    ],
)
def test_equal_answers_agree_and_an_undecided_run_agrees_with_none(
    cli, tmp_path, truth, answers, same
):
    runs = [
        discussion(name=f"run {number}", finalAnswer=answer, references=[truth])
        for number, answer in enumerate(answers)
    ]
    [row] = cli("stability", save(tmp_path / "quiz.json", runs), "--json").json
    assert (row["same_answer"], row["tasks"]) == (same, len(answers))


def test_the_same_letter_for_different_questions_is_not_the_same_answer(cli, tmp_path):
    runs = [quiz(name, [NO] * 3, asked=name) for name in ("Whale?", "Bat?", "Newt?")]
    chosen = [word for run in runs for word in ("--task", run["coordinatorId"])]
    [row] = cli("stability", save(tmp_path / "quiz.json", runs), *chosen, "--json").json
    assert (row["tasks"], row["same_answer"]) == (3, None)


def test_chosen_runs_are_one_set_whatever_their_prompts(cli, folder):
    runs = [repeat(0, 1, "Pick a date", name=name) for name in ("A", "B", "C", "D")]
    path, chosen = folder(*runs), [word for run in runs[:3] for word in ("--task", run.id[:8])]
    [row] = cli("stability", path, *chosen, "--json").json
    assert (row["prompt"], row["tasks"], row["overlap"]) == ("3 prompts", 3, 1)
    assert "It takes 3 completed tasks" in cli("stability", path, *chosen[:4]).out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("compare --metric cost", "None of these tasks has a value for cost"),
        ("rounds", "None of these tasks has a second round"),
        ("bias", "These tasks have no ballots"),
        ("models", "No model is recorded"),
        ("stability", "It takes 3 completed tasks"),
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
