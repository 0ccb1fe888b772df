"""Search hits as a table, with repeats of the same words grouped."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.text import Text

from slowtui.tui.kit import styles
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column, Drawing, table
from slowtui.tui.kit.text import Legend, joined, line
from slowtui.tui.render.hit_words import excerpt_parts, field_name

if TYPE_CHECKING:
    from slowtui.store.catalog.hits import Hit

HITS_LEGEND: Legend = {
    "×12": "The same words stand in 12 places of the task, as when agents keep or copy a step",
    "agent 1 r0": "The first of those places: here agent 1's proposal in round 0",
    "8c6a0f12": "The start of the task's id, which commands take",
}
_ROOM_FOR_WHERE, _ROOM_FOR_LABEL = 100, 130


class HitGroups:
    """Hits in the order found, with those of one task that read the same kept together."""

    def __init__(self) -> None:
        self.groups: list[list[Hit]] = []
        self.count = 0
        self._by_text: dict[object, list[Hit]] = {}

    def add(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            group = self._by_text.setdefault((hit.task, hit.before, hit.match, hit.after), [])
            if not group:
                self.groups.append(group)
            group.append(hit)
            self.count += 1


def hit_table(prompts: Names, labels: Names, width: int) -> Drawing[list[Hit]]:
    """Fixed widths, so that the columns stand still while hits arrive."""
    before: list[Column[Hit]] = [
        Column("id", lambda hit: (hit.task_id[:8], "dim"), width=8),
        Column("prompt", lambda hit: hit.title, width=min(width // 5, 36), names=prompts),
    ]
    if width >= _ROOM_FOR_LABEL:
        size = min(width // 7, 30)
        before.append(Column("label", lambda hit: (hit.label, "dim"), width=size, names=labels))
    if width >= _ROOM_FOR_WHERE:
        before.append(Column("where", lambda hit: where(hit, short=True), width=21))
    times: Column[list[Hit]] = Column("", _times, right=True, width=len("×1,000"))
    columns = [*(column.of(lambda hits: hits[0]) for column in before), times]
    rest = max(width - sum((column.width or 0) + 2 for column in columns), 10)

    def text(hits: list[Hit]) -> Text:
        hit = hits[0]
        return excerpt(hit, max(rest // 3, rest - len(hit.match + hit.after) - 1))

    return table([*columns, Column("text", text, min_width=10, width=rest)], (), width)


def _times(hits: list[Hit]) -> str:
    return f"×{len(hits):,}" if len(hits) > 1 else ""


def excerpt(hit: Hit, lead: int | None = None) -> Text:
    """`lead` keeps the match in sight in a narrow column."""
    before, match, after = excerpt_parts(hit)
    if lead is not None and len(before) > lead:
        before = "…" + before[-lead:]
    return line(before, (match, styles.MATCH), after)


def where(hit: Hit, *, short: bool = False) -> Text:
    spot = hit.spot
    field = field_name(spot)
    if short:
        return joined(
            [spot.record_name.replace(", round ", " r"), (field.removeprefix("raw "), "dim")], " "
        )
    return joined([spot.record_name, (field, "dim")])
