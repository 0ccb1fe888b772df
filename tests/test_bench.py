"""The benchmark's data is what its rows say that it is."""

import pytest

from bench import generate, logs, sources


@pytest.mark.parametrize(
    ("make", "calls", "kilobytes"),
    [
        (generate.usual_task, 21, 310),
        (generate.long_prompt_task, 21, 1600),
        (generate.small_task, 3, 7),
    ],
)
def test_each_shape_is_sound_and_of_its_documented_size(cli, tmp_path, make, calls, kilobytes):
    root = generate.folder(tmp_path / "runs", make, 3)
    assert "0 cases of damage, 0 notes" in cli("check", root).err
    rows = cli("ls", root, "--json").json
    assert [(row["calls"], row["unpriced_calls"]) for row in rows] == [(calls, 0)] * 3
    size = sum(path.stat().st_size for path in (root / generate.task_id(1)).rglob("*.json"))
    assert size / 1000 == pytest.approx(kilobytes, rel=0.2)


def test_the_rare_word_is_in_the_oldest_task_alone_and_the_common_one_in_all(cli, tmp_path):
    root = generate.folder(tmp_path / "runs", generate.usual_task, 3)

    def holders(word):
        return {hit["task_id"] for hit in cli("search", root, word, "--raw", "--json").json}

    assert holders(generate.RARE_WORD) == {generate.task_id(0)}
    assert holders(generate.COMMON_WORD) == {generate.task_id(number) for number in range(3)}


def test_the_debates_are_read_and_scored(cli, tmp_path):
    rows = cli("ls", generate.debate_file(tmp_path / "gsm.json", 1), "--json").json
    assert {(row["format"], row["proposal_count"]) for row in rows} == {("debate", 6)}
    assert {row["correct"] for row in rows} == {True, False}
    assert 1000 / len(rows) == pytest.approx(12, rel=0.2)


def test_the_files_of_a_folder_of_debates_share_none(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "DATA", tmp_path)
    rows = cli("ls", sources.debate_folder(files=2), "--json").json
    assert len({row["prompt_key"] for row in rows}) == len(rows) > 100


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv", "log.json"])
def test_a_log_has_the_tasks_that_it_says(cli, tmp_path, name):
    tasks = logs.write_log(tmp_path / name, 0.2)
    rows = cli("ls", tmp_path / name, "--json").json
    assert [row["proposal_count"] for row in rows] == [9] * tasks
    assert {row["correct"] for row in rows} == {True, False}
