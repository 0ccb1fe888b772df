"""SQL from the command and from Python, and the examples in docs/sql.md."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from slowtui.store import StoreError, query
from slowtui.store.catalog.workers import TASKS_FOR_A_WORKER
from tests.builders import Run, fair, snapshot

PAGE = (Path(__file__).parents[3] / "docs" / "sql.md").read_text("utf-8")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


def scored(score, day):
    return fair(day=day).analyse({"outcome": {"score": score}}, start=80)


def test_the_five_documented_queries(source):
    path = source(scored(6, 0), scored(8, 1))
    cost, cache, ballots, steps, score = (
        [tuple(row.values()) for row in query(path, sql)]
        for sql in re.findall(r"```sql\n(.*?)```", PAGE, re.S)
    )
    assert cost == [("pair", 2, pytest.approx(5 * 0.0045 + 6 * 0.0028), 0)]
    assert cache == [("claude-sonnet-4-5", 10_000, 0), ("o3", 12_000, 0)]
    assert ballots == [
        ("claude-sonnet-4-5", "claude-sonnet-4-5", 2),
        ("claude-sonnet-4-5", "o3", 2),
        ("o3", "o3", 2),
    ]
    assert steps == [("Book the hall", 2), ("Hire a band", 2), ("Pick a date", 2)]
    assert score == [("pair", 2, 7, pytest.approx(2**0.5))]


def test_the_pandas_example_runs_as_a_script_with_no_main_guard(folder):
    many = 2 * TASKS_FOR_A_WORKER  # enough for workers to start
    folder(*(Run(day=day).propose(1, 0, "A") for day in range(many)))
    Path("script.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    printed = subprocess.check_output([sys.executable, "script.py"], text=True)
    assert printed.split()[-2:] == ["pair", f"{many * 0.0045:g}"]


async def test_it_works_inside_a_running_event_loop(folder):
    assert query(folder(fair()), "SELECT count(*) AS n FROM steps") == [{"n": 17}]


def test_tasks_and_calls_hold_what_ls_and_usage_print(cli, source):
    path = source(fair(), Run("Begun", day=1).propose(1, 0, ("A", 9)))
    assert query(path, "SELECT * FROM calls") == cli("usage", path, "--json").json
    listed = cli("ls", path, "--json").json
    tasks = cli("sql", path, "SELECT * FROM tasks", "--json").json
    assert [row | {"models": None} for row in tasks] == [row | {"models": None} for row in listed]
    models = "SELECT DISTINCT value FROM tasks, json_each(models) ORDER BY 1"
    assert query(path, models) == [{"value": "claude-sonnet-4-5"}, {"value": "o3"}]


def test_a_filter_narrows_every_table(cli, folder):
    root = folder(fair(), fair(label="other"))
    found = cli("sql", root, "SELECT count(*) n FROM votes", "--filter", "label:other", "--csv")
    assert found.out == "n\n3\n"


def test_with_no_query_it_lists_the_tables(cli, folder):
    root = folder(fair())
    listed = cli("sql", root, "--json").json
    for table in {row["table"] for row in listed} - {"reviews"}:
        columns = [row["column"] for row in listed if row["table"] == table]
        assert list(query(root, f"SELECT * FROM {table}")[0]) == columns
    assert "proposal_model" in cli("sql", root).out


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM tasks",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA temp_store = FILE",
        "CREATE TEMP TABLE t (a)",
        "SELECT 1; ATTACH 'made.db' AS other",
        "SELECT load_extension('made.db')",
        "",
    ],
)
def test_a_query_can_only_read(folder, sql):
    before = snapshot(root := folder(fair()))
    with pytest.raises(StoreError):
        query(root, sql)
    assert snapshot(root) == before
    assert not Path("made.db").exists()


@pytest.mark.parametrize("column", ["cost", '"cost"'])
def test_a_wrong_column_gets_the_right_ones(cli, folder, column):
    message = cli("sql", folder(fair()), f"SELECT {column} FROM calls", code=2).err
    assert "no such column: cost" in message
    assert "cost_usd" in message
    assert "winner_model" not in message


def test_quotes_inside_text_stay_as_they_are(folder):
    rows = query(folder(fair()), """SELECT 'say "hi"' AS "a ""b""" + '""" FROM tasks -- "')
    assert rows == [{'a "b"': 'say "hi"'}]


def test_two_columns_with_one_name_are_both_kept(folder):
    [row] = query(folder(fair()), "SELECT 1 AS a, 2 AS a, 3 AS a_2")
    assert row == {"a": 1, "a_3": 2, "a_2": 3}


def test_trace_text_stays_text(cli, folder):
    root = folder(Run("=1+1\x1b[2J \ud800").propose(1, 0, "'); DROP TABLE steps; --"))
    assert query(root, "SELECT title FROM steps") == [{"title": "'); DROP TABLE steps; --"}]
    assert "\x1b" not in cli("sql", root, "SELECT prompt_name FROM tasks").out
    assert "\n'=1+1" in cli("sql", root, "SELECT prompt_name FROM tasks", "--csv").out


def test_a_source_that_fails_gives_no_partial_answer(folder):
    with pytest.raises(StoreError, match="gone"):
        query([folder(fair()), "gone"], "SELECT count(*) FROM tasks")


def test_ctrl_c_stops_a_runaway_query(folder):
    program = (
        "import sys; from slowtui.store import query; from slowtui.store.sql import sandbox\n"
        "run = sandbox.Sandbox.run\n"
        "sandbox.Sandbox.run = lambda *a: print(flush=True) or run(*a)\n"
        "query(*sys.argv[1:])"
    )
    command = [sys.executable, "-c", program, folder(fair()), ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
