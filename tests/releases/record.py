"""A planner that records a finished, a failed and an unfinished task: `record.py TARGET PLACE`.

It keeps to what the recording page of 0.1.0 documents, so that every release can run it.
"""

import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from slowtui.store import Recorder, call_info

O3 = {"provider": "openai", "model": "o3", "max_tokens": 4000, "api_key": "never stored"}
GEMMA = {"provider": "ollama", "model": "gemma3:27b"}
SHOP = {"step_id": "S1", "title": "Shop", "description": "Crème, Käse.", "dependencies": []}
PACK = {"step_id": "S2", "title": "Pack", "description": "Two baskets.", "dependencies": ["S1"]}


def call(input_tokens, **label):
    usage = {
        "input_tokens": input_tokens,
        "output_tokens": 80,
        "total_tokens": input_tokens + 80,
        "input_token_details": {"cache_read": 20},
        "output_token_details": {"reasoning": 30},
    }
    started = datetime(2026, 2, 1, 12, tzinfo=UTC)
    return call_info(usage, started, finished_at=started + timedelta(seconds=2.5), **label)


def record(target, place):
    recorder = Recorder(target)

    def start(**fields):
        return recorder.start_task(
            f"Plan a picnic in the {place}: 十二人, 🧺.",
            {"label": f"Größe-{place}", "proposers": [O3, GEMMA], "base_files": ["défauts.toml"]},
            input_elements=["basket"],
            name=f"Picnic in the {place}",
            **fields,
        )

    with start(seed=7) as task:
        answer = {"steps": [SHOP | {"minutes": 40}, PACK], "estimated_complexity": "Low"}
        first = task.add_proposal(
            "planner_1", O3, 0, answer, prompt="Plan\0it.\r\n", response="Done\0", call=call(120)
        )
        task.add_proposal("planner_2", GEMMA, 0, {"steps": [SHOP]}, call=call(140), retries=2)
        task.add_vote("voter_1", O3, first.id, "Вкусно\0.", call=call(160), sure={"of": [0.9]})
        task.select_plan(first.id, approved=True)
        content = {"brief": "Short — and enough.", "outcome": {"score": 8.5}}
        task.add_analysis(O3, content, prompt="Assess.", calls=[call(180, call="brief")])
        task.update(final_output="À table !")

    with suppress(TimeoutError), start():
        raise TimeoutError("no answer in 60 s")

    start().add_proposal("planner_1", O3, 0, {"steps": [SHOP]})


if __name__ == "__main__":
    record(*sys.argv[1:])
