"""Workers answer in order, give way to the browser, and never outlive the process they serve."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest

from slowtui.store.backends.tree import TreeReader
from slowtui.store.base.errors import StoreError
from slowtui.store.catalog import workers
from slowtui.store.catalog.workers import Workers, worker_count

CAN_FORK = workers._can_fork
BATCHES = [[f"task {batch}-{number}" for number in range(20)] for batch in range(20)]


def whoami(reader, keys):
    return keys, os.getpid(), os.getpriority(os.PRIO_PROCESS, 0)


def die_elsewhere(home, reader, keys):
    if os.getpid() != home and keys in BATCHES[3:]:
        os.kill(os.getpid(), signal.SIGKILL)
    return keys


def refuse(home, reader, keys):
    if os.getpid() != home:
        raise StoreError("The disk has gone.")


@pytest.fixture(autouse=True, params=["forked", "started afresh"])
def way(request, monkeypatch):
    """Whether this process has other threads depends on the tests that came before."""
    monkeypatch.setattr(workers, "_can_fork", lambda: request.param == "forked")
    return request.param


def run(job, folder):
    return list(Workers(TreeReader(folder)).run([(job, keys) for keys in BATCHES]))


def test_results_come_in_order_from_other_processes_that_then_end(tmp_path):
    batches, pids, _ = zip(*run(whoami, tmp_path), strict=True)
    assert list(batches) == BATCHES
    elsewhere = set(pids) - {os.getpid()}
    assert elsewhere
    for pid in elsewhere:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_only_background_work_has_a_lower_priority(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_can_fork", CAN_FORK)
    ours = os.getpriority(os.PRIO_PROCESS, 0)
    with ThreadPoolExecutor() as threads:
        background = threads.submit(run, whoami, tmp_path).result()
    assert {niceness for *_, niceness in background} == {min(ours + 10, 19)}
    assert {niceness for *_, niceness in run(whoami, tmp_path)} == {ours}


def test_a_process_with_another_thread_never_forks():
    with ThreadPoolExecutor() as threads:
        assert not threads.submit(CAN_FORK).result()


def open_files(reader, keys):
    paths = (os.path.realpath(f"/dev/fd/{number}") for number in os.listdir("/dev/fd"))
    return os.getpid(), set(paths)


def test_a_worker_holds_none_of_our_files_and_so_none_of_our_locks(tmp_path):
    with open(tmp_path / "lock", "w") as lock:
        held = [paths for pid, paths in run(open_files, tmp_path) if pid != os.getpid()]
    assert held
    assert os.path.realpath(lock.name) not in set().union(*held)


def test_a_failure_in_a_worker_is_raised_here(tmp_path):
    with pytest.raises(StoreError, match="disk has gone"):
        run(partial(refuse, os.getpid()), tmp_path)


def test_the_jobs_of_a_killed_worker_are_done_here(tmp_path):
    assert run(partial(die_elsewhere, os.getpid()), tmp_path) == BATCHES


def test_at_a_limit_on_processes_the_jobs_are_done_here(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", Mock(side_effect=BlockingIOError))
    monkeypatch.setattr(os, "fork", Mock(side_effect=BlockingIOError))
    batches, pids, _ = zip(*run(whoami, tmp_path), strict=True)
    assert (list(batches), set(pids)) == (BATCHES, {os.getpid()})


def test_a_large_machine_starts_no_more_workers_than_can_be_kept_busy(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    counts = [worker_count(TreeReader(tmp_path), tasks) for tasks in (199, 300, 100_000)]
    assert counts == [0, 3, 8]


def hold_open(fifo, reader, keys):
    os.open(fifo, os.O_RDWR)  # opening it only to write would wait for a reader
    return os.getpid()


def test_workers_end_though_their_parent_is_killed(tmp_path, way):
    """Reading a FIFO comes to an end only when every process that writes to it has."""
    os.mkfifo(tmp_path / "fifo")
    program = f"""
import functools, os, pathlib, sys
sys.path.append({str(Path(__file__).parents[3])!r})
from {__name__} import BATCHES, TreeReader, Workers, hold_open, workers
workers._can_fork = lambda: {way == "forked"}
job = functools.partial(hold_open, "fifo")
for pid in Workers(TreeReader(pathlib.Path())).run([(job, keys) for keys in BATCHES]):
    if pid != os.getpid():
        os.kill(os.getpid(), 9)
"""
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)) as fifo:
        os.set_blocking(fifo.fileno(), True)
        assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
        subprocess.run(["cat"], stdin=fifo, check=True, timeout=120)
