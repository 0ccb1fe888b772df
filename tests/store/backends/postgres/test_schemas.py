"""Our schema, and one that another writer might have made."""

import subprocess
from importlib import resources

import pytest

from slowtui.store.backends.source import Source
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


@pytest.mark.parametrize("odd", ['a"b', "a\\b", "a, b", "{a}", "NULL", "it's"])
def test_a_text_id_may_hold_what_an_array_is_spelt_with(cli, other, empty_database, odd):
    empty_database.run("UPDATE tasks SET task_id = %s", [odd])
    assert [row["task_id"] for row in cli("ls", other[0], "--json").json] == [odd]


def test_the_released_schema_reads_as_the_present_one_does(cli, folder, empty_database):
    """They differ only in how the server compresses long values."""
    schema = (resources.files("slowtui.db") / "db.sql").read_text()
    empty_database.run(schema[: schema.index("-- LZ4")] + "COMMIT;")
    cli("copy", folder(run := fair()), path := empty_database.settings())
    assert cli("show", path, run.id, "--json").json == cli("show", "runs", run.id, "--json").json


DOCUMENTS = {
    "prompts": ["input_elements"],
    "configurations": ["configuration"],
    "plan_proposals": ["proposal_content", "llm_call_info", "slowtui_exact"],
    "votes_log": ["llm_call_info"],
    "plans": ["steps", "selection_metadata"],
    "evolution_analyses": ["content", "llm_calls"],
}


def store_json_as_text(database):
    for table, columns in DOCUMENTS.items():
        for column in columns:
            database.run(f"ALTER TABLE {table} ALTER {column} TYPE text")
    database.run(
        "ALTER TABLE plan_proposals ALTER source_proposal_ids TYPE varchar"
        " USING to_json(source_proposal_ids)"
    )


def test_json_in_text_columns_reads_as_in_json_columns(cli, filled, database):
    path = filled(run := fair())
    questions = [("ls", path), ("stats", path), ("usage", path), ("show", path, run.id)]
    before = [cli(*words, "--json").json for words in questions]
    store_json_as_text(database)
    assert [cli(*words, "--json").json for words in questions] == before
    assert (before[0][0]["label"], before[0][0]["winner"]) == ("pair", "planner_2")


def test_settings_are_found_in_a_text_column_of_any_name(cli, other, empty_database):
    empty_database.run("ALTER TABLE configurations ALTER effective_config TYPE text")
    assert cli("ls", other[0], "--json").json[0]["label"] == "pair"


def test_text_that_only_looks_like_json_stays_text(cli, filled, database):
    path = filled(run := fair())
    store_json_as_text(database)
    database.run("UPDATE evolution_analyses SET content = '[Draft] {x} went well'")
    database.run("""UPDATE votes_log SET justification = '{"best": 2}'""")
    shown = cli("show", path, run.id, "--json").json
    assert shown["analyses"][0]["content"] == "[Draft] {x} went well"
    assert shown["votes"][0]["justification"] == '{"best": 2}'
    assert shown["problems"] == []


@pytest.mark.parametrize("broken", ['{"label": "pa', "{'label': 'pair'}"])
def test_a_broken_object_in_a_text_column_is_named(cli, filled, database, broken):
    path = filled(run := fair())
    store_json_as_text(database)
    database.run("UPDATE configurations SET configuration = %s", [broken])
    key = run.task["configuration_key"]
    assert f"configurations: configuration of {key}: " in cli("check", path, code=1).out
    assert cli("ls", path, "--json").json[0]["winner"] == "planner_2"


def test_columns_may_have_collations_of_their_own(cli, filled, database):
    path = filled(fair("İstanbul FAIR"))
    database.run(
        "CREATE COLLATION loose (provider = icu, locale = 'tr-u-ks-level2', deterministic = false);"
        "ALTER TABLE prompts ALTER name TYPE text COLLATE loose,"
        ' ALTER initial_prompt TYPE text COLLATE "POSIX";'
        "ALTER TABLE plan_proposals ALTER proposal_content TYPE text COLLATE loose"
    )
    [group] = cli("stats", path, "--by", "prompt", "--json").json
    assert "İstanbul FAIR" in group.values()
    assert len(cli("search", path, "istanbul fair", "--json").json) == 2


def test_a_repeated_row_is_one_damaged_task(cli, other, empty_database):
    empty_database.run("INSERT INTO tasks SELECT * FROM tasks")
    empty_database.run("UPDATE tasks SET task_id = lower(task_id) WHERE ctid = '(0,1)'")
    [row] = cli("ls", other[0], "--json").json
    assert (row["damage"], row["total_tokens"]) == (1, 11_000)
    assert "Checked 1 task: 1 case of damage" in cli("check", other[0], code=1).err
    assert len(cli("search", other[0], "Without posters", "--json").json) == 1


def test_a_task_without_an_id_is_a_note(cli, other, empty_database):
    empty_database.run("INSERT INTO tasks (status) VALUES ('running')")
    assert "tasks: rows without a task_id: 1" in cli("check", other[0]).out


def through_views(database):
    for table in ("tasks", "votes_log"):
        database.run(f"ALTER TABLE {table} RENAME TO real_{table}")
        database.run(f"CREATE VIEW {table} AS SELECT * FROM real_{table}")


async def test_a_status_is_live_through_a_view(browse, filled, database):
    path = filled(Run())
    through_views(database)
    async with browse(path) as screen:
        database.run("UPDATE real_tasks SET status = 'paused'")
        await screen.until("paused")


async def test_all_that_a_view_shows_is_fresh_after_a_reload(browse, filled, database):
    path = filled(fair())
    through_views(database)
    async with browse(path, size=(200, 40)) as screen:
        assert "11.0k" in screen.cursor
        database.run(
            "UPDATE real_votes_log SET llm_call_info ="
            " replace(replace(llm_call_info::text, '1000', '2000'), '1100', '2100')::json"
        )
        await screen.press("R")
        await screen.until(lambda: "14.0k" in screen.cursor)


def test_a_reload_outdates_only_what_a_view_may_have_changed(filled, database):
    one, other = fair(), fair("Other")
    reader, keys = Source.at(filled(one, other)).reader(), [one.id, other.id]
    before = reader.poll(keys).by_key
    assert not reader.expire([one.id])
    through_views(database)
    before, earlier = reader.poll(keys).by_key, before
    assert before != earlier
    assert reader.expire([one.id])
    after = reader.poll(keys).by_key
    assert [before[key] == after[key] for key in keys] == [False, True]
    assert {run.key: run.stamp for run in reader.reopener()().read(keys)} == after
