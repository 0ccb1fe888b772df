"""Encoding a task's records as files. This is most of the work of writing, and needs no lock."""

from dataclasses import replace
from typing import NamedTuple

from slowtui.store.base import files, jsontext
from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.formats.slow_thinker.head import index_entry
from slowtui.store.formats.slow_thinker.stored import StoredTask
from slowtui.store.model.run import Run


class File(NamedTuple):
    data: bytes
    withheld: int = 0
    """The permission bits that it must not have."""

    @staticmethod
    def of(stored: StoredTask, part: str, value: object) -> "File":
        return File(jsontext.encode(value), stored.withheld.get(part, 0))


class TaskFiles(NamedTuple):
    """All of a task's folder, ready for a runs folder that does not have it yet."""

    files: dict[str, File]
    index_entry: Json

    @staticmethod
    def of(run: Run, stored: StoredTask) -> "TaskFiles":
        return TaskFiles(changed_files(StoredTask(run.key), stored), index_entry(run))

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in self.files.values())

    def decode(self, head: StoredTask) -> StoredTask:
        values = {name: jsontext.decode(file.data) for name, file in self.files.items()}
        return replace(
            head,
            proposals=values.get("proposals.json", []),
            votes=values.get("votes.json", []),
            plan=values.get("plan.json"),
            analyses=[value for name, value in values.items() if name.startswith("analyses/")],
        )


def changed_files(current: StoredTask, addition: StoredTask) -> dict[str, File]:
    """The files to write, by path within the task's folder, in the order of a run."""
    found = {}
    for part in ("proposals", "votes"):
        if added := addition.records(part):
            found[f"{part}.json"] = File.of(addition, part, current.records(part) + added)
    if addition.plan is not None:
        found["plan.json"] = File.of(addition, "plan", addition.plan)
    for analysis in addition.analyses:
        name = f"analyses/{files.plain_name(as_text(analysis['analysis_id']))}.json"
        found[name] = File.of(addition, "analyses", analysis)
    if addition.task is not None:
        found["task.json"] = File.of(addition, "task", addition.task)
    return found
