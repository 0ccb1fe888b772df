"""`says:`, which asks whether any proposal of a task holds a phrase or fits a pattern.

The cache keeps the proposals' texts, and never what was asked of them, which may be a credential.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from slowtui.store.base.patterns import PatternError
from slowtui.store.base.text import fold
from slowtui.store.catalog.phrase import Phrase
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
    phrase, texts = finder(need), [text for (text,) in rows if text]
    try:
        is_likely = phrase.may_be_among(fold("\n".join(texts)))
        if is_likely and any(phrase.first_in(text, escapes=False) for text in texts):
            return True
    except PatternError as too_slow:
        return too_slow.with_traceback(None)
    return None if Said(None) in rows else False


@lru_cache(64)
def finder(need: str) -> Phrase:
    """A need ends in `says:"PHRASE"` or `says:/REGEX/`. A wrong pattern raises PatternError."""
    asked = need.partition(":")[2]
    return Phrase(asked[1:-1], as_pattern=asked.startswith("/"))
