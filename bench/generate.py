"""Seeded runs of a usual size, and tiny ones to fill the largest index."""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from slowtui.store.base.ids import content_key
from slowtui.store.formats.slow_thinker import content_keys
from slowtui.store.formats.slow_thinker.index_entries import index_entry
from slowtui.store.formats.slow_thinker.stored import StoredTask

RARE_WORD = "zeppelin"  # in the oldest task alone, which is the worst case for a search
MODELS = ["anthropic/claude-sonnet-4-5", "openai/o3", "google/gemini-2.5-pro"]

_seeded = random.Random(0)
_SYLLABLES = [consonant + vowel for consonant in "bcdfghlmnprstv" for vowel in "aeiou"]
_WORDS = ["".join(_seeded.choices(_SYLLABLES, k=_seeded.randint(1, 4))) for _ in range(30_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
COMMON_WORD = _WORDS[50]


def task_id(number: int, record: int = 0) -> str:
    """All ids of a task share their first eight digits."""
    return f"{number:08x}-0000-4000-8000-{record:012x}"


def usual_task(number: int) -> StoredTask:
    """Three agents, three rounds of 20 steps, five voters and an analysis: about 300 KB."""
    stored, chance = tiny_task(number), random.Random(number)
    ids = (task_id(number, record) for record in range(1, 10**6))
    started = datetime.fromisoformat(stored.task["created_at"])

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, cum_weights=_ZIPF, k=count))

    def call(minute: int) -> dict:
        counts = {"input_tokens": chance.randint(2000, 9000), "output_tokens": 1500}
        times = (started + timedelta(minutes=minute, seconds=s) for s in (0, 50))
        ends = dict(zip(("started_at", "finished_at"), map(datetime.isoformat, times), strict=True))
        return counts | ends | {"total_tokens": sum(counts.values()), "duration_seconds": 50}

    def answer(seat: int, minute: int, response: str) -> dict:
        return {
            "task_id": stored.key,
            "llm_used": MODELS[seat % 3],
            "raw_llm_prompt_text": context,
            "raw_llm_response_text": response,
            "llm_call_info": call(minute),
            "timestamp": (started + timedelta(minutes=minute + 1)).isoformat(),
        }

    ideas = [(words(4), words(35)) for _ in range(40)]
    context = "\n".join(map(": ".join, ideas))
    for round_number in range(3):
        for seat in range(3):
            step_ids = [next(ids) for _ in range(20)]
            steps = [
                {
                    "step_id": step_ids[n],
                    "title": title,
                    "description": f"{text} {words(chance.choice((0, 3)))}",
                    "dependencies": chance.sample(step_ids[:n], min(n, 2)),
                }
                for n, (title, text) in enumerate(chance.sample(ideas, 20))
            ]
            proposal = {"proposal_id": next(ids), "proposing_agent_id": f"planner_{seat + 1}"}
            proposal |= {"round_number": round_number, "proposal_content": {"steps": steps}}
            stored.proposals.append(proposal | answer(seat, round_number, json.dumps(steps)))
    winner = proposal["proposal_id"]
    for seat in range(5):
        vote = {"vote_id": next(ids), "voting_agent_id": f"voter_{seat + 1}"}
        vote |= {"voted_proposal_id": winner, "justification": words(60)}
        stored.votes.append(vote | answer(seat, 3, vote["justification"]))
    stored.plan = {"plan_id": next(ids), "steps": steps, "selection_metadata": {"winner": winner}}
    brief = words(300) + f" {RARE_WORD}" * (number == 0)
    analysis = {"analysis_id": next(ids), "llm_used": MODELS[0], "content": {"brief": brief}}
    stored.analyses.append(analysis | {"llm_calls": [call(4 + n) for n in range(7)]})
    return stored


def tiny_task(number: int) -> StoredTask:
    prompt = {"initial_prompt": f"Plan project {number % 200}.", "input_elements": []}
    settings = {"label": f"setup-{number % 12}"}
    both = {
        "prompt_key": content_keys.prompt_key(**prompt),
        "configuration_key": content_key(settings),
    }
    created = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * number)).isoformat()
    return StoredTask(
        task_id(number),
        {"task_id": task_id(number), **both, "status": "completed", "created_at": created},
        {"prompt_key": both["prompt_key"], "name": f"Project {number % 200}", **prompt},
        {"configuration_key": both["configuration_key"], "configuration": settings},
    )


def task_with_exchange(number: int) -> StoredTask:
    """The first prompt is small, 5 MB of lines, or one line of 2 MB."""
    stored, row = usual_task(number), " ".join(_WORDS[:12])
    text = (row, f"{row}\n" * (5_000_000 // (len(row) + 1)), row * (2_000_000 // len(row)))[number]
    stored.proposals[0]["raw_llm_prompt_text"] = f"EXCHANGE {text}"
    return stored


def folder(root: Path, make, count: int) -> Path:
    """Made once and kept. Files are written directly: syncing each would take an hour."""
    if (root / "index.json").exists():
        return root
    entries = []
    for stored in map(make, range(count)):
        files = {
            f"{stored.key}/{p}": getattr(stored, p) for p in ("task", "proposals", "votes", "plan")
        }
        files |= {f"{stored.key}/analyses/{a['analysis_id']}": a for a in stored.analyses}
        if len(entries) < 200:
            files[f"prompts/{stored.task['prompt_key']}"] = stored.prompt
            files[f"configurations/{stored.task['configuration_key']}"] = stored.configuration
        for name, value in files.items():
            if value:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / f"{name}.json").write_text(json.dumps(value))
        entries.append(index_entry(stored))
    (root / "index.json").write_text(json.dumps(entries, indent=2))
    return root


def clone_first_task(database, count: int) -> None:
    """Fill a database that holds task 0 with copies of it, on the server."""
    for table in ("tasks", "plan_proposals", "votes_log", "plans", "evolution_analyses"):
        database.run(
            f"INSERT INTO {table} SELECT copy.*"
            f" FROM (SELECT row_to_json(t)::text AS text FROM {table} t) s,"
            f" generate_series(1, {count - 1}) n, json_populate_record(NULL::{table},"
            " replace(text, '00000000-0000', lpad(to_hex(n), 8, '0') || '-0000')::json) copy"
        )
    minutes = "('x' || left(task_id::text, 8))::bit(32)::int * interval '5 minutes'"
    database.run(f"UPDATE tasks SET created_at = created_at + {minutes}")
    database.run("VACUUM ANALYZE")
