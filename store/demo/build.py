"""The demo's tasks: Slow Thinker's traces, and a log of debates, each read as any other is.

Only the running task's times depend on `now`.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product
from random import Random
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from slowtui.store.base.jsontext import Json
from slowtui.store.demo.council import Clock, ScriptedCouncil, iso
from slowtui.store.demo.debates import Puzzle, debate_rows
from slowtui.store.demo.script import read_scripts, read_toml, repeated_tasks
from slowtui.store.formats.run_file import RunFile
from slowtui.store.formats.slow_thinker.rules import configuration_key, prompt_key
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION, StoredTask
from slowtui.store.model.run import Run

STAMP = "demo"
_SINCE_LAST_WRITE = timedelta(minutes=4)
_BETWEEN_DEBATES = timedelta(minutes=2)
_LOG = RunFile("made-up-debates.jsonl", "made-up-debates.jsonl", STAMP)


class DemoTask(NamedTuple):
    started: datetime
    key: str
    play: Callable[[], Run]


def demo_tasks(now: datetime) -> list[DemoTask]:
    """The newest first. A `now` without a zone is taken as local time."""
    shared, last_write = read_toml("configurations.toml"), now.astimezone(UTC) - _SINCE_LAST_WRITE
    tasks = [*_plans(shared, last_write), *_debates(shared["models"])]
    return sorted(tasks, key=lambda task: task.started, reverse=True)


def _task_id(path: str) -> str:
    return str(uuid5(NAMESPACE_URL, f"slowtui:demo/{path}"))


def _debates(models: Json) -> Iterator[DemoTask]:
    script = read_toml("debates.toml")
    puzzles = map(Puzzle._make, script["questions"])
    for number, (puzzle, label) in enumerate(product(puzzles, script["councils"])):
        task_id = _task_id(f"{label}/{number}")
        key, started = _LOG.key(number, task_id), script["started"] + number * _BETWEEN_DEBATES
        rows = partial(debate_rows, task_id, puzzle, label, started, script, models)
        yield DemoTask(started, key, partial(_read_debate, key, task_id, rows))


def _read_debate(key: str, task_id: str, play: Callable[[], Iterator[Json]]) -> Run:
    # The first rows are plans, and need none of this.
    from slowtui.store.formats.mapped.mapping import plain_mapping
    from slowtui.store.formats.mapped.run import read_run
    from slowtui.store.formats.mapped.tasks import entries_of

    rows = list(play())
    mapping = plain_mapping(rows[0])
    assert mapping is not None
    return read_run(mapping, entries_of(mapping, rows), task_id, _LOG, key)


def _plans(shared: Json, last_write: datetime) -> Iterator[DemoTask]:
    for name, script in read_scripts().items():
        for task in (*script.get("tasks", ()), *repeated_tasks(name, script, shared)):
            repeat = f"/{task['repeat']}" if "repeat" in task else ""
            task_id = _task_id(f"{name}/{task['configuration']}{repeat}")
            started = task.get("started")
            if started is None:
                # How long a task takes is only known once it has been played.
                rehearsal = _play(task_id, shared, script, task, last_write)
                started = last_write - (rehearsal.clock.last_write - last_write)
            play = partial(_read_plan, task_id, shared, script, task, started)
            yield DemoTask(started, task_id, play)


def _read_plan(task_id: str, shared: Json, script: Json, task: Json, started: datetime) -> Run:
    council = _play(task_id, shared, script, task, started)
    _describe(council, shared, task, started)
    return interpret(council.stored)


def _play(
    task_id: str, shared: Json, script: Json, task: Json, started: datetime
) -> ScriptedCouncil:
    label = task["configuration"]
    settings = {"label": label} | shared["configurations"][label]
    clock = Clock(shared["models"], Random(task_id), started, started, task.get("effort", 1))
    stored = StoredTask(task_id, stamp=STAMP)
    council = ScriptedCouncil(stored, script, settings, shared["instructions"], clock)
    for plans in task["rounds"]:
        council.propose(plans)
    if "votes" in task:
        council.vote(task["votes"])
    for content in task.get("analyses", []):
        council.analyse(content, shared["analysts"][str(content["version"])])
    return council


def _describe(council: ScriptedCouncil, shared: Json, task: Json, started: datetime) -> None:
    """Adds the prompt, configuration and task records."""
    stored, prompt, settings = council.stored, council.script["prompt"], council.settings
    created = {"created_at": iso(shared["created_at"])}
    key = prompt_key(prompt["initial_prompt"], prompt["input_elements"])
    stored.prompt = {"prompt_key": key, **prompt, **created}
    settings_key = configuration_key(settings)
    stored.configuration = {"configuration_key": settings_key, "configuration": settings, **created}
    stored.task = {
        "task_id": stored.key,
        "prompt_key": key,
        "configuration_key": settings_key,
        **shared["versions"],
        "trace_version": TRACE_VERSION,
        "base_files": [],
        "repeat": task.get("repeat", 0),
        **_outcome(stored.plan, task.get("error")),
        "created_at": iso(started),
        "updated_at": iso(council.clock.last_write),
    }


def _outcome(plan: Json | None, error: str | None) -> Json:
    if plan is None:
        status = "failed" if error else "running"
        return {"status": status, "final_output": error, "evaluation_summary": None}
    summary = "{proposing_agent_id} received {votes_received} of {total_votes} votes."
    return {
        "status": "completed",
        "final_output": f"Selected a plan of {len(plan['steps'])} steps.",
        "evaluation_summary": summary.format_map(plan["selection_metadata"]),
    }
