"""The work of a report, and its size, grow no faster than its task does."""

import json
import sys

import pytest

from bench import long_task
from tests.other_councils import NO, YES, debate, discussion, save, voting

DEBATE = {"agents": 2, "rounds": 2, "words": 0}


def discussions(folder, rounds):
    """MALLM votes in every round."""
    tied = voting("simple_voting", {"Biologist": 0, "Sailor": 1, "Teacher": 2}, None)
    turns, votes = [(YES, NO, NO)] * rounds, dict.fromkeys(range(1, rounds + 1), tied)
    save(folder / "out.json", [discussion(turns, votes, name=name) for name in ("one", "other")])
    return folder


def log(folder, agents, rounds):
    """Each agent votes for the next."""
    rows = [
        {"task": task, "agent": f"a{seat}", "round": number} | said
        for task in ("one", "other")
        for number in range(rounds)
        for seat in range(agents)
        for said in ({"text": f"It is {seat}, {task}."}, {"vote": f"a{(seat + 1) % agents}"})
    ]
    folder.mkdir()
    (folder / "log.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder


def lines_run(function):
    """Its calls, and the lines of slowtui that it runs. Unlike its time, that hardly varies."""
    count = 0

    def trace(frame, event, _):
        nonlocal count
        count += 1
        return trace if frame.f_globals.get("__name__", "").startswith("slowtui") else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    finally:
        sys.settrace(before)
    return count


def work(cli, folder, write, sizes):
    """By command, the lines that it runs; and by file, its size."""
    folder.mkdir()
    source = write(folder / "source", **sizes)
    one, other = (row["task_id"] for row in cli("ls", source, "--json").json)
    found = {}
    for title, words in long_task.commands(source, one, other, folder).items():
        found[title] = lines_run(lambda words=words: cli(*words))
    return found | {path.name: path.stat().st_size for path in folder.glob("report.*")}


@pytest.mark.parametrize(
    ("write", "sizes", "growing", "step"),
    [
        (long_task.debates, DEBATE, "rounds", 15),
        (long_task.debates, DEBATE, "agents", 15),
        (long_task.debates, DEBATE, "words", 500),
        (long_task.plans, {"agents": 1, "rounds": 2}, "rounds", 2),
        (long_task.plans, {"agents": 1, "rounds": 1}, "agents", 2),
        (discussions, {"rounds": 2}, "rounds", 10),
        (log, {"agents": 2, "rounds": 2}, "rounds", 15),
        (log, {"agents": 2, "rounds": 1}, "agents", 15),
    ],
)
def test_each_further_part_of_a_task_costs_no_more_than_the_one_before(
    cli, tmp_path, write, sizes, growing, step
):
    work(cli, tmp_path / "imports", write, sizes)
    short, middle, long = (
        work(cli, tmp_path / str(times), write, sizes | {growing: times * step})
        for times in (1, 2, 5)
    )
    if write is long_task.plans:
        del short["`diff`"]  # its work goes by how far two plans happen to differ
    for what in short:
        earlier, later = middle[what] - short[what], (long[what] - middle[what]) / 3
        assert later <= 1.1 * earlier + short[what] / 50, what


def test_a_page_gives_each_message_of_a_chat_once(cli, tmp_path):
    key = "ghp_" + "aB3" * 12
    stored = debate(["First thought.", "Second thought.", "Third thought."], asked="Why?")
    stored["Why?"][0][0][4]["content"] = f"Look again, with {key}."
    save(tmp_path / "runs" / "gsm.json", stored)
    [task] = cli("ls", tmp_path / "runs", "--json").json
    cli("export", tmp_path / "runs", task["task_id"], "-o", tmp_path / "page.html")
    exchanges = (tmp_path / "page.html").read_text().rpartition("Raw exchanges")[2]
    for message in (
        "Solve: Why?",
        "First thought.",
        "Think again.",
        "Look again",
        "Third thought.",
    ):
        assert exchanges.count(message) == 1
    assert exchanges.count("Prompt, after its earlier prompts and responses") == 2
    assert key not in exchanges
