"""The cache may only save time, and keeps no credential, nor what a source no longer holds."""

import errno
import json
import math
import os
import runpy
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import pytest

from slowtui import store
from slowtui.store.backends.source import Source
from slowtui.store.catalog.cache import Cache, Entry
from slowtui.store.catalog.sandbox import Sandbox
from slowtui.store.catalog.table import Table
from slowtui.store.sources.collection import read_tasks
from slowtui.store.sources.store import Store
from tests.builders import fair, snapshot
from tests.catalog_tables import DECLARED, EVERY_TABLE

KEY = "Zq7Kx2Lm9Pw4Rt8Vb3Nc6Hd1"


@pytest.fixture
def cached(cli, folder, tmp_path):
    """A source, the folder of its cache, and what `ls` printed as it filled that."""
    root = folder(fair())
    expected = cli("ls", root, "--json").json
    return root, file_of("tasks").parent, expected


def file_of(table):
    [path] = Path("home").rglob(f"{table}.*.sqlite")
    return path.absolute()


def forbid_reading(monkeypatch):
    monkeypatch.setattr("slowtui.store.catalog.catalog.read_rows", pytest.fail)


def test_it_is_private_and_spares_the_second_reading(cli, cached, monkeypatch):
    root, cache, expected = cached
    modes = [path.stat().st_mode & 0o777 for path in (file_of("tasks"), cache, cache.parent)]
    assert modes == [0o600, 0o700, 0o700]
    forbid_reading(monkeypatch)
    assert cli("ls", root, "--json").json == expected


def test_a_second_check_reads_only_what_has_changed(cli, folder, monkeypatch):
    root = folder(run := fair())
    votes = root / run.id / "votes.json"
    assert cli("check", root, "--json").json == []
    votes.write_text(json.dumps([*run.votes, "no vote"]))
    [problem] = cli("check", root, "--json", code=1).json
    assert problem["message"] == "the record should be an object"
    forbid_reading(monkeypatch)
    assert cli("check", root, "--json", code=1).json == [problem]


def test_what_other_code_worked_out_is_not_trusted(cli, cached, monkeypatch):
    root, cache, _ = cached
    monkeypatch.setattr("slowtui.store.catalog.cache_files.code_revision", lambda: 0)
    monkeypatch.setattr("slowtui.store.catalog.catalog.price_calls", lambda *_: [])
    assert cli("ls", root, "--json").json[0]["calls"] == 0
    assert not cache.exists()


def by_sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(statement)

    return spoil


def rot(path):
    """One letter changes, while the file's size and time do not."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Hire", b"Fire").replace(b"pair", b"pain"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "spoil",
    [
        rot,
        lambda path: path.write_bytes(b"not a database" * 999),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: os.truncate(path, 0),
        Path.unlink,
        by_sql("DELETE FROM cached_rows WHERE rowid = 1"),
        by_sql("UPDATE cached_tasks SET row_count = 'x'"),
        by_sql("DROP TABLE cached_rows"),
    ],
)
def test_a_spoiled_file_changes_no_result_and_is_made_anew(folder, spoil, monkeypatch):
    root, sql = (
        folder(fair()),
        "SELECT label, title, cost_usd FROM tasks JOIN steps USING (task_id)",
    )
    expected = store.query(root, sql)
    for path in Path("home").rglob("*.sqlite"):
        spoil(path)
    assert store.query(root, sql) == expected
    forbid_reading(monkeypatch)
    assert store.query(root, sql) == expected


def test_a_file_that_another_program_has_locked_is_read_all_the_same(cli, cached, monkeypatch):
    root, _, expected = cached
    forbid_reading(monkeypatch)
    with closing(sqlite3.connect(file_of("tasks"))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert cli("ls", root, "--json").json == expected


@pytest.mark.parametrize("moment", ["attach", "run"])
def test_a_query_is_answered_though_other_prices_replace_its_file(folder, monkeypatch, moment):
    root, sql = folder(fair()), "SELECT sum(cost_usd) FROM calls"
    expected, method = store.query(root, sql), getattr(Sandbox, moment)
    Path("free.toml").write_text('["openai/o3"]\ninput = 0\noutput = 0')

    def after_another_query(*arguments):
        monkeypatch.setattr(Sandbox, moment, method)
        assert store.query(root, sql, prices="free.toml") != expected
        return method(*arguments)

    monkeypatch.setattr(Sandbox, moment, after_another_query)
    assert store.query(root, sql) == expected


def test_a_query_is_answered_though_its_file_fails_while_it_runs(folder, monkeypatch):
    root, sql = folder(fair()), "SELECT title FROM steps"
    expected, run = store.query(root, sql), Sandbox.run

    def after_a_failure(*arguments):
        monkeypatch.setattr(Sandbox, "run", run)
        os.truncate(file_of("steps_brief"), 0)
        return run(*arguments)

    monkeypatch.setattr(Sandbox, "run", after_a_failure)
    assert store.query(root, sql) == expected


def test_a_query_copies_no_cached_row_and_leaves_the_files_as_they_are(folder, monkeypatch):
    root, sql = folder(fair()), "SELECT count(description) AS n FROM steps"
    store.query(root, sql)
    files = snapshot(file_of("steps").parent)
    monkeypatch.setattr("slowtui.store.sources.query.rows_of", lambda *_: [])
    forbid_reading(monkeypatch)
    assert store.query(root, sql) == [{"n": 17}]
    with pytest.raises(store.StoreError):
        store.query(root, "DELETE FROM _cache0.cached_rows")
    assert snapshot(file_of("steps").parent) == files


def test_long_text_is_kept_only_once_a_query_has_read_it(folder):
    in_a_step(run := fair(), "Ask Mrs Zeppelin.")
    store.query(root := folder(run), "SELECT title FROM steps, proposals -- no description or text")
    assert not is_on_disk("Zeppelin")
    store.query(root, "SELECT description FROM steps")
    assert is_on_disk("Zeppelin")


class Oddity(NamedTuple):
    is_won: bool
    share: float
    name: str


def oddities(run):
    odd = {"NaN": math.nan, "Huge": 10**30}
    return [Oddity(True, odd.get(run.head.title, 1), "007"), Oddity(False, 0.5, run.head.title)]


def test_a_table_of_ones_own_comes_back_just_as_it_was_made(folder, monkeypatch):
    table = Table("oddities", Oddity, oddities)
    root = folder(*(fair(name, day=day) for day, name in enumerate(["NaN", "Huge", "\ud800", "A"])))

    def rows():
        return [task.rows[table] for task in read_tasks(Store([Source.at(root)]), tables=[table])]

    first = repr(rows())
    assert first.startswith("[[Oddity(is_won=True, share=1, name='007'), Oddity(is_won=False")
    assert repr(rows()) == first
    assert "nan" in first


def test_ctrl_c_while_a_task_is_being_stored_leaves_no_part_of_it(tmp_path):
    class Interrupted(list):
        def __iter__(self):
            yield Oddity(True, 1, "first")
            raise KeyboardInterrupt

    table = Table("oddities", Oddity, oddities)
    (tmp_path / "runs").mkdir()
    cache = Cache(tmp_path / "runs")
    with pytest.raises(KeyboardInterrupt):
        cache.put(table, {"key": Entry("stamp", Interrupted([1, 2]))})
    cache.save()
    assert cache.get(table, ["key"]) == {}
    assert not list(Path("home").rglob("oddities*"))


def test_other_prices_give_other_costs(cli, cached, tmp_path):
    root, _, _ = cached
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
    tasks = read_tasks(Store([Source.at(root)]), tables=EVERY_TABLE)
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
    read_tasks(Store([Source.at(root)]))  # shallow tables alone, for which less is looked through
    assert is_on_disk("Harvest supper")
    assert not is_on_disk(KEY)
    shutil.rmtree(file_of("tasks").parent)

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
    forbid_reading(monkeypatch)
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


def test_a_large_cache_is_not_copied_for_each_task_that_arrives(folder, monkeypatch):
    monkeypatch.setattr("slowtui.store.catalog.catalog._BYTES_A_TASK", 1000)
    root = folder(fair(day=1))
    following = Store([Source.at(root)])
    following.tasks()
    first = file_of("tasks")

    for day in (2, 3):
        folder(fair(day=day))
        assert len(following.tasks()) == day
        assert len(following.query("SELECT task_id FROM tasks")) == day
        assert file_of("tasks") == first

    assert Store([Source.at(root)]).tasks() == following.tasks()
    forbid_reading(monkeypatch)
    assert len(Store([Source.at(root)]).tasks()) == 3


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


def test_a_draft_that_a_crash_left_behind_goes(cli, cached):
    root, cache, _ = cached
    for name in ("tasks.old.draft", "tasks.new.draft"):
        (cache / name).touch()
    age(cache / "tasks.old.draft", 3600)
    cli("ls", root)
    assert [path.name for path in cache.glob("*.draft")] == ["tasks.new.draft"]


def test_a_full_disk_changes_no_result(cli, cached, folder, monkeypatch):
    root, cache, _ = cached
    folder(fair("Barn dance", day=1))
    monkeypatch.setattr("shutil.copyfile", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    assert store.query(root, "SELECT count(*) AS n FROM calls") == [{"n": 20}]
    assert not list(cache.glob("*.draft"))


def test_a_change_anywhere_in_the_store_makes_it_stale(tmp_path):
    copy = shutil.copytree(Path(store.__file__).parent, tmp_path / "copy")
    revisions = set()
    for name in ("catalog/catalog.py", "backends/tree.py", "formats/debate.py"):
        with open(copy / name, "a") as module:
            module.write("\n")
        revisions.add(runpy.run_path(copy / "catalog/cache_files.py")["code_revision"]())
    assert len(revisions) == 3


def test_no_two_tables_share_a_name():
    kinds = {(table.name, table.row_type, table.depth) for table in DECLARED}
    assert len(kinds) == len(set(DECLARED)) > 10
