"""The server leaves out what is not needed, and that changes no figure."""

import json

import pytest

from bench.link import slow_link
from slowtui.store.backends.source import Source
from slowtui.store.catalog.catalog import read_rows
from slowtui.store.catalog.task_rows import TASK_TABLES
from slowtui.store.model.depth import Depth
from slowtui.store.pricing.prices import load_prices
from tests.builders import Run, fair
from tests.catalog_tables import EVERY_TABLE

SUMS = [["stats"], ["stats", "--by", "model"], ["usage"], ["usage", "--by", "model"]]


def wordy(text):
    """A run with the text in every place where a person or a model writes."""
    run = fair()
    run.prompt |= {"about": text, "initial_prompt": text, "input_elements": [text]}
    run.task |= {"final_output": text, "base_files": [text], "log": text}
    run.plan["steps"][0]["title"] = text
    for reply in (*run.proposals, *run.votes, *run.analyses):
        reply |= {"raw_llm_prompt_text": text, "raw_llm_response_text": text, "remark": text}
    run.proposals[0]["proposal_content"]["notes"] = text
    run.votes[0]["justification"] = text
    run.votes[1]["justification"] = run.task["evaluation_summary"] = f"\0{text}"
    run.analyses[0]["content"] = {"brief": text}
    run.analyses[0]["llm_calls"][0] |= {"raw_llm_prompt_text": f'"\\{text}\0\ud800 {text}'}
    return run


@pytest.mark.parametrize("words", SUMS, ids=" ".join)
def test_no_text_is_sent_for_a_sum(cli, filled, folder, statements, words):
    path = filled(run := wordy("PROSE"))
    statements.clear()
    answer = cli(words[0], path, *words[1:], "--json").json
    assert not any("PROSE" in seen for seen in statements)
    assert answer == cli(words[0], folder(run), *words[1:], "--json").json


def test_the_bytes_of_a_sum_do_not_grow_with_the_text(cli, filled, database):
    filled(run := wordy("PROSE " * 20_000))
    with slow_link(database.server.socket, round_trip=0) as link:
        path = database.settings(host=link.host, port=link.port)
        cli("stats", path)
        for_the_sum = link.total_bytes
        cli("show", path, run.id)
    assert 5_000 < for_the_sum < 30_000
    assert link.total_bytes > 3_000_000


def test_another_schema_sends_no_text_for_a_sum_and_no_exchange_for_a_search(
    cli, other, empty_database, statements
):
    empty_database.run("ALTER TABLE evolution_analyses ALTER llm_calls TYPE text")
    calls = [other[1].analyses[0]["llm_calls"][0] | {"raw_llm_prompt_text": "You are the analyst"}]
    empty_database.run("UPDATE evolution_analyses SET llm_calls = %s", [json.dumps(calls)])
    assert cli("usage", other[0], "--by", "task", "--json").json[0]["total_tokens"] == 11_000
    for text in ("Hire a band", "Without posters", "agreed", "Fine.", "Plan it"):
        assert not any(text in seen for seen in statements)
    assert cli("search", other[0], "posters", "--json").json
    assert not any("You are" in seen or "kept" in seen for seen in statements)
    assert cli("search", other[0], "the analyst", "--raw", "--json").json


def test_a_prompt_without_a_name_still_has_its_title(cli, filled):
    run = fair()
    run.prompt["name"] = " "
    [group] = cli("stats", filled(run), "--by", "prompt", "--json").json
    assert "Plan it: Village fair." in group.values()


SPOILS = [
    "UPDATE plan_proposals SET proposal_content = '[1]' WHERE round_number = 2",
    "UPDATE plan_proposals SET proposal_content = 'null' WHERE round_number = 2",
    "UPDATE plan_proposals SET proposal_content = NULL WHERE round_number = 2",
    """UPDATE plan_proposals SET proposal_content = '{"a": 1, "a": 2}' WHERE round_number = 0""",
    "UPDATE plan_proposals SET proposal_content = '7'",
    """UPDATE votes_log SET llm_call_info = '{"input_tokens": 1, "input_tokens": 2}'""",
    "UPDATE evolution_analyses SET content = (repeat('[', 200) || repeat(']', 200))::json",
    "UPDATE plans SET steps = '7'",
    "DELETE FROM votes_log",
    "ALTER TABLE plan_proposals ALTER proposal_content TYPE jsonb",
    "ALTER TABLE plan_proposals ALTER proposal_content TYPE text"
    " USING left(proposal_content::text, 30 * round_number)",
]


@pytest.mark.parametrize("spoil", SPOILS)
def test_each_table_has_the_same_rows_at_its_depth_as_from_a_whole_task(
    filled, database, monkeypatch, spoil
):
    reader = Source.at(filled(wordy("Prose"), fair("Plain"), Run("Empty"))).reader()
    database.run(spoil)

    def rows():
        found = {
            table.name: read_rows([table], load_prices(None), reader, reader.keys())
            for table in EVERY_TABLE
        }
        for task in found["tasks"]:  # damage is reported only in what was read
            row = dict(zip(TASK_TABLES["tasks"].sql_types, task.rows["tasks"][0], strict=True))
            task.rows["tasks"] = row | {"damaged": 0}
        return found

    shallow, read_each = rows(), reader.read_each
    monkeypatch.setattr(reader, "read_each", lambda keys, _: read_each(keys, Depth.WHOLE))
    assert shallow == rows()
