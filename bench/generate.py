"""Seeded Slow Thinker runs in several shapes, and files of debates.

Their text is real English: passages of the language reference that comes with Python, with its
own punctuation and word frequencies. So they are the same wherever the Python version is.
"""

import json
import random
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any, NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.head import index_entry
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import StoredTask

RARE_WORD = "zeppelin"  # in the oldest task alone, which is the last that a search reaches
COMMON_WORD = "dictionary"  # in nearly every usual task
MODELS = ["anthropic/claude-sonnet-4-5", "openai/o3", "google/gemini-2.5-pro"]
PROMPTS, CONFIGURATIONS = 200, 12

_WORDS = re.findall(r"\b[A-Za-z][a-z’]*\b[,.]?", " ".join(topics.values()))
_FIRST_DAY = datetime(2026, 1, 1, tzinfo=UTC)


class Shape(NamedTuple):
    """How much a task holds."""

    agents: int = 3
    rounds: int = 3
    steps: int = 20
    voters: int = 5
    analyst_calls: int = 7
    prompt_words: int = 1_600
    """The length of each raw prompt."""
    prompts: int = PROMPTS
    """How many different ones the tasks have."""


USUAL = Shape()
LONG_PROMPTS = Shape(prompt_words=17_500)
SMALL = Shape(agents=2, rounds=1, steps=2, voters=1, analyst_calls=0, prompt_words=40)


def task_id(number: int, record: int = 0) -> str:
    """All ids of a task share their first eight digits."""
    return f"{number:08x}-0000-4000-8000-{record:012x}"


def usual_task(number: int) -> StoredTask:
    """Three agents, three rounds of 20 steps, five voters and an analysis: about 300 KB."""
    return _Council(number, USUAL).run()


def long_prompt_task(number: int) -> StoredTask:
    """A usual task whose 14 raw prompts are 100 KB each."""
    return _Council(number, LONG_PROMPTS).run()


def experiment_task(number: int, steps: int = USUAL.steps) -> StoredTask:
    """A usual task on one of 25 prompts, with a score, whose voters are shown the candidates."""
    stored, chance = _Council(number, Shape(prompts=25, steps=steps)).run(), random.Random(number)
    stored.analyses[0]["content"]["score"] = round(chance.gauss(6, 1), 1)
    finalists = [proposal["proposal_id"] for proposal in stored.proposals[-USUAL.agents :]]
    for vote in stored.votes:
        vote["raw_llm_prompt_text"] += " ".join(chance.sample(finalists, len(finalists)))
    return stored


def task_of_shape(number: int, shape: Shape) -> StoredTask:
    return _Council(number, shape).run()


def small_task(number: int) -> StoredTask:
    """Two proposals of two steps, a vote and a plan: about 7 KB."""
    return _Council(number, SMALL).run()


def task_with_exchange(number: int) -> StoredTask:
    """The first raw prompt of task 0 is small, of task 1 is 5 MB, and of task 2 is a 2 MB line."""
    stored, row = usual_task(number), " ".join(_WORDS[:12])
    texts = (row, f"{row}\n" * (5_000_000 // (len(row) + 1)), row * (2_000_000 // len(row)))
    stored.proposals[0]["raw_llm_prompt_text"] = f"EXCHANGE {texts[number]}"
    return stored


def task_with_quotes(number: int) -> StoredTask:
    """Its 14 raw prompts of 100 KB each end with the responses of the round before."""
    stored = long_prompt_task(number)
    for reply in (*stored.proposals, *stored.votes):
        before = reply.get("round_number", LONG_PROMPTS.rounds) - 1
        for proposal in stored.proposals:
            if proposal["round_number"] == before:
                reply["raw_llm_prompt_text"] += f"\n\n**Plan** {proposal['raw_llm_response_text']}"
    return stored


def task_with_json_exchange(number: int) -> StoredTask:
    """Its first raw prompt is 5 MB, with the escapes and accents that make finding slow."""
    stored, chance = usual_task(number), random.Random(number)
    rows = (f'{{"note": "{passage(chance, 40)}\\n caf\\u00e9"}} naïve\n' for _ in range(22_000))
    stored.proposals[0]["raw_llm_prompt_text"] = "EXCHANGE " + "".join(rows)[:5_000_000]
    return stored


def passage(chance: random.Random, length: int) -> str:
    start = chance.randrange(len(_WORDS) - length)
    return " ".join(_WORDS[start : start + length])


class _Council:
    """Makes up one task. Its agents draw their steps from one pool, so their plans overlap."""

    def __init__(self, number: int, shape: Shape) -> None:
        self._number, self._shape = number, shape
        self._chance = random.Random(number)
        self._ids = (task_id(number, record) for record in count(1))
        self._started = _FIRST_DAY + timedelta(minutes=5 * number)
        self._ideas = [(self._words(4), self._words(35)) for _ in range(2 * shape.steps)]

    def run(self) -> StoredTask:
        shape, stored = self._shape, self._bare_task()
        stored.proposals = [
            self._proposal(round_, seat)
            for round_ in range(shape.rounds)
            for seat in range(shape.agents)
        ]
        winner = self._chance.choice(stored.proposals[-shape.agents :])
        stored.votes = [self._vote(seat, winner["proposal_id"]) for seat in range(shape.voters)]
        stored.plan = {
            "plan_id": next(self._ids),
            "steps": winner["proposal_content"]["steps"],
            "selection_metadata": {"winner": winner["proposal_id"]},
        }
        if self._number == 0:
            stored.votes[0]["justification"] += f" {RARE_WORD}"
        if shape.analyst_calls:
            stored.analyses = [self._analysis()]
        return stored

    def _bare_task(self) -> StoredTask:
        project = self._number % self._shape.prompts
        prompt = {"initial_prompt": f"Plan project {project}.", "input_elements": []}
        settings = {"label": f"setup-{self._number % CONFIGURATIONS}"}
        prompt_key = {"prompt_key": rules.prompt_key(**prompt)}
        configuration_key = {"configuration_key": rules.configuration_key(settings)}
        task = {"task_id": task_id(self._number), **prompt_key, **configuration_key}
        return StoredTask(
            key=task_id(self._number),
            task=task | {"status": "completed", "created_at": self._time(0)},
            prompt={**prompt_key, "name": f"Project {project}", **prompt},
            configuration={**configuration_key, "configuration": settings},
        )

    def _proposal(self, round_: int, seat: int) -> Json:
        steps: list[Json] = []
        for title, text in self._chance.sample(self._ideas, self._shape.steps):
            needed = self._chance.sample(steps, min(len(steps), 2))
            revision = self._words(self._chance.choice((0, 3)))
            steps.append(
                {
                    "step_id": next(self._ids),
                    "title": title,
                    "description": f"{text} {revision}".strip(),
                    "dependencies": [step["step_id"] for step in needed],
                }
            )
        return {
            "proposal_id": next(self._ids),
            "proposing_agent_id": f"planner_{seat + 1}",
            "round_number": round_,
            "proposal_content": {"steps": steps},
            **self._reply(seat, round_, json.dumps(steps)),
        }

    def _vote(self, seat: int, proposal_id: str) -> Json:
        justification = self._words(60)
        return {
            "vote_id": next(self._ids),
            "voting_agent_id": f"voter_{seat + 1}",
            "voted_proposal_id": proposal_id,
            "justification": justification,
            **self._reply(seat, self._shape.rounds, justification),
        }

    def _analysis(self) -> Json:
        first = self._shape.rounds + 1
        return {
            "analysis_id": next(self._ids),
            "llm_used": MODELS[0],
            "content": {"brief": self._words(300)},
            "llm_calls": [self._call(first + n) for n in range(self._shape.analyst_calls)],
        }

    def _reply(self, seat: int, minute: int, response: str) -> Json:
        return {
            "task_id": task_id(self._number),
            "llm_used": MODELS[seat % len(MODELS)],
            "raw_llm_prompt_text": self._words(self._shape.prompt_words),
            "raw_llm_response_text": response,
            "llm_call_info": self._call(minute),
            "timestamp": self._time(minute + 1),
        }

    def _call(self, minute: int) -> Json:
        read, written = self._chance.randint(2000, 9000), self._chance.randint(500, 2500)
        return {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
            "duration_seconds": 50,
            "started_at": self._time(minute),
            "finished_at": self._time(minute, seconds=50),
        }

    def _time(self, minute: int, seconds: int = 0) -> str:
        return (self._started + timedelta(minutes=minute, seconds=seconds)).isoformat()

    def _words(self, length: int) -> str:
        return passage(self._chance, length)


def folder(root: Path, make: Callable[[int], StoredTask], tasks: int) -> Path:
    """A runs folder, made once and kept. Nothing is synced to disk, which would take an hour."""
    if (root / "index.json").exists():
        return root
    entries = []
    for number in range(tasks):
        stored = make(number)
        for name, value in _files(stored, with_shared=number < PROMPTS).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(json.dumps(value))
        entries.append(index_entry(interpret(stored)))
    (root / "index.json").write_text(json.dumps(entries, indent=2))
    return root


def _files(stored: StoredTask, *, with_shared: bool) -> Json:
    parts = ("task", "proposals", "votes", "plan")
    files = {f"{stored.key}/{part}.json": getattr(stored, part) for part in parts}
    for analysis in stored.analyses:
        files[f"{stored.key}/analyses/{analysis['analysis_id']}.json"] = analysis
    if with_shared:
        files[f"prompts/{stored.task['prompt_key']}.json"] = stored.prompt
        files[f"configurations/{stored.task['configuration_key']}.json"] = stored.configuration
    return files


def debate_file(path: Path, megabytes: int, first: int = 0) -> Path:
    """One file of multi-agent debates on sums, made once and kept: three agents, two rounds."""
    if path.exists():
        return path
    debates, size = {}, 0
    while size < megabytes * 10**6:
        question, debate = _debate(first + len(debates))
        debates[question] = debate
        size += len(question) + len(json.dumps(debate))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(debates))
    return path


def _debate(number: int) -> tuple[str, list[Any]]:
    chance = random.Random(number)
    topic = RARE_WORD if number == 0 else passage(chance, 30)
    question = f"Problem {number}: {topic}"

    def reply() -> Json:
        answer = number + chance.choice((0, 0, 1))
        return {"role": "assistant", "content": f"{passage(chance, 150)} \\boxed{{{answer}}}"}

    openings, chats = [reply() for _ in range(3)], []
    for own in openings:
        others = "\n\n".join(other["content"] for other in openings if other is not own)
        asked, shown = ({"role": "user", "content": text} for text in (question, others))
        chats.append([asked, own, shown, reply()])
    return question, [chats, f"#### {number}"]
