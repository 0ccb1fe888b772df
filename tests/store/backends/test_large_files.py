"""A large file gives its runs one at a time, and each of many small ones is parsed once."""

import json
import os
import pickle

import pytest

from slowtui.store.backends import cached_index, known_files, run_files
from slowtui.store.backends.file_parser import FileParser
from slowtui.store.backends.source import Source
from slowtui.store.base.limits import MAX_NESTING
from slowtui.store.catalog import new_files, workers
from slowtui.store.catalog.cache import Cache
from tests.other_councils import boxed, conversation, debate, discussion, question, reply, save
from tests.store.backends.test_logs import as_lines, row, said, write

KEY = "ghp_" + "aB3" * 12


def debates(count, asked="Süß, is it"):
    runs = (debate([boxed(n)], [boxed(18)], asked=f"{asked} {n}?") for n in range(count))
    return {question: entry for run in runs for question, entry in run.items()}


def discussions(count):
    return [discussion(name=f"whale-{number}") for number in range(count)]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def all_are_large(monkeypatch):
    return lambda: monkeypatch.setattr(known_files, "LARGE_FILE_BYTES", 0)


@pytest.fixture
def parsed(monkeypatch):
    """Gives the name of each file that was parsed whole since it was last asked."""
    names, parse = [], FileParser.parse

    def take():
        return sorted(names.pop() for _ in list(names))

    monkeypatch.setattr(
        FileParser, "parse", lambda self, path, to: names.append(path) or parse(self, path, to)
    )
    return take


@pytest.mark.parametrize(
    "value",
    [debates(3) | {"Odd": [[{"role": 1}]]}, [*discussions(2), discussion(finalAnswer=None), 7]],
    ids=["debate", "mallm"],
)
def test_a_run_read_alone_is_the_run_of_the_whole_file(root, all_are_large, parsed, value):
    def described(runs):
        return [
            (r.key, r.stamp, r.head, r.settings, r.records(), r.reading_problems, r.outcome.correct)
            for r in runs
        ]

    save(root / "gsm_1.json", value)
    (root / "mapping.toml").write_text('file = "{set}_*"')
    small = Source.at(root).reader()
    expected = described(small.read(small.keys()))
    all_are_large()
    reader = Source.at(root).reader()
    keys = reader.keys()
    parsed()
    in_a_worker = pickle.loads(pickle.dumps(reader.reopener()))()
    assert described(reader.read(keys)) == described(in_a_worker.read(keys)) == expected
    assert (len(keys), expected[0][3]["set"], parsed()) == (4, "gsm", [])


def test_showing_a_task_of_a_cached_large_file_does_not_parse_it(cli, root, all_are_large, parsed):
    all_are_large()
    file = save(root / "gsm.json", debates(5))
    task = cli("ls", file, "--json").json[3]
    parsed()
    assert "is it 3?" in cli("show", file, task["task_id"]).out
    assert parsed() == []


def test_a_worker_notices_a_large_file_that_was_rewritten(root, all_are_large):
    all_are_large()
    save(root / "gsm.json", debates(3))
    reader = Source.at(root).reader()
    keys = reader.keys()
    in_a_worker = reader.reopener()()
    save(root / "gsm.json", debates(3, asked="Süß, is he"))
    assert in_a_worker.read(keys) == []


def test_a_large_file_that_is_cut_off_is_named_as_damage(cli, root, all_are_large):
    all_are_large()
    file = save(root / "gsm.json", debates(3))
    os.truncate(file, file.stat().st_size - 20)
    assert "the JSON is cut off" in cli("check", root, code=1).out


def test_a_run_nested_just_too_deeply_is_damage(cli, root, all_are_large):
    all_are_large()
    value = debates(2)
    value["Süß, is it 1?"].append(json.loads("[" * (MAX_NESTING - 1) + "]" * (MAX_NESTING - 1)))
    save(root / "gsm.json", value)
    assert "nested deeper" in cli("check", root, code=1).out


def test_new_files_that_are_read_ahead_give_the_same_tasks(cli, root, tmp_path, monkeypatch):
    for name in "abc":
        save(root / f"{name}.json", debates(3, asked=name))
        save(root / f"council/{name}.json", conversation(question(), reply(), name=name))
    save(root / "mallm.json", discussions(2))
    save(root / "leak.json", debates(1, asked=KEY))
    (root / "cut.json").write_text(json.dumps(debates(1))[:-9])
    (root / "log.jsonl").write_text('{"task": "a", "agent": "ann", "text": "Yes."}\n')
    expected = cli("ls", root, "--json")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path / "another cache"))
    monkeypatch.setattr(new_files, "_BYTES_FOR_WORKERS", 0)
    monkeypatch.setattr(new_files, "_BYTES_A_JOB", 1)
    assert [cli("ls", root, "--json") for _ in range(2)] == [expected] * 2
    assert (len(expected.json), "cut.json" in expected.err) == (16, True)
    kept = b"".join(file.read_bytes() for file in cache.rglob("*.sqlite"))
    assert (b"a 2?" in kept, KEY.encode() in kept) == (True, False)


def test_each_new_file_is_parsed_once(cli, root, monkeypatch, parsed):
    monkeypatch.setattr(new_files, "_BYTES_FOR_WORKERS", 0)
    monkeypatch.setattr(run_files, "_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(workers, "worker_count", lambda reader, tasks: 0)
    for name in "abcde":
        save(root / f"{name}.json", debates(2, asked=name))
    cli("ls", root, "--json")
    assert parsed() == [f"{name}.json" for name in "abcde"]
    save(root / "b.json", debates(3))
    assert (len(cli("ls", root, "--json").json), parsed()) == (11, ["b.json"])


@pytest.mark.parametrize("name", ["gsm.json", "log.jsonl"])
def test_a_cached_index_comes_in_pages(root, monkeypatch, all_are_large, parsed, name):
    def reader():
        opened = Source.at(root).reader()
        opened.use_cache(lambda: cache)
        return opened

    all_are_large()
    monkeypatch.setattr(cached_index, "PAGE", 2)
    if name == "gsm.json":
        save(root / name, debates(5))
    else:
        write(root / name, as_lines(row(task) for task in "abcde"))
    cache = Cache(root)
    expected = said(reader())
    parsed()
    again = reader()
    first = next(listing := again.listing())
    assert [run.head.title for run in again.read([task.key for task in first])] == [
        title for title, _ in expected[:2]
    ]
    assert (sum(map(len, listing)), said(again), parsed()) == (3, expected, [])
    cache.keep_file_index(name, cache.file_index(name)[:-30])
    assert (said(reader()), parsed()) == (expected, [name])


def test_a_large_file_that_is_only_partly_evaluated_is_one_configuration(cli, root, all_are_large):
    all_are_large()
    save(
        root / "run-eval.json", [discussion(name="a"), discussion(name="b", scores={"correct": 1})]
    )
    assert [task["label"] for task in cli("ls", root, "--json").json] == ["run", "run"]


def test_exporting_a_task_of_a_cached_large_file_does_not_parse_it(
    cli, root, tmp_path, all_are_large, parsed
):
    all_are_large()
    file = save(root / "gsm.json", debates(5))
    task = cli("ls", file, "--json").json[3]
    parsed()
    cli("export", file, task["task_id"], "-o", tmp_path / "task.md")
    assert ("is it 3?" in (tmp_path / "task.md").read_text(), parsed()) == (True, [])
