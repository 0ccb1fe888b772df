import json

import pytest

from tests.builders import Run, fair, snapshot, write_json


def test_notes_exit_0(cli, source):
    run = fair()
    run.select(run.proposal(1, 2))
    run.task["prompt_key"] = run.prompt["prompt_key"] = "0123456789abcdef"
    path = source(run)
    found = cli("check", path, "--json").json
    assert [(f["task_id"], f["kind"], f["where"]) for f in found] == [
        (run.id, "note", "votes"),
        (run.id, "note", "prompt"),
    ]
    assert len(cli("show", path, run.id, "--json").json["problems"]) == 1


def test_damage_exits_1_even_in_a_file_that_no_task_uses(cli, folder):
    root = folder(fair())
    (root / "prompts/unused.json").write_text("{")
    result = cli("check", root, code=1)
    assert "prompts/unused.json: the JSON is cut off" in result.out
    assert "1 case of damage, 0 notes" in result.err


def test_a_stale_or_torn_index_is_a_note(cli, folder):
    root = folder(run := Run())
    folder(run.select(fair().proposal(1, 0)), index=False)
    assert "is out of date" in cli("check", root).out
    (root / "index.json").write_text("[{")
    assert "index.json: not used: the JSON is cut off" in cli("check", root).out


@pytest.fixture
def old(tmp_path):
    run, root = fair(), tmp_path / "old"
    settings = {"label": "early", "base_files": ["a.toml"], "api_key": "hunter2"}
    inline = {"initial_prompt": "Plan a move.", "input_elements": [], "configuration": settings}
    for record in (*run.proposals, *run.votes):
        del record["llm_call_info"]
    write_json(
        root / run.id / "task.json", {"task_id": run.id, "status": "done", "mood": 3, **inline}
    )
    for part in ("proposals", "votes", "plan"):
        write_json(root / run.id / f"{part}.json", getattr(run, part))
    for name in ("analysis.json", "analysis_2.json"):
        write_json(root / run.id / name, {"content": {"summary": name}})
    (root / run.id / "comparison.html").write_text("<html>")
    (root / "README").write_text("mine")
    return root, run


def test_migration_moves_everything_into_place_and_invents_nothing(cli, old, tmp_path):
    root, run = old
    before = snapshot(root)
    result = cli("migrate", root, "new")
    assert snapshot(root) == before
    left = [line.removeprefix("not carried over: ") for line in result.out.splitlines()]
    assert sorted(left) == sorted(["README", f"{run.id}/comparison.html"])
    assert "left out as secret: configuration.api_key" in result.err
    shown = cli("show", "new", run.id, "--json").json
    assert set(shown["task"]) == {
        *("task_id", "status", "mood", "base_files"),
        *("prompt_key", "configuration_key", "trace_version"),
    }
    assert shown["prompt"]["initial_prompt"] == "Plan a move."
    assert shown["configuration"]["configuration"] == {"label": "early"}
    assert (shown["proposals"], shown["votes"], shown["plan"]) == (
        run.proposals,
        run.votes,
        run.plan,
    )
    assert len(list((tmp_path / "new" / run.id / "analyses").iterdir())) == 2
    assert json.loads((tmp_path / "new/index.json").read_text())[0]["analysis_count"] == 2
    assert cli("check", "new", "--json").json == []


def test_a_damaged_old_task_is_refused_and_its_files_listed(cli, old):
    root, run = old
    write_json(root / "odd/task.json", {"prompt": "elsewhere"})
    result = cli("migrate", root, "new", code=1)
    assert "Refused odd: damaged: task.json: holds neither" in result.err
    assert "odd/task.json" in result.out
    assert [row["task_id"] for row in cli("ls", "new", "--json").json] == [run.id]


def test_a_layout_that_is_not_format_1_is_refused_with_the_reason(cli, folder, old, tmp_path):
    assert "no folder in it holds a task.json" in cli("migrate", folder(), "new", code=1).err
    assert "format 2 already" in cli("migrate", folder(fair()), "new", code=1).err
    assert "already exists" in cli("migrate", old[0], "runs", code=1).err
    assert "would change the source" in cli("migrate", old[0], "old/new", code=1).err
    assert not (tmp_path / "new").exists()


async def test_browsing_format_1_shows_it_and_names_the_command(browse, cli, old):
    async with browse(old[0], keys="enter") as screen:
        assert "Plan a move." in screen.text
        assert "`slowtui migrate OLD NEW`" in screen.words
    assert "slowtui migrate" in cli("copy", old[0], "elsewhere", code=1).err


def test_migration_keeps_a_private_task_and_its_inline_prompt_private(cli, old, tmp_path):
    root, run = old
    (root / run.id).chmod(0o700)
    cli("migrate", root, "new")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "new").rglob("*.json")} == {0}
