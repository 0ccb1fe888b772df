"""The structural rules for what the format leaves open. docs/format.md lists the same ones.

These work on plain JSON values of any shape, and never raise.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.jsontext import as_text, decode
from slowtui.store.formats.slow_thinker.stored import Json

State = Literal["complete", "failed", "unfinished"]

UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_HEX_KEY = re.compile(r"[0-9a-fA-F]{16}")
_TRAILING_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,9}\Z")


def normal_id(value: Any) -> str:
    """UUIDs and content keys mean the same in either letter case."""
    text = as_text(value)
    if not text.islower() and (UUID.fullmatch(text) or _HEX_KEY.fullmatch(text)):
        return text.lower()
    return text


def parse_time(value: Any) -> datetime | None:
    """An ISO 8601 time. One written without a zone stays without one."""
    if not isinstance(value, str):
        return None
    try:
        time = datetime.fromisoformat(value.strip().upper())
    except ValueError:
        return None
    return time if 1900 <= time.year < 3000 else None


def aware(time: datetime) -> datetime:
    """Times without a zone are compared as UTC."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def instant(time: datetime | None) -> float:
    """A sort key, with unknown times first."""
    return float("-inf") if time is None else aware(time).timestamp()


@dataclass(frozen=True, order=True, slots=True)
class Agent:
    """The trailing number of a label or, without one, the label. Numbers sort first."""

    label: str
    number: int

    @staticmethod
    @lru_cache(1024)
    def of(label: str) -> "Agent":
        found = _TRAILING_NUMBER.search(label.rstrip()[-10:])
        return Agent("", int(found[0])) if found else Agent(label or "?", 0)

    def name(self, role: str = "agent") -> str:
        return self.label or f"{role} {self.number}"

    def __str__(self) -> str:
        return self.label or str(self.number)


@dataclass(frozen=True, slots=True)
class Llm:
    provider: str | None = None
    model: str | None = None
    settings: Json = field(default_factory=dict)

    @staticmethod
    def of(value: Any) -> "Llm":
        """From an object, that object as JSON text, or a `provider/model` string."""
        if isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                value = decode(value)
            except RefusedError:
                return Llm(settings={"llm_used": value})
        if isinstance(value, str):
            provider, slash, model = value.strip().partition("/")
            return Llm(provider or None, model or None) if slash else Llm(None, provider or None)
        if isinstance(value, dict):
            rest = {name: item for name, item in value.items() if name not in ("provider", "model")}
            provider, model = (as_text(value.get(name)).strip() for name in ("provider", "model"))
            return Llm(provider or None, model or None, rest)
        return Llm() if value is None else Llm(settings={"llm_used": value})

    def __str__(self) -> str:
        return "/".join(filter(None, (self.provider, self.model or "unknown model")))


def settings_of(configuration: Json) -> Json:
    """The object that holds `label`: one of the record's fields, or else the record itself."""
    for value in (configuration.get("configuration"), *configuration.values()):
        if isinstance(value, dict) and "label" in value:
            return value
    own = configuration.get("configuration")
    if isinstance(own, dict) and "label" not in configuration:
        return own
    identity = ("configuration_key", "created_at")
    return {name: value for name, value in configuration.items() if name not in identity}


def winner_of(selection_metadata: Any, proposal_ids: Collection[str]) -> str | None:
    """The value that is one of the task's proposal ids, if exactly one is."""
    if not isinstance(selection_metadata, dict):
        return None
    ours = selection_metadata.get("winning_proposal_id")
    values = selection_metadata.values() if ours is None else [ours]
    found = {normal_id(v) for v in values if isinstance(v, str)}.intersection(proposal_ids)
    return found.pop() if len(found) == 1 else None


def state_of(status: str, has_plan: bool) -> State:
    if has_plan:
        return "complete"
    lowered = status.lower()
    return "failed" if "fail" in lowered or "error" in lowered else "unfinished"


def prompt_title(prompt: Json) -> str:
    """A prompt's name or, since that is optional, the start of its statement."""
    name = as_text(prompt.get("name")).strip()
    return name or " ".join(as_text(prompt.get("initial_prompt"))[:80].split())
