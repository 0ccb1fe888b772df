"""Blinding rewrites a run's texts, and what is derived from them has to stay right."""

from dataclasses import replace

from slowtui.store.derive.checks import find_problems
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.head import Format, Head
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Exchange, Outcome, Proposal
from slowtui.store.model.run import Run
from slowtui.store.model.summary import summarize
from slowtui.store.privacy.blind import blind_summary
from slowtui.store.privacy.blind_run import blind_run


def run_with(**fields):
    head = Head(Format("debate", "debate"), "id", "completed", "complete")
    proposal = Proposal(
        id="p", agent=Agent(1), agent_label="agent 1", round=0, llm=Llm(model="gpt-4o"), **fields
    )
    return Run(key="key", stamp="", head=head, proposals=[proposal])


def test_an_answer_is_still_marked_where_it_stands():
    text = "As gpt-4o-mini said, 24. So did GPT-4o."
    start = text.index("24")
    [shown] = blind_run(run_with(text=text, answer="24", answer_span=(start, start + 2))).proposals
    assert shown.text == "As [hidden] said, 24. So did [hidden]."
    assert shown.text[slice(*shown.answer_span)] == "24"


def test_a_reply_with_no_answer_still_counts():
    run = run_with(text="Hm.", unanswered=True)
    assert blind_run(run).proposals[0].unanswered
    assert blind_summary(summarize(run)).unanswered == 1


def test_the_index_hides_a_name_in_an_answer():
    run = replace(run_with(), outcome=Outcome(answer="As GPT-4o, I say Paris"))
    assert blind_summary(summarize(run)).answer == "As [hidden], I say Paris"


def test_an_error_that_was_saved_as_a_response_is_hidden():
    run = run_with(failure="429", read_exchanges=lambda: [Exchange(None, "acme: 429")])
    assert blind_run(run).proposals[0].exchanges == (Exchange(),)


def test_damage_is_owned_up_to_but_a_note_about_the_setup_is_not():
    found = [Problem("note", "proposals", "labels differ"), Problem("damage", "o3.json", "torn")]
    shown = find_problems(blind_run(replace(run_with(), reading_problems=found)))
    assert list(map(str, shown)) == ["a record: Hidden in blind mode."]
