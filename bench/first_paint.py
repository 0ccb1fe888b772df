"""From starting the browser to its first rows, beside an empty Textual app and VisiData."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from bench import processes, sources
from bench.processes import SLOWTUI
from bench.report import Row, duration
from bench.terminal import Terminal

_STARTS = 11
_VISIDATA = [Path(sys.executable).with_name("vd"), "--config", os.devnull, "--motd-url="]
_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("painted")

Empty().run()
"""


def of_10000() -> Iterator[Row]:
    folder = sources.usual(10_000)
    yield first_rows("First rows of 10,000 in a folder", folder, folder, 1.25)
    with sources.postgres() as server:
        settings = sources.small_database(server, 10_000).settings()
        yield first_rows("First rows of 10,000 small tasks in PostgreSQL", settings, folder, 1.25)


def first_rows(work: str, source: Path, folder: Path, most: float) -> Row:
    """The three programs take turns. VisiData opens the index of `folder`."""
    programs = [
        ([SLOWTUI, source], r"Project \d"),
        ([sys.executable, "-c", _EMPTY_APP], "painted"),
        ([*_VISIDATA, "--plugins-autoload=", folder / "index.json"], "00000001-0000"),
    ]
    _, *turns = ([time_to(*program) for program in programs] for _ in range(_STARTS + 1))
    ours, empty, visidata = map(median, zip(*turns, strict=True))
    result = (
        f"{duration(ours)}, {ours / empty:.2f}× the empty app ({duration(empty)}); "
        f"VisiData {duration(visidata)}"
    )
    met = ours <= most * empty and ours < visidata
    return Row(work, result, f"≤ {most}×, ahead of VisiData", met)


def time_to(command: Sequence[object], pattern: str) -> float:
    """Seconds from starting a program with an empty cache to a pattern on its screen."""
    with processes.new_home() as home, Terminal(command, home) as terminal:
        return terminal.wait_for(pattern) - terminal.started
