"""Reports of one very long task, each timed beside that of a task a tenth as long."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import generate, processes
from bench.processes import SLOWTUI
from bench.report import Row, duration
from slowtui.store.base.jsontext import Json

_MOST_GROWTH = 11

Sizes = dict[str, int]


def debates(folder: Path, agents: int = 5, rounds: int = 10, words: int = 400) -> Path:
    """Two debates in one file. In each round, an agent is shown its neighbour's last reply."""
    found = {}
    for number in range(2):
        chance, question = random.Random(number), f"Problem {number}"
        said = [[_reply(chance, words) for _ in range(rounds)] for _ in range(agents)]
        chats = [_chat(question, said[seat], said[seat - 1]) for seat in range(agents)]
        found[question] = [chats, "#### 1"]
    folder.mkdir()
    (folder / "gsm.json").write_text(json.dumps(found))
    return folder


def plans(folder: Path, agents: int = 3, rounds: int = 3) -> Path:
    """Two usual tasks, but for their numbers of agents and rounds. Every agent votes."""
    shape = generate.Shape(agents=agents, rounds=rounds, voters=agents)
    return generate.folder(folder, lambda number: generate.task_of_shape(number, shape), 2)


def commands(source: Path, one: str, other: str, out: Path) -> dict[str, list[object]]:
    """By title, the arguments of each command that reports on a task. They write into `out`."""
    found: dict[str, list[object]] = {
        "`export` to HTML": ["export", source, one, "-o", out / "report.html"],
        "`export` to Markdown": ["export", source, one, "-o", out / "report.md"],
        "`show`": ["show", source, one],
        "`diff`": ["diff", source, one, other],
    }
    if (source / "index.json").exists():
        found["`export` to a bundle"] = ["export", source, one, "-o", out / "bundle"]
    return found


def reports() -> Iterator[Row]:
    yield from _growth("a debate of 20 → 200 rounds", debates, {"rounds": 20})
    yield from _growth("a debate of 10 → 100 agents", debates, {"agents": 10})
    yield from _growth("a debate with replies of 800 → 8,000 words", debates, {"words": 800})
    yield from _growth("plans over 10 → 100 rounds", plans, {"rounds": 10})


def _growth(what: str, write: Callable[..., Path], tenth: Sizes) -> Iterator[Row]:
    whole = {name: 10 * size for name, size in tenth.items()}
    before, after = _seconds(write, tenth), _seconds(write, whole)
    for title in before:
        slower = after[title] / before[title]
        result = f"{duration(before[title])} → {duration(after[title])}, {slower:.1f}×"
        yield Row(f"{title}, {what}", result, f"≤ {_MOST_GROWTH}×", slower <= _MOST_GROWTH)


def _seconds(write: Callable[..., Path], sizes: Sizes) -> dict[str, float]:
    with TemporaryDirectory() as folder, processes.new_home() as home:
        source = write(Path(folder, "source"), **sizes)
        listed = processes.run([SLOWTUI, "ls", source, "--json"], home).output
        one, other = (row["task_id"] for row in json.loads(listed))
        return {
            title: processes.run([SLOWTUI, *words], home).seconds
            for title, words in commands(source, one, other, Path(folder)).items()
        }


def _reply(chance: random.Random, words: int) -> str:
    """Markdown, as models write it: paragraphs that begin in bold, and then an answer."""
    paragraphs = [
        f"**{generate.passage(chance, 2)}** {generate.passage(chance, 48)}"
        for _ in range(words // 50)
    ]
    return "\n\n".join([*paragraphs, f"The answer is \\boxed{{{chance.randint(1, 3)}}}."])


def _chat(question: str, own: list[str], shown: list[str]) -> list[Json]:
    chat = []
    for asked, reply in zip([question, *shown], own, strict=False):
        chat += [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
    return chat
