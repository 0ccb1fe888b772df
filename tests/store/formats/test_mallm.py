import pytest

from slowtui.store.base.ids import content_id
from slowtui.store.derive.checks import find_problems
from slowtui.store.derive.rounds import changed_its_mind, seats
from slowtui.store.derive.tally import verdict
from slowtui.store.model.summary import summarize
from tests.other_councils import (
    NO,
    PANEL,
    WHALE,
    YES,
    discussion,
    read,
    save,
    voted_discussion,
    voting,
)


@pytest.fixture
def runs_of(tmp_path):
    return lambda value: read(tmp_path / "results.json", value)


@pytest.fixture
def run_of(runs_of):
    return lambda value: runs_of([value])[0]


def by_persona(*ballots):
    return dict(zip(PANEL, ballots, strict=True))


def scores(election):
    return [election.score(candidate) for candidate in election.candidates]


def test_a_discussion_has_rounds_votes_and_a_truth(run_of):
    run = run_of(voted_discussion(context=["Whales breathe air."]))
    assert run.prompt.statement == f"Choose one option.\n\n{WHALE}\n\nWhales breathe air."
    assert (run.head.title, run.head.created_at, run.seconds) == ("Is a whale a fish?", None, 12.5)
    assert [verdict(election) for election in run.elections] == [
        "Tied 1–1–1, no winner recorded",
        "Sailor won 2–1, by 1 vote",
    ]
    assert (run.winner.name, run.outcome.answer, run.outcome.correct) == (
        "Sailor, round 1",
        "B",
        True,
    )
    assert [p.name for p in run.proposals if changed_its_mind(run, p)] == ["Biologist, round 1"]
    assert find_problems(run) == []


def test_one_discussion_may_be_the_whole_file(runs_of):
    [alone], [listed] = runs_of(discussion()), runs_of([discussion()])
    assert alone.task_id == listed.task_id == discussion()["coordinatorId"]


def test_an_agent_sees_earlier_speakers_of_its_own_round(run_of):
    run = run_of(discussion())
    seen = [[run.name_of(id_) for id_ in proposal.available] for proposal in run.proposals[:2]]
    assert seen == [[], ["Biologist, round 0"]]


@pytest.mark.parametrize(
    ("protocol", "ballots", "expected"),
    [
        ("simple_voting", (1, 1, 0), [1, 2, 0]),
        ("approval_voting", ([1, 2], [1], [0, 1]), [1, 3, 1]),
        ("ranked_voting", ([1, 0, 2], [1, 2], [0, 1, 2]), [5, 8, 4]),
        ("cumulative_voting", ({0: 1, 1: 9}, {1: 10}, {0: 4, 2: 6}), [5, 19, 6]),
    ],
)
def test_each_protocol_is_counted_by_its_own_rule(run_of, protocol, ballots, expected):
    run = run_of(discussion(votes={2: voting(protocol, by_persona(*ballots), 1)}))
    assert scores(run.election) == expected
    assert [vote.name for vote in run.votes] == list(PANEL)
    assert run.winner.name == "Sailor, round 1"


def test_first_place_is_worth_five_points_at_most(run_of):
    panel = tuple("UVWXYZ")
    vote = voting("ranked_voting", {"U": [5, 4, 3, 2, 1]}, 5, [NO] * 6, panel)
    run = run_of(discussion([[NO] * 6], {1: vote}, panel))
    assert scores(run.election) == [0, 1, 2, 3, 4, 5]


def test_turns_sort_as_numbers_and_a_null_vote_is_passed_over(run_of):
    ninth, tenth = (voting("simple_voting", by_persona(n, n, n), n) for n in (1, 2))
    run = run_of(discussion([[NO] * 3] * 10, {10: tenth, 9: ninth, 3: None}))
    assert [election.round for election in run.elections] == [8, 9]
    assert run.winner.name == "Teacher, round 9"


def test_a_tie_between_equal_answers_leaves_the_run_undecided_and_wrong(run_of):
    tie = voting("approval_voting", by_persona(*[[0, 1, 2]] * 3), None, [NO] * 3)
    run = run_of(discussion(votes={2: tie}, finalAnswer=None, decisionSuccess=False))
    assert (run.head.status, run.outcome.tie) == ("undecided", True)
    assert (run.winner, run.outcome.correct) == (None, False)


def test_an_index_drawn_at_random_is_no_winner(run_of):
    tie = voting("consensus_voting", {"Sailor": 0, "Teacher": 1}, None, (YES, NO), most_voted=1)
    assert run_of(discussion(votes={1: tie})).winner is None


def test_merged_answers_are_not_seats(run_of):
    vote = voting("consensus_voting", by_persona(0, 0, 1), 0, (NO, YES))
    run = run_of(discussion([(YES, NO, NO)], {1: vote}))
    assert [c.proposal.agent.label for c in run.election.candidates] == ["Sailor", "Biologist"]
    assert verdict(run.election) == "Answer 1 won 2–1, by 1 vote"
    assert "credited here to the first agent that gave it" in run.outcome.method


def test_a_dropped_ballot_does_not_shift_the_voters(run_of):
    run = run_of(discussion(votes={2: voting("simple_voting", {"Sailor": 2, "Teacher": 2}, 2)}))
    assert [vote.name for vote in run.votes] == ["Sailor", "Teacher"]


@pytest.mark.parametrize(
    ("ballots", "voters"),
    [(by_persona(1, 1, 0), list(PANEL)), ({"Sailor": 1}, ["unnamed voter 1"])],
)
def test_without_the_log_voters_are_named_only_if_no_ballot_was_dropped(run_of, ballots, voters):
    vote = voting("simple_voting", ballots, 1) | {"voting_process_string": ""}
    assert [vote.name for vote in run_of(discussion(votes={2: vote})).votes] == voters


def test_a_side_experiment_decides_nothing(run_of):
    vote = voting("simple_voting", by_persona(1, 1, 1), 1)
    vote["alterations"]["facts"] = {"votes": [0], "most_voted": 0, "agreed": True}
    vote["voting_process_string"] += "\nVoting with alteration: facts\n"
    vote["voting_process_string"] += "Teacher voted for answer from Biologist\n"
    run = run_of(discussion(votes={2: vote}))
    assert scores(run.election) == [0, 3, 0]
    assert [vote.name for vote in run.votes] == list(PANEL)


def supervised(value):
    """The discussion with a judge, who gives advice after the first turn."""
    advice = {"agent_id": "judge", "contribution": "judge", "message": "Stay on the subject."}
    value["personas"].append({"agentId": "judge", "model": "zenith/cherry", "persona": "Judge"})
    value["globalMemory"].append({"message_id": 99, "turn": 1, "solution": None} | advice)
    return value


@pytest.mark.parametrize("moderators", [[], ["Moderator"], ["Moderator 1", "Moderator 2"]])
@pytest.mark.parametrize("with_judge", [False, True])
def test_moderators_and_a_judge_neither_stand_nor_vote(run_of, moderators, with_judge):
    vote = voting("ranked_voting", by_persona([2, 0], [2], [0, 1]), 2, ["It is B) No."] * 3)
    seats = (*moderators, *PANEL)
    value = discussion([[NO] * len(seats)], {1: vote}, seats)
    run = run_of(supervised(value) if with_judge else value)
    assert [candidate.name for candidate in run.election.candidates] == list(PANEL)
    assert [vote.name for vote in run.votes] == list(PANEL)
    assert run.winner.name == "Teacher, round 0"
    first_place = 3 + len(moderators)
    assert scores(run.election) == [2 * first_place - 1, first_place - 1, 2 * first_place]


def test_panelists_may_be_called_moderator_and_judge(run_of):
    panel = ("Moderator", "Lawyer", "Judge")
    vote = voting("simple_voting", dict.fromkeys(panel, 2), 2, panel=panel)
    run = run_of(discussion(votes={2: vote}, panel=panel))
    assert [vote.name for vote in run.votes] == list(panel)
    assert run.winner.name == "Judge, round 1"


def test_a_vote_keeps_its_winner_when_a_judge_has_deleted_the_turn(run_of):
    run = run_of(discussion(votes={3: voting("simple_voting", by_persona(1, 1, 1), 1)}))
    assert run.winner.name == "Sailor, round 1"


def test_a_judges_advice_is_not_a_missing_answer(run_of):
    run = run_of(supervised(discussion([(NO, NO, "I cannot say.")])))
    assert [(p.answer, p.unanswered, p.correct) for p in run.proposals[1:]] == [
        ("B", False, True),
        ("", True, False),
        ("", False, None),
    ]


def test_a_judge_writes_a_new_answer_and_casts_no_ballot(run_of):
    result = {"votes": None, "most_voted": -1, "agreed": True}
    judged = {"type": "judge", "answers": [YES, NO, NO], "alterations": {"anonymous": result}}
    run = run_of(discussion(votes={2: judged}))
    assert (run.outcome.kind, run.votes, run.winner) == ("synthesised", [], None)


@pytest.mark.parametrize(("decided", "how"), [(True, "consensus"), (False, "the turns ran out")])
def test_a_discussion_may_end_without_a_vote(run_of, decided, how):
    run = run_of(discussion(decisionSuccess=decided))
    assert (run.state, run.outcome.correct) == ("complete", True)
    assert how in run.outcome.method


def test_an_agent_that_speaks_twice_in_a_turn_has_two_rows(run_of):
    run = run_of(discussion([(YES, NO, NO, NO)]))
    assert [(seat.agent.label, seat.turn) for seat in seats(run)][:2] == [
        ("Biologist", 0),
        ("Biologist", 1),
    ]
    assert (summarize(run).agents, summarize(run).proposals) == (3, 4)


def test_the_repeated_memory_is_not_counted(run_of):
    value = discussion()
    assert len(run_of(value | {"agentMemory": [value["globalMemory"]] * 3}).proposals) == 6


def baseline(name, **more):
    nothing = dict.fromkeys(("coordinatorId", "personas", "globalMemory", "decisionSuccess"))
    return discussion(name=name) | nothing | more


def evaluated(value):
    """As the evaluator copies a run, with its `extensive` option."""
    scored = {"scores": {"correct": True}}
    messages = value["globalMemory"] and [message | scored for message in value["globalMemory"]]
    return value | scored | {"globalMemory": messages}


def ablation(name):
    return baseline(name, globalMemory=[{"message_id": 0, "turn": 0, "solution": NO}])


@pytest.mark.parametrize("make", [baseline, ablation, lambda name: discussion(name=name)])
@pytest.mark.parametrize("named", [["."], ["a.json", "a-eval.json"], ["a-eval.json", "a.json"]])
def test_an_evaluated_copy_holds_the_same_runs_of_one_configuration(cli, tmp_path, make, named):
    save(tmp_path / "out/a.json", [make("both"), make("finished later")])
    save(tmp_path / "out/a-eval.json", [evaluated(make("deleted since")), evaluated(make("both"))])
    save(tmp_path / "out/a-stats.json", {"correct": {"scores": [True, True], "averageScore": 1}})
    listed = cli("ls", *(tmp_path / "out" / name for name in named), "--json")
    assert [row["label"] for row in listed.json] == ["a"] * 3
    assert len({row["configuration_key"] for row in listed.json}) == 1
    assert "a-stats" not in listed.err
    sources = (tmp_path / "out" / name for name in named)
    assert len(cli("ls", *sources, "--filter", "task.scores.correct=true", "--json").json) == 2


def test_repeats_of_a_baseline_both_count_even_if_equal_and_evaluated(cli, tmp_path):
    for name in ("first", "second"):
        save(tmp_path / f"out/{name}.json", [baseline("one")])
        save(tmp_path / f"out/{name}-eval.json", [evaluated(baseline("one"))])
    rows = cli("ls", tmp_path / "out", "--json").json
    assert sorted(row["label"] for row in rows) == ["first", "second"]


def test_a_review_made_on_an_evaluated_baseline_is_still_found(cli, tmp_path):
    save(tmp_path / "out/a.json", [baseline("one")])
    save(tmp_path / "out/a-eval.json", [copy := evaluated(baseline("one"))])
    stored = {
        "format": "slowtui-reviews",
        "version": 1,
        "reviews": {content_id(copy): {"rating": 4}},
    }
    reviews = save(tmp_path / "reviews.json", stored)
    rated = cli("ls", tmp_path / "out", "--reviews", reviews, "--filter", "rating=4", "--json")
    assert len(rated.json) == 1


def test_a_baseline_evaluated_into_another_folder_counts_once(cli, tmp_path):
    save(tmp_path / "all/out/a.json", [baseline("one")])
    save(tmp_path / "all/scored/a-eval.json", [evaluated(baseline("one"))])
    assert len(cli("ls", tmp_path / "all", "--json").json) == 1


def test_an_evaluated_baseline_is_also_known_by_the_hash_of_the_copy(tmp_path):
    [run] = read(tmp_path / "a-eval.json", [copy := evaluated(baseline("one"))])
    assert (run.task_id, run.head.former_ids) == (content_id(baseline("one")), (content_id(copy),))


def test_a_file_that_is_only_named_like_a_copy_keeps_its_label(tmp_path):
    [run] = read(tmp_path / "a-eval.json", [discussion()])
    assert run.head.label == "a-eval"


def test_baselines_have_no_council_and_ids_from_their_content(runs_of):
    baselines = [baseline("one"), baseline("two")]
    one, two = runs_of(baselines)
    assert (one.proposals, one.outcome.correct) == ([], True)
    assert [run.task_id for run in runs_of(baselines[::-1])] == [two.task_id, one.task_id]
    assert one.task_id != two.task_id


def test_an_ablation_has_one_nameless_agent(run_of):
    value = discussion([[YES], [NO]], personas=None)
    for turn, message in enumerate(value["globalMemory"]):
        message |= {"turn": turn, "agent_id": None, "persona": None}
    assert [p.name for p in run_of(value).proposals] == ["agent 1, round 0", "agent 1, round 1"]


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("A) is tempting. Final Solution: b", True),
        ("[DISAGREE] I would say B) No.", True),
        ("The solution is B.", True),
        ("A) looks likely, but fails.\n**Final Solution:** B) No", True),
        ("Final Solution: A\nI was mistaken.\nFinal Solution: B", True),
        ("No", True),
        ("A) Yes", False),
        ("[DISAGREE]", False),
    ],
)
def test_multiple_choice_is_scored_by_its_letter(run_of, answer, correct):
    assert run_of(discussion(finalAnswer=answer)).outcome.correct is correct


def test_an_option_is_one_answer_however_it_is_spelt(runs_of):
    spellings = ("B) No", "B) No.", "B")
    runs = runs_of([discussion([spellings], name=said, finalAnswer=said) for said in spellings])
    assert {run.outcome.answer for run in runs} == {p.stance for p in runs[0].proposals} == {"B"}
    assert runs[1].outcome.text == "B) No."


def test_an_answer_is_marked_only_in_a_message_that_gives_it(run_of):
    value = discussion([(NO, NO)])
    value["globalMemory"][1]["message"] = "My answer is A."
    agreeing, differing = run_of(value).proposals
    assert agreeing.text[slice(*agreeing.answer_span)] == "B"
    assert (differing.answer, differing.answer_span) == ("B", None)


@pytest.mark.parametrize("truth", ["18", "Three sixes are 18.\n#### 18"])
def test_a_number_is_scored_by_its_value(run_of, truth):
    run = run_of(discussion([("18", "18.00", "12")], references=[truth], finalAnswer="18 eggs."))
    assert [proposal.correct for proposal in run.proposals] == [True, True, False]
    assert (run.outcome.answer, run.outcome.correct) == ("18", True)


def test_the_evaluators_misreading_stays_a_stored_field(run_of):
    run = run_of(discussion(finalAnswer="The final answer is B.", scores={"correct": False}))
    assert run.outcome.correct is True
    assert run.stored_fields()["task"]["scores"] == {"correct": False}


@pytest.mark.parametrize("answer", ["They are mammals.", None])
def test_free_text_is_not_scored_even_by_the_evaluators_first_letter(run_of, answer):
    told = {"references": ["Whales are mammals."], "scores": {"correct": False}}
    outcome = run_of(discussion(finalAnswer=answer, **told)).outcome
    assert (outcome.answer, outcome.correct) == (answer or "", None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"type": "borda_voting"}, "does not know the protocol 'borda_voting'"),
        ({"type": "ranked_voting"}, "not those of ranked_voting"),
        ({"type": "approval_voting"}, "where each voter's approvals end"),
    ],
)
def test_a_vote_that_cannot_be_read_is_named_and_elects_nobody(run_of, change, cause):
    vote = voting("simple_voting", by_persona(1, 1, 0), 1)
    run = run_of(discussion(votes={1: vote, 2: vote | change}))
    [problem] = find_problems(run)
    assert (problem.kind, problem.where) == ("damage", "the vote of round 1")
    assert cause in problem.message
    assert (run.winner, summarize(run).votes, len(run.proposals)) == (None, None, 6)
    assert run.outcome.method == "The vote could not be read."


def test_a_damaged_discussion_spoils_no_other(runs_of):
    bad, null, good = runs_of([discussion(globalMemory=[{}], name="bad"), None, discussion()])
    assert [run.head.status for run in (bad, null, good)] == ["unreadable"] * 2 + ["completed"]
    assert "message_id" in find_problems(bad)[0].message
