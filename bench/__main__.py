"""`python -m bench [PART...]` prints a Markdown table. The generated data is kept in bench/data."""

import os
import sys
import tempfile
from pathlib import Path

from bench import generate, measures
from slowtui.store.sources import Source
from slowtui.store.transfer.copy import write_all
from tests import server

DATA = Path(__file__).with_name("data")


def usual(count):
    return generate.folder(DATA / f"usual-{count}", generate.usual_task, count)


def start():
    yield from measures.first_rows(
        "10,000, folder", usual(10_000), usual(10_000) / "index.json", 1.5
    )
    tiny = generate.folder(DATA / "tiny-100000", generate.tiny_task, 100_000)
    yield from measures.first_rows("100,000, folder", tiny, tiny / "index.json", 4)


def postgres():
    if server.find_programs() is None:
        yield "PostgreSQL", server.INSTALL_HINT, "", False
        return
    running = server.Server()
    try:
        database = running.new_database(running.home)
        source = Source.at(database.settings())
        source.create_schema()
        write_all(iter([generate.usual_task(0)]), source.writer())
        generate.clone_first_task(database, 10_000)
        index = usual(10_000) / "index.json"
        yield from measures.first_rows("10,000, PostgreSQL", source.path, index, 1.5)
        yield from measures.database_session(source.path)
    finally:
        running.remove()


PARTS = {
    "start": start,
    "postgres": postgres,
    "session": lambda: measures.session(usual(10_000)),
    "exchanges": lambda: measures.large_exchanges(
        generate.folder(DATA / "exchanges", generate.task_with_exchange, 3)
    ),
    "scaling": lambda: measures.scaling(usual(1_000), usual(10_000)),
}

print("| Work | Result | Target |\n|---|---|---|")
for part in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for work, result, target, met in PARTS[part]():
            print(f"| {work} | {result}{' **missed**' * (met is False)} | {target} |", flush=True)
