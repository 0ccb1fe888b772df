"""The cache may only save time."""

import shutil
import sqlite3

import pytest

from tests.builders import fair, snapshot


@pytest.fixture
def cached(cli, folder, tmp_path):
    root = folder(fair())
    expected = cli("ls", root, "--json").json
    [path] = (tmp_path / "home").rglob("*.sqlite")
    return root, path, expected


def test_it_is_private_and_spares_the_second_reading(cli, cached, monkeypatch):
    root, path, expected = cached
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    monkeypatch.setattr("slowtui.store.catalog.catalog.read_facts", pytest.fail)
    assert cli("ls", root, "--json").json == expected


def test_what_other_code_worked_out_is_not_trusted(cli, cached, monkeypatch):
    root, _, _ = cached
    monkeypatch.setattr("slowtui.store.catalog.cache.code_revision", lambda: 0)
    monkeypatch.setattr("slowtui.store.catalog.catalog.price_calls", lambda *_: [])
    assert cli("ls", root, "--json").json[0]["calls"] == 0


def test_garbage_changes_no_result(cli, cached):
    root, path, expected = cached
    path.write_bytes(b"not a database" * 999)
    assert cli("ls", root, "--json").json == expected


@pytest.mark.parametrize(
    "spoiling",
    [
        "UPDATE by_task SET tokens = 7",
        "UPDATE tasks SET label = 'other'",
        "DELETE FROM by_task",
        "UPDATE filled SET first_row = 'x'",
        "DROP TABLE checks",
        "ALTER TABLE tasks DROP COLUMN label",
    ],
)
def test_a_spoiled_table_changes_no_result(cli, cached, spoiling):
    root, path, expected = cached
    with sqlite3.connect(path) as database:
        database.execute(spoiling)
    assert cli("ls", root, "--json").json == expected


def test_other_prices_need_no_reading(cli, cached, monkeypatch, tmp_path):
    root, _, _ = cached
    monkeypatch.setattr("slowtui.store.catalog.catalog.read_facts", pytest.fail)
    (tmp_path / "p.toml").write_text('["openai/o3"]\ninput = 0\noutput = 0')
    [row] = cli("ls", root, "--json", "--prices", tmp_path / "p.toml").json
    assert row["cost_usd"] == pytest.approx(5 * 0.0045)


def test_a_cache_that_cannot_be_written_changes_no_result(cli, cached):
    root, path, expected = cached
    shutil.rmtree(path.parent)
    path.parent.write_text("in the way")
    assert cli("ls", root, "--json").json == expected


def test_a_changed_prompt_is_seen(cli, cached):
    root, _, _ = cached
    [prompt] = (root / "prompts").iterdir()
    prompt.write_text(prompt.read_text().replace('"Village fair"', '"Village fete"'))
    assert cli("ls", root, "--json").json[0]["prompt_name"] == "Village fete"


def test_it_is_never_inside_the_source(cli, folder, monkeypatch):
    root = folder(fair())
    monkeypatch.setenv("XDG_CACHE_HOME", str(root / "cache"))
    before = snapshot(root)
    cli("ls", root)
    assert snapshot(root) == before
