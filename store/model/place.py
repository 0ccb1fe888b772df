"""A place in a run, and its one text form, which is what `--at` takes."""

import re
from enum import StrEnum
from typing import NamedTuple

_TEXT_FORM = re.compile(r"(.*?)(?::([0-9]{1,8}))?(?::(raw|diff|seen))?", re.DOTALL)


class Tab(StrEnum):
    TASK = "task"
    ROUNDS = "rounds"
    VOTES = "votes"
    PLAN = "plan"
    ANALYSIS = "analysis"
    CALLS = "calls"


class Mode(StrEnum):
    """Another way to show what is at a place."""

    RAW = "raw"
    DIFF = "diff"
    SEEN = "seen"


class Place(NamedTuple):
    """A tab or a record, then perhaps one of its parts, then perhaps a mode: `plan:4`, `9e1f:raw`.

    A place that was typed may hold only the start of a record's id. `Run.locate` completes it.
    """

    tab: Tab = Tab.TASK
    record_id: str = ""
    position: int | None = None
    """Which step, call or exchange, counted from 0. The text form counts from 1."""
    mode: Mode | None = None

    @staticmethod
    def parse(text: str) -> "Place":
        found = _TEXT_FORM.fullmatch(text)
        name, number, mode_name = found.groups() if found else (text, None, None)
        position = max(int(number) - 1, 0) if number else None
        mode = Mode(mode_name) if mode_name else None
        if name.lower() in list(Tab):
            return Place(Tab(name.lower()), "", position, mode)
        return Place(Tab.TASK, name, position, mode)

    def __str__(self) -> str:
        parts = [self.record_id or self.tab]
        if self.position is not None:
            parts.append(str(self.position + 1))
        if self.mode:
            parts.append(self.mode)
        return ":".join(parts)


WINNER = Place(Tab.ROUNDS, "winner")
"""Stands for the winning proposal of whichever run it is located in."""
