import json
from pathlib import Path

import pytest

from slowtui.store.backends.postgres import connection
from slowtui.store.backends.source import Source
from slowtui.store.transfer.copy import write_all
from tests.builders import fair, id_of


@pytest.fixture
def statements(monkeypatch):
    """Every statement as it is sent, and every row that comes back."""
    seen, run = [], connection.Session.run

    def spy(session, query, parameters=(), **options):
        rows = run(session, query, parameters, **options)
        seen.append(repr((query, rows)))
        return rows

    monkeypatch.setattr(connection.Session, "run", spy)
    return seen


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


@pytest.fixture
def encoded(server, tmp_path):
    """Makes a database in some encoding, and stores runs in it."""

    def make(encoding, *runs):
        database = server.new_database(tmp_path, encoding)
        source = Source.at(database.settings())
        source.create_schema()
        assert not write_all((run.read() for run in runs), source.writer()).refused
        return database

    return make
