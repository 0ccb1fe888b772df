"""A byte that is not text costs one value, and no other task."""

import pytest

from tests.builders import fair


@pytest.mark.parametrize(("encoding", "byte"), [("SQL_ASCII", 0xE9), ("WIN1252", 0x81)])
def test_a_bad_byte_is_named_and_the_rest_is_read(cli, encoded, tmp_path, encoding, byte):
    spoiled, sound = fair("Spoiled"), fair("Café")
    database = encoded(encoding, spoiled, sound)
    vote_id = spoiled.votes[0]["vote_id"]
    database.run(
        rf"UPDATE votes_log SET justification = E'caf\x{byte:x}' WHERE vote_id='{vote_id}'"
    )
    path = database.settings()

    rows = {row["prompt_name"]: row for row in cli("ls", path, "--json").json}
    assert {name: row["damage"] for name, row in rows.items()} == {"Spoiled": 1, "Café": 0}
    assert (rows["Spoiled"]["vote_count"], rows["Spoiled"]["total_tokens"]) == (3, 11_000)
    [problem] = cli("check", path, "--json", code=1).json
    assert f"justification of {vote_id}: holds the byte 0x{byte:X}" in problem["message"]
    assert len(cli("search", path, "Music makes", "--json").json) == 2

    cli("copy", path, "out", code=1)
    assert [file.parent.name for file in tmp_path.glob("out/*/task.json")] == [sound.id]


def test_a_bad_byte_in_an_exchange_costs_only_that_side_of_it(cli, encoded):
    database = encoded("SQL_ASCII", run := fair())
    database.run(r"UPDATE votes_log SET raw_llm_prompt_text = E'caf\xe9'")
    shown = cli("show", database.settings(), run.id, "--json").json
    assert "raw_llm_prompt_text of" in shown["problems"][0]["message"]
    del run.votes[0]["raw_llm_prompt_text"]
    assert shown["votes"][0] == run.votes[0]


def test_a_task_whose_id_has_a_bad_byte_is_listed_as_damaged(cli, encoded):
    database = encoded("SQL_ASCII", fair())
    database.run("ALTER TABLE tasks RENAME TO sound")
    database.run("CREATE TABLE tasks AS SELECT * FROM sound")
    database.run("ALTER TABLE tasks ALTER task_id TYPE text")
    database.run(r"INSERT INTO tasks (task_id) VALUES (E'caf\xe9')")
    rows = cli("ls", database.settings(), "--json").json
    assert [row["damage"] for row in rows] == [0, 1]
    assert "task_id holds a bad byte" in cli("check", database.settings(), code=1).out
