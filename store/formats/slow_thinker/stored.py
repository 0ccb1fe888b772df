"""A task exactly as a backend holds it: plain JSON values, not yet validated."""

from dataclasses import dataclass, field
from typing import Any

from slowtui.store.base.jsontext import Json, same_value
from slowtui.store.base.times import parse_time
from slowtui.store.model.problem import Problem

TRACE_VERSION = 2
RAW_FIELDS = ("raw_llm_prompt_text", "raw_llm_response_text")
TIME_FIELDS = frozenset({"created_at", "updated_at", "timestamp"})

# The parts of a task, by their name on `StoredTask`, and the field that identifies a record.
ID_FIELDS = {
    "prompt": "prompt_key",
    "configuration": "configuration_key",
    "task": "task_id",
    "proposals": "proposal_id",
    "votes": "vote_id",
    "plan": "plan_id",
    "analyses": "analysis_id",
}
SHARED_PARTS = ("prompt", "configuration")
LIST_PARTS = ("proposals", "votes", "analyses")
CHILD_PARTS = ("proposals", "votes", "plan", "analyses")


@dataclass(slots=True)
class StoredTask:
    key: str
    """What the backend finds the task by: a folder's path within the source, or a row's id."""
    task: Json | None = None
    prompt: Json | None = None
    configuration: Json | None = None
    proposals: list[Any] = field(default_factory=list)
    votes: list[Any] = field(default_factory=list)
    plan: Json | None = None
    analyses: list[Any] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """Parts that exist but could not be read, perhaps because they are being written."""
    stamp: str = ""
    """Differs whenever what is stored for the task differs."""
    format_1: bool = False
    withheld: dict[str, int] = field(default_factory=dict)
    """By part, the permission bits to write its file without, as the original was private."""

    def records(self, part: str) -> list[Any]:
        """Any part as a list, whether it holds one record or many."""
        value = getattr(self, part)
        if part in LIST_PARTS:
            return list(value)
        return [] if value is None else [value]

    def add(self, part: str, record: Any) -> None:
        if part in LIST_PARTS:
            getattr(self, part).append(record)
        else:
            setattr(self, part, record)

    def mark_unread(self, part: str, where: str, message: str) -> None:
        self.unread.add(part)
        self.problems.append(Problem("damage", where, message))

    def parts(self) -> Json:
        return {part: getattr(self, part) for part in ID_FIELDS}


def is_raw_field(name: str) -> bool:
    """Whether a field of an analysis holds raw exchanges."""
    return name.startswith("raw")


def unmatched_fields(record: Json, other: Json) -> list[str]:
    """The fields of `record` that `other` lacks or holds differently. Times are instants."""

    def matched(name: str, value: Any) -> bool:
        time = parse_time(value) if name in TIME_FIELDS else None
        return time == parse_time(other.get(name)) if time else same_value(value, other.get(name))

    return [name for name, value in record.items() if not matched(name, value)]
