"""Timing commands beside a peer. They take turns, so that all meet the same conditions."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench import processes
from bench.processes import SLOWTUI, Finished
from bench.report import Row, duration

_PEER_TURNS = 5


class Work(NamedTuple):
    """A command that is timed from an empty cache. Its targets are multiples of the peer's."""

    title: str
    command: Sequence[object]
    shows: str
    """It must print this, or it has not done the work."""
    target: float | None = None
    again: bool = False
    """Whether to time it a second time, from the cache that the first time left."""
    target_again: float | None = None
    prepare: Callable[[], Any] = lambda: None
    """Is called before each turn, and is not timed."""


class Peer(NamedTuple):
    """Another program, whose time is the unit of the others'."""

    letter: str
    title: str
    command: Sequence[object]


class Race:
    """Runs as it is made. Our figures are of the median turn, and the peer's of its quickest.

    DuckDB's turns differ by up to half, and a slow one would flatter every row.
    """

    def __init__(self, peer: Peer | Path, works: Sequence[Work], repeats: int = 3) -> None:
        """A folder of tasks stands for DuckDB's query over it."""
        if isinstance(peer, Path):
            peer = Peer("D", "DuckDB with `read_json`", peer_command(peer, "read_json"))
        self._unit, self._works = peer, works
        turns = defaultdict(list)
        for _ in range(repeats):
            turns["peer"].append(_ask_peer(peer))
            for work in works:
                work.prepare()
                with processes.new_home() as home:
                    turns[work.title].append(_do(work, home))
                    if work.again:
                        turns[f"{work.title}, again"].append(_do(work, home))
        asked = [*turns.pop("peer"), *(_ask_peer(peer) for _ in range(_PEER_TURNS - repeats))]
        self.peer = min(asked)
        self.results = {title: sorted(runs)[len(runs) // 2] for title, runs in turns.items()}

    def rows(self) -> Iterator[Row]:
        yield Row(f"**{self._unit.letter}**: {self._unit.title}", _in_words(self.peer))
        for work in self._works:
            yield self.row(work.title, self.results[work.title], work.target)
        for work in self._works:
            if work.again:
                title = f"{work.title}, again"
                yield self.row(title, self.results[title], work.target_again)

    def require_same_medians(self, source: Path) -> None:
        """A race to different answers would mean nothing. `source` holds the folder's tasks."""
        with processes.new_home() as home:
            groups = json.loads(processes.run([SLOWTUI, "stats", source, "--json"], home).output)
        self.require_answer({group["key"]: group["total_tokens"]["median"] for group in groups})

    def require_answer(self, medians: dict[str, float]) -> None:
        if not medians or medians != json.loads(self.peer.output):
            raise RuntimeError(f"DuckDB gives {self.peer.output.strip()}, and not {medians}")

    def row(self, title: str, finished: Finished, target: float | None) -> Row:
        ratio = finished.seconds / self.peer.seconds
        result = f"{ratio:.2f} {self._unit.letter}: {_in_words(finished)}"
        if target is None:
            return Row(title, result)
        return Row(title, result, f"≤ {target:g} {self._unit.letter}", ratio <= target)


def peer_command(folder: Path, query: str) -> list[object]:
    return [sys.executable, "-m", "bench.peer", query, folder]


def _ask_peer(peer: Peer) -> Finished:
    with processes.new_home() as home:
        return processes.run(peer.command, home)


def _do(work: Work, home: dict[str, str]) -> Finished:
    finished = processes.run(work.command, home)
    if work.shows not in finished.output + finished.messages:
        raise RuntimeError(f"{work.title} did not print {work.shows!r}")
    return finished


def _in_words(finished: Finished) -> str:
    return f"{duration(finished.seconds)}, {finished.megabytes:,.0f} MB"
