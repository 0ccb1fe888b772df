"""The rows that the benchmark prints, as Markdown."""

import os
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    result: str
    target: str = ""
    met: bool = True


def print_table(title: str, rows: Iterable[Row]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n### {title}\n\n| Work | Result | Target |\n|---|---|---|", flush=True)
    for work, result, target, met in rows:
        print(f"| {work} | {result if met else f'{result} **missed**'} | {target} |", flush=True)


def machine() -> str:
    """The hardware and the versions, in a sentence."""
    names = (
        line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line
    )
    processor = next(names, platform.machine()).rpartition(":")[2].strip()
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores ({processor}) with {gigabytes:.0f} GB, "
        f"under Python {platform.python_version()}, DuckDB {version('duckdb')} "
        f"and Textual {version('textual')}."
    )


def duration(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms" if seconds < 1 else f"{seconds:,.2f} s"


def within_time(work: str, seconds: float, most: float) -> Row:
    return Row(work, duration(seconds), f"≤ {most * 1000:,.0f} ms", seconds <= most)


def within_memory(work: str, megabytes: float, most: float) -> Row:
    return Row(work, f"{megabytes:,.0f} MB", f"≤ {most} MB", megabytes <= most)
