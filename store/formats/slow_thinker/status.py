"""What the words of a status say. The reference does not fix them, so no one word is relied on."""

import re
from typing import Any

from slowtui.store.base.jsontext import as_text
from slowtui.store.formats.slow_thinker.rules import state_of

_UNDER_WAY = re.compile(r"ing\b|progress|\b(active|queued|started)\b")
_ENDED = re.compile(r"\b(complete|done|finished|succe)")


def says_failed(status: Any) -> bool:
    return state_of(as_text(status), has_plan=False) == "failed"


def says_ended(status: Any) -> bool:
    return says_failed(status) or bool(_ENDED.search(_words(status)))


def says_under_way(status: Any) -> bool:
    """True for "RUNNING", "in_progress" and "voting", but not for "failed while voting"."""
    return not says_ended(status) and bool(_UNDER_WAY.search(_words(status)))


def _words(status: Any) -> str:
    return as_text(status).lower().replace("_", " ")
