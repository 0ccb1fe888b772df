"""Search hits."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.store.model.place import Mode
from slowtui.tui.kit import styles
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import joined, line

if TYPE_CHECKING:
    from slowtui.store.catalog.search import Hit


def hit_table(width: int) -> Drawing[Hit]:
    """Fixed widths, so that the columns stand still while hits arrive."""
    names, label = min(width // 5, 26), 14 if width >= 120 else 0
    rest = width - names - label - 21 - 6
    columns: list[Column[Hit]] = [
        Column("task", lambda hit: hit.title or hit.task_id, width=names, keep_end=4),
        Column("label" if label else "", lambda hit: (hit.label, "dim"), width=label),
        Column("where", lambda hit: where(hit, short=True), width=21),
        Column(
            "text",
            lambda hit: excerpt(hit, max(rest // 4, rest - len(hit.match + hit.after) - 1)),
            width=rest,
        ),
    ]
    return table(columns, (), width)


def hit_line(hit: Hit) -> Text:
    return joined([(hit.task_id[:8], "dim"), hit.title, where(hit), excerpt(hit)], "  ")


def excerpt(hit: Hit, lead: int | None = None) -> Text:
    """`lead` keeps the match in sight in a narrow column."""
    before, match, after = (
        re.sub(r"[ \t\r\n]+", " ", t) for t in (hit.before, hit.match, hit.after)
    )
    if lead is not None and len(before) > lead:
        before = "…" + before[-lead:]
    return line(before, (match, styles.MATCH), after)


def where(hit: Hit, *, short: bool = False) -> Text:
    spot = hit.spot
    if spot.place.mode is Mode.RAW:
        field = "raw response" if spot.in_response else "raw prompt"
    elif spot.place.position is not None:
        field = f"step {spot.place.position + 1}"
    else:
        field = spot.field.removeprefix("content.")
    if short:
        return joined(
            [spot.record_name.replace(", round ", " r"), (field.removeprefix("raw "), "dim")], " "
        )
    return joined([spot.record_name, (field, "dim")])
