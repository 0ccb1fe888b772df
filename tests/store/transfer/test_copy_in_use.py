"""Copying while other programs write, and when something goes wrong half-way."""

import json
import resource
import signal
import subprocess
import sys
import threading
import time

import pytest
from filelock import FileLock

from slowtui.store.backends import waiting
from slowtui.store.backends.folder import writer
from slowtui.store.base import files
from slowtui.store.catalog import workers
from slowtui.store.transfer import delivery
from tests.builders import Run, at, fair, write_folder, write_json


def task_in(cli, source, run):
    return cli("show", source, run.id, "--json").json["task"]


@pytest.mark.parametrize("seconds_later", [0, 5])
@pytest.mark.parametrize(
    "early",
    [
        {"status": "in_progress", "final_output": None},
        {"status": "RUNNING", "final_output": ""},
        {"status": "voting", "final_output": "(none yet)"},
        {"status": "phase 3"},
    ],
)
def test_a_task_copied_just_before_its_last_write_catches_up(
    cli, source, tmp_path, early, seconds_later
):
    before, after = fair(), fair()
    before.task |= early
    after.task |= {"final_output": "A fair.", "updated_at": at(70 + seconds_later)}
    target = source(before)
    assert "1 updated" in cli("copy", write_folder(tmp_path / "new", after), target).err
    assert "1 unchanged" in cli("copy", write_folder(tmp_path / "old", before), target).err
    assert task_in(cli, target, after) == after.task


def test_a_field_that_the_finished_run_lacks_is_kept_with_a_notice(cli, source, tmp_path):
    before, after = Run(), fair()
    before.task["remark"] = "Watch this one."
    target, origin = source(before), write_folder(tmp_path / "new", after)
    assert "keeps the target's own remark" in cli("copy", origin, target).err
    assert task_in(cli, target, after) == after.task | {"remark": "Watch this one."}
    assert "1 unchanged" in cli("copy", origin, target).err


@pytest.fixture
def slow_writer(monkeypatch):
    """Leaves a file half-written, and finishes it only once it has been read in that state."""
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 60)

    def tear(path):
        whole, read = path.read_bytes(), files.read_bytes
        path.write_bytes(whole[: len(whole) // 2])
        readings = []

        def read_and_finish(name, **options):
            data = read(name, **options)
            if str(name) == str(path):
                readings.append(data)
                if len(readings) == 3:
                    path.write_bytes(whole)
            return data

        monkeypatch.setattr(files, "read_bytes", read_and_finish)

    return tear


@pytest.mark.parametrize(("command", "rest"), [("copy", ["out"]), ("check", [])])
def test_a_file_that_is_being_written_is_no_damage(cli, folder, slow_writer, command, rest):
    root = folder(run := fair())
    slow_writer(root / run.id / "votes.json")
    assert "cut off" not in cli(command, root, *rest).out


def test_the_targets_index_is_waited_for_while_it_is_written(cli, folder, slow_writer, tmp_path):
    target = folder(fair())
    slow_writer(target / "index.json")
    cli("copy", write_folder(tmp_path / "origin", Run("Ours")), target)
    assert len(json.loads((target / "index.json").read_text())) == 2


def test_another_programs_update_of_the_index_survives(cli, folder, tmp_path, monkeypatch):
    target, ours, create = folder(fair()), Run("Ours"), files.create_file
    theirs = [*json.loads((target / "index.json").read_text()), {"task_id": "theirs"}]

    def create_while_they_write(path, *arguments, like=None):
        create(path, *arguments, like=like)
        if like == target / "index.json":
            write_json(like, theirs)

    monkeypatch.setattr(files, "create_file", create_while_they_write)
    cli("copy", write_folder(tmp_path / "origin", ours), target)
    *kept, added = json.loads((target / "index.json").read_text())
    assert (kept, added["task_id"]) == (theirs, ours.id)


def test_a_held_lock_is_announced_and_then_given_up_on(cli, folder, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(waiting, "SILENT_SECONDS", 0)
    monkeypatch.setattr(writer, "_LOCK_SECONDS", 0.5)
    (tmp_path / "out/.slowtui").mkdir(parents=True)
    with FileLock(tmp_path / "out/.slowtui/lock"):
        assert "Another writer has held" in cli("copy", folder(fair()), "out", code=1).err
    assert "for another writer, which holds" in caplog.text


def test_a_lock_in_the_database_is_announced(cli, folder, database, monkeypatch, caplog):
    monkeypatch.setattr(waiting, "SILENT_SECONDS", 0.2)
    run, other = fair(), database.connect()
    name = ascii(("slowtui", "task", run.id))
    other.cursor().execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])

    def release_once_told():
        deadline = time.monotonic() + 10
        while not caplog.text and time.monotonic() < deadline:
            time.sleep(0.02)
        other.close()

    threading.Thread(target=release_once_told).start()
    assert "1 copied" in cli("copy", folder(run), database.settings()).err
    assert "Waiting for another writer" in caplog.text


def test_a_copy_that_fills_the_disk_says_what_arrived(folder, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    damaged, sound, large = sorted((fair(name) for name in "ABC"), key=lambda run: run.id)
    damaged.votes[0], large.proposals[0]["raw_llm_prompt_text"] = "oops", "x" * 200_000
    program = "from slowtui.tui.cli.main import main; main()"
    words = [sys.executable, "-B", "-c", program, "copy", folder(damaged, sound, large), "out"]
    done = subprocess.run(words, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert f"Refused {damaged.id}" in done.stderr
    assert "Stopped after 2 tasks: 1 copied, 1 refused" in done.stderr
    assert {path.parent.name for path in (tmp_path / "out").rglob("task.json")} == {sound.id}


def test_ctrl_c_says_what_arrived(cli, source, tmp_path, monkeypatch):
    batches, target = delivery._batches, source()

    def interrupted(*arguments):
        yield next(batches(*arguments))
        raise KeyboardInterrupt

    monkeypatch.setattr(delivery, "_BATCH_TASKS", 2)
    monkeypatch.setattr(delivery, "_batches", interrupted)
    origin = write_folder(tmp_path / "origin", *map(fair, "ABC"))
    assert "Stopped after 2 tasks: 2 copied" in cli("copy", origin, target, code=1).err
    assert len(cli("ls", target, "--json").json) == 2


def test_many_tasks_arrive_exactly_through_workers_and_batches(cli, source, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "TASKS_FOR_A_WORKER", 5)
    monkeypatch.setattr(delivery, "_BATCH_TASKS", 4)
    runs = [fair(f"Fair {day % 3}", day=day) for day in range(25)]
    runs[7].votes[0] = "oops"
    origin, target = write_folder(tmp_path / "origin", *runs), source()
    assert "24 copied, 1 refused" in cli("copy", origin, target, code=1).err
    assert "24 tasks: 24 copied" in cli("copy", target, "back").err
    assert "24 unchanged, 1 refused" in cli("copy", origin, "back", code=1).err
    assert cli("check", "back", "--json").json == []


def test_hidden_rows_are_copied_only_when_asked(cli, filled, database, tmp_path):
    filled(run := fair())
    database.run("ALTER TABLE evolution_analyses ENABLE ROW LEVEL SECURITY")
    limited = database.settings("limited.toml", user=database.reader_role("pw"), password="pw")
    assert "--visible-only" in cli("copy", limited, "out", code=1).err
    assert not (tmp_path / "out").exists()
    assert "only the visible rows" in cli("copy", limited, "out", "--visible-only").err
    assert cli("show", "out", run.id, "--json").json["analyses"] == []
    assert "1 updated" in cli("copy", database.settings(), "out").err
