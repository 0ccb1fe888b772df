"""From a log and its mapping to tasks."""

import re
from pathlib import Path

import pytest

from slowtui.store.base import patterns
from slowtui.store.derive.checks import find_problems
from slowtui.store.privacy.blind_run import blind_run
from tests.other_councils import conversation, debate, read

MANUAL = Path(__file__).parents[4] / "docs" / "mappings.md"
SAID = 'text = "said.{agent}"\n'


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL.read_text())


def turns(run):
    return [(p.agent.name(), p.round, p.text) for p in run.proposals]


def notes(run):
    return [str(problem) for problem in find_problems(run)]


def row(task, agent, text, **more):
    return {"task": task, "agent": agent, "text": text} | more


def test_the_manuals_example(runs_of):
    [run] = runs_of(f"[{blocks('json')[0]}]", blocks("toml")[0])
    answers = [(p.agent.name(), p.round, p.answer, p.correct) for p in run.proposals]
    assert answers == [
        ("pro", 0, "42", True),
        ("con", 0, "40", False),
        ("pro", 1, "42", True),
        ("con", 1, "42", True),
    ]
    assert (run.head.title, run.outcome.kind, run.outcome.correct) == ("6 × 7?", "derived", True)
    assert (run.format.has_usage, run.format.has_ballots, run.calls) == (False, False, ())


def test_the_manuals_plain_layout(runs_of):
    [run] = runs_of(blocks("json")[1], name="log.jsonl")
    [call] = run.calls
    assert (call.llm.provider, call.llm.model, call.tokens[:2]) == ("openai", "o3", (9, 4))
    assert (run.format.has_usage, run.outcome.correct) == (True, True)


def test_a_question_may_be_a_key_and_an_agent_an_index(runs_of):
    log = {"Is it 3.5?": [["Yes.", None, {"view": "No", "why": ["a", "b"]}], 7]}
    [run] = runs_of(log, 'tasks = "{question}"\ntext = "0.{agent}"\ntruth = "1"')
    assert (run.prompt.statement, run.outcome.truth) == ("Is it 3.5?", "7")
    readable = "- **view:** No\n- **why:**\n  - a\n  - b"
    assert turns(run) == [("agent 0", 0, "Yes."), ("agent 2", 0, readable)]


def test_speakers_inside_a_string(runs_of):
    text = "Welcome.\n**Ann:** One.\n1. **Cost:** low\n\n**Bo:** Two.\n**Ann:** Three."
    [run] = runs_of([{"all": text}], 'text = "all"\nsplit = "**{agent}:**"')
    said = [("Ann", 0, "One.\n1. **Cost:** low"), ("Bo", 0, "Two."), ("Ann", 1, "Three.")]
    assert turns(run) == said
    assert run.describe()[0][:2] == ("Before the first speaker", "Welcome.")


def test_a_list_item_or_a_clause_is_no_speaker(runs_of):
    text = "Player 1: Yes.\n2. Trust: high\nThink of it in this way: no.\nPlayer 2: No: never."
    [run] = runs_of([{"all": text}], 'text = "all"\nsplit = "{agent}: "')
    assert [p.agent.name() for p in run.proposals] == ["Player 1", "Player 2"]
    assert run.proposals[1].text == "No: never."


def test_other_scalars_are_fields(runs_of):
    [nested] = runs_of([{"said": {"ann": "Hi"}, "seed": 3}], SAID)
    assert nested.stored_fields()["task"]["seed"] == 3
    rows = [row(1, "ann", "Hi", seed=3, mood="up"), row(1, "bo", "Hi", seed=3, mood="down")]
    [plain] = runs_of(rows, name="rows.jsonl")
    assert plain.stored_fields()["task"] == {"task": 1, "seed": 3}


def test_csv_means_what_json_does(runs_of):
    text = (
        "task,agent,round,text,answer,truth,input_tokens,hard\n"
        "1.1,ann,0,Sure,TRUE,True,12,FALSE\n"
        "1.1,bo,0,Hardly,no,,,FALSE\n"
        "1.10,ann,0,007,,,,TRUE\n"
    )
    first, second = runs_of(text, name="log.csv")
    assert [p.correct for p in first.proposals] == [True, False]
    assert [call.tokens.input for call in first.calls] == [12, None]
    assert first.stored_fields()["task"]["hard"] is False
    assert (second.proposals[0].text, second.format.has_usage) == ("007", False)


def test_a_spreadsheets_headings_and_total(runs_of):
    text = "Task,Agent,Text,Input Tokens\n1,ann,Hi,5\n1,bo,Ho,7\nTotal,,,12\n"
    runs = runs_of(text, name="log.csv")
    assert [call.tokens.input for run in runs for call in run.calls] == [5, 7]


def test_usage_that_messages_share_is_counted_once(runs_of):
    [run] = runs_of([{"said": {"a": "x", "b": "y"}, "in": 50}], SAID + 'input_tokens = "in"')
    assert [call.tokens.input for call in run.calls] == [50, None]


def test_every_row_that_was_paid_for_is_a_call(runs_of):
    rows = [
        row(1, "ann", "Hi", output_tokens=1, prompt=[{"role": "user", "content": "Speak"}]),
        row(1, "bo", None, output_tokens=2),
        row(1, "cy", None, output_tokens=4, vote="ann"),
        row(1, "di", "Hi", output_tokens="many", time=1767225600),
    ]
    [run] = runs_of(rows, name="log.jsonl")
    assert sum(call.tokens.output or 0 for call in run.calls) == 7
    assert run.proposals[0].exchanges[0][:2] == ("[user]\nSpeak", "Hi")
    assert run.head.created_at.isoformat() == "2026-01-01T00:00:00+00:00"
    assert notes(run) == ["output_tokens: “many” is not a number of them, and is left out"]


# Ballots


@pytest.fixture
def vote_on(runs_of):
    def vote(ballots, answers=("1", "2", "2"), truth="2"):
        said = dict(zip(("ann", "bo", "cy"), answers, strict=True))
        mapping = SAID + 'answer = "said.{agent}"\nvote = "votes.{voter}"\ntruth = "truth"'
        return runs_of([{"said": said, "votes": ballots, "truth": truth}], mapping)[0]

    return vote


@pytest.mark.parametrize("ballot", ["bo", "Agent Bo", "B", "Response B", "bo, by far"])
def test_a_ballot_names_an_agent_or_its_place(vote_on, ballot):
    run = vote_on({"ann": ballot})
    assert (run.winner.agent.name(), run.outcome.correct, notes(run)) == ("bo", True, [])
    assert run.votes[0].voter == run.proposals[0].agent


def test_a_list_is_a_ranking(vote_on):
    run = vote_on({"ann": ["C", "A", "B"], "bo": "C > B > A", "cy": ["A", "C", "B"]})
    ranks = [(c.name, run.election.score(c)) for c in run.election.ranked]
    assert ranks == [("cy", 1.33), ("ann", 2), ("bo", 2.67)]


def test_a_vote_for_an_answer_credits_no_single_author_of_several(vote_on):
    run = vote_on({"ann": 2, "bo": 2, "cy": 1})
    assert (run.winner, run.outcome.answer, run.outcome.correct) == (None, "2", True)


def test_where_answers_are_letters_a_letter_is_an_answer(vote_on):
    run = vote_on({"ann": "A"}, answers="CBA", truth="A")
    assert (run.winner.agent.name(), run.outcome.correct) == ("cy", True)


def test_a_tie_has_an_answer_only_if_its_leaders_agree(vote_on):
    agreed, split = vote_on({"ann": "bo", "bo": "cy"}), vote_on({"ann": "bo", "bo": "ann"})
    assert (agreed.winner, agreed.outcome.tie, agreed.outcome.correct) == (None, True, True)
    assert (split.outcome.answer, split.outcome.correct) == ("", None)


def test_a_ballot_that_names_nothing_is_kept_and_invalid(vote_on):
    run = vote_on({"ann": "all of them", "judge": "ann"})
    assert [vote.picks for vote in run.election.invalid] == [["all of them"]]
    assert run.winner.agent.name() == "ann"


def test_a_voter_may_be_stored_beside_its_ballot(runs_of):
    log = [{"said": {"ann": "x", "bo": "y"}, "votes": [{"by": "bo", "for": "ann"}], "won": "bo"}]
    [run] = runs_of(log, SAID + 'vote = "votes.*.for"\nvoter = ".by"\nwinner = "won"')
    assert (run.votes[0].name, run.winner.agent.name()) == ("bo", "bo")
    assert run.election.contradicted


# Scores


@pytest.mark.parametrize(
    ("answer", "truth", "correct"),
    [
        ("$18.00", "9 + 9 = 18\n#### 18", True),
        (17, 18, False),
        ("(b)", "B", True),
        ("Yes", True, True),
        ("maybe", "yes", False),
        ("paris.", "Paris", True),
        ("Lyon", "Paris", False),
        (None, "18", False),
        ("N/A", "18", False),
        ("Agent A", False, None),
        ("Agent A", "Paris", None),
        ("Agent A", "Agent B", False),
        ("Agent B", "Agent B", True),
        ("UNSAFE", False, None),
        ("C", 2, None),
        (2, "C", None),
        ("ambiguous", "As of March, more than 334,000 cases were known.", None),
        ("It must surely be Paris", "Paris", None),
        ("sqrt(3gL)", "√(3gL)", None),
    ],
)
def test_only_an_answer_of_the_truths_kind_has_a_score(runs_of, answer, truth, correct):
    log = [{"said": {"a": "Hm", "b": "Hm"}, "result": answer, "truth": truth}]
    [run] = runs_of(log, SAID + 'final_answer = "result"\ntruth = "truth"')
    assert run.outcome.correct is correct
    assert ("It has no score" in run.outcome.method) is (correct is None)


def test_a_truth_that_counts_the_options_scores_no_reply(runs_of):
    log = [{"q": "Legs? A) 2 B) 4", "said": {"ann": "The answer is (B) 4."}, "truth": 1}]
    [run] = runs_of(log, SAID + 'question = "q"\ntruth = "truth"')
    assert (run.outcome.correct, run.proposals[0].correct) == (None, None)


def test_a_final_answer_that_is_missing_is_not_made_up(runs_of):
    mapping = SAID + 'final_answer = "result"\ntruth = "truth"'
    [run] = runs_of([{"said": {"ann": "It is 4."}, "truth": 4}], mapping)
    assert (run.outcome.answer, run.outcome.correct) == ("", None)


@pytest.mark.parametrize(
    ("stored", "correct", "is_noted"),
    [(1.0, True, False), ("wrong", False, True), (0, False, True), (0.5, True, True)],
)
def test_a_stored_score_comes_first(runs_of, stored, correct, is_noted):
    log = [{"said": {"ann": "It is 4."}, "truth": 4, "ok": stored}]
    [run] = runs_of(log, SAID + 'truth = "truth"\ncorrect = "ok"')
    assert (run.outcome.correct, bool(notes(run))) == (correct, is_noted)


def test_each_messages_own_score_is_not_the_tasks(runs_of):
    rows = [row(1, "ann", "x", correct=True), row(1, "bo", "y", correct=False)]
    [run] = runs_of(rows, name="log.jsonl")
    assert run.outcome.correct is None


def test_the_users_pattern_finds_the_last_answer(runs_of):
    log = [{"said": {"a": "Verdict: safe. No, Verdict: UNSAFE", "b": "Pass"}, "truth": "unsafe"}]
    [run] = runs_of(log, SAID + "truth = 'truth'\nanswer_pattern = 'Verdict: (\\w+)'")
    found, missing = run.proposals
    assert (found.text[slice(*found.answer_span)], found.correct) == ("UNSAFE", True)
    assert (missing.unanswered, missing.correct) == (True, False)


def test_a_pattern_that_would_hang_is_stopped_and_given_up(runs_of, monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    log = [{"said": {"a": text}} for text in ["a" * 60 + "!"] * 2 + ["a"]]
    runs = runs_of(log, SAID + "answer_pattern = '(a|aa)+$'")
    assert ["Simplify it" in notes(run)[0] for run in runs] == [True, True, True]


# Ids


def ids(runs):
    return [run.task_id for run in runs]


def test_ids_outlast_a_move_a_new_rule_and_more_tasks(runs_of):
    log = [{"q": "Why?", "said": {"ann": text}} for text in ("x", "y", "x")]
    before = ids(runs_of(log, SAID))
    after = ids(runs_of([*log, log[0]], SAID + 'question = "q"', name="moved/other.json"))
    assert after[:3] == before
    assert len(set(after)) == 4


def test_a_task_keeps_its_id_as_it_gains_messages(runs_of):
    rows = [row(1, "ann", "x"), row(2, "ann", "x"), row(1, "bo", "y")]
    assert ids(runs_of(rows[:2], name="a.jsonl")) == ids(runs_of(rows, name="b.jsonl"))
    mapping = 'text = "turns.*.text"'
    [early] = runs_of({"count": 1, "turns": rows[:1]}, mapping)
    [late] = runs_of({"count": 3, "turns": rows}, mapping)
    assert early.task_id == late.task_id


def test_runs_that_reuse_a_task_value_are_kept_apart(runs_of):
    once = [row(1, agent, "x", round=n) for agent in ("ann", "bo") for n in (0, 1)]
    assert [len(r.proposals) for r in runs_of(once * 2, name="again.jsonl")] == [4, 4]
    assert [len(r.proposals) for r in runs_of(once[::-1], name="sorted.jsonl")] == [4]
    mixed = [each | {"label": label} for each in once for label in ("hot", "cold")]
    runs = runs_of(mixed, name="mixed.jsonl")
    assert [(r.head.label, len(r.proposals)) for r in runs] == [("hot", 4), ("cold", 4)]


def test_rows_with_two_truths_are_not_scored_as_one_task(runs_of):
    [run] = runs_of([row(1, "ann", "4", truth=4), row(1, "ann", "5", truth=5)], name="log.jsonl")
    assert "they are of several tasks" in notes(run)[0]


# The formats that slowtui knows


def test_a_files_name_gives_a_debate_its_settings(runs_of, tmp_path):
    name = "gsm_Qwen3-0.6B_persona_zen_agents3_rounds2.json"
    [run] = runs_of(debate(), blocks("toml")[1], name=name)
    assert run.settings == {"dataset": "gsm", "model": "Qwen3-0.6B", "agents": 3}
    assert {proposal.llm.model for proposal in run.proposals} == {"Qwen3-0.6B"}
    assert ids([run]) == ids(read(tmp_path / "unmapped" / name, debate()))
    blind = blind_run(run)
    assert (blind.settings, blind.proposals[0].llm.model, blind.head.label) == (None, None, "")


def test_a_stored_model_comes_before_the_files_name(runs_of):
    [run] = runs_of(conversation(), 'file = "{model}.json"')
    assert run.winner.llm.model == "zenith/cherry"
    assert run.election.winner.proposal is run.winner


def test_the_users_pattern_scores_a_debate_anew(runs_of):
    log = debate(["<18> is my bet, not \\boxed{9}."], ["I say <18>, \\boxed{9}."])
    [run] = runs_of(log, "answer_pattern = '<(\\d+)>'")
    assert (run.outcome.answer, run.outcome.correct) == ("18", True)


def test_a_stored_answer_that_is_blank_is_not_replaced_by_one_from_the_text(runs_of):
    said = [{"text": "There are 900 residents.", "answer": answer} for answer in ("", None, "4")]
    mapping = 'text = "said.{agent}.text"\nanswer = ".answer"\ntruth = "truth"'
    [run] = runs_of([{"said": said, "truth": 4}], mapping)
    assert [(p.answer, p.unanswered) for p in run.proposals] == [
        ("", True),
        ("900", False),
        ("4", False),
    ]
