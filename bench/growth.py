"""The largest sizes, each timed once beside a tenth of itself."""

from collections.abc import Iterator
from pathlib import Path

from bench import first_paint, processes, sources
from bench.generate import RARE_WORD
from bench.processes import SLOWTUI
from bench.report import Row, duration

_COMMANDS = {"`stats`": ["stats"], "`ls`": ["ls"], "`search`": ["search", RARE_WORD]}
_MOST_GROWTH = 11  # ten times the work, and a tenth more for the noise of a single turn


def folder() -> Iterator[Row]:
    large = sources.small(100_000)
    yield from _growth(sources.small(10_000), large)
    yield first_paint.first_rows("First rows of 100,000", large, large, 4)


def postgres() -> Iterator[Row]:
    with sources.postgres() as server:
        tenth = sources.small_database(server, 10_000).settings("tenth.toml")
        yield from _growth(tenth, sources.small_database(server, 100_000).settings("whole.toml"))


def debate_file() -> Iterator[Row]:
    yield from _growth(sources.debate(10), sources.debate(100))


def _growth(tenth: Path, whole: Path) -> Iterator[Row]:
    for title, (name, *words) in _COMMANDS.items():
        before, after = (_once(name, source, words) for source in (tenth, whole))
        slower, larger = after.seconds / before.seconds, after.megabytes / before.megabytes
        result = (
            f"{duration(before.seconds)} → {duration(after.seconds)}, {slower:.1f}×; "
            f"{before.megabytes:,.0f} → {after.megabytes:,.0f} MB, {larger:.1f}×"
        )
        yield Row(title, result, f"≤ {_MOST_GROWTH}×", max(slower, larger) <= _MOST_GROWTH)


def _once(name: str, source: Path, words: list[str]) -> processes.Finished:
    """So many files do not stay in the page cache for long, so they are read before each turn."""
    command = [SLOWTUI, name, sources.in_page_cache(source), *words]
    with processes.new_home() as home:
        return processes.run(command, home)
