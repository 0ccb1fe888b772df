"""What identifies a run. It is quick to read, so the index can show it before all else."""

from datetime import datetime
from typing import Literal, NamedTuple

State = Literal["complete", "failed", "unfinished"]


class Format(NamedTuple):
    """A way of storing runs. Its flags tell "not recorded" apart from "none" and "not yet"."""

    name: str
    title: str
    has_plans: bool = False
    """Whether proposals and the outcome are steps, and not free text."""
    has_usage: bool = False
    has_analyses: bool = False
    has_ballots: bool = True
    winner_word: str = "winner"
    blind: bool = False
    """Whether the run's label, models and usage have been taken out, for a blind review."""
    derives_answer: bool = False
    """Whether it stores no final answer, so that slowtui has to derive one."""
    has_own_ids: bool = True
    """Whether an id names one run, and is not just a hash of what a repeat may say again."""


class Head(NamedTuple):
    """Text that is not known is empty."""

    format: Format
    task_id: str
    status: str
    """The status as the format words it."""
    state: State
    created_at: datetime | None = None
    prompt_key: str = ""
    title: str = ""
    """The prompt's name, or the start of its statement."""
    configuration_key: str = ""
    label: str = ""
    former_ids: tuple[str, ...] = ()
    """Other ids that a stored review may know this task by."""


def title_of(statement: str) -> str:
    """What to call a prompt that has no name."""
    return cut(" ".join(statement[:4000].split(maxsplit=100)[:100]), 80).rstrip()


def cut(text: str, length: int) -> str:
    """What is cut may be exported later, when half a credential could no longer be masked."""
    if len(text) <= length:
        return text
    from slowtui.store.privacy.credentials import cut_safely  # most sources start without its rules

    return cut_safely(text, length)
