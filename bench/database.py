"""The commands on PostgreSQL, beside DuckDB on the same tasks as JSON files."""

from collections.abc import Iterator

from bench import browser, processes, sources
from bench.commands import rare_searches
from bench.link import slow_link
from bench.processes import SLOWTUI
from bench.race import Race, Work
from bench.report import Row, duration
from tests.server import Database


def usual_1000() -> Iterator[Row]:
    folder = sources.usual(1_000)
    with sources.postgres() as server:
        database = sources.empty_database(server)
        settings = database.settings()
        [(version,)] = database.run("SELECT current_setting('server_version_num')::int / 10000")
        with processes.new_home() as home:
            copy = processes.run([SLOWTUI, "copy", folder, settings], home)
        database.run("VACUUM ANALYZE")
        database.run("CHECKPOINT")  # or the server would write while the others are timed
        by_model = [SLOWTUI, "usage", settings, "--by", "model"]
        works = [
            Work("`stats`", [SLOWTUI, "stats", settings], "setup-7", 1.2),
            Work("`ls`", [SLOWTUI, "ls", settings], "Project 199"),
            Work("`usage --by model`", by_model, "gemini-2.5-pro"),
            Work("`check`", [SLOWTUI, "check", settings], "0 cases of damage"),
            *rare_searches(settings),
        ]
        race = Race(folder, works)
        race.require_same_medians(settings)
        yield from race.rows()
        yield race.row(f"`copy` from a folder into PostgreSQL {version}", copy, 6)
        with processes.new_home() as home:
            out = processes.run([SLOWTUI, "copy", settings, server.home / "out"], home)
        yield race.row("`copy` out of it, to a folder", out, None)
        yield _over_a_slow_link(database)
        yield browser.open_from_a_database(settings)


def _over_a_slow_link(database: Database) -> Row:
    """A role with a password logs in, since that takes round trips too."""
    login = {"user": database.reader_role("bench"), "password": "bench"}
    with slow_link(database.server.socket) as link, processes.new_home() as home:
        settings = database.settings("far.toml", host=link.host, port=link.port, **login)
        seconds = processes.run([SLOWTUI, "stats", settings], home).seconds
    megabytes = link.total_bytes / 1e6
    result = f"{duration(seconds)}, {megabytes:.1f} MB sent and received"
    return Row(
        "`stats` over a 40 ms link", result, "≤ 4 s, ≤ 15 MB", seconds <= 4 and megabytes <= 15
    )
