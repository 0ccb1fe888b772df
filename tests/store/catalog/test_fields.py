"""Every field, by each of its names, works wherever a user can name one."""

import csv
import io
import json
from datetime import UTC, datetime
from operator import itemgetter

import pytest

from slowtui.store import query
from slowtui.store.backends.source import Source
from slowtui.store.catalog.fields import FIELDS, find_field
from slowtui.store.catalog.filters import parse_filter
from slowtui.store.catalog.task_rows import TASK_TABLES, summary_from
from slowtui.store.privacy.blind import blind_summary
from slowtui.store.sources.collection import read_tasks
from slowtui.store.sources.store import Store
from tests.builders import Run, fair
from tests.other_councils import boxed, debate, save

NAMES = [name for field in FIELDS.values() for name in field.names]
NUMBERS = [name for name in NAMES if find_field(name).units]
TYPES = {"integer": int, "real": (int, float), "boolean": bool, "list": list}
JSON_KEYS = """
    task_id status state created_at prompt_name label models proposer_count voter_count round_count
    winner analysis_count calls total_tokens unreported_calls cost_usd unpriced_calls
    duration_seconds summed_seconds damage notes format source prompt_key configuration_key
    proposal_count vote_count winner_model tie answer correct unanswered truth
"""
every_name = pytest.mark.parametrize("name", NAMES)


def failed():
    run = Run("Harvest supper", "solo", status="failed", day=40)
    run.propose(1, 0, "Lay the tables")
    return run


@pytest.fixture
def runs(folder, cli):
    """Between them, these tasks give every field a value, and leave most unknown somewhere."""
    root = folder(fair(), fair(label="again", day=1), failed())
    sums = debate() | debate([boxed(4), boxed(5)], asked="What is 2 + 2?", truth="#### 4")
    save(root / "sums.json", sums)
    cli("review", root, fair().id, "--rating", 4, "--tag", "clear", "--note", "Well argued")
    return root


def summaries(root):
    found = read_tasks(Store([Source.at(root)]), fields=list(FIELDS.values()))
    return [task.summary for task in found]


def listed(cli, root, name, *options):
    """Each task's value of a field, by id, in the order of `ls --json`."""
    rows = cli("ls", root, "--column", name, "--json", *options).json
    return {row["task_id"]: row[find_field(name).name] for row in rows}


def matching(text, tasks):
    return {task.task_id for task in parse_filter(text, datetime.now(UTC)).apply(tasks)}


def test_no_name_has_two_meanings():
    assert len(set(NAMES)) == len(NAMES)
    assert not {"since", "until", "has"}.intersection(NAMES)


def test_each_field_says_in_one_way_where_its_value_comes_from():
    for field in FIELDS.values():
        assert sum(map(bool, (field.of_run, field.attribute, field.of_task))) == 1, field.name
        assert field.table in TASK_TABLES or not (field.table or field.of_run), field.name


def test_json_csv_and_sql_begin_with_the_same_keys_in_the_same_order(cli, runs):
    keys = list(cli("ls", runs, "--json").json[0])
    assert keys[: len(JSON_KEYS.split())] == JSON_KEYS.split()
    assert cli("ls", runs, "--csv").out.splitlines()[0].split(",") == keys
    assert list(query(runs, "select * from tasks")[0])[: len(keys)] == keys


def test_the_values_of_a_known_task(cli, runs):
    columns = [word for name in FIELDS for word in ("--column", name)]
    plan, sums = (
        cli("ls", runs, *columns, "--json", "--filter", text).json[0]
        for text in ("label=pair", "truth=4")
    )
    assert itemgetter("tokens", "total_tokens", "margin", "steps")(plan) == (11_000, 11_000, 1, 3)
    assert itemgetter("council", "rating", "truth")(plan) == ("2×3 3v", 4, None)
    assert itemgetter("answer", "truth", "correct", "cost")(sums) == ("5", "4", False, None)


@every_name
def test_it_is_a_key_of_json_and_a_column_of_csv(cli, runs, name):
    field, fresh = find_field(name), listed(cli, runs, name)
    known = [value for value in fresh.values() if value is not None]
    assert known
    assert all(isinstance(value, TYPES.get(field.type, str)) for value in known)
    assert json.dumps(listed(cli, runs, name)) == json.dumps(fresh)  # from the cache
    rows = csv.DictReader(io.StringIO(cli("ls", runs, "--column", name, "--csv").out))
    assert {row["task_id"] for row in rows if not row[field.name]} == {
        task_id for task_id, value in fresh.items() if value in (None, [])
    }


@every_name
def test_it_is_a_column_of_the_table(cli, runs, name):
    field, lines = find_field(name), cli("ls", runs, "--column", name).out.splitlines()
    assert (field.title or field.name) in lines[0].split()
    for task, line in zip(summaries(runs), lines[1:], strict=True):
        marks = {True: "✓", False: "✗", None: "–"}
        words = marks[task.correct] if field.name == "correct" else field.shown(task)
        assert words[:8] in line or (field.name, words) == ("analyses", "0")


@every_name
def test_it_is_a_column_of_sql(cli, runs, name):
    field = find_field(name)
    in_sql = {"list": json.loads, "time": datetime.fromisoformat}.get(field.type, lambda v: v)
    in_json = datetime.fromisoformat if field.type == "time" else lambda value: value
    rows = query(runs, f"select task_id as task, [{name}] as value from tasks")
    assert {row["task"]: row["value"] and in_sql(row["value"]) for row in rows} == {
        task_id: value and in_json(value)
        for task_id, value in listed(cli, runs, field.name).items()
    }


@every_name
def test_it_sorts_with_unknown_values_last(cli, runs, name):
    values = {task.task_id: find_field(name).value(task) for task in summaries(runs)}
    known = [value for value in values.values() if value is not None]
    unknown = [None] * (len(values) - len(known))
    for options in ([], ["--reverse"]):
        order = [values[task_id] for task_id in listed(cli, runs, name, "--sort", name, *options)]
        assert order == sorted(known, reverse=bool(options)) + unknown


@pytest.mark.parametrize("name", [name for name in NAMES if name.isidentifier()])
def test_what_it_shows_finds_the_tasks_that_show_it(runs, name):
    tasks, field = summaries(runs), find_field(name)
    for words in {field.shown(task) for task in tasks}:
        showing = {task.task_id for task in tasks if field.shown(task) == words}
        if field.type == "list":  # one model finds every council that it sits in
            showing |= {task.task_id for task in tasks if words in field.exported(task)}
        assert matching(f'{name}="{words or "–"}"', tasks) == showing


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_can_be_compared_in_a_filter(cli, runs, name):
    known = {task: value for task, value in listed(cli, runs, name).items() if value is not None}
    highest = float(max(known.values()))
    found = listed(cli, runs, name, "--filter", f"{name}>={highest!r}")
    assert set(found) == {task for task, value in known.items() if value == highest}


@every_name
def test_it_groups(cli, runs, name):
    tasks, field = summaries(runs), find_field(name)
    groups = cli("stats", runs, "--by", name, "--json").json
    for group in groups:
        term = f'{field.name}="{group["group"]}"'
        assert len(matching(term, tasks)) >= group["tasks"] > 0, term
    assert sum(group["tasks"] for group in groups) >= len(tasks)


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_is_a_metric(cli, runs, name):
    tasks = [task for task in summaries(runs) if task.state == "complete"]
    groups = cli("compare", runs, "--metric", name, "--by", "format", "--json").json
    for group in groups:
        values = [find_field(name).value(t) for t in tasks if t.format.name == group["group"]]
        known = [value for value in values if value is not None]
        assert group["mean"] == (pytest.approx(sum(known) / len(known)) if known else None)
    assert len(groups) == 2


def test_a_backend_sends_enough_of_a_run_for_every_field(source):
    """A server leaves out what a field's table does not ask for."""
    run = fair()
    [task] = summaries(source(run))
    rows = {name: table.row(run.read()) for name, table in TASK_TABLES.items()}
    whole = summary_from(task.key, task.stamp, rows, task.filled)
    assert task.values == whole.values
    assert task.values.keys() == {name for name, field in FIELDS.items() if field.of_run}


def test_blind_mode_keeps_the_fields_that_are_declared_blind_and_no_others(runs):
    tasks = summaries(runs)
    blinded = list(map(blind_summary, tasks))
    for field in FIELDS.values():
        values = list(map(field.exported, blinded))
        if field.blind:
            assert values == list(map(field.exported, tasks)), field.name
        elif field.name not in ("id", "notes"):  # a task needs an id, and a failure is a note
            assert not any(values), field.name


def test_correct_is_no_part_of_incorrect(runs):
    incorrect = [task for task in summaries(runs) if task.correct is False]
    assert not matching("correct:correct", incorrect)
    for word in ("incorrect", "wrong", "no", "false", "0", "✗"):
        assert len(matching(f"correct:{word}", incorrect)) == 1


def test_a_short_name_does_not_take_the_place_of_another_tables_column_or_of_an_alias(runs):
    joined = "select distinct model from calls join tasks using (task_id) where stage = 'vote'"
    assert "o3" in [row["model"] for row in query(runs, joined)]
    summed = "select sum(total_tokens) as tokens from tasks group by state having tokens > 20000"
    assert query(runs, summed) == [{"tokens": 22_000}]
