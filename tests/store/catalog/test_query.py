"""SQL from the command and from Python, and the examples in docs/sql.md."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from slowtui.store import StoreError, query
from slowtui.store.catalog.workers import TASKS_FOR_A_WORKER
from tests.builders import Run, fair, snapshot, write_folder, write_json

PAGE = (Path(__file__).parents[3] / "docs" / "sql.md").read_text("utf-8")
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def scored(score, day):
    return fair(day=day).analyse({"outcome": {"score": score}}, start=80)


def test_the_six_documented_queries(source):
    path = source(scored(6, 0), scored(8, 1))
    cost, cache, ballots, steps, score, halls = (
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
    assert halls == [("claude-sonnet-4-5", 6, 6), ("o3", 6, 6)]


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
        assert list(query(root, f"SELECT {', '.join(columns)} FROM {table}")[0]) == columns
        assert set(columns) - set(query(root, f"SELECT * FROM {table}")[0]) <= {"statement"}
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


@pytest.fixture
def sums(tmp_path):
    """Debates whose answers are 9, 24 and 100."""

    def debate(answer):
        reply = {"role": "assistant", "content": f"The answer is {answer}."}
        return [[[{"role": "user", "content": "How many?"}, reply]], "#### 24"]

    write_json(tmp_path / "gsm.json", {f"Is it {n}?": debate(n) for n in (24, 100, 9)})
    return tmp_path / "gsm.json"


@pytest.mark.parametrize("table", ["tasks", "proposals"])
@pytest.mark.parametrize(
    ("condition", "answers"),
    [
        ("answer = 24", ["24"]),
        ("answer = '24'", ["24"]),
        ("answer = 24.0", ["24"]),
        ("answer IN (9, 100)", ["9", "100"]),
        ("answer > 10", ["24", "100"]),
        ("correct = '1'", ["24"]),
    ],
)
def test_an_answer_compares_and_sorts_as_a_number(sums, table, condition, answers):
    rows = query(sums, f"SELECT answer FROM {table} WHERE {condition} ORDER BY answer")
    assert [row["answer"] for row in rows] == answers


def test_a_number_in_quotes_is_that_number(folder):
    sql = "SELECT round_count = '3' AS three, cost_usd < '0.001' AS cheap FROM tasks"
    assert query(folder(fair()), sql) == [{"three": 1, "cheap": 0}]


@pytest.fixture
def scores(folder):
    return folder(*(scored(score, day) for day, score in enumerate([8, 6, "N/A", "9/10"])))


OF_SCORES = "FROM fields WHERE path = 'analysis.outcome.score'"


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ("avg(value)", 7),
        ("AVG (DISTINCT value)", 7),
        ("avg(coalesce(value, ')'))", 7),
        ("avg(value) OVER ()", 7),
        ("sum(value)", 14),
        ("total(value)", 14),
        ("median(value)", 7),
        ("stdev(value)", pytest.approx(2**0.5)),
    ],
)
def test_text_is_left_out_of_a_figure_and_that_is_said(scores, figure, expected):
    with pytest.warns(UserWarning, match="such as “9/10”, was left out"):
        assert query(scores, f"SELECT {figure} {OF_SCORES} LIMIT 1") == [{figure: expected}]


def test_number_is_null_for_text(cli, scores):
    done = cli("sql", scores, f"SELECT avg(number) a, sum(number > 7) b {OF_SCORES}", "--json")
    assert (done.json, done.err) == ([{"a": 7, "b": 1}], "")


@pytest.mark.parametrize("figure", ["avg(value * 10)", "sum(value > 7)", "cast(value AS real)"])
def test_reckoning_with_a_field_that_holds_text_is_pointed_out(cli, scores, figure):
    assert "Use `number`" in cli("sql", scores, f"SELECT {figure} {OF_SCORES}").err


def test_the_mean_of_answers_is_that_of_their_numbers(cli, sums):
    done = cli("sql", sums, "SELECT sum(answer), sqrt(min(answer)) FROM tasks", "--csv")
    assert (done.out, done.err) == ("sum(answer),sqrt(min(answer))\n133,3.0\n", "")


def test_a_table_may_be_named_like_an_aggregate(folder):
    sql = "WITH total(n) AS (SELECT sum(calls) FROM tasks) SELECT n, 'avg(n)' AS t FROM total"
    assert query(folder(fair()), sql) == [{"n": 10, "t": "avg(n)"}]


def test_times_sort_and_compare_by_when_they_were(folder):
    early, late = fair("Early"), fair("Late")
    for run, time in ((early, "2026-01-15T10:00:00+09:00"), (late, "2026-01-15T03:00:00-05:00")):
        run.task["created_at"] = run.proposals[0]["llm_call_info"]["started_at"] = time
    root, utc = folder(early, late), ["2026-01-15T01:00:00+00:00", "2026-01-15T08:00:00+00:00"]
    for table, column in (("tasks", "created_at"), ("calls", "started_at")):
        rows = query(root, f"SELECT {column} AS t FROM {table} ORDER BY t LIMIT 2")
        assert [row["t"] for row in rows] == utc
    for time in ("2026-01-15 05:00:00", "2026-01-15T12:00+09:00"):
        rows = query(root, f"SELECT prompt_name FROM tasks WHERE created_at > '{time}'")
        assert rows == [{"prompt_name": "Late"}]


@pytest.mark.parametrize("comment", ["-- how many", "--n=tasks", "/* how many */"])
def test_a_query_may_open_with_a_comment(cli, folder, comment):
    sql = f"{comment}\nSELECT count(*) AS n FROM tasks"
    assert cli("sql", folder(fair()), sql, "--json").json == [{"n": 1}]


def test_python_is_warned_of_a_damaged_task(folder):
    root = folder(fair(), damaged := fair(day=1))
    (root / damaged.id / "proposals.json").write_text("[{")
    with pytest.warns(UserWarning, match=damaged.id[:8]):
        assert query(root, "SELECT count(*) AS n FROM proposals") == [{"n": 6}]


@pytest.mark.parametrize(
    "ending", ["i, printf('%999d', i) FROM n", "printf('%999d', i) FROM n ORDER BY -i"]
)
def test_a_query_that_would_fill_the_memory_is_refused(folder, ending):
    program = (
        "import sys; from slowtui.store.catalog import sandbox; sandbox.MOST_BYTES = 2**24\n"
        "from slowtui.tui.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "sql", folder(fair()), f"{COUNTING} SELECT {ending}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "needs too much memory" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "figures",
    [
        "max(i) FROM n",
        "median(i), stdev(i), avg(i) FROM n",
        "count(*) FROM n, tasks WHERE created_at > i",
    ],
)
def test_ctrl_c_stops_a_runaway_query(folder, figures):
    program = (
        "import signal, sys; from slowtui.store import query\n"
        "from slowtui.store.catalog import sandbox\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "run = sandbox.Sandbox.run\n"
        "sandbox.Sandbox.run = lambda *a: print(flush=True) or run(*a)\n"
        "query(*sys.argv[1:])"
    )
    command = [sys.executable, "-c", program, folder(fair()), f"{COUNTING} SELECT {figures}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1].splitlines()[-1] == b"KeyboardInterrupt"


def test_a_negative_number_is_no_formula_in_csv(cli, folder):
    done = cli("sql", folder(fair()), "SELECT '-5' AS a, '-5+A1' AS b", "--csv")
    assert done.out == "a,b\n-5,'-5+A1\n"


def test_whole_texts_can_be_read_and_joined(source):
    run = Run("Long").propose(1, 0, "Book the hall")
    run.prompt["initial_prompt"] = statement = "Plan it. " * 200
    run.proposals[0] |= {"raw_llm_prompt_text": "You plan.", "raw_llm_response_text": "Done."}
    run.proposals[0]["proposal_content"]["steps"][0]["description"] = "Ring first."
    sql = """
        SELECT statement, text, e.prompt, response FROM tasks JOIN proposals p USING (task_id)
        JOIN exchanges e ON e.task_id = p.task_id AND record_id = proposal_id
    """
    expected = [(statement, "Book the hall\nRing first.", "You plan.", "Done.")]
    path = source(run)
    for _ in ("first", "cached"):
        assert [tuple(row.values()) for row in query(path, sql)] == expected


def test_a_debate_has_its_statement_truth_and_text(sums):
    sql = "SELECT statement, truth, text FROM tasks JOIN proposals USING (task_id) WHERE truth = 24"
    row = {"statement": "Is it 9?", "truth": "24", "text": "The answer is 9."}
    assert row in query(sums, sql)


def test_a_fields_other_name_gives_way_to_a_column_or_an_alias(folder):
    root = folder(fair())
    [row] = query(root, "SELECT cost, t.cost_usd FROM tasks t")
    assert row["cost"] == row["cost_usd"] > 0
    sql = "SELECT DISTINCT model FROM calls JOIN tasks USING (task_id) ORDER BY 1"
    assert query(root, sql) == [{"model": "claude-sonnet-4-5"}, {"model": "o3"}]
    assert query(root, "SELECT 7 AS cost FROM tasks WHERE cost = 7") == [{"cost": 7}]


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("'Hall' REGEXP 'al+$'", 1),
        ("'Hall' REGEXP 'hall'", 0),
        ("'ÉTÉ' NOT REGEXP '(?i)été'", 0),
        ("124 REGEXP '^12'", 1),
        ("NULL REGEXP '.*'", None),
    ],
)
def test_regexp(folder, condition, value):
    assert query(folder(fair()), f"SELECT {condition} AS a FROM tasks") == [{"a": value}]


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(", "is no regular expression"), ("(x|xx)+$", "took over")]
)
def test_a_wrong_or_endless_pattern_is_refused(cli, folder, monkeypatch, pattern, cause):
    monkeypatch.setattr("slowtui.store.base.patterns._SECONDS", 0.05)
    sql = f"SELECT '{'x' * 60}' || label REGEXP '{pattern}' FROM tasks"
    assert cause in cli("sql", folder(fair()), sql, code=2).err


@pytest.mark.parametrize(
    "join", ["a JOIN steps b USING (description)", "a NATURAL JOIN (SELECT 'Own' AS description)"]
)
def test_a_column_that_only_a_join_names_is_read(folder, join):
    run = Run().propose(1, 0, "A", "B")
    run.proposals[0]["proposal_content"]["steps"][0]["description"] = "Own"
    [row] = query(folder(run), f"SELECT count(*) AS n FROM steps {join} WHERE a.step = 1")
    assert row == {"n": 1}


def test_more_sources_than_sqlite_can_attach_come_newest_first_and_each_task_once(folder):
    runs = [Run(f"Day {day}", day=day).propose(1, 0, f"Step {day}") for day in range(24)]
    runs[3].proposals[0]["proposal_content"]["steps"][0]["title"] += " API_KEY=Zq7Kx2Lm9Pw4Rt8Vb3Nc"
    roots = [write_folder(Path(f"runs{n}"), runs[n], runs[n + 12]) for n in range(12)]
    roots.append(folder(runs[0]))
    for _ in ("first", "cached"):
        with pytest.warns(UserWarning, match="1 duplicate"):
            rows = query(roots, "SELECT task_id, title FROM steps")
        found = [(row["task_id"], int(row["title"].split()[1])) for row in rows]
        assert found == [(runs[day].id, day) for day in reversed(range(24))]


def test_rows_come_newest_first_in_whatever_order_they_were_cached(folder):
    for day in (1, 2, 0):
        root = folder(Run(day=day).propose(1, 0, f"Day {day}"))
        rows = query(root, "SELECT title FROM steps")
    assert [row["title"] for row in rows] == ["Day 2", "Day 1", "Day 0"]
