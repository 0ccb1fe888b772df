"""The structural rules, and the line between damage and a note."""

import hashlib
import json

import pytest

from slowtui.store.base.times import parse_time
from slowtui.store.derive.checks import find_problems
from slowtui.store.formats.llms import read_llm
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.rules import agent_of, settings_of, state_of
from slowtui.store.model.agent import Llm
from tests.builders import Run, fair, id_of, steps


def problems(run):
    return [(problem.kind, str(problem)) for problem in find_problems(run.read())]


def test_a_key_is_the_start_of_the_hash_of_canonical_json():
    canonical = '{"initial_prompt":"¿Qué?","input_elements":[2,1]}'
    assert rules.prompt_key("¿Qué?", [2, 1]) == hashlib.sha256(canonical.encode()).hexdigest()[:16]


def test_agents_sort_by_their_trailing_number():
    labels = ["critic", "gpt-4_10", "x_2", "z_01"]
    assert [agent.name() for agent in sorted(map(agent_of, labels))] == [
        "agent 1",
        "agent 2",
        "agent 10",
        "critic",
    ]


@pytest.mark.parametrize(
    "used",
    ["openai/o3", {"provider": "openai", "model": "o3"}, '{"provider":"openai","model":"o3"}'],
)
def test_a_model_is_an_object_its_json_or_a_string(used):
    assert read_llm(used) == Llm("openai", "o3")


@pytest.mark.parametrize(
    ("status", "has_plan", "state"),
    [
        ("PLAN_SELECTED", True, "complete"),
        ("LLM_Error", False, "failed"),
        ("completed", False, "unfinished"),
    ],
)
def test_only_a_plan_makes_a_task_complete(status, has_plan, state):
    assert state_of(status, has_plan=has_plan) == state


def test_settings_are_the_object_that_holds_the_label():
    assert settings_of({"configuration_key": "k", "effective": {"label": "a"}}) == {"label": "a"}
    assert settings_of({"configuration_key": "k", "label": "a", "n": 3}) == {"label": "a", "n": 3}


@pytest.mark.parametrize(
    "written",
    [
        "2026-01-15T09:00:00Z",
        "2026-01-15 10:00+01",
        "20260115T090000z",
        "2026-01-15T04:00:00,000-0500",
    ],
)
def test_iso_spellings_of_a_time_mean_the_same(written):
    assert parse_time(written) == parse_time("2026-01-15T09:00:00+00:00")


def test_a_trace_with_only_the_documented_names_opens_whole():
    run = fair()
    winner = run.proposal(2, 2)
    run.plan["plan_steps"] = run.plan.pop("steps")
    run.plan["selection_metadata"] = {"picked": winner["proposal_id"], "for": 2}
    run.configuration["effective"] = run.configuration.pop("configuration")
    trace = run.read()
    assert problems(run) == []
    assert (trace.winner.name, trace.head.label) == ("agent 2, round 2", "pair")
    assert [step.title for step in trace.outcome.steps] == [
        "Pick a date",
        "Book the hall",
        "Hire a band",
    ]
    assert "plan_steps" in trace.outcome.describe()[-1].value


def test_two_proposal_ids_under_unknown_names_leave_the_winner_unknown():
    run = fair()
    ids = [proposal["proposal_id"] for proposal in run.proposals[-2:]]
    run.plan["selection_metadata"] = dict(zip(("first", "second"), ids, strict=True))
    assert run.read().winner is None
    assert "does not single out" in problems(run)[0][1]


def test_ids_in_upper_case_are_the_same_ids():
    run = fair()
    for vote in run.votes:
        vote["voted_proposal_id"] = vote["voted_proposal_id"].upper()
    run.plan = json.loads(json.dumps(run.plan).replace(run.id, run.id.upper()))
    run.proposals[-1]["proposal_id"] = run.proposals[-1]["proposal_id"].upper()
    assert problems(run) == []
    assert run.read().winner.name == "agent 2, round 2"


def test_a_wrong_optional_field_costs_only_that_field():
    run = fair()
    run.proposals[0]["timestamp"] = "15/01/2026"
    assert len(run.read().proposals) == 6
    assert problems(run) == [
        ("damage", "proposal 1 of 6: timestamp should be an ISO 8601 time, not '15/01/2026'")
    ]


def test_an_invalid_record_is_named_and_references_to_it_do_not_dangle():
    run = fair()
    run.proposal(1, 2)["proposal_content"] = "oops"
    assert len(run.read().proposals) == 5
    assert problems(run) == [("damage", "proposal 5 of 6: proposal_content should be an object")]


def test_a_repeated_id_is_damage():
    run = fair()
    run.votes.append(run.votes[0])
    assert problems(run) == [("damage", "vote 4 of 4: repeats an earlier id")]


def test_a_plan_past_the_step_limit_is_refused():
    run = Run().propose(1, 0, *["Step"] * 1001).propose(2, 0, *["Step"] * 1000)
    assert problems(run) == [
        ("damage", "proposal 1 of 2: proposal_content.steps is longer than the limit of 1,000")
    ]


def _cycle(run):
    run.proposals[0]["proposal_content"]["steps"] = steps(("A", 2), ("B", 1))


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (_cycle, "agent 1, round 0: dependency cycle 1 → 2 → 1"),
        (lambda run: run.propose(3, 0, ("A", 9)), "step 1 depends on a step that does not exist"),
        (lambda run: run.vote(4, id_of("nobody")), "voter 4: invalid vote"),
        (lambda run: run.select(run.proposal(1, 2)), "favour agent 2 2–1, recorded winner agent 1"),
        (lambda run: run.plan["steps"].pop(), "its steps differ from the winning proposal's"),
        (lambda run: run.plan["selection_metadata"].update(total_votes=9), "the ballots give 3"),
        (lambda run: run.votes[0]["llm_call_info"].update(total_tokens=5), "inconsistent usage"),
        (lambda run: run.proposals[0].update(source_proposal_ids=["x"]), "not in this task: 1"),
    ],
)
def test_oddities_are_notes(spoil, note):
    spoil(run := fair())
    [(kind, text)] = problems(run)
    assert kind == "note"
    assert note in text


@pytest.mark.parametrize(
    "raw",
    [
        {
            "raw_llm_prompt_text": ["p"],
            "raw_llm_response_text": ["r"],
            "llm_calls": [{"call": "c"}],
        },
        {"llm_calls": [{"call": "c", "raw_llm_prompt_text": "p", "raw_llm_response_text": "r"}]},
        {"raw_llm_prompt_text": "p", "raw_llm_response_text": "r", "llm_calls": [{"call": "c"}]},
    ],
)
def test_an_analysis_keeps_its_exchanges_in_any_of_three_places(raw):
    run = Run()
    run.analyses.append({"analysis_id": id_of("a"), **raw})
    [exchange] = run.read().analyses[0].exchanges
    assert (exchange.label, exchange.prompt, exchange.response) == ("c", "p", "r")


def test_nan_is_unknown_and_a_count_may_be_written_as_text():
    run = fair()
    run.votes[0]["llm_call_info"] |= {"duration_seconds": float("nan"), "input_tokens": "1000"}
    run.plan["selection_metadata"]["total_votes"] = "3"
    call = next(call for call in run.read().calls if call.role == "voter")
    assert (call.seconds, call.tokens.input, problems(run)) == (None, 1000, [])
