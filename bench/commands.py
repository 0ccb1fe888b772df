"""The commands and the Python API on JSON folders, beside DuckDB.

To time another command, add a `Work` to one of the lists below.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import sources
from bench.generate import COMMON_WORD, RARE_WORD
from bench.processes import SLOWTUI
from bench.race import Race, Work, peer_command
from bench.report import Row, within_memory

_MEDIANS = """
    SELECT configuration_key, median(total_tokens) AS tokens FROM tasks
    WHERE state = 'complete' GROUP BY configuration_key"""
_QUERY_SCRIPT = """
import json, sys
from slowtui.store import query
print(json.dumps({row["configuration_key"]: row["tokens"] for row in query(*sys.argv[1:])}))
"""
_QUERY, _READ_TEXT = "The same medians from `slowtui.store.query`", "DuckDB with `read_text`"


def usual_1000() -> Iterator[Row]:
    folder = sources.usual(1_000)
    with tempfile.TemporaryDirectory(dir=sources.DATA) as scratch:
        copy = Path(scratch, "copy")
        works = [
            *_totals(folder, sums=1.4, listing=1.8, cached=0.4),
            *rare_searches(folder, target=0.6),
            *_common_searches(folder),
            Work(
                "`copy` to a folder",
                [SLOWTUI, "copy", folder, copy],
                "1,000",
                prepare=lambda: shutil.rmtree(copy, ignore_errors=True),
            ),
        ]
        yield from _checked_race(folder, works).rows()


def long_prompts_1000() -> Iterator[Row]:
    folder = sources.long_prompts(1_000)
    works = [*_totals(folder), *rare_searches(folder)]
    yield from _checked_race(folder, works).rows()


def usual_10000() -> Iterator[Row]:
    folder = sources.usual(10_000)
    works = [*_totals(folder, sums=1, cached=0.12), rare_searches(folder)[1]]
    race = _checked_race(folder, works, repeats=1)
    yield from race.rows()
    most = max(race.results[work.title].megabytes for work in works if work.title != _READ_TEXT)
    yield within_memory("Memory of all slowtui's processes, the most of the above", most, 300)


def rare_searches(source: Path, target: float | None = None) -> list[Work]:
    command = [SLOWTUI, "search", source, RARE_WORD]
    return [
        Work("`search`, one hit", command, RARE_WORD, target),
        Work("`search --raw`, one hit", [*command, "--raw"], RARE_WORD, target),
    ]


def _common_searches(folder: Path) -> list[Work]:
    command = [SLOWTUI, "search", folder, COMMON_WORD]
    return [
        Work("`search`, about 16 hits in each task", command, COMMON_WORD, 1.5),
        Work("`search --raw`, about 34 hits in each task", [*command, "--raw"], COMMON_WORD, 1.5),
    ]


def _totals(
    folder: Path,
    *,
    sums: float | None = None,
    listing: float | None = None,
    cached: float | None = None,
) -> list[Work]:
    """DuckDB's quickest query, and each of ours that goes through all the tasks.

    `sums` is the target for a first `stats` or `usage`, and `listing` for `ls` or `check`.
    """
    by_model = [SLOWTUI, "usage", folder, "--by", "model"]
    ours = [
        Work("`stats`", [SLOWTUI, "stats", folder], "setup-7", sums),
        Work("`ls`", [SLOWTUI, "ls", folder], "Project 199", listing),
        Work("`usage --by model`", by_model, "gemini-2.5-pro", sums),
        Work("`check`", [SLOWTUI, "check", folder], "0 cases of damage", listing),
        Work("`sql`, for the same medians", [SLOWTUI, "sql", folder, _MEDIANS], "tokens"),
        Work(_QUERY, [sys.executable, "-c", _QUERY_SCRIPT, folder, _MEDIANS], "{"),
    ]
    return [
        Work(_READ_TEXT, peer_command(folder, "read_text"), "{"),
        *(work._replace(again=True, target_again=cached) for work in ours),
    ]


def _checked_race(folder: Path, works: list[Work], repeats: int = 3) -> Race:
    race = Race(folder, works, repeats)
    race.require_same_medians(folder)
    for title in (_READ_TEXT, _QUERY, f"{_QUERY}, again"):
        race.require_answer(json.loads(race.results[title].output))
    return race
