import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given

from slowtui.store.backends.source import Source
from slowtui.store.transfer.copy import copy_tasks
from tests.builders import Run, at, fair, snapshot, write_folder
from tests.killing import die_at_call
from tests.strategies import spoiled_runs, unusual_runs


@pytest.fixture
def origin(tmp_path):
    return lambda *runs: write_folder(tmp_path / "origin", *runs)


def parts(cli, source, run):
    shown = cli("show", source, run.id, "--json").json
    return {part: shown[part] for part in run.parts()}


def exactly(value):
    return json.dumps(value, sort_keys=True)


def test_folder_to_postgres_to_folder_gives_equal_records(cli, database, tmp_path):
    @given(unusual_runs())
    def round_trip(run):
        database.run("TRUNCATE prompts, configurations CASCADE")
        home = Path(tempfile.mkdtemp(dir=tmp_path))
        cli("copy", write_folder(home / "from", run), database.settings())
        cli("copy", database.settings(), home / "back")
        assert exactly(parts(cli, home / "back", run)) == exactly(run.parts())

    round_trip()


def test_both_backends_agree_on_any_trace_that_both_can_hold(cli, database, tmp_path):
    @given(spoiled_runs())
    def agree(run):
        database.run("TRUNCATE prompts, configurations CASCADE")
        root = write_folder(Path(tempfile.mkdtemp(dir=tmp_path)), run)
        if cli("copy", root, database.settings(), code=None).code:
            assert database.run("SELECT count(*) FROM prompts") == [(0,)]
            return
        for words in (["ls"], ["usage"], ["search", "a"]):
            shown = [
                cli(words[0], s, *words[1:], "--json").json for s in (root, database.settings())
            ]
            for row in (*shown[0], *shown[1]):
                row.pop("source", None)
            assert shown[0] == shown[1]

    agree()


def test_a_second_copy_changes_nothing(cli, origin, source):
    runs, target = (fair(), Run("Second")), source()
    assert "2 tasks: 2 copied" in cli("copy", origin(*runs), target).err
    assert "2 tasks: 2 unchanged" in cli("copy", origin(), target).err
    assert parts(cli, target, runs[0]) == runs[0].parts()


def test_only_the_named_tasks_are_copied(cli, origin, source):
    wanted, target = fair(), source()
    cli("copy", origin(wanted, Run("Other")), target, wanted.id[:8])
    assert [row["task_id"] for row in cli("ls", target, "--json").json] == [wanted.id]


def test_a_task_that_has_grown_is_brought_up_to_date(cli, origin, source):
    early = Run().propose(1, 0, "Pick a date", ("Book the hall", 1), "Bake cakes")
    target = source(early)
    assert "1 updated" in cli("copy", origin(grown := fair()), target).err
    assert parts(cli, target, grown) == grown.parts()


def test_an_older_copy_never_sets_the_target_back(cli, origin, source):
    early = Run().propose(1, 0, "Pick a date", ("Book the hall", 1), "Bake cakes")
    target = source(grown := fair())
    assert "1 unchanged" in cli("copy", origin(early), target).err
    assert parts(cli, target, grown) == grown.parts()


@pytest.mark.parametrize(
    "alter",
    [
        lambda run: run.votes[0].update(justification="Edited."),
        lambda run: run.task.update(status="archived"),
        lambda run: run.task.update(updated_at="2020-01-01T00:00:00+00:00", remark="mine"),
        lambda run: run.prompt.update(initial_prompt="Something else."),
        lambda run: run.analyse({"brief": "Theirs."}, start=900),
    ],
)
def test_a_conflict_is_reported_and_left_alone(cli, origin, source, alter):
    alter(theirs := fair())
    target = source(theirs)
    ours, other = fair().analyse({"brief": "Ours."}, start=500), Run("Other")
    result = cli("copy", origin(ours, other), target, code=1)
    assert f"Refused {ours.id}: conflicts" in result.err
    assert parts(cli, target, ours)["task"] == theirs.task
    assert "Ours." not in cli("show", target, ours.id).out
    assert parts(cli, target, other) == other.parts()


def test_other_metadata_for_the_same_prompt_is_a_notice(cli, origin, source):
    target, ours = source(fair()), fair(day=1)
    ours.prompt["name"] = "Renamed"
    assert "keeps its own name" in cli("copy", origin(ours), target).err


def test_a_damaged_task_is_refused_by_name_and_the_rest_copied(cli, origin, source):
    damaged, sound, target = fair(), Run("Sound"), source()
    damaged.votes[0] = "oops"
    result = cli("copy", origin(damaged, sound), target, code=1)
    assert f"Refused {damaged.id}: damaged: vote 1 of 3" in result.err
    assert [row["task_id"] for row in cli("ls", target, "--json").json] == [sound.id]


def test_what_postgres_cannot_hold_arrives_not_at_all(cli, origin, database):
    run = fair()
    run.analyses[0]["content"]["score"] = float("nan")
    assert "NaN" in cli("copy", origin(run), "--db", database.settings(), code=1).err
    assert database.run("SELECT count(*) FROM tasks, plan_proposals") == [(0,)]


@pytest.mark.parametrize("field", ["task_id", "analysis_id"])
@pytest.mark.parametrize("name", ["../../escaped", "/escaped", "."])
def test_an_id_cannot_lead_a_write_out_of_its_folder(cli, origin, tmp_path, field, name):
    run = fair()
    (run.task if field == "task_id" else run.analyses[0])[field] = name
    assert "cannot be the name" in cli("copy", origin(run), tmp_path / "a/b", code=1).err
    assert not [path for path in tmp_path.rglob("*") if "escaped" in path.name]


def test_a_second_run_finishes_a_copy_killed_at_any_point(cli, origin, tmp_path):
    runs = fair(), Run("Second")
    root, target = origin(*runs), tmp_path / "target"
    before, point = snapshot(root), 0
    while die_at_call(point, lambda: copy_tasks(Source(root), Source(target), [], lambda *_: None)):
        for run in runs:
            if (target / run.id).exists():
                assert parts(cli, target, run) == run.parts()
        cli("copy", root, target)
        assert cli("check", target, "--json").json == []
        assert len(json.loads((target / "index.json").read_text())) == 2
        shutil.rmtree(target)
        point += 1
    assert point > 30
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({"remark": "ours"}, {"remark": "theirs"}), ({"remark": "ours"}, {"tag": 1})],
)
@pytest.mark.parametrize("ours_is_later", [True, False])
def test_edits_to_a_finished_task_on_both_sides_conflict(
    cli, origin, source, ours, theirs, ours_is_later
):
    here, there = fair(), fair()
    here.task |= ours | {"updated_at": at(200 if ours_is_later else 100)}
    there.task |= theirs | {"updated_at": at(150)}
    target = source(there)
    assert "the task's remark differs" in cli("copy", origin(here), target, code=1).err
    assert parts(cli, target, there)["task"] == there.task


def test_a_task_whose_folder_was_renamed_in_the_target_is_not_duplicated(cli, origin, folder):
    target = folder(run := fair())
    (target / run.id).rename(target / "the good one")
    assert "1 unchanged" in cli("copy", origin(run), target).err


def test_a_task_behind_a_broken_link_is_refused_by_name(cli, origin):
    root, lost = origin(fair()), Run("Unmounted").id
    (root / lost).symlink_to("elsewhere")
    assert f"Refused {lost}: damaged" in cli("copy", root, "target", code=1).err


@pytest.mark.parametrize("words", [["copy", "--demo"], ["init-db"]])
def test_a_connection_string_is_no_target(cli, tmp_path, words):
    assert "s3cret" not in cli(*words, "postgresql://me:s3cret@db/x", code=1).err
    assert list(tmp_path.iterdir()) == []
