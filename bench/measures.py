"""What is timed. Each function yields rows of work, result, target, and whether it was met."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from bench import generate
from bench.terminal import Terminal

SLOWTUI, VISIDATA = (Path(sys.executable).with_name(name) for name in ("slowtui", "vd"))
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("painted")

Empty().run()
"""
REPEATS = 7
HOUR = 3600


def ms(seconds):
    return f"{seconds * 1000:,.0f} ms"


def first_rows(name, source, index, most):
    """The three programs take turns, so that they meet the same conditions."""
    visidata = [VISIDATA, "--config", os.devnull, "--motd-url=", "--plugins-autoload=", index]
    programs = [
        ([SLOWTUI, source], r"Project \d"),
        ([sys.executable, "-c", EMPTY_APP], "painted"),
        (visidata, "00000001-0000"),
    ]

    def once(command, pattern):
        with (
            tempfile.TemporaryDirectory() as home,
            Terminal(command, {"HOME": home, "XDG_CACHE_HOME": home}) as terminal,
        ):
            return terminal.wait_for(pattern) - terminal.started

    rounds = [[once(*program) for program in programs] for _ in range(3 * REPEATS + 1)][1:]
    ours, empty, theirs = map(median, zip(*rounds, strict=True))
    result = f"{ms(ours)}, {ours / empty:.2f}× the empty app ({ms(empty)}); VisiData {ms(theirs)}"
    met = ours <= most * empty and ours < theirs
    yield f"First rows of {name}", result, f"≤ {most}×, ahead of VisiData", met


def session(root):
    """One sitting with 10,000 tasks, from an empty cache."""
    with Terminal([SLOWTUI, root]) as terminal:
        terminal.wait_for("reading usage")
        yield _cursor(terminal, "during background work")
        while True:
            terminal.send("")
            terminal.wait_for("10,000 tasks", HOUR)
            if b"reading usage" not in terminal.output.rpartition(b"10,000 tasks")[0][-200:]:
                break
        yield (
            "Reading all usage, first time",
            f"{time.perf_counter() - terminal.started:.0f} s",
            "",
            None,
        )
        terminal.read(1)
        peak = terminal.memory("VmHWM")
        yield "Peak memory after background work", f"{peak:.0f} MB", "≤ 150 MB", peak <= 150
        yield _idle(terminal, "folder")
        yield _cursor(terminal, "at rest")
        yield from _filter_and_sort(terminal)
        yield from _open_tasks(terminal)
        yield from _search(terminal)


def database_session(settings):
    with Terminal([SLOWTUI, settings]) as terminal:
        terminal.wait_for("1 of 10,000", 120)
        terminal.read(2)
        yield _idle(terminal, "PostgreSQL")
        opening = median(_open_and_leave(terminal, row) for row in range(2, 22))
        yield _at_most("Open a usual task, PostgreSQL", opening, 0.25)


def large_exchanges(root):
    def timed(number):
        with Terminal([SLOWTUI, root]) as terminal:
            terminal.wait_for(r"\$\d")
            terminal.send(f"/{generate.task_id(number)}\r")
            terminal.read(1)
            whole = terminal.time("\r2r", "EXCHANGE")
            terminal.time("\x7f", "overlap")
            terminal.read(1)
            return terminal.time("r", "EXCHANGE"), whole

    small, *large = [
        list(map(median, zip(*(timed(n) for _ in range(5)), strict=True))) for n in range(3)
    ]
    for name, times in zip(("a 5 MB exchange", "one 2 MB line"), large, strict=True):
        for where, ours, base in zip(("its task", "the index"), times, small, strict=True):
            result = f"{ms(ours)}, {ours / base:.1f}× a small one ({ms(base)})"
            yield f"Open {name}, from {where}", result, "≤ 2×", ours <= 2 * base


def scaling(small, large):
    def run(command, root):
        scratch = Path(tempfile.mkdtemp(dir=root.parent))
        words = [SLOWTUI, command, root, *[scratch / "copy"] * (command == "copy")]
        started, quiet = time.perf_counter(), subprocess.DEVNULL
        environment = os.environ | {"XDG_CACHE_HOME": str(scratch)}
        process = subprocess.Popen(words, env=environment, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        shutil.rmtree(scratch)
        if status:
            raise RuntimeError(f"{command} failed")
        return seconds, usage.ru_maxrss * 1024 / 1e6

    for command in ("copy", "check", "stats"):
        (before, low), (after, high) = run(command, small), run(command, large)
        result = (
            f"{before:.1f} s → {after:.0f} s, {after / before:.1f}×; {low:.0f} MB → {high:.0f} MB"
        )
        met = after <= 12 * before and high - low < 50
        yield f"`{command}`, 1,000 → 10,000 tasks", result, "≤ 12×; memory not with the text", met


def _at_most(work, seconds, target):
    return work, ms(seconds), f"≤ {ms(target)}", seconds <= target


def _cursor(terminal, when):
    terminal.send("g")
    times = []
    for row in range(2, 202):
        time.sleep(0.03 + row % 7 / 100)  # uneven, to meet the background at every phase
        times.append(terminal.time("j", f" {row} of 10,000 "))
    middle, tail = median(times), quantiles(times, n=20)[-1]
    result = f"{ms(middle)} median, {ms(tail)} at the 95th percentile"
    return f"Cursor key, {when}", result, "≤ 50 ms, ≤ 100 ms", middle <= 0.05 and tail <= 0.1


def _idle(terminal, name):
    before, started = terminal.cpu_seconds(), time.perf_counter()
    terminal.read(30)
    share = (terminal.cpu_seconds() - before) / (time.perf_counter() - started)
    return f"Idle with live updates, {name}", f"{share:.1%} of a core", "≤ 2%", share <= 0.02


def _filter_and_sort(terminal):
    filters, sorts = [], []
    for _ in range(REPEATS):
        terminal.time("/model:o3 setup-", "setup-")
        terminal.read(0.3)
        filters.append(terminal.time("7", " of 833 "))
        terminal.time("\x15\r", " of 10,000 ")
        for keys, title in (("Gkk", "cost↓"), ("g", r"created \(.*\)↓")):
            terminal.time(f"s{keys}", "Sort by")
            terminal.read(0.3)
            sorts.append(terminal.time("\r", title))
    yield _at_most("Filter 10,000", median(filters), 0.1)
    yield _at_most("Sort 10,000 by cost", median(sorts[::2]), 0.1)


def _open_and_leave(terminal, row):
    terminal.time("j", f" {row} of 10,000 ")
    seconds = terminal.time("\r", "Usage and setup")
    terminal.time("\x7f", f" {row} of 10,000 ")
    return seconds


def _open_tasks(terminal):
    opening = [_open_and_leave(terminal, row) for row in range(2, 102)]
    early = terminal.memory()
    opening += [_open_and_leave(terminal, row) for row in range(102, 502)]
    late = terminal.memory()
    yield _at_most("Open a usual task", median(opening), 0.25)
    yield (
        "Memory after opening 100, then 500",
        f"{early:.0f} MB, {late:.0f} MB",
        "flat",
        late < early + 5,
    )
    changes = {
        "2": "overlap",
        "]": "1, round 1",
        "3": "Ballots",
        "4": "Step and",
        "5": "Brief",
        "6": "By stage",
    }
    times = {key: [] for key in changes}
    for _ in range(REPEATS):
        terminal.time("j\r", "Usage and setup")
        for key, pattern in changes.items():
            times[key].append(terminal.time(key, pattern))
        terminal.time("\x7f", "Tasks")
    yield _at_most("Change tab or round, the slowest", max(map(median, times.values())), 0.1)


def _search(terminal):
    for name, word in (
        ("in most", generate.COMMON_WORD),
        ("only in the oldest", generate.RARE_WORD),
    ):
        times = []
        for _ in range(REPEATS + 1):
            terminal.time(f"\x06{word}", word)
            terminal.read(0.5)
            times.append(terminal.time("\r", r"[1-9][\d,]* hits? ", HOUR))
            terminal.time("\x7f\x7f", "Tasks")
        yield _at_most(f"Search 10,000 again, first hit of a word {name}", median(times[1:]), 0.3)
