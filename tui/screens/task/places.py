"""A place in a task, as `--at` spells it: a tab's name or a record's id, then perhaps `:detail`.

The detail is a step's or a call's number, `diff` or `raw`.
"""

from collections.abc import Collection
from typing import NamedTuple

from slowtui.store.backends.lookup import by_prefix
from slowtui.store.base.errors import NotFoundError
from slowtui.store.formats.slow_thinker.models import Analysis, Proposal, Vote
from slowtui.store.formats.slow_thinker.trace import Trace

_TAB_OF = {Proposal: "rounds", Vote: "votes", Analysis: "analysis"}


class Place(NamedTuple):
    tab: str
    record_id: str = ""
    detail: str = ""

    @property
    def position(self) -> int | None:
        """From 0."""
        return int(self.detail) - 1 if self.detail.isdecimal() and len(self.detail) < 9 else None


def locate(trace: Trace, text: str, tabs: Collection[str]) -> Place:
    name, _, detail = text.rpartition(":")
    if not name or text in trace.answer_by_id:
        name, detail = text, ""
    if name.lower() in tabs:
        return Place(name.lower(), "", detail)
    plan_id = trace.plan.plan_id if trace.plan else None
    wanted = trace.winner_id or name if name == "winner" else name
    record_id = by_prefix([*trace.answer_by_id, plan_id or ""], wanted, "record")
    if record_id is None:
        raise NotFoundError(f"“{name}” is no readable record of this task, nor a tab's name.")
    answer = trace.answer_by_id.get(record_id)
    return Place(_TAB_OF[type(answer)] if answer else "plan", record_id, detail)
