"""The demo's tasks, as full format-2 traces. Only the running task's times depend on `now`."""

from datetime import UTC, datetime, timedelta
from random import Random
from uuid import NAMESPACE_URL, uuid5

from slowtui.store.base.jsontext import Json
from slowtui.store.demo.council import Clock, ScriptedCouncil, iso
from slowtui.store.demo.script import read_council, read_scripts, repeated_tasks
from slowtui.store.formats.slow_thinker.rules import configuration_key, prompt_key
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION, StoredTask

SINCE_LAST_WRITE = timedelta(minutes=4)


def demo_tasks(now: datetime) -> list[StoredTask]:
    """A `now` without a zone is taken as local time."""
    shared, last_write = read_council(), now.astimezone(UTC) - SINCE_LAST_WRITE
    tasks = []
    for name, script in read_scripts().items():
        for task in (*script["tasks"], *repeated_tasks(name, script, shared)):
            repeat = f"/{task['repeat']}" if "repeat" in task else ""
            path = f"slowtui:demo/{name}/{task['configuration']}{repeat}"
            task_id = str(uuid5(NAMESPACE_URL, path))
            started = task.get("started")
            if started is None:
                # How long a task takes is only known once it has been played.
                rehearsal = _play(task_id, shared, script, task, last_write)
                started = last_write - (rehearsal.clock.last_write - last_write)
            council = _play(task_id, shared, script, task, started)
            _describe(council, shared, task, started)
            tasks.append(council.stored)
    return tasks


def _play(
    task_id: str, shared: Json, script: Json, task: Json, started: datetime
) -> ScriptedCouncil:
    label = task["configuration"]
    settings = {"label": label} | shared["configurations"][label]
    clock = Clock(shared["models"], Random(task_id), started, started, task.get("effort", 1))
    stored = StoredTask(task_id, stamp="demo")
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
