"""The ids and letters that a model knew proposals by, as the names that people know."""

import re

from slowtui.store.model.election import Election
from slowtui.store.model.records import Vote
from slowtui.store.model.run import Run

_SHORTEST_ID = 8  # characters; a shorter id may be an ordinary word or number
_WORD = re.compile(rf"(?<![A-Za-z0-9_-])[A-Za-z0-9][A-Za-z0-9_-]{{{_SHORTEST_ID - 1},}}")


def justification(run: Run, election: Election, vote: Vote) -> str:
    """An id gives way to a name. A letter, as in "Response A", is followed by one."""
    text = with_names(run, vote.justification)
    names = {
        c.proposal.alias: c.name for c in election.candidates if c.proposal and c.proposal.alias
    }
    if not names:
        return text
    letters = "|".join(map(re.escape, names))
    return re.sub(rf"\b(?:{letters})\b", lambda found: f"{found[0]} ({names[found[0]]})", text)


def with_names(run: Run, text: str) -> str:
    """Models also write just the start of an id. That counts if it is no number or word."""
    names = {p.id.lower(): p.name for p in run.proposals}

    def name(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in names:
            return names[word]
        if not re.fullmatch(r"[0-9a-f-]+", word) or word.isalpha() or word.isdecimal():
            return found[0]
        started = [name for id_, name in names.items() if id_.startswith(word)]
        return started[0] if len(started) == 1 else found[0]

    return _WORD.sub(name, text)
