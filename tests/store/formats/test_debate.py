import pytest

from slowtui.store.derive.checks import find_problems
from slowtui.store.derive.rounds import changed_its_mind
from tests.other_councils import EGGS, boxed, chat, conversation, debate, question, read


@pytest.fixture
def runs_of(tmp_path):
    return lambda value: read(tmp_path / "gsm_3_2.json", value)


@pytest.fixture
def outcome_of(runs_of):
    def outcome(*last_replies, **options):
        return runs_of(debate(*([reply] for reply in last_replies), **options))[0].outcome

    return outcome


def test_the_majority_is_derived_from_the_last_round(runs_of):
    [run] = runs_of(debate())
    assert [proposal.answer for proposal in run.proposals] == ["9", "18", "12", "18", "18", "12"]
    assert [p.name for p in run.proposals if changed_its_mind(run, p)] == ["agent 1, round 1"]
    outcome = run.outcome
    assert (outcome.kind, outcome.answer, outcome.truth) == ("derived", "18", "18")
    assert (outcome.correct, run.winner, run.votes) == (True, None, [])
    assert "2 of 3 agents" in outcome.method


def test_a_prompt_is_every_message_before_the_reply(runs_of):
    [run] = runs_of(debate([boxed(9), boxed(18)]))
    first, second = (proposal.exchanges[0].prompt for proposal in run.proposals)
    assert first == f"Solve: {EGGS}"
    assert second.startswith(f"[user]\nSolve: {EGGS}\n\n[assistant]\n{boxed(9)}\n\n[user]\nHere")


def test_a_round_sees_the_round_before(runs_of):
    [run] = runs_of(debate())
    assert run.proposals[2].available == []
    assert run.proposals[3].available == [proposal.id for proposal in run.proposals[:3]]


def test_rounds_are_counted_by_role(runs_of):
    value = debate([boxed(9), boxed(18)], [boxed(18)])
    value[EGGS][0][0].insert(0, {"role": "system", "content": "Be brief."})
    [run] = runs_of(value)
    assert [(p.agent.number, p.round) for p in run.proposals] == [(1, 0), (2, 0), (1, 1)]
    assert "2 of 2 agents" in run.outcome.method


def test_each_reply_says_where_its_answer_is_or_that_it_has_none(runs_of):
    [run] = runs_of(debate(["3 boxes hold 18.00 eggs."], ["I give up."]))
    found, silent = run.proposals
    assert (found.answer, found.answer_span, found.unanswered) == ("18", (13, 18), False)
    assert (silent.answer_span, silent.unanswered, silent.correct) == (None, True, False)


@pytest.mark.parametrize(
    ("reply", "truth", "correct"),
    [
        ("18.00", "18", True),
        ("1000", "1,000", True),
        ("0", "1,000", False),
        ("-3", "-3", True),
        ("-3", "3", False),
        ("I give up.", "18", False),
        ("18", "eighteen", None),
    ],
)
def test_a_gsm_truth_is_compared_as_a_number(outcome_of, reply, truth, correct):
    assert outcome_of(reply, truth=f"Working.\n#### {truth}").correct is correct


def test_one_number_in_two_spellings_outvotes_another(outcome_of):
    outcome = outcome_of("12", "18", "18.00")
    assert (outcome.answer, outcome.tie, outcome.correct) == ("18", False, True)


def test_a_tie_goes_to_the_earliest_agent(outcome_of):
    outcome = outcome_of("I give up.", "12", "18")
    assert (outcome.answer, outcome.tie, outcome.correct) == ("12", True, False)


def test_agents_with_no_answer_have_no_say(outcome_of):
    outcome = outcome_of("Pick one of 4. (X)", "I cannot tell. (X)", "(C)", truth="C")
    assert (outcome.answer, outcome.correct) == ("C", True)


def test_an_mmlu_title_leaves_out_the_opening_that_all_share(runs_of):
    asked = "Can you answer the following question as accurately as possible? Why is snow white?"
    [run] = runs_of(debate(["(A)"], asked=asked, truth="A"))
    assert (run.head.title, run.prompt.statement) == ("Why is snow white?", asked)


def test_a_biography_has_no_truth_and_no_answer(runs_of):
    [run] = runs_of({"Ada Lovelace": [chat("Ada", ["Born in 1815."])] * 2})
    assert (len(run.proposals), run.outcome.kind, run.outcome.correct) == (2, "none", None)


def test_a_fork_whose_truth_is_a_bare_number_is_scored(runs_of):
    [run] = runs_of({"2 + 2": [[chat("2 + 2", ["It is 4."])], "4", 1]})
    assert (run.outcome.truth, run.outcome.answer, run.outcome.correct) == ("4", "4", True)
    assert run.describe()[-1].value == [1]


def test_a_fork_saves_its_replies_as_bare_strings(runs_of):
    asked = "Which tool drives a nail? A) saw, B) hammer"
    [run] = runs_of({asked: [[[{"content": asked}, "A saw. (A)", "No, a hammer. (B)"]] * 2, "B"]})
    assert [(p.round, p.answer) for p in run.proposals] == [(0, "A"), (0, "A"), (1, "B"), (1, "B")]
    assert [p.exchanges[0].prompt for p in run.proposals] == [asked, asked, None, None]
    assert run.outcome.correct


def test_a_damaged_question_spoils_no_other(runs_of):
    bad, good = runs_of({"Lost": None} | debate())
    assert (bad.head.status, find_problems(bad)[0].where) == ("unreadable", "question 1")
    assert good.outcome.correct


def test_an_id_survives_a_move_and_a_question_pairs_up_across_files(tmp_path):
    [first] = read(tmp_path / "a/gsm.json", debate())
    _, moved = read(tmp_path / "b/renamed.json", debate(asked="Another") | debate())
    [other] = read(tmp_path / "c/gsm.json", debate(["18"]))
    [council] = read(tmp_path / "chat.json", conversation(question(EGGS)))
    assert first.task_id == moved.task_id != other.task_id
    assert first.head.prompt_key == other.head.prompt_key == council.head.prompt_key
    assert first.head.configuration_key != other.head.configuration_key
