"""The recording API, on both backends."""

import json
import re
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from slowtui.store import (
    NotFoundError,
    Recorder,
    RefusedError,
    StoreError,
    call_info,
    parse_proposal,
)
from tests.builders import O3, write_json
from tests.killing import FORK, die_at_call

ANSWER = {"steps": [{"step_id": "S1", "title": "Go", "description": "Now.", "dependencies": []}]}


def test_the_example_in_the_docs_records_a_sound_run(cli):
    page = (Path(__file__).parents[3] / "docs/recording.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    [row] = cli("ls", "runs", "--json").json
    assert (row["status"], row["winner"], row["analysis_count"]) == ("completed", "planner_1", 1)
    assert row["cost_usd"] > 0
    assert cli("check", "runs", "--json").json == []


def test_a_whole_run_reads_back(cli, source):
    target = source()
    configuration = {"label": "solo", "base_files": [Path("base.toml")]}
    with Recorder(target).start_task("Plan.", configuration, name="First", ticket=7) as task:
        proposal = task.add_proposal("p_1", O3, 0, json.dumps(ANSWER), prompt="a\0b\ud83d")
        task.add_vote("v_1", "openai/o3", proposal.id, "Good.")
        task.add_vote("v_2", "openai/o3", "not an id", "Confused.")
        task.select_plan(proposal.id)
        task.add_analysis(O3, {"version": 5})
        task.add_analysis(O3, {"version": 5})
    shown = cli("show", target, task.task_id, "--json").json
    assert shown["task"]["status"] == "completed"
    assert (shown["task"]["base_files"], shown["task"]["ticket"]) == (["base.toml"], 7)
    assert shown["configuration"]["configuration"] == {"label": "solo"}
    assert shown["proposals"] == [proposal.stored]
    assert shown["plan"]["selection_metadata"] == {
        "winning_proposal_id": proposal.id,
        "proposing_agent_id": "p_1",
        "votes_received": 1,
        "total_votes": 1,
    }
    assert len(shown["analyses"]) == 2


def test_what_is_and_is_not_part_of_a_key(source):
    recorder = Recorder(source())
    assert recorder.save_prompt("Plan.", name="A") == recorder.save_prompt("Plan.", name="B")
    assert recorder.save_prompt("Plan.", [1, 2]) != recorder.save_prompt("Plan.", [2, 1])
    key = recorder.save_configuration({"label": "a"})
    assert recorder.save_configuration({"label": "a", "base_files": ["x"], "api_key": "k"}) == key
    assert recorder.save_configuration({"label": "b"}) != key


def test_a_block_that_raises_marks_the_task_failed(cli, source):
    target = source()
    with pytest.raises(TimeoutError), Recorder(target).start_task("Plan.", {}):
        raise TimeoutError
    assert cli("ls", target, "--json").json[0]["status"] == "failed"


def test_every_failure_raises(source):
    recorder = Recorder(source())
    task = recorder.start_task("Plan.", {})
    proposal = task.add_proposal("p_1", O3, 0, ANSWER)
    task.select_plan(proposal.id)
    for error, attempt in [
        (RefusedError, lambda: task.select_plan(proposal.id)),
        (RefusedError, lambda: task.add_proposal("p_1", O3, -1, ANSWER)),
        (RefusedError, lambda: task.add_analysis(O3, {"a": object()})),
        (RefusedError, lambda: task.add_analysis(O3, {}, analysis_id="mine")),
        (RefusedError, lambda: task.update(prompt_key="other")),
        (NotFoundError, lambda: recorder.task(proposal.id).update(status="x")),
    ]:
        with pytest.raises(error):
            attempt()


def test_a_torn_file_is_never_written_over(tmp_path):
    task = Recorder(tmp_path / "runs").start_task("Plan.", {})
    torn = tmp_path / "runs" / task.task_id / "proposals.json"
    torn.write_text('[{"proposal_id":')
    with pytest.raises(RefusedError, match=r"proposals\.json"):
        task.add_proposal("p_1", O3, 0, ANSWER)
    assert torn.read_text() == '[{"proposal_id":'


def test_a_folder_that_cannot_be_made_raises(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="Not a directory"):
        Recorder(tmp_path / "file/runs").start_task("Plan.", {})


def test_secrets_reach_no_file(tmp_path):
    llm = O3 | {
        "api_key": "hunter2",
        "max_tokens": 9,
        "base_url": "https://me:hunter2@llm.example/v1",
    }
    configuration = {"models": [llm], "base_files": ["https://hunter2@git.example/a.toml"]}
    task = Recorder(tmp_path / "runs").start_task("Plan.", configuration)
    proposal = task.add_proposal("p_1", json.dumps(llm), 0, ANSWER)
    assert proposal.stored["llm_used"] == O3 | {
        "max_tokens": 9,
        "base_url": "https://llm.example/v1",
    }
    assert not any("hunter2" in path.read_text() for path in tmp_path.rglob("*.json"))


def test_the_parser_rewrites_labels_drops_bad_references_and_keeps_cycles():
    needs = {"S1": ["S2", "S1"], "S2": ["S1", "S9"]}
    given = [
        {"step_id": k, "title": k, "description": "", "dependencies": v} for k, v in needs.items()
    ]
    content, notices = parse_proposal({"steps": given, "mood": "bold"})
    first, second = content["steps"]
    assert len(first["step_id"]) == 36
    assert (first["dependencies"], second["dependencies"]) == (
        [second["step_id"]],
        [first["step_id"]],
    )
    assert content["mood"] == "bold"
    assert notices == [
        "Dropped the dependency of step 'S1' on itself",
        "Dropped the dependency of step 'S2' on the unknown step 'S9'",
    ]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Sure! Here", "not valid JSON"),
        ({"steps": [{"step_id": "S1", "description": ""}]}, r"steps\[0\].title is missing"),
        ({"steps": ANSWER["steps"] * 2}, "two steps the label 'S1'"),
    ],
)
def test_the_parser_refuses_the_wrong_shape(answer, reason):
    with pytest.raises(RefusedError, match=reason):
        parse_proposal(answer)


def test_call_info_comes_from_langchains_usage_metadata():
    metadata = {
        "input_tokens": 350,
        "output_tokens": 240,
        "total_tokens": 590,
        "input_token_details": {"cache_creation": 200, "cache_read": 100},
        "output_token_details": {"reasoning": 30},
    }
    start = datetime(2026, 1, 15, 9, tzinfo=UTC)
    info = call_info(metadata, start, start + timedelta(seconds=2.26))
    assert list(info.values()) == [
        *(350, 240, 590, 30, 100, 200, 2.3),
        *("2026-01-15T09:00:00+00:00", "2026-01-15T09:00:02+00:00"),
    ]
    assert call_info(None, start)["total_tokens"] == 0


def test_another_programs_index_entries_are_kept(tmp_path):
    recorder, index = Recorder(tmp_path / "runs"), tmp_path / "runs/index.json"
    task = recorder.start_task("Plan.", {})
    foreign = [{"task_id": task.task_id, "title": "theirs"}, {"id": 1}, "odd"]
    write_json(index, foreign)
    task.update(status="paused")
    other = recorder.start_task("Other.", {})
    *kept, added = json.loads(index.read_text())
    assert (kept, added["task_id"]) == (foreign, other.task_id)


def test_an_index_that_is_not_a_list_is_left_with_a_notice(tmp_path):
    write_json(tmp_path / "runs/index.json", {"tasks": {}})
    recorder = Recorder(tmp_path / "runs")
    recorder.start_task("Plan.", {})
    assert json.loads((tmp_path / "runs/index.json").read_text()) == {"tasks": {}}
    assert "should hold a list" in recorder.notices[0]


def _write_many(target, shared_id, number):
    recorder = Recorder(target)
    own = recorder.start_task("Shared prompt.", {"label": "same"})
    for round_number in range(5):
        recorder.task(shared_id).add_proposal(f"p_{number}", O3, round_number, ANSWER)
        own.add_proposal("p_1", O3, round_number, ANSWER)


def test_eight_parallel_writers_lose_nothing(cli, source):
    target = source()
    shared = Recorder(target).start_task("Plan.", {}).task_id
    writers = [FORK.Process(target=_write_many, args=(target, shared, n)) for n in range(8)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 8
    assert sorted(row["calls"] for row in cli("ls", target, "--json").json) == [5] * 8 + [40]
    assert cli("check", target, "--json").json == []
    if target.is_dir():
        entries = json.loads((target / "index.json").read_text())
        assert sorted((e["proposer_count"], e["round_count"]) for e in entries) == [(1, 5)] * 8 + [
            (8, 5)
        ]


def test_killing_a_writer_at_any_point_leaves_no_torn_file(cli, tmp_path):
    def record(root):
        with Recorder(root).start_task("Plan.", {}) as task:
            task.select_plan(task.add_proposal("p_1", O3, 0, ANSWER).id)

    point = 0
    while die_at_call(point, partial(record, tmp_path / str(point))):
        root = tmp_path / str(point)
        for path in root.rglob("*.json"):
            json.loads(path.read_text())
        record(root)  # the lock was released, and nothing is in the way
        cli("check", root, code=0)
        point += 1
    assert point > 40
