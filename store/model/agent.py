"""Who takes part in a run, and the model that answers for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

UNNUMBERED = 10**10


class Agent(NamedTuple):
    """An identity that lasts through a run's rounds. Its model may change from one to the next.

    Agents sort by number, and those without one come last.
    """

    number: int = UNNUMBERED
    label: str = ""
    """What to call it, where "agent 2" will not do: a persona, say."""

    def name(self, role: str = "agent") -> str:
        return self.label or f"{role} {self.number}"

    @property
    def colour_number(self) -> int:
        """Which colour it has, in a list of any length that is gone round and round."""
        return crc32(ascii(self.label).encode()) if self.number == UNNUMBERED else self.number - 1

    def __str__(self) -> str:
        return self.label or str(self.number)


@dataclass(frozen=True, slots=True)
class Llm:
    """A model as it was called. None is for what was not recorded."""

    provider: str | None = None
    model: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """All else that was recorded about it, to be shown as it is."""
    base_url: str | None = None
    """Its host, port and path alone, as in `localhost:8000/v1`. The rest may hold a secret."""
    service_tier: str | None = None

    def __str__(self) -> str:
        return "/".join(filter(None, (self.provider, self.model or "unknown model")))


UNRECORDED_LLM = Llm()
