"""Writing on mounts that refuse a folder sync, a change of permissions, or locks."""

import errno
import fcntl
import os
import signal
import stat

import pytest

from slowtui.store import Recorder, StoreError
from slowtui.store.base import locks
from tests.builders import O3, fair
from tests.killing import FORK

ANSWER = {"steps": [{"step_id": "1", "title": "Dig", "description": "Dig."}]}


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


def refuse(monkeypatch, what, code):
    real_fsync = os.fsync

    def fsync(descriptor):
        is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        (failing(code) if is_folder else real_fsync)(descriptor)

    if what == "folder sync":
        monkeypatch.setattr(os, "fsync", fsync)
    elif what == "chmod":
        monkeypatch.setattr(os, "chmod", failing(code))
        monkeypatch.setattr(os, "fchmod", failing(code))
    else:
        monkeypatch.setattr(fcntl, "flock", failing(code))


def record(root):
    with Recorder(root).start_task("Build a shed.", {}) as task:
        task.select_plan(task.add_proposal("planner_1", O3, 0, ANSWER).id)


@pytest.mark.parametrize(
    ("what", "code"),
    [
        ("folder sync", errno.EINVAL),
        ("folder sync", errno.ENOTSUP),
        ("chmod", errno.EPERM),
        ("chmod", errno.ENOTSUP),
        ("locks", errno.ENOLCK),
        ("locks", errno.ENOSYS),
    ],
)
def test_everything_is_written_all_the_same(cli, folder, tmp_path, monkeypatch, what, code):
    root = folder(run := fair())
    refuse(monkeypatch, what, code)
    record(root)
    cli("copy", root, "copied")
    for rating in ("3", "4"):
        cli("review", root, run.id, "--rating", rating, "--reviews", "mine.json")
    assert '"rating": 4' in (tmp_path / "mine.json").read_text()
    assert [row["state"] for row in cli("ls", "copied", "--json").json] == ["complete"] * 2
    for name in ("run.md", "run.md", "bundle", "bundle"):
        cli("export", root, run.id, "-o", name, "--force")
    assert (tmp_path / "run.md").read_text().startswith("# Village fair")
    assert cli("check", "bundle", "--json").json == []


@pytest.mark.parametrize("what", ["folder sync", "chmod", "locks"])
@pytest.mark.parametrize("code", [errno.EIO, errno.ENOSPC])
def test_a_real_failure_is_still_reported(tmp_path, monkeypatch, what, code):
    refuse(monkeypatch, what, code)
    with pytest.raises(StoreError, match=os.strerror(code)):
        record(tmp_path / "runs")


@pytest.mark.parametrize("without_locks", [6, 3])
def test_writers_take_turns_though_some_or_all_have_no_locks(cli, tmp_path, without_locks):
    task_id = Recorder(tmp_path / "runs").start_task("Build a shed.", {}).task_id

    def write(number):
        if number < without_locks:
            fcntl.flock = failing(errno.ENOLCK)
        task = Recorder(tmp_path / "runs").task(task_id)
        for round_number in range(8):
            task.add_proposal(f"planner_{number}", O3, round_number, ANSWER)

    writers = [FORK.Process(target=write, args=[number]) for number in range(6)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert cli("ls", "runs", "--json").json[0]["calls"] == 6 * 8


def test_a_killed_writer_with_no_locks_is_not_in_the_way(tmp_path, monkeypatch):
    refuse(monkeypatch, "locks", errno.ENOLCK)

    def die_holding_it():
        with locks.locked(tmp_path / "lock", 1):
            os.kill(os.getpid(), signal.SIGKILL)

    writer = FORK.Process(target=die_holding_it)
    writer.start()
    writer.join()
    assert (tmp_path / "lock.lease").exists()
    with locks.locked(tmp_path / "lock", 5):
        pass
    assert not (tmp_path / "lock.lease").exists()
