"""A task exactly as a backend holds it: plain JSON values, not yet validated."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]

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


@dataclass(frozen=True, slots=True)
class Problem:
    """Damage means that something could not be read. A note is odd, but was read whole."""

    kind: Literal["damage", "note"]
    where: str
    message: str
    record_id: str | None = None
    stored: Any = field(default=None, compare=False, repr=False)
    """The invalid record, so that its JSON can still be read."""

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"

    def as_json(self, task_id: str | None) -> Json:
        return {"task_id": task_id, "kind": self.kind, "where": self.where, "message": self.message}


@dataclass(slots=True)
class StoredTask:
    key: str
    """What the backend finds the task by: a folder's name, or a row's id."""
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
