"""Logs in the plain layout, at the largest sizes. Each is deleted once it has been measured."""

import csv
import json
import random
import tempfile
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from typing import IO

from bench import processes, sources
from bench.generate import CONFIGURATIONS, passage
from bench.processes import SLOWTUI
from bench.report import Row, duration, within_memory, within_time
from bench.terminal import Terminal
from slowtui.store.base.jsontext import Json

_MOST_MEGABYTES = 300
_PATIENCE_SECONDS = 900
_WORDS_IN_A_MESSAGE = 340


def json_lines(megabytes: int = 1_000) -> Iterator[Row]:
    yield from _streamed("log.jsonl", megabytes)


def csv_rows(megabytes: int = 1_000) -> Iterator[Row]:
    yield from _streamed("log.csv", megabytes)


def one_value(megabytes: int = 500) -> Iterator[Row]:
    with scratch() as folder, processes.new_home() as home:
        path = Path(folder, "log.json")
        tasks = write_log(path, megabytes)
        for title in ("`stats`", "`stats`, again"):
            done = _stats(path, tasks, home)
            yield Row(title, f"{duration(done.seconds)}, {done.megabytes:,.0f} MB")


def write_log(path: Path, megabytes: float) -> int:
    """Tasks of three agents and three rounds, with 2 KB in a message. Returns how many."""
    with path.open("w", newline="") as file:
        for number in count():
            _write_task(file, number)
            if file.tell() >= megabytes * 1e6:
                break
        file.write("]" if path.suffix == ".json" else "")
    return number + 1


def _streamed(name: str, megabytes: int) -> Iterator[Row]:
    with scratch() as folder:
        path = Path(folder, name)
        tasks = write_log(path, megabytes)
        with processes.new_home() as home:
            first = _stats(path, tasks, home)
            yield Row(f"`stats` of {tasks:,} tasks", duration(first.seconds))
            yield within_memory("Memory of all its processes", first.megabytes, _MOST_MEGABYTES)
            yield Row("`stats`, again", duration(_stats(path, tasks, home).seconds))
            _append_task(path, tasks)
            yield Row("`stats`, after an append", duration(_stats(path, tasks + 1, home).seconds))
        yield from _browsed(path, tasks + 1)


def _browsed(path: Path, tasks: int) -> Iterator[Row]:
    with processes.new_home() as home, Terminal([SLOWTUI, path], home) as terminal:
        yield within_time("First rows", terminal.wait_for("What is 0 ") - terminal.started, 1)
        with processes.sampled_memory(terminal.process.pid) as samples:
            listed = terminal.wait_for(f"of {tasks:,}", _PATIENCE_SECONDS)
            yield Row("All tasks listed", duration(listed - terminal.started))
            terminal.read(quiet=5)
        yield within_memory("Memory while it reads them all", max(samples), _MOST_MEGABYTES)
        _append_task(path, tasks)
        yield Row("An appended task is shown", duration(terminal.time("", f"{tasks + 1:,}")))


def scratch() -> tempfile.TemporaryDirectory[str]:
    sources.DATA.mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(dir=sources.DATA)


def _stats(path: Path, tasks: int, home: dict[str, str]) -> processes.Finished:
    done = processes.run([SLOWTUI, "stats", path], home)
    if f"{tasks:,}" not in done.output:
        raise RuntimeError(f"`stats` did not count {tasks:,} tasks: {done.output}")
    return done


def _append_task(path: Path, number: int) -> None:
    with path.open("a", newline="") as file:
        _write_task(file, number)


def _write_task(file: IO[str], number: int) -> None:
    rows = list(_rows(number))
    if file.name.endswith(".csv"):
        writer = csv.DictWriter(file, rows[0])
        if number == 0:
            writer.writeheader()
        writer.writerows(rows)
    elif file.name.endswith(".json"):
        file.write(("," if number else "[") + ",".join(map(json.dumps, rows)))
    else:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def _rows(number: int) -> Iterator[Json]:
    chance = random.Random(number)
    for round_, agent in product(range(3), ("ann", "bob", "cy")):
        words = passage(chance, _WORDS_IN_A_MESSAGE)
        yield {
            "task": f"q{number}",
            "question": f"What is {number} + 1?",
            "label": f"setup-{number % CONFIGURATIONS}",
            "agent": agent,
            "round": round_,
            "model": "openai/gpt-4o",
            "text": f"{words}. The answer is {number + chance.choice((0, 1, 1))}.",
            "truth": str(number + 1),
            "input_tokens": chance.randrange(600, 1_200),
            "output_tokens": chance.randrange(300, 500),
        }
