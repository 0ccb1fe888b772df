"""Something wrong with a run, or with a source as a whole."""

from dataclasses import dataclass, field
from typing import Any, Literal

from slowtui.store.base.jsontext import Json
from slowtui.store.model.place import Place

FAILED = "the run failed"
"""The `where` of the note that gives a failed run's cause."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Damage means that something could not be read. A note is odd, but was read whole."""

    kind: Literal["damage", "note"]
    where: str
    message: str
    place: Place | None = None
    stored: Any = field(default=None, compare=False, repr=False)
    """The invalid record, so that its JSON can still be read."""
    leaves_out: bool = True
    """For a problem of a file: whether the file, or some of it, is missing from the source."""

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"

    @property
    def shown_kind(self) -> str:
        """A run's failure is no damage, but to a reader it is more than a note."""
        return "failed" if self.where == FAILED else self.kind

    def as_json(self, task_id: str | None) -> Json:
        return {"task_id": task_id, "kind": self.kind, "where": self.where, "message": self.message}
