"""A search of debate files and logs reads only what may hold the phrase, and misses nothing."""

import csv
import json
from unittest.mock import Mock

import pytest

from slowtui.store.backends import known_files
from slowtui.store.base import files
from slowtui.store.catalog import search
from tests.other_councils import debate, save

SAID = ["A balloon.", "A ZEPPELIN.", "Un aéronef.", "A 𝐳eppelin."]


def debate_files(root):
    for number, said in enumerate(SAID):
        save(root / f"gsm-{number}.json", debate([said], asked=f"Question {number}?"))


def one_debate_file(root, said=SAID):
    each = (debate([text], asked=f"Question {number}?") for number, text in enumerate(said))
    save(root / "gsm.json", {asked: entry for one in each for asked, entry in one.items()})


def rows():
    for number, said in enumerate(SAID):
        yield {"task": f"t{number}", "question": "What?", "agent": "a", "round": 0, "text": said}


def json_lines(root):
    (root / "log.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows()))


def table(root, encoding="utf-8"):
    with (root / "log.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, next(rows()))
        writer.writeheader()
        writer.writerows(rows())


@pytest.fixture
def root(tmp_path):
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


def excerpts(cli, *words):
    return sorted(hit["excerpt"] for hit in cli("search", *words, "--json").json)


@pytest.mark.parametrize("write", [debate_files, one_debate_file, json_lines, table])
def test_only_the_tasks_with_the_word_are_read(cli, root, monkeypatch, write):
    monkeypatch.setattr(known_files, "LARGE_FILE_BYTES", 0 if write is one_debate_file else 2**20)
    write(root)
    for _ in ("the first time", "from the cache"):
        with monkeypatch.context() as patched:
            patched.setattr(search, "find_hits", read := Mock(wraps=search.find_hits))
            assert excerpts(cli, root, "zeppelin") == ["A ZEPPELIN.", "A 𝐳eppelin."]
        assert read.call_count == 2


def test_a_table_in_utf_16_is_searched_too(cli, root):
    table(root, "utf-16")
    assert excerpts(cli, root, "zeppelin") == ["A ZEPPELIN.", "A 𝐳eppelin."]


def test_a_role_that_is_missing_is_found_as_a_raw_prompt_shows_it(cli, root):
    chat = [{"role": "user", "content": "Why?"}, {"content": "Say."}]
    (root / "log.jsonl").write_text(json.dumps(next(rows()) | {"prompt": chat}) + "\n")
    assert excerpts(cli, root, "[none]", "--raw") == ["[user]\nWhy?\n\n[None]\nSay."]


def test_a_file_that_is_parsed_whole_is_not_gone_through_for_each_batch(cli, root, monkeypatch):
    one_debate_file(root, ["A balloon."] * 200)
    monkeypatch.setattr(files, "read_bytes", read := Mock(wraps=files.read_bytes))
    assert excerpts(cli, root, "zeppelin") == []
    whole = [c for c in read.call_args_list if str(c.args[0]).endswith("gsm.json") and not c.kwargs]
    assert 1 <= len(whole) <= 2
