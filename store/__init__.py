"""Querying, recording and moving Slow Thinker traces.

The names below are the public API, described in docs/sql.md and docs/recording.md:

    from slowtui.store import Recorder, query

    rows = query("runs", "SELECT label, median(cost_usd) AS cost FROM tasks GROUP BY 1")

    with Recorder("runs").start_task("Plan a launch.", {"label": "solo"}) as task:
        proposal = task.add_proposal("planner_1", "openai/o3", 0, answer)
        task.add_vote("voter_1", "openai/o3", proposal.id, "It is the only one.")
        task.select_plan(proposal.id)

They are imported on first use, so that the browser's first paint does not wait for pydantic.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from slowtui.store.base.errors import NEEDS_WSL, NotFoundError, RefusedError, StoreError

if TYPE_CHECKING:
    from slowtui.store.recording.calls import call_info
    from slowtui.store.recording.proposal_parser import parse_proposal
    from slowtui.store.recording.recorder import Recorder
    from slowtui.store.recording.task_recorder import TaskRecorder
    from slowtui.store.sources.public import open_store, query

__all__ = [
    "NotFoundError",
    "Recorder",
    "RefusedError",
    "StoreError",
    "TaskRecorder",
    "call_info",
    "open_store",
    "parse_proposal",
    "query",
]

_MODULES = {
    "Recorder": "recording.recorder",
    "TaskRecorder": "recording.task_recorder",
    "call_info": "recording.calls",
    "parse_proposal": "recording.proposal_parser",
    "open_store": "sources.public",
    "query": "sources.public",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if sys.platform == "win32":
        raise StoreError(NEEDS_WSL)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
