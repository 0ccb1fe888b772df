"""Our schema, and one that another writer might have made."""

import json
import subprocess
from importlib import resources
from pathlib import Path

import pytest

from tests.builders import Run, fair, id_of
from tests.server import find_programs


def test_psql_loads_the_schema_into_a_new_database(cli, empty_database):
    schema = resources.files("slowtui.db") / "db.sql"
    psql = [find_programs() / "psql", "-h", empty_database.server.home, "-U", "admin"]
    subprocess.run(
        [*psql, "-vON_ERROR_STOP=1", "-d", empty_database.name, "-f", schema], check=True
    )
    assert empty_database.run("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [
        (8,)
    ]
    assert cli("ls", empty_database.settings(), "--json").json == []


def test_init_db_refuses_a_database_with_any_of_the_tables(cli, empty_database):
    empty_database.run("CREATE TABLE plans (mine text)")
    assert "already has plans" in cli("init-db", empty_database.settings(), code=1).err
    assert empty_database.run("SELECT to_regclass('tasks')") == [(None,)]
    empty_database.run("DROP TABLE plans")
    cli("init-db", empty_database.settings())


def test_a_column_updated_by_another_writer_wins_over_the_kept_spelling(cli, filled, database):
    run = Run()
    run.task |= {"final_output": None, "updated_at": "2026-01-15 09:00"}
    path = filled(run)
    database.run("UPDATE tasks SET final_output = 'Done.', updated_at = '2026-02-01 00:00+00'")
    task = cli("show", path, run.id, "--json").json["task"]
    assert (task["final_output"], task["updated_at"]) == ("Done.", "2026-02-01T00:00:00+00:00")


@pytest.fixture
def other(empty_database):
    empty_database.run(Path(__file__).with_name("other_schema.sql").read_text())
    run = fair()
    winner = run.plan["selection_metadata"]["winning_proposal_id"]
    proposal = {"created_at": "2026-01-15 09:00:10", "reviewers": [id_of("reviewer")]}
    tables = {
        "prompts": [run.prompt],
        "configurations": [
            run.configuration | {"effective_config": run.configuration["configuration"]}
        ],
        "tasks": [run.task | {"id": 1, "task_id": run.id.upper(), "Result %s": "Fine.", "r": "x"}],
        "plan_proposals": [p | proposal for p in run.proposals],
        "votes": run.votes,
        "plans": [
            run.plan | {"plan_content": run.plan["steps"], "selection_metadata": {"id": winner}}
        ],
        "evolution_analyses": [a | {"raw_exchanges": ["kept"]} for a in run.analyses],
    }
    for table, rows in tables.items():
        insert = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"
        empty_database.run(insert, [json.dumps(rows)])
    return empty_database.settings(), run


def test_another_writers_schema_opens_whole(cli, other):
    path, run = other
    [row] = cli("ls", path, "--json").json
    assert (row["task_id"], row["label"], row["winner"]) == (run.id, "pair", "planner_2")
    assert (row["models"], row["total_tokens"]) == (["claude-sonnet-4-5", "o3"], 11_000)
    shown = cli("show", path, run.id[:8], "--json").json
    assert shown["problems"] == []
    assert shown["task"]["Result %s"] == "Fine."
    assert shown["proposals"][0]["timestamp"] == "2026-01-15T09:00:10"
    assert shown["proposals"][0]["reviewers"] == [id_of("reviewer")]
    assert shown["analyses"][0]["raw_exchanges"] == ["kept"]
    cli("copy", path, "folder")
    assert cli("show", "folder", run.id, "--json").json == shown


async def test_another_writers_schema_shows_on_every_tab(browse, other):
    said = ["Result %s", "3 steps", "Agent 2 won 2–1", "Hire a band", "agreed early", "11,000"]
    async with browse(other[0], keys="enter", size=(160, 60)) as screen:
        for tab, text in zip("123456", said, strict=True):
            await screen.press(tab)
            assert text in screen.text


def test_a_schema_that_would_lose_a_field_refuses_the_task(cli, folder, other, empty_database):
    assert (
        "no column to hold configuration"
        in cli("copy", folder(fair("New", "new")), other[0], code=1).err
    )
    assert empty_database.run("SELECT count(*) FROM prompts") == [(1,)]


def test_rows_without_a_task_are_a_note(cli, other, empty_database):
    empty_database.run("DELETE FROM tasks")
    assert "plan_proposals: rows that belong to no task: 6" in cli("check", other[0]).out


@pytest.mark.parametrize("body", ["RETURN NULL", "RAISE 'no'"])
def test_a_trigger_that_rejects_a_row_refuses_the_task(cli, folder, database, body):
    database.run(
        f"CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; END $$;"
        "CREATE TRIGGER veto BEFORE INSERT ON votes_log FOR EACH ROW EXECUTE FUNCTION veto()"
    )
    result = cli("copy", folder(run := fair(), Run("No votes")), database.settings(), code=1)
    assert f"Refused {run.id}" in result.err
    assert database.run("SELECT count(*) FROM tasks") == [(1,)]


def test_text_ids_join_whatever_their_letter_case(cli, other, empty_database):
    empty_database.run("ALTER TABLE plan_proposals ALTER task_id TYPE text")
    assert len(cli("show", other[0], other[1].id, "--json").json["proposals"]) == 6
