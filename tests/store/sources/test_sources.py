"""Several sources at once, and folders with runs anywhere below them."""

import json
import pickle
from pathlib import Path

import pytest

from slowtui.store.backends import run_files
from slowtui.store.backends.source import Source
from slowtui.store.backends.walk import Walk
from slowtui.store.base import files
from slowtui.store.catalog.tables import PROPOSALS
from slowtui.store.sources.collection import listed_tasks, rows_of
from slowtui.store.sources.store import Store
from tests.builders import Run, fair, write_folder
from tests.driver import drive
from tests.other_councils import conversation, debate, discussion, question, save

FORMATS = "a Slow Thinker runs folder, llm-council, MALLM, multi-agent debate"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "all").mkdir()
    return tmp_path / "all"


@pytest.fixture
def whole_reads(monkeypatch, root):
    """The name of each file of a source that is read to its end, as often as it is."""
    names, read_bytes = [], files.read_bytes

    def noting(path, *, most=None, **limit):
        if most is None and Path(path).is_relative_to(root):
            names.append(Path(path).name)
        return read_bytes(path, most=most, **limit)

    monkeypatch.setattr(files, "read_bytes", noting)
    return names


def found(cli, *words, code=0):
    return {(r["source"], r["format"]) for r in cli("ls", *words, "--json", code=code).json}


def test_folders_files_and_a_database_are_listed_together(cli, root, filled):
    database = filled(Run("In production"))
    sources = write_folder(root / "runs", fair()), save(root / "gsm.json", debate()), database
    assert found(cli, *sources) == {
        ("runs", "slow-thinker"),
        ("gsm.json", "debate"),
        (Path(database).name, "slow-thinker"),
    }
    assert found(cli, *sources, "--filter", "source:gsm") == {("gsm.json", "debate")}


def test_runs_are_found_anywhere_below_a_folder(cli, root):
    write_folder(root / "2026/january/runs", fair())
    save(root / "2026/january/runs/gsm.json", debate())
    save(root / "data/conversations/one.json", conversation())
    assert found(cli, root) == {
        ("all/2026/january/runs", "slow-thinker"),
        ("all/2026/january/runs", "debate"),
        ("all/data/conversations", "llm-council"),
    }


async def test_the_browser_has_a_source_column_and_outlives_a_missing_source(root):
    sources = [write_folder(root / name, Run(f"Task {name[-1]}")) for name in ("old-a", "new-b")]
    async with drive([*sources, root / "gone"], size=(160, 45)) as screen:
        assert all(word in screen.text for word in ("source", "Task a", "Task b", "gone"))
        await screen.press("/ source:new enter")
        assert "Task b" in screen.text
        assert "Task a" not in screen.text


def test_a_task_found_twice_counts_once_in_its_later_state(cli, root):
    early = save(root / "early/chat.json", conversation(question()))
    late = save(root / "late/chat.json", conversation())
    for sources in ([early, late], [late, early], [root], [root, late]):
        [row] = cli("ls", *sources, "--json").json
        assert row["status"] == "completed"


def test_files_of_one_name_are_told_apart_and_never_pooled(cli, root):
    sources = [save(root / size / "gsm.json", debate([size])) for size in ("small", "large")]
    assert found(cli, *sources) == {("small/gsm.json", "debate"), ("large/gsm.json", "debate")}
    assert len({row["group"] for row in cli("stats", *sources, "--json").json}) == 2


def test_one_source_failing_leaves_the_others_working(cli, root):
    (settings := root / "prod.toml").write_text(f'host = "{root}"\ndbname = "runs"\n')
    listed = cli("ls", root / "gone", settings, save(root / "gsm.json", debate()), "--json", code=1)
    assert len(listed.json) == 1
    assert "Left out gone" in listed.err
    assert "Left out prod.toml" in listed.err


def test_a_source_that_is_left_out_is_named_once(cli, root, monkeypatch):
    (root / "prod.toml").write_text(f'host = "{root}"\ndbname = "runs"\n')
    monkeypatch.chdir(root)
    listed = cli("ls", "prod.toml", save(root / "gsm.json", debate()), code=1)
    assert "Left out prod.toml: connection" in listed.err


def test_links_are_followed_but_never_in_circles_or_upwards(cli, root, tmp_path):
    save(root / "a/gsm.json", debate())
    save(tmp_path / "disk/chat.json", conversation())
    save(tmp_path / "above.json", [discussion()])
    for name, target in (
        ("loop", root),
        ("up", tmp_path),
        ("self", "self"),
        ("disk", "../../disk"),
    ):
        (root / "a" / name).symlink_to(target)
    assert found(cli, root) == {("all/a", "debate"), ("all/a/disk", "llm-council")}


def test_runs_are_reached_before_the_depths_of_a_huge_tree(root, monkeypatch):
    for number in range(200):
        (root / f"cache/{number}/part").mkdir(parents=True)
    write_folder(root / "z/2026/runs", fair())
    entered, enter = [], Walk.enter
    monkeypatch.setattr(Walk, "enter", lambda *given: entered.append(enter(*given)))
    assert len(next(Source.at(root).reader().listing())) == 1
    assert len(entered) < 10


def test_unrelated_json_is_passed_over_unread(cli, root, whole_reads):
    save(root / "gsm.json", debate())
    save(root / "package.json", {"name": "viewer"})
    save(root / "conversations_index.json", [{"id": "1", "title": "Kettle", "message_count": 2}])
    (root / "tsconfig.json").write_text('{\n  // a comment\n  "strict": true\n}')
    listed = cli("ls", root, "--json")
    assert (len(listed.json), listed.err, whole_reads) == (1, "", ["gsm.json"])
    cli("check", root)


@pytest.mark.parametrize(
    "content",
    [
        '{"name": "viewer"}',
        "a,b\n1,2\n",
        json.dumps(conversation(question(), {"role": "assistant", "content": "Another chat app"})),
    ],
)
def test_a_named_file_in_no_format_gets_one_line_naming_the_formats(cli, root, content):
    (root / "file.json").write_text(content)
    [line] = cli("ls", root / "file.json", code=1).err.splitlines()
    assert FORMATS in line


@pytest.mark.parametrize("value", [conversation(), [discussion()], debate()])
@pytest.mark.parametrize("length", [0, 5, 400])
def test_a_half_written_file_is_a_named_problem(cli, root, value, length):
    save(root / "whole.json", debate(asked="Another"))
    (root / "half.json").write_text(json.dumps(value)[:length])
    cause = "half.json: the JSON is cut off" if length else "half.json: the file is empty"
    listed = cli("ls", root, "--json")
    assert len(listed.json) == 1
    assert cause in listed.err
    assert cause in cli("check", root, code=1).out
    assert cause in cli("ls", root / "half.json", code=1).err


def test_json_lines_are_refused_by_name(cli, root):
    (root / "gsm.json").write_text("\n".join(json.dumps(debate(asked=q)) for q in "ab"))
    assert "run `slowtui map " in cli("ls", root / "gsm.json", code=1).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_is_the_same_task(cli, root, encoding):
    [before] = cli("ls", path := save(root / "gsm.json", debate()), "--json").json
    path.write_text(json.dumps(debate(), indent=4), encoding, newline="\r\n")
    assert cli("ls", path, "--json").json == [before]


@pytest.mark.parametrize("name", ["math.p", "math.json"])
def test_a_pickle_is_never_loaded(cli, root, name):
    class LeavesATrace:
        def __reduce__(self):
            return Path.touch, (root / "loaded",)

    (root / name).write_bytes(pickle.dumps(LeavesATrace()))
    assert cli("ls", root, "--json").json == []
    assert FORMATS in cli("ls", root / name, code=1).err
    assert not (root / "loaded").exists()


def test_runs_in_any_order_are_read_a_file_at_a_time(root, whole_reads, monkeypatch):
    monkeypatch.setattr(run_files, "_BYTES_IN_MEMORY", 0)
    for name in "abcd":
        questions = (debate([name], asked=f"Question {number}") for number in range(30))
        save(root / f"{name}.json", {key: run[key] for run in questions for key in run})
    store = Store([Source.at(root)])
    by_prompt = sorted(listed_tasks(store), key=lambda task: task.prompt_name)
    searched = store.search([task.ref for task in by_prompt], "question", raw=False)
    assert sum(len(page.hits) for page in searched) == 120
    assert sum(map(len, rows_of(store, by_prompt, [PROPOSALS]))) == 120
    # Each file is read to list it, to narrow the search, to search it, and for its rows.
    assert len(whole_reads) <= 4 * 4
