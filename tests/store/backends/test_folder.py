"""Runs folders as they are really found."""

import json
import os
import shutil

import pytest

from slowtui.store.backends.source import Source
from tests.builders import Run, fair, snapshot, write_json


def damage(cli, root, run):
    found = cli("show", root, run.id, "--json").json["problems"]
    return [f"{p['where']}: {p['message']}" for p in found if p["kind"] == "damage"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_saved_on_windows_read_the_same(cli, folder, encoding):
    root = folder(run := fair("Fête"))
    clean = cli("show", root, run.id, "--json").json
    for path in root.rglob("*.json"):
        text = json.dumps(json.loads(path.read_text()), indent=4, ensure_ascii=False)
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert cli("show", root, run.id, "--json").json == clean


def _replace_with(make):
    def spoil(path):
        path.unlink()
        make(path)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "the JSON is cut off at line"),
        (lambda path: path.write_text(""), "the file is empty"),
        (lambda path: path.write_text("[1,]"), "not valid JSON at line 1"),
        (lambda path: path.write_bytes(b'["caf\xe9"]'), "not Unicode text at byte 5"),
        (lambda path: path.write_text('[{"a": 1, "a": 2}]'), "the key 'a' is given twice"),
        (lambda path: path.write_text("{}"), "should hold a list"),
        (lambda path: path.write_text("[" * 101 + "]" * 101), "deeper than the limit of 100"),
        (lambda path: path.write_text("[" * 10**6), "deeper than the limit of 100"),
        (lambda path: path.write_text("[" + "9" * 5000 + "]"), "thousands of digits"),
        (lambda path: os.truncate(path, 2**40), "larger than the limit of 128 MB"),
        (_replace_with(os.mkfifo), "not a regular file"),
        (_replace_with(lambda path: path.symlink_to("/dev/zero")), "not a regular file"),
        (_replace_with(lambda path: path.symlink_to(path.name)), "levels of symbolic links"),
        (_replace_with(lambda path: path.symlink_to("nowhere")), "a link to a file that does not"),
        (_replace_with(os.mkdir), "Is a directory"),
    ],
)
def test_an_unreadable_file_is_named_and_the_rest_opens(cli, folder, spoil, message):
    root = folder(run := fair())
    spoil(root / run.id / "votes.json")
    [problem] = damage(cli, root, run)
    assert problem.startswith("votes.json: ")
    assert message in problem
    [row] = cli("ls", root, "--json").json
    assert (row["winner"], row["damage"], row["voter_count"]) == ("planner_2", 1, None)
    assert (row["total_tokens"], row["unreported_calls"]) == (7700, 1)


@pytest.mark.parametrize("index", [None, "[{", '{"tasks": []}', '[7, {"task_id": 1}, {"id": "x"}]'])
async def test_tasks_are_the_folders_whatever_the_index_holds(browse, folder, index):
    root = folder(fair(), Run("Second", day=1), index=False)
    if index:
        (root / "index.json").write_text(index)
    (root / "notes.txt").write_text("stray")
    (root / "loop").symlink_to("loop")
    async with browse(root) as screen:
        assert "2 tasks" in screen.text
        assert "Village fair" in screen.text


async def test_a_stale_index_gives_way_to_the_tasks(browse, folder):
    gone, changed = Run("Gone"), Run("Changed", day=1)
    root = folder(gone, changed)
    shutil.rmtree(root / gone.id)
    changed.task["status"] = "failed"
    folder(changed, Run("Unlisted", day=2), index=False)
    async with browse(root) as screen:
        assert "Gone" not in screen.text
        assert "✗ failed" in screen.text
        assert "Unlisted" in screen.text
        await screen.press("!")
        await screen.press("/ gone enter")
        assert "(Gone), whose folder is gone" in screen.words


@pytest.mark.parametrize("key", ["../../secret", "/etc/passwd", "..", "a\0b"])
def test_a_key_cannot_lead_a_read_out_of_its_folder(cli, folder, tmp_path, key):
    write_json(tmp_path / "secret.json", {"name": "leaked"})
    run = fair()
    run.task["prompt_key"] = key
    root = folder(run)
    assert cli("show", root, run.id, "--json").json["prompt"] is None
    assert "cannot be the name of a file" in damage(cli, root, run)[0]


def test_a_missing_prompt_is_damage(cli, folder):
    root = folder(run := fair())
    shutil.rmtree(root / "prompts")
    assert damage(cli, root, run) == [f"prompt: prompt {run.task['prompt_key']} is missing"]


def test_one_tasks_folder_is_a_source_and_may_be_renamed(cli, folder):
    root = folder(run := fair(), Run("Other"))
    (root / run.id).rename(root / "best run")
    [row] = cli("ls", root / "best run", "--json").json
    assert (row["task_id"], row["prompt_name"]) == (run.id, "Village fair")
    assert cli("show", root, run.id[:6], "--json").json["task"] == run.task


def test_reading_commands_leave_the_source_untouched(cli, folder):
    root = folder(run := fair(), other := fair(day=1))
    before = snapshot(root)
    for words in (
        ["ls"],
        ["stats"],
        ["usage"],
        ["check"],
        ["search", "hall"],
        ["diff", run.id, other.id],
    ):
        cli(words[0], root, *words[1:])
    assert snapshot(root) == before


@pytest.mark.parametrize("name", ["gone", "", ".", "..", "/", "prompts/..", "index.json", "a\0"])
def test_an_entry_of_the_index_that_names_no_folder_there_is_not_listed(folder, name):
    root = folder(run := fair())
    [entry] = json.loads((root / "index.json").read_text())
    (root / "index.json").write_text(json.dumps([entry, entry | {"task_id": name}]))
    assert [task.key for page in Source.at(root).reader().listing() for task in page] == [run.id]
