"""`python -m bench [SECTION...]` prints the figures behind docs/performance.md."""

import argparse
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bench import (
    browser,
    commands,
    database,
    experiment,
    first_paint,
    growth,
    logs,
    long_task,
    run_files,
)
from bench.report import Row, machine, print_table


class Section(NamedTuple):
    title: str
    measure: Callable[[], Iterator[Row]]


USUAL = {
    "commands": Section("1,000 usual tasks in a folder", commands.usual_1000),
    "long-prompts": Section("1,000 tasks with 100 KB raw prompts", commands.long_prompts_1000),
    "10000": Section("10,000 usual tasks in a folder", commands.usual_10000),
    "experiment": Section("An experiment of 1,000 usual tasks", experiment.of_1000),
    "short-plans": Section("The same with plans of 10 steps", experiment.with_short_plans),
    "postgres": Section("1,000 usual tasks in PostgreSQL", database.usual_1000),
    "files": Section("Debate files and a mapped log", run_files.generated),
    "real-debates": Section("Real debate files", run_files.real_debates),
    "first-paint": Section("Starting the browser", first_paint.of_10000),
    "browser": Section("Browsing 10,000 usual tasks", browser.usual_10000),
    "exchanges": Section("Large raw exchanges", browser.large_exchanges),
    "reports": Section("Reports of a very long task", long_task.reports),
}
LARGE = {
    "large-folder": Section("From 10,000 to 100,000 small tasks in a folder", growth.folder),
    "large-postgres": Section("From 10,000 to 100,000 small tasks in PostgreSQL", growth.postgres),
    "large-file": Section("From a 10 MB to a 100 MB debate file", growth.debate_file),
    "large-log": Section("A log of 1 GB in JSON Lines", logs.json_lines),
    "large-csv": Section("A log of 1 GB in CSV", logs.csv_rows),
    "large-json": Section("A log of 500 MB in one JSON value", logs.one_value),
}
SECTIONS = USUAL | LARGE


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "sections",
        metavar="SECTION",
        nargs="*",
        help=f"all, or any of {', '.join(SECTIONS)}. By default, all but the large ones.",
    )
    given = parser.parse_args().sections
    names = list(SECTIONS) if given == ["all"] else given or list(USUAL)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"{unknown[0]} is no section. Try {', '.join(SECTIONS)}.")
    for name in [name for name in os.environ if name.startswith(("SLOWTUI_", "PG", "PYTHON"))]:
        del os.environ[name]  # the user's settings would change what is measured
    print(machine())
    for name in names:
        print_table(SECTIONS[name].title, SECTIONS[name].measure())


if __name__ == "__main__":
    main()
