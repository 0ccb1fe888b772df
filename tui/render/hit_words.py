"""A search hit in words. There may be tens of thousands to print, so these are plain strings."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from slowtui.store.base.text import one_line
from slowtui.store.model.place import Mode
from slowtui.tui.kit import styles

if TYPE_CHECKING:
    from slowtui.store.catalog.hits import Hit, Spot

_GAPS = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
LINE_STYLES = ("dim", "", "dim", "", styles.MATCH, "")
"""Of each of the parts that `line_parts` gives."""


def line_parts(hit: Hit) -> list[str]:
    """A hit as the `search` command prints it, safe to show."""
    before, match, after = excerpt_parts(hit)
    field, title = field_name(hit.spot), hit.title and f"{hit.title}  "
    where = f"  {title}{hit.spot.record_name}", field and f" · {field}"
    return list(map(one_line, (hit.task_id[:8], *where, f"  {before}", match, after)))


def excerpt_parts(hit: Hit) -> list[str]:
    """What comes before the match, the match, and what follows, with each gap as one space."""
    return [
        text if text.isprintable() and "  " not in text else _GAPS.sub(" ", text)
        for text in (hit.before, hit.match, hit.after)
    ]


def field_name(spot: Spot) -> str:
    if spot.place.mode is Mode.RAW:
        return "raw response" if spot.in_response else "raw prompt"
    if spot.place.position is not None:
        return f"step {spot.place.position + 1}"
    return spot.field.removeprefix("content.")
