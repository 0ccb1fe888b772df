"""How a command ends when it is stopped, or has nowhere to print. Each runs as a real process."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.builders import Run, fair

SLOWTUI = Path(sys.executable).with_name("slowtui")


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def exporting(folder, tmp_path):
    """Starts an export, and returns its process once some of the bundle has been written."""

    def start(hangup=signal.SIG_DFL):
        def set_signals():
            signal.signal(signal.SIGHUP, hangup)
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        runs = [fair(f"Fair {number}") for number in range(100)]
        words = [SLOWTUI, "export", folder(*runs), *(run.id for run in runs), "-o", "out/bundle"]
        process = subprocess.Popen(words, preexec_fn=set_signals, start_new_session=True)
        wait_for(lambda: list(tmp_path.glob("out/.*/prompts")))
        return process

    return start


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGHUP, 129), (signal.SIGTERM, 143), (signal.SIGINT, 1)]
)
def test_a_stopped_export_leaves_nothing(exporting, tmp_path, stop, code):
    process = exporting()
    os.killpg(process.pid, stop)
    assert process.wait() == code
    assert os.listdir(tmp_path / "out") == []


def test_even_a_killed_export_leaves_nothing(exporting, tmp_path):
    process = exporting()
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    wait_for(lambda: os.listdir(tmp_path / "out") == [])


def test_under_nohup_an_export_outlives_a_hangup(exporting, tmp_path):
    process = exporting(hangup=signal.SIG_IGN)
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait() == 0
    assert os.listdir(tmp_path / "out") == ["bundle"]


def in_a_shell(line):
    command = ["sh", "-c", f'"$0" {line}', SLOWTUI]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "words",
    [
        *("--help", "--version", "ls runs", "ls runs --json", "usage runs --csv", "stats runs"),
        *("show runs {id} --json", "search runs hall", "check runs --json", "sql runs"),
    ],
)
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_stdout_ends_in_one_line(folder, words):
    folder(run := fair())
    done = in_a_shell(f"{words.format(id=run.id)} >/dev/full")
    assert (done.returncode, done.stderr) == (
        1,
        "Error: Cannot write to stdout: No space left on device\n",
    )


def test_a_closed_stdout_fails_only_a_command_that_prints(folder):
    folder(run := fair())
    done = in_a_shell("ls runs >&-")
    assert (done.returncode, done.stderr) == (
        1,
        "Error: Cannot write to stdout: Bad file descriptor\n",
    )
    assert in_a_shell(f"export runs {run.id} -o report.md >&- 2>&-").returncode == 0


def test_a_reader_that_has_had_enough_is_no_error(folder):
    folder(run := fair())
    assert in_a_shell(f"show runs {run.id} --json | true").stderr == ""


def started_after(preparation, *words, **streams):
    program = f"{preparation}\nfrom slowtui.tui.cli.main import main; main()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", program, *words], text=True, **streams)


WORKERS_ARE_DEAD = """
import subprocess
class Killed(subprocess.Popen):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.kill()
        self.wait()
subprocess.Popen = Killed
"""
AT_THE_LIMIT = """
import subprocess, threading
from unittest.mock import Mock
subprocess.Popen._execute_child = Mock(side_effect=BlockingIOError)
threading.Thread.start = Mock(side_effect=RuntimeError("can't start new thread"))
"""


@pytest.mark.parametrize("mishap", [WORKERS_ARE_DEAD, AT_THE_LIMIT], ids=["killed", "limit"])
def test_the_figures_come_without_workers_or_threads(source, mishap):
    path = source(*(Run(day=day).propose(1, 0, "A") for day in range(200)))
    screen, terminal = os.openpty()  # so that there is a progress bar
    with open(screen), open(terminal):
        done = started_after(mishap, "stats", path, "--json", stderr=terminal)
    assert (done.returncode, json.loads(done.stdout)[0]["tasks"]) == (0, 200)


def test_on_windows_one_line_says_that_wsl_is_needed():
    windows = "import sys, click, rich.cells; sys.platform = 'win32'; sys.modules['fcntl'] = None"
    done = started_after(windows, "--version")
    [line] = done.stderr.splitlines()
    assert (done.returncode, "WSL" in line) == (1, True)
