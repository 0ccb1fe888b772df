"""A script or a program that follows 0.2.0's docs keeps working."""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

from slowtui import store
from tests.releases import surface
from tests.releases.stored import read_json

pytestmark = [pytest.mark.parametrize("release", ["0.2.0"]), pytest.mark.usefixtures("reported")]
PARAMETERS = {
    "query": "source sql filter prices reviews",
    "call_info": "usage_metadata started_at finished_at call",
    "Recorder": "target",
    "Recorder.start_task": "initial_prompt configuration input_elements name about fields",
    "Recorder.task": "task_id",
    "Recorder.save_prompt": "initial_prompt input_elements name about",
    "Recorder.save_configuration": "configuration",
    "TaskRecorder.add_proposal": "agent llm_used round_number answer sources prompt response call",
    "TaskRecorder.add_vote": "agent llm_used proposal_id justification prompt response call fields",
    "TaskRecorder.select_plan": "proposal_id fields",
    "TaskRecorder.add_analysis": "llm_used content prompt response calls fields",
    "TaskRecorder.update": "fields",
    "parse_proposal": "answer",
}


@pytest.fixture
def then_and_now(cli):
    def run(*words):
        done = cli(*words, code=None)
        return done.code, done.out

    return lambda ask: (read_json("surface.json")[ask.__name__], ask(run))


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", Path("examples.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize("ask", [surface.options, surface.json_keys, surface.csv_columns])
def test_no_name_is_lost(then_and_now, ask):
    then, now = then_and_now(ask)
    assert {line: lost for line in then if (lost := set(then[line]) - set(now[line]))} == {}


@pytest.mark.parametrize("ask", [surface.filtered, surface.exit_codes])
def test_the_outcome_is_the_same(then_and_now, ask):
    then, now = then_and_now(ask)
    assert now == then


def test_python_calls_take_the_same_parameters_in_the_same_order():
    for name, documented in PARAMETERS.items():
        parameters = inspect.signature(attrgetter(name)(store)).parameters
        assert [p for p in parameters if p in documented.split()] == documented.split()


def test_failures_are_store_errors():
    assert issubclass(store.RefusedError, store.StoreError)
    assert issubclass(store.NotFoundError, store.StoreError)
    for source, sql in (("runs", "SELECT nothing FROM tasks"), ("nowhere", "SELECT * FROM tasks")):
        with pytest.raises(store.StoreError):
            store.query(source, sql)


def test_the_example_queries_give_their_answers():
    costs, cached, ballots, steps, scores, ratings = (
        store.query("runs", q) for q in examples("sql")
    )
    assert costs[-1] == {"label": "pair", "runs": 1, "cost": pytest.approx(0.01798), "unpriced": 0}
    assert cached[1] == {"model": "gemma3:27b", "input": 280, "cached_share": 0.14}
    assert ballots[-1] == {"voter": "o3", "chosen": "o3", "ballots": 2}
    assert steps[0] == {"title": "Pack", "plans": 2}
    assert [row["score"] for row in scores] == [8.5, 8.5, 6]
    assert sorted(row["rated"] for row in ratings) == [0, 2, 3]


def test_the_example_programs_run(cli, capsys):
    table, recording = examples("python")
    exec(table, {})
    assert "Größe-park" in capsys.readouterr().out

    exec(recording, {})
    [row] = cli("ls", "runs", "--filter", "label:solo", "--json").json
    assert (row["status"], row["winner"], row["total_tokens"]) == ("completed", "planner_1", 200)


async def test_a_link_leads_to_the_same_place(browse, reported):
    task_id = reported["ls"][-1]["task_id"]
    [vote, _] = reported["show"][task_id]["votes"]
    places = {
        "plan:1": "Volunteers bring sponge",
        "winner:raw": "You are planner 1.",
        "winner:diff": "Pick a date",
        f"{vote['vote_id'][:4]}:raw": "You are voter 1.",
    }
    for place, text in places.items():
        async with browse(Path("runs").absolute(), task=task_id[:4], place=place) as user:
            assert text in user.words
