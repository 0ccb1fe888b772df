"""The few lines with which a home-made council writes the plain layout."""

import re
from pathlib import Path

from slowtui.store.backends.source import Source

ROOT = Path(__file__).parents[4]


def test_a_home_made_council_writes_a_log_that_opens(tmp_path, monkeypatch):
    pages = [(ROOT / page).read_text() for page in ("README.md", "docs/mappings.md")]
    programs = re.findall(r"(?s)```python\n(.*?)```", "".join(pages))
    [program] = {program for program in programs if "council.jsonl" in program}
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        questions = [("2 + 2?", 4), ("3 + 3?", 6)]
        exec(program, {"questions": questions, "ask": lambda *_: "The answer is 4."})

    reader = Source.at(tmp_path / "council.jsonl").reader()
    runs = reader.read(sorted(reader.keys()))
    assert [run.outcome.correct for run in runs] == [True, False, True, False]
    assert {(len(run.proposals), len(run.rounds)) for run in runs} == {(4, 2)}
    assert len({run.task_id for run in runs}) == 4
