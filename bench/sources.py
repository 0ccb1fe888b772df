"""The data that is measured. Files are made on first use, and kept in bench/data."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench import generate, processes
from tests.server import Database, Server

DATA = Path(__file__).with_name("data")


def usual(tasks: int) -> Path:
    return in_page_cache(generate.folder(DATA / f"usual-{tasks}", generate.usual_task, tasks))


def long_prompts(tasks: int) -> Path:
    return in_page_cache(generate.folder(DATA / f"long-{tasks}", generate.long_prompt_task, tasks))


def experiment(tasks: int, steps: int = generate.USUAL.steps) -> Path:
    name = "experiment" if steps == generate.USUAL.steps else f"experiment-{steps}-steps"
    make = partial(generate.experiment_task, steps=steps)
    return in_page_cache(generate.folder(DATA / f"{name}-{tasks}", make, tasks))


def small(tasks: int) -> Path:
    return in_page_cache(generate.folder(DATA / f"small-{tasks}", generate.small_task, tasks))


def large_exchanges() -> Path:
    return in_page_cache(generate.folder(DATA / "exchanges", generate.task_with_exchange, 3))


def quoting_prompts() -> Path:
    return in_page_cache(generate.folder(DATA / "quotes", generate.task_with_quotes, 1))


def json_exchange() -> Path:
    root = DATA / "json-exchange"
    return in_page_cache(generate.folder(root, generate.task_with_json_exchange, 1))


def debate(megabytes: int) -> Path:
    return in_page_cache(
        generate.debate_file(DATA / f"debate-{megabytes}" / "gsm_3_2.json", megabytes)
    )


def debate_folder(files: int) -> Path:
    """Files of 1 MB, which share no debate."""
    root = DATA / f"debates-{files}"
    for number in range(files):
        generate.debate_file(root / f"gsm_{number}_3_2.json", 1, first=100 * number)
    return in_page_cache(root)


@contextmanager
def postgres() -> Iterator[Server]:
    """A server of our own, which syncs its writes to disk as a real one does."""
    server = Server(durable=True)
    try:
        yield server
    finally:
        server.remove()


def empty_database(server: Server) -> Database:
    database = server.new_database(server.home)
    _slowtui("init-db", database.settings())
    return database


def small_database(server: Server, tasks: int) -> Database:
    """Copies of one small task, which the server makes itself. The rare word stays rare."""
    database = empty_database(server)
    _slowtui("copy", small(1), database.settings())
    for table in ("tasks", "plan_proposals", "votes_log", "plans"):
        database.run(
            f"INSERT INTO {table} SELECT copy.*"
            f" FROM (SELECT row_to_json(t)::text AS text FROM {table} t) s,"
            f" generate_series(1, {tasks - 1}) n, json_populate_record(NULL::{table},"
            " replace(text, '00000000-0000', lpad(to_hex(n), 8, '0') || '-0000')::json) copy"
        )
    database.run(
        "UPDATE votes_log SET justification = replace(justification, %s, '') WHERE task_id <> %s",
        [generate.RARE_WORD, generate.task_id(0)],
    )
    minutes = "('x' || left(task_id::text, 8))::bit(32)::int * interval '5 minutes'"
    database.run(f"UPDATE tasks SET created_at = created_at + {minutes}")
    database.run("VACUUM ANALYZE")
    return database


def in_page_cache(path: Path) -> Path:
    """Read its JSON files, so that the program that is timed next need not wait for the disk."""
    for file in path.rglob("*.json") if path.is_dir() else [path]:
        file.read_bytes()
    return path


def _slowtui(*words: object) -> None:
    with processes.new_home() as home:
        processes.run([processes.SLOWTUI, *words], home)
