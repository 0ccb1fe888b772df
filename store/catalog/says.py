"""`says:`, which asks whether any proposal of a task holds a phrase or fits a pattern.

The cache keeps the proposals' texts, and never what was asked of them, which may be a credential.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.base.patterns import PatternError, UserPattern
from slowtui.store.base.text import Matches
from slowtui.store.catalog.table import Table
from slowtui.store.model.run import Run


class Said(NamedTuple):
    text: str | None
    """A proposal's text, or a step's title or description. None stands for what cannot be read."""


def said_in(run: Run) -> list[Said]:
    texts: list[str | None] = []
    for proposal in run.proposals:
        texts.append(proposal.text)
        texts += (text for step in proposal.steps for text in (step.title, step.description))
    lacks_steps = any(proposal.step_damage for proposal in run.proposals)
    if lacks_steps or run.damaged_proposals or "proposals" in run.lacking:
        texts.append(None)
    return [Said(text) for text in dict.fromkeys(texts) if text != ""]


SAID = Table("said", Said, said_in, reads_steps=True)


def answer(need: str, rows: Sequence[Said]) -> bool | PatternError | None:
    """It is unknown if it is in none of the texts, but some could not be read."""
    is_in = finder(need)
    try:
        if any(is_in(text) for (text,) in rows if text):
            return True
    except PatternError as too_slow:
        return too_slow.with_traceback(None)
    return None if Said(None) in rows else False


@lru_cache(64)
def finder(need: str) -> Callable[[str], object]:
    """A need ends in `says:"PHRASE"` or `says:/REGEX/`. A wrong pattern raises PatternError."""
    asked = need.partition(":")[2]
    inner = asked[1:-1]
    if asked.startswith("/"):
        return UserPattern(inner, ignore_case=True).search
    return lambda text: Matches(text, inner)
