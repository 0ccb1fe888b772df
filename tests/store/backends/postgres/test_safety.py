"""Safe to point at production."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import closing, contextmanager

import psycopg2
import pytest

from slowtui.store import StoreError
from slowtui.store.backends.postgres import connection
from slowtui.store.backends.postgres.settings import load_settings
from slowtui.store.backends.source import Source
from slowtui.store.model.depth import Depth
from slowtui.store.sources import follower
from slowtui.store.transfer.copy import write_all
from tests.builders import Run, fair
from tests.server import AS_USER, Server


def test_the_server_itself_refuses_a_write_while_reading(database):
    with (
        pytest.raises(StoreError, match="read-only transaction"),
        connection.transaction(load_settings(database.settings())) as session,
    ):
        session.run("DELETE FROM tasks")


def test_a_query_that_waits_on_a_lock_is_stopped(cli, filled, database):
    filled(fair())
    with closing(database.connect()) as other:
        other.cursor().execute("LOCK tasks")
        assert (
            "stopped after 0.2 s" in cli("ls", database.settings(statement_timeout=0.2), code=1).err
        )


def test_a_transaction_sees_one_snapshot(filled, database):
    with connection.transaction(load_settings(filled(fair()))) as session:
        database.run("DELETE FROM tasks")
        assert session.run("SELECT count(*) FROM votes_log") == [(3,)]


def test_a_task_loads_in_one_statement(filled, statements):
    reader = Source.at(filled(run := fair())).reader()
    reader.keys()
    statements.clear()
    assert reader.read([run.id])[0].records() == run.parts()
    assert sum("votes_log" in seen or "plan_proposals" in seen for seen in statements) == 1


def test_many_pages_take_one_connection_and_no_transaction_stays_open(filled, database):
    reader = Source.at(filled(*(Run(f"Task {number}") for number in range(60)))).reader()
    ours = "SELECT pid, state FROM pg_stat_activity WHERE datname = %s AND pid <> pg_backend_pid()"
    keys, seen = reader.keys(), []
    for _ in reader.read_each(keys, Depth.WHOLE):
        seen.append(set(database.run(f"{ours} AND application_name = 'slowtui'", [database.name])))
    [(_, state)] = set.intersection(*seen)
    assert (len(seen), state) == (60, "idle")


@pytest.mark.parametrize("count", [0, 1, 125, 126, 251, 1_000])
def test_batches_hold_each_task_once(database, count):
    reader, keys = Source.at(database.settings()).reader(), list(map(str, range(count)))
    batches = list(reader.batches(keys))
    assert [key for batch in batches for key in batch] == keys
    assert all(0 < len(batch) <= reader.batch for batch in batches)


def test_listing_makes_no_query_per_task(filled, statements):
    counts = []
    for days in (range(2), range(2, 30)):
        path = filled(*(fair(day=day) for day in days))
        statements.clear()
        pages = Source.at(path).reader().listing()
        assert len({task.key for page in pages for task in page}) == days.stop
        counts.append(len(statements))
    assert counts[0] == counts[1]


async def test_the_index_reads_no_raw_exchange_and_only_visible_rows(browse, filled, statements):
    runs = [fair(f"Fair {day}", day=day) for day in range(40)]  # none repeats another
    runs[-1].proposals[0]["raw_llm_prompt_text"] += "\0"
    path = filled(*runs)
    statements.clear()
    async with browse(path) as screen:
        assert "$0.036" in screen.cursor
        assert sum(bool(task.filled) for task in screen.app.index.tasks) < 24
        await screen.press("/ cost>0 enter")
        assert "1 of 40" in screen.text
        assert not any("You are" in seen or "Assess the" in seen for seen in statements)
        await screen.press("enter")
        assert any("You are" in seen for seen in statements)


async def test_browsing_writes_nothing_to_disk_and_leaves_no_transaction(
    browse, filled, database, copied, tmp_path
):
    filled(fair())
    path = database.settings(user=database.reader_role("s3cret"), password="s3cret")
    async with browse(path, keys="ctrl+f hall enter") as screen:
        for keys in ("enter", "r", "y l"):
            await screen.press(keys)
        idle = "SELECT 1 FROM pg_stat_activity WHERE datname = %s AND application_name = 'slowtui'"
        await screen.until(lambda: not database.run(idle, [database.name]))
    assert copied[0].startswith(f"slowtui --db {path} --task")
    assert "s3cret" not in copied[0]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@contextmanager
def pgbouncer(database, mode):
    """A pool of one connection. Gives the settings that lead through it."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("apt install pgbouncer")
    home = database.server.home
    (home / "users").write_text('"admin" ""')
    (home / "pool.ini").write_text(
        f"[databases]\n* = host={home}\n[pgbouncer]\nunix_socket_dir = {home}\nlisten_port = 6432\n"
        f"auth_type = trust\nauth_file = {home}/users\n"
        f"pool_mode = {mode}\ndefault_pool_size = 1\n"
    )
    (home / ".s.PGSQL.6432").unlink(missing_ok=True)
    with subprocess.Popen([program, "-q", home / "pool.ini"], **AS_USER) as pool:
        try:
            while not (home / ".s.PGSQL.6432").exists():
                assert pool.poll() is None
                time.sleep(0.01)
            yield database.settings(port=6432)
        finally:
            pool.terminate()


def test_nothing_leaks_to_the_next_client_of_pgbouncer(cli, filled, database):
    filled(fair())
    with pgbouncer(database, "transaction") as path:
        assert len(cli("ls", path, "--json").json) == 1
        home = database.server.home
        pooled = psycopg2.connect(host=home, port=6432, dbname=database.name, user="admin")
        with closing(pooled), pooled.cursor() as cursor:
            cursor.execute("INSERT INTO prompts VALUES ('k'); SHOW statement_timeout")
            assert cursor.fetchall() == [("0",)]


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_many_tasks_go_in_and_out_through_a_pool_of_one(cli, folder, database, mode):
    runs = folder(*(Run(f"Task {number}") for number in range(210)))
    with pgbouncer(database, mode) as path:
        assert "210 copied" in cli("copy", runs, path).err
        assert len(cli("ls", path, "--json").json) == 210


@pytest.fixture
def fragile(server, tmp_path):
    """A server of this test's own, to stall and stop."""
    own = Server()
    database = own.new_database(tmp_path)
    target = Source.at(database.settings(connect_timeout=2))
    target.create_schema()
    write_all(iter([fair(day=1).read(), Run("Other").read()]), target.writer())
    yield own, target.path
    own.remove()


def test_a_server_that_stalls_mid_query_is_given_up_on(database, monkeypatch):
    monkeypatch.setattr(connection, "_GRACE_SECONDS", 0.1)
    settings, pids = load_settings(database.settings(statement_timeout=0.3)), []

    def stall():
        with connection.transaction(settings) as session:
            pids.extend(session.run("SELECT pg_backend_pid()")[0])
            os.kill(pids[0], signal.SIGSTOP)
            session.run("SELECT 1")

    try:
        with pytest.raises(StoreError, match="did not answer"):
            stall()
    finally:
        os.kill(pids[0], signal.SIGCONT)


async def test_keys_work_while_the_server_stalls(browse, fragile, monkeypatch):
    monkeypatch.setattr(follower, "SLOW_SECONDS", 0.3)
    server, path = fragile
    async with browse(path, keys="enter") as screen:
        os.kill(server.pid, signal.SIGSTOP)
        try:
            await screen.until("Waiting for prod.toml")
            screen.send("3")
            await screen.until("Without posters")
        finally:
            os.kill(server.pid, signal.SIGCONT)
        await screen.until(lambda: "Waiting" not in screen.text)


async def test_what_is_loaded_outlives_a_restart_and_the_next_load_recovers(browse, fragile):
    server, path = fragile
    async with browse(path, keys="enter") as screen:
        server.stop()
        await screen.until("what is loaded stays")
        assert "Agent 2 won" in screen.text
        await screen.press("J")
        assert "R try again" in screen.text
        server.start()
        await screen.until("Plan it: Other.")
        assert "Retrying" not in screen.words
