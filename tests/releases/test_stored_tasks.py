"""The folders, databases and bundles of each release open whole, and can be written to."""

import json
from pathlib import Path

import pytest

from slowtui.store import Recorder
from tests.builders import fair, snapshot, write_folder
from tests.releases.record import O3, SHOP, record
from tests.releases.stored import SOURCES, read_json, with_keys_of

every_source = pytest.mark.parametrize("stored", SOURCES, indirect=True)
every_target = pytest.mark.parametrize("stored", ["runs", "prod.toml"], indirect=True)
RECORDS = ("task", "prompt", "configuration", "proposals", "votes", "plan", "analyses")


def records(shown):
    """As text, in which 1, 1.0 and true differ."""
    parts = {part: shown[part] for part in (*RECORDS, "winner_proposal_id")}
    return json.dumps(parts, sort_keys=True, indent=1)


def assert_holds(cli, source, shown_then):
    for task_id, shown in shown_then.items():
        assert records(cli("show", source, task_id, "--json").json) == records(shown)


def task_with_status(reported, status):
    return next(row["task_id"] for row in reported["ls"] if row["status"] == status)


@every_source
def test_every_record_and_figure_is_as_the_release_reported_it(cli, release, stored, reported):
    before = snapshot(Path("runs")), snapshot(Path("bundle"))
    if release == "0.1.0":
        for row in reported["ls"]:
            row["notes"] += row["status"] == "failed"  # a note since 0.2.0

    assert_holds(cli, stored, reported["show"])
    for command in ("ls", "usage", "ls", "usage"):  # the second time from the cache
        rows = cli(command, stored, "--json").json
        assert with_keys_of(reported[command], rows) == reported[command]
    assert {problem["kind"] for problem in cli("check", stored, "--json").json} == {"note"}
    assert (snapshot(Path("runs")), snapshot(Path("bundle"))) == before


@every_source
def test_a_copy_has_every_record(cli, stored, reported):
    assert "7 copied" in cli("copy", stored, "copied").err
    assert_holds(cli, "copied", reported["show"])


@pytest.mark.parametrize("stored", ["prod.toml"], indirect=True)
def test_copy_finds_nothing_to_do_where_the_release_has_copied(cli, stored):
    for report in (cli("copy", "runs", stored).err, cli("copy", stored, "runs").err):
        assert "7 unchanged" in report
        assert "index.json" not in report


@every_target
def test_new_tasks_join_the_old_ones_under_the_same_keys(cli, stored, reported, tmp_path):
    record(stored, "park")
    cli("copy", write_folder(tmp_path / "new", fair()), stored)

    assert_holds(cli, stored, reported["show"])
    rows = cli("ls", stored, "--json").json
    assert len(rows) == 7 + 3 + 1
    repeats = [row for row in rows if row["label"] == "Größe-park"]
    assert len(repeats) == 6
    assert len({(row["prompt_key"], row["configuration_key"]) for row in repeats}) == 1
    assert all(problem["task_id"] for problem in cli("check", stored, "--json").json)


@pytest.mark.parametrize("stored", ["prod.toml"], indirect=True)
@pytest.mark.parametrize(("first", "second"), [("runs", "prod.toml"), ("prod.toml", "runs")])
def test_an_unfinished_task_is_finished_and_its_copy_catches_up(
    cli, stored, reported, first, second
):
    task_id = task_with_status(reported, "running")
    [proposal] = reported["show"][task_id]["proposals"]
    with Recorder(first).task(task_id) as task:
        added = task.add_proposal("planner_2", O3, 0, {"steps": [SHOP]})
        task.add_vote("voter_1", O3, proposal["proposal_id"], "The first will do.")
        task.select_plan(proposal["proposal_id"])
    cli("copy", first, second)

    shown = cli("show", second, task_id, "--json").json
    assert shown["proposals"] == [proposal, added.stored]
    assert shown["task"]["status"] == "completed"
    assert shown["winner_proposal_id"] == proposal["proposal_id"]


def test_a_bundles_checksums_still_notice_an_edit(cli, reported):
    path = Path("bundle", task_with_status(reported, "failed"), "task.json")
    path.write_text(json.dumps(read_json(path) | {"status": "completed"}))
    assert "checksum" in cli("check", "bundle", code=1).out


async def test_the_browser_lists_every_task_and_shows_a_plan(browse, reported):
    async with browse(Path("runs").absolute(), size=(160, 45)) as user:
        await user.until("7 tasks")
        assert "Fête du village" in user.text
        await user.press("G enter 4")
        assert "Bake cakes" in user.text
