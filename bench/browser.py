"""The browser in a pseudo-terminal: keys, memory and idling.

To time another screen, write a function like `_search`, and add it to `_AT_REST`.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from bench import generate, processes, sources
from bench.processes import SLOWTUI
from bench.report import Row, duration, within_memory, within_time
from bench.terminal import Terminal

_SEARCHES = 5
_PRESSES = 20
_FRAME_SECONDS = 0.016
_PAUSE_SECONDS = 0.1  # between keys, as when they are typed quickly
_PATIENCE_SECONDS = 900
_IDLE_SECONDS = 10
_FILLING = "reading usage"
# The key that changes tab or round in a task, and what then appears.
_TABS = {
    "2": "overlap",
    "]": "1, round 1",
    "3": "Ballots",
    "4": "Step and",
    "5": "Brief",
    "6": "By stage",
}


def usual_10000() -> Iterator[Row]:
    """One sitting from an empty cache, and another that is cut short."""
    folder = sources.usual(10_000)
    with browsing(folder) as terminal:
        yield from _while_filling(terminal)
        for measure in _AT_REST:
            yield from measure(terminal)
    yield _quit_while_filling(folder)
    with sources.postgres() as server:
        settings = sources.small_database(server, 10_000).settings()
        with browsing(settings) as terminal:
            terminal.wait_for("1 of 10,000", _PATIENCE_SECONDS)
            yield from _idle(terminal, "10,000 small tasks in PostgreSQL")


def open_from_a_database(settings: Path) -> Row:
    with browsing(settings) as terminal:
        terminal.wait_for("1 of 1,000", _PATIENCE_SECONDS)
        terminal.read(1)
        seconds = median(_open_and_leave(terminal, row, "1,000") for row in range(2, 22))
    return within_time("Open a task in the browser", seconds, 0.25)


def large_exchanges() -> Iterator[Row]:
    small, *large = (_open_exchange(number) for number in range(3))
    for name, times in zip(("a 5 MB exchange", "one 2 MB line"), large, strict=True):
        for where, ours, base in zip(("its task", "the index"), times, small, strict=True):
            result = f"{duration(ours)}, {ours / base:.1f}× a small one ({duration(base)})"
            yield Row(f"Open {name}, from {where}", result, "≤ 2×", ours <= 2 * base)
    yield from _raw_keys()
    yield _find_in_5_megabytes()


@contextmanager
def browsing(source: Path) -> Iterator[Terminal]:
    with processes.new_home() as home, Terminal([SLOWTUI, source], home) as terminal:
        yield terminal


def _while_filling(terminal: Terminal) -> Iterator[Row]:
    times = []
    with processes.sampled_memory(terminal.process.pid) as samples:
        terminal.wait_for(_FILLING)
        while not _has_workers(terminal):
            terminal.read(0.01)
        while _has_workers(terminal):
            times.append(_press_down(terminal, row=len(times) + 2))
    filled = time.perf_counter() - terminal.started
    yield _key_row("Cursor key, while the catalog fills", times)
    yield Row("Filling it, with the cursor moving", duration(filled))
    yield within_memory("Memory of all processes, while it fills", max(samples), 300)
    terminal.read(2)
    yield within_memory("Memory afterwards", _megabytes(terminal), 150)


def _quit_while_filling(folder: Path) -> Row:
    with browsing(folder) as terminal:
        terminal.wait_for(rf"{_FILLING} \d,\d\d\d", _PATIENCE_SECONDS)
        family = processes.family(terminal.process.pid)
        pressed = terminal.send("q")
        terminal.wait_for_exit()
        while any(map(processes.is_running, family)) and time.perf_counter() < pressed + 5:
            time.sleep(0.005)
        work = f"`q` while it fills, until all {len(family)} processes have ended"
        return within_time(work, time.perf_counter() - pressed, 0.25)


def _idle(terminal: Terminal, source: str = "folder") -> Iterator[Row]:
    terminal.read(2)
    before, started = terminal.cpu_seconds(), time.perf_counter()
    while (left := started + _IDLE_SECONDS - time.perf_counter()) > 0:
        terminal.read(left)
    share = (terminal.cpu_seconds() - before) / (time.perf_counter() - started)
    yield Row(f"Idle with live updates, {source}", f"{share:.1%} of a core", "≤ 2%", share <= 0.02)


def _cursor(terminal: Terminal) -> Iterator[Row]:
    terminal.time("g", " 1 of 10,000 ")
    times = [_press_down(terminal, row) for row in range(2, 102)]
    yield _key_row("Cursor key, at rest", times)


def _filter_and_sort(terminal: Terminal) -> Iterator[Row]:
    filters, sorts = [], []
    for _ in range(_PRESSES):
        terminal.time("/model:o3 setup-", "setup-")
        terminal.read(0.3)
        filters.append(terminal.time("7", " of 833 "))
        terminal.time("\x15\r", " of 10,000 ")
        sorts.append(_sort(terminal, "Gkk", "cost↓"))
        _sort(terminal, "g", r"created \(.*\)↓")
    yield _key_row("Filter", filters)
    yield _key_row("Sort by cost", sorts)


def _open_tasks(terminal: Terminal) -> Iterator[Row]:
    times = [_open_and_leave(terminal, row) for row in range(2, 52)]
    early = _megabytes(terminal)
    times += [_open_and_leave(terminal, row) for row in range(52, 202)]
    late = _megabytes(terminal)
    yield _key_row("Open a task", times)
    result = f"{early:.0f} MB, {late:.0f} MB"
    yield Row("Memory after opening 50, then 200", result, "flat", late < early + 5)


def _change_tabs(terminal: Terminal) -> Iterator[Row]:
    times: dict[str, list[float]] = {key: [] for key in _TABS}
    for _ in range(_PRESSES):
        terminal.time("j\r", "Usage and setup")
        for key, pattern in _TABS.items():
            times[key].append(terminal.time(key, pattern))
        terminal.time("\x7f", "Tasks")
    yield _key_row("Change tab or round, the slowest", max(times.values(), key=_percentile_95))


def _search(terminal: Terminal) -> Iterator[Row]:
    """The first search leaves each task's words in the catalog, and is not timed."""
    _first_hit(terminal, generate.RARE_WORD, until="searched 10,000")
    terminal.read(1)
    while _has_workers(terminal):
        terminal.read(1)
    words = {"in most tasks": generate.COMMON_WORD, "only in the oldest": generate.RARE_WORD}
    for name, word in words.items():
        seconds = median(_first_hit(terminal, word) for _ in range(_SEARCHES))
        yield within_time(f"Search again, first hit of a word {name}", seconds, 0.3)


_AT_REST: list[Callable[[Terminal], Iterator[Row]]] = [
    _idle,
    _cursor,
    _filter_and_sort,
    _open_tasks,
    _change_tabs,
    _search,
]
"""Each starts from the index, and returns to it."""


def _press_down(terminal: Terminal, row: int) -> float:
    time.sleep(0.03 + row % 7 / 100)  # uneven, to meet the background at every phase
    return terminal.time("j", f" {row:,} of 10,000 ")


def _key_row(work: str, times: list[float]) -> Row:
    tail = _percentile_95(times)
    result = f"{duration(median(times))} median, {duration(tail)} at the 95th percentile"
    target = f"≤ {duration(_FRAME_SECONDS)} at the 95th"
    return Row(work, result, target, tail <= _FRAME_SECONDS)


def _percentile_95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def _sort(terminal: Terminal, keys: str, title: str) -> float:
    terminal.time(f"s{keys}", "Sort by")
    terminal.read(0.3)
    return terminal.time("\r", title)


def _open_and_leave(terminal: Terminal, row: int, tasks: str = "10,000") -> float:
    terminal.time("j", f" {row} of {tasks} ")
    time.sleep(0.03)  # as between the repeats of a held key, and too short for the preview's read
    seconds = terminal.time("\r", "Usage and setup")
    terminal.time("\x7f", f" {row} of {tasks} ")
    return seconds


def _first_hit(terminal: Terminal, word: str, until: str = r"[1-9][\d,]* hits? ") -> float:
    terminal.time(f"\x06{word}", re.escape(word))
    terminal.read(0.3)
    seconds = terminal.time("\r", until, _PATIENCE_SECONDS)
    terminal.time("\x7f\x7f", "Tasks")
    return seconds


def _open_exchange(number: int) -> list[float]:
    """The median time from the task, and from the index."""
    turns = []
    for _ in range(3):
        with browsing(sources.large_exchanges()) as terminal:
            terminal.wait_for(r"\$\d")
            terminal.send(f"/{generate.task_id(number)}\r")
            terminal.read(0.5)
            from_the_index = terminal.time("\r2r", "EXCHANGE")
            terminal.time("\x7f", "overlap")
            terminal.read(0.5)
            turns.append((terminal.time("r", "EXCHANGE"), from_the_index))
    return [median(times) for times in zip(*turns, strict=True)]


def _raw_keys() -> Iterator[Row]:
    """Through the exchanges of a task whose raw prompts are 100 KB."""

    def press(key: str, pattern: str) -> float:
        terminal.read(_PAUSE_SECONDS)
        return terminal.time(key, pattern)

    with browsing(sources.quoting_prompts()) as terminal:
        terminal.wait_for(r"\$\d")
        terminal.time("\r2r", "Raw prompt")
        pages, forms = [], []
        for number in range(2, 15):
            pages += (press(key, "│") for key in ("\x04", "G", "g"))
            forms += (press("m", form) for form in ("indented", "formatting…|Markdown", "chars"))
            terminal.time("]", f" {number} of 1")
        terminal.time("[f", "Folded")
        numbers = (("[", range(12, 3, -1)), ("]", range(5, 14)))
        turns = [press(key, f" {number} of 1") for key, each in numbers * 2 for number in each]
    yield _key_row("Scroll a 100 KB raw prompt", pages)
    yield _key_row("Change its format", forms)
    yield _key_row("Turn to the next, folded", turns)


def _find_in_5_megabytes() -> Row:
    """Each is a first find, of a word that has some thousands of matches."""
    times = []
    for _ in range(_SEARCHES):
        with browsing(sources.json_exchange()) as terminal:
            terminal.wait_for(r"\$\d")
            terminal.time("\r2r", "EXCHANGE")
            terminal.read(1)
            terminal.time("/the", "the")
            terminal.read(0.3)
            times.append(terminal.time("\r", r"1 of [\d,]+ in this pane"))
    return within_time("Find in 5 MB with escapes and accents", median(times), 0.05)


def _has_workers(terminal: Terminal) -> bool:
    return len(processes.family(terminal.process.pid)) > 1


def _megabytes(terminal: Terminal) -> float:
    return processes.family_megabytes(terminal.process.pid)
