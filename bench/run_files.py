"""Sources that are files of runs: debates beside a bare parse, and a log beside DuckDB."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import logs, processes, sources
from bench.processes import SLOWTUI
from bench.race import Peer, Race, Work
from bench.report import Row, duration
from bench.terminal import Terminal

REAL_DEBATES = "BENCH_DEBATES"
"""The environment variable that names a folder of real debate files."""

_STARTS = 7
_PARSE_SCRIPT = """
import json, pathlib, sys
debates = 0
for path in pathlib.Path(sys.argv[1]).rglob("*.json"):
    with path.open("rb") as file:
        debates += len(json.load(file))
print(debates)
"""


def generated() -> Iterator[Row]:
    yield from _debates(sources.debate_folder(files=60), "60 debate files of 1 MB")
    yield from _large_debate_file()
    yield from _log()


def real_debates() -> Iterator[Row]:
    if not (named := os.environ.get(REAL_DEBATES)):
        yield Row("Real debate files", f"not measured: set {REAL_DEBATES} to their folder")
        return
    folder = sources.in_page_cache(Path(named))
    sizes = [path.stat().st_size for path in folder.rglob("*.json")]
    yield from _debates(folder, f"{len(sizes)} files, {sum(sizes) / 1e6:,.0f} MB", 5, 1.5)


def _debates(
    folder: Path, what: str, first: float | None = None, cached: float | None = None
) -> Iterator[Row]:
    peer = Peer("P", f"`json.load` of {what}", [sys.executable, "-c", _PARSE_SCRIPT, folder])
    stats = Work("`stats`", [SLOWTUI, "stats", folder], "tasks in", first, True, cached)
    race = Race(peer, [stats])
    if f"{int(race.peer.output):,} tasks in" not in race.results[stats.title].output:
        raise RuntimeError(f"`stats` did not count the {race.peer.output.strip()} debates")
    yield from race.rows()


def _large_debate_file() -> Iterator[Row]:
    """Its first rows take turns with those of a folder, and both have been opened before."""
    file, folder = sources.debate(120), sources.usual(1_000)
    with processes.new_home() as home:
        first = processes.run([SLOWTUI, "ls", file, "--json"], home)
        yield Row("A debate file of 120 MB: `ls --json`", duration(first.seconds))
        task_id = json.loads(first.output)[-1]["task_id"]
        shown = processes.run([SLOWTUI, "show", file, task_id], home)
        yield Row("`show` of one task, afterwards", duration(shown.seconds))

        def first_rows(source: Path, pattern: str) -> float:
            with Terminal([SLOWTUI, source], home) as terminal:
                return terminal.wait_for(pattern) - terminal.started

        turns = [
            (first_rows(file, r"Problem \d"), first_rows(folder, r"Project \d"))
            for _ in range(_STARTS)
        ]
    ours, of_folder = map(median, zip(*turns, strict=True))
    result = f"{duration(ours)}, {ours / of_folder:.2f}× a folder's ({duration(of_folder)})"
    yield Row("First rows, afterwards", result, "≤ 1.1×", ours <= 1.1 * of_folder)


def _log() -> Iterator[Row]:
    with logs.scratch() as folder:
        log = Path(folder, "log.jsonl")
        tasks = logs.write_log(log, 100)
        title = "DuckDB with `read_json`, on 100 MB of JSON Lines"
        peer = Peer("D", title, [sys.executable, "-m", "bench.log_peer", log])
        stats = Work(f"`stats` of its {tasks:,} tasks", [SLOWTUI, "stats", log, "--json"], "setup-")
        race = Race(peer, [stats._replace(again=True)])
    for finished in race.results.values():
        groups = json.loads(finished.output)
        race.require_answer({group["group"]: group["total_tokens"]["median"] for group in groups})
    yield from race.rows()
