"""What the database does not keep exactly is not kept at all."""

import pytest

from slowtui.store.backends.postgres import new_rows
from slowtui.store.base import jsontext
from tests.builders import Run, fair

CHANGES = {
    "justification": "NEW.justification := NEW.justification || ' '",
    "raw_llm_prompt_text": "NEW.raw_llm_prompt_text := NULL",
    "llm_call_info": "NEW.llm_call_info := replace(NEW.llm_call_info::text, '1100', '1101')",
    "voted_proposal_id": "NEW.voted_proposal_id := NEW.vote_id",
    "timestamp": "NEW.created_at := NEW.created_at + interval '1 microsecond'",
}


def on_each_vote(database, change):
    database.run(
        "CREATE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN {change}; RETURN NEW; END $$;"
        "CREATE TRIGGER edit BEFORE INSERT ON votes_log FOR EACH ROW EXECUTE FUNCTION edit()"
    )


def stored(cli, path, run):
    shown = cli("show", path, run.id, "--json").json
    return {part: shown[part] for part in run.parts()}


@pytest.mark.parametrize("field", CHANGES)
def test_a_value_that_the_server_changes_refuses_its_task_alone(cli, folder, database, field):
    on_each_vote(database, CHANGES[field])
    said = cli("copy", folder(run := fair(), Run("No votes")), database.settings(), code=1).err
    assert f"Refused {run.id}: table votes_log cannot hold {field} exactly" in said
    assert database.run("SELECT count(*) FROM tasks") == [(1,)]


def test_a_null_that_the_server_fills_in_is_a_change(cli, folder, database):
    on_each_vote(database, "NEW.justification := coalesce(NEW.justification, 'None given.')")
    run = fair()
    run.votes[0]["justification"] = None
    assert "cannot hold justification" in cli("copy", folder(run), database.settings(), code=1).err


def test_another_spelling_of_the_same_value_is_exact(cli, folder, database):
    database.run("ALTER TABLE votes_log ALTER llm_call_info TYPE jsonb")
    run = fair()
    run.votes[0]["timestamp"] = "2026-01-15T09:01:00.500000+00:00"
    cli("copy", folder(run), path := database.settings())
    assert stored(cli, path, run) == run.parts()


def test_padding_is_a_change(cli, folder, database):
    database.run("ALTER TABLE votes_log ALTER voting_agent_id TYPE char(30)")
    said = cli("copy", folder(fair()), database.settings(), code=1).err
    assert "cannot hold voting_agent_id exactly in a column of character" in said


def test_a_text_that_would_be_read_as_an_object_is_refused(cli, folder, database):
    database.run("ALTER TABLE evolution_analyses ALTER content TYPE text")
    run = fair()
    run.analyses[0]["content"] = '{"brief": "Only a text."}'
    assert "cannot hold content" in cli("copy", folder(run), database.settings(), code=1).err


def test_a_column_that_no_record_has_takes_its_default(cli, folder, database):
    database.run("ALTER TABLE votes_log ADD weight integer DEFAULT 1")
    run = fair()
    run.votes[0]["weight"] = 5
    cli("copy", folder(run), database.settings())
    assert database.run("SELECT weight FROM votes_log ORDER BY slowtui_order") == [(5,), (1,), (1,)]


@pytest.mark.parametrize("conforming", ["on", "off"])
def test_quotes_and_backslashes_stay_text(cli, folder, database, conforming):
    database.run(f"ALTER DATABASE {database.name} SET standard_conforming_strings = {conforming}")
    run, text = fair(), "it's \\' '' $$ %s %(a)s \\\\ \\n \x1f ’ NaN \\"
    run.votes[0] |= {"justification": text, "raw_llm_prompt_text": text, "remark": [text]}
    cli("copy", folder(run), path := database.settings())
    assert stored(cli, path, run) == run.parts()


def test_a_record_too_large_for_a_file_is_refused(cli, folder, database, monkeypatch):
    for module in (new_rows, jsontext):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 10_000)
    run = fair()
    run.votes[0]["raw_llm_prompt_text"] = "\x01" * 2_000
    assert "larger than the limit" in cli("copy", folder(run), database.settings(), code=1).err


def test_a_task_from_another_schema_is_unchanged_when_it_goes_back(cli, other):
    cli("copy", other[0], "folder")
    assert "1 unchanged" in cli("copy", "folder", other[0]).err
