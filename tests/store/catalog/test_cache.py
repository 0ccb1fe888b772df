"""The cache may only save time, and keeps no credential, nor what a source no longer holds."""

import errno
import os
import runpy
import shutil
import sqlite3
import time
from pathlib import Path
from unittest.mock import Mock

import pytest

from slowtui import store
from slowtui.store.backends.source import Source
from slowtui.store.catalog.tables import TABLES
from slowtui.store.sources.collection import read_tasks
from slowtui.store.sources.store import Store
from tests.builders import fair, snapshot

KEY = "Zq7Kx2Lm9Pw4Rt8Vb3Nc6Hd1"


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
    monkeypatch.setattr("slowtui.store.catalog.cache_files.code_revision", lambda: 0)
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


def every_table(root):
    tasks = read_tasks(Store([Source.at(root)]), tables=TABLES)
    return [task.rows for task in tasks]


def is_on_disk(text):
    files = (path for path in Path("home").rglob("*") if path.is_file())
    return any(text.lower().encode() in path.read_bytes().lower() for path in files)


def in_a_step(run, text):
    run.proposals[0]["proposal_content"]["steps"][0]["description"] = text


def in_settings(run, **settings):
    run.configuration["configuration"] |= settings


@pytest.mark.parametrize(
    "plant",
    [
        lambda run: in_settings(run, api_key=KEY),
        lambda run: in_settings(run, headers={"Authorization": f"Bearer {KEY}"}),
        lambda run: in_settings(run, args=["--token", KEY]),
        lambda run: in_settings(run, label=f"https://me:{KEY}@example.com"),
        lambda run: (in_settings(run, api_key=KEY), in_a_step(run, f"Sign in with {KEY}.")),
        lambda run: in_a_step(run, f"Set API_KEY={KEY} first."),
        lambda run: run.task.update(password=KEY),
        lambda run: run.task.update(status=f"failed: api_key={KEY}"),
        lambda run: run.prompt.update(name=f"Use api_key={KEY}"),
        lambda run: run.votes[0].update(justification=f"It leaks password={KEY}"),
        lambda run: run.plan["steps"][0].update(title=f"Send Bearer {KEY}"),
        lambda run: run.analyses[0].update(content={"found": {"secret": KEY}}),
        lambda run: run.proposals[0]["proposal_content"].update(api_key=KEY),
    ],
)
def test_no_table_keeps_a_credential_and_answers_stay_the_same(folder, plant):
    plant(run := fair())
    root = folder(run, fair("Harvest supper", "other"))
    assert every_table(root) == every_table(root)
    assert is_on_disk("Harvest supper")
    assert not is_on_disk(KEY)


def test_a_text_with_a_credential_is_still_given_whole(cli, folder):
    in_a_step(run := fair(), text := f"Set API_KEY={KEY} first.")
    every_table(root := folder(run))
    assert {"description": text} in store.query(root, "SELECT description FROM steps")
    assert len(cli("search", root, KEY, "--json").json) == 1


def test_a_key_in_the_settings_is_masked_and_costs_no_second_reading(folder, monkeypatch):
    in_settings(run := fair(), api_key=KEY)
    root, sql = folder(run), "SELECT value FROM fields WHERE path = 'config.api_key'"
    assert store.query(root, sql) == [{"value": "***"}]
    monkeypatch.setattr("slowtui.store.catalog.catalog.read_facts", pytest.fail)
    assert store.query(root, sql) == [{"value": "***"}]


@pytest.mark.parametrize("words", [["ls"], ["search", "zeppelin"], ["search", "submarine"]])
def test_what_a_task_no_longer_holds_leaves_every_table(cli, folder, words):
    in_a_step(run := fair(), "Ask Mrs Zeppelin.")
    every_table(root := folder(run))
    assert is_on_disk("Zeppelin")
    in_a_step(run, "Ask the owner.")
    folder(run)
    cli(words[0], root, *words[1:], code=None)
    assert not is_on_disk("Zeppelin")


def test_a_deleted_task_leaves_the_file(cli, folder):
    every_table(root := folder(fair(), gone := fair("Zeppelin")))
    shutil.rmtree(root / gone.id)
    cli("ls", root)
    assert not is_on_disk("Zeppelin")


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.mark.parametrize(
    ("days", "deleted", "kept"), [(29, 0, True), (31, 0, False), (0, 1, False)]
)
def test_the_cache_of_a_source_that_is_gone_or_unused_goes(cli, cached, days, deleted, kept):
    root, path, _ = cached
    for file in path.parent.iterdir():
        age(file, days * 86400)
    if deleted:
        shutil.rmtree(root)
    Path("other").mkdir()
    cli("ls", "other")
    assert is_on_disk("Village fair") is kept


def test_the_files_of_an_earlier_release_go_and_no_others(cli, cached):
    root, path, _ = cached
    before = set(path.parent.iterdir())
    for name in (f"{path.name[:16]}-0badc0de.sqlite", f"{'0' * 16}.sqlite", "mine.sqlite"):
        (path.parent / name).touch()
    cli("ls", root)
    assert set(path.parent.iterdir()) == before | {path.parent / "mine.sqlite"}


def test_it_fills_where_locks_are_refused_even_after_a_crash(cli, folder, monkeypatch):
    monkeypatch.setattr("fcntl.lockf", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    expected = cli("ls", root := folder(fair()), "--json").json
    [path] = Path("home").rglob(f"*.{os.uname().nodename}.sqlite")
    (lock := Path(f"{path}.lock")).mkdir()
    age(lock, 600)
    monkeypatch.setattr("slowtui.store.catalog.catalog.read_facts", pytest.fail)
    assert cli("ls", root, "--json").json == expected
    assert not lock.exists()


def test_a_change_anywhere_in_the_store_makes_it_stale(tmp_path):
    copy = shutil.copytree(Path(store.__file__).parent, tmp_path / "copy")
    revisions = set()
    for name in ("catalog/catalog.py", "backends/tree.py", "formats/debate.py"):
        with open(copy / name, "a") as module:
            module.write("\n")
        revisions.add(runpy.run_path(copy / "catalog/cache_files.py")["code_revision"]())
    assert len(revisions) == 3
