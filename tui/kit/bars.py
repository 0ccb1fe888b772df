"""The lines above and below the panes."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text

from slowtui.tui.kit import styles
from slowtui.tui.kit.keymap import Keymap, TabKey
from slowtui.tui.kit.text import Part, fit, line, spread, styled, wrap

T = TypeVar("T")

_NOTICE_ROWS = 3


class ClickableLine(NamedTuple, Generic[T]):
    """A line, and what a click on it stands for."""

    text: Text
    targets: Sequence[tuple[range, T]] = ()

    def at(self, x: int) -> T | None:
        return next((target for cells, target in self.targets if x in cells), None)


def title_bar(crumbs: Sequence[Part], status: Part, width: int) -> ClickableLine[int]:
    """The earliest crumbs go first when the line is too short. A target is a crumb's position."""
    shown = [(line(crumb), number) for number, crumb in enumerate(crumbs) if crumb]
    shown[-1] = styled(shown[-1][0], "bold"), shown[-1][1]
    room = width - line(status).cell_len - 2

    def trail() -> ClickableLine[int]:
        return _bar([[crumb] for crumb in shown], (" › ", "dim"))

    while len(shown) > 2 and trail().text.cell_len > room:
        del shown[0]
    return ClickableLine(spread(trail().text, line(status, " "), width), trail().targets)


def tab_bar(
    keymap: Keymap, titles: Sequence[str], current: int, note: Part, width: int
) -> ClickableLine[StrEnum]:
    """Where the line is too short, the titles of the tabs that are not in front are cut."""
    note = line(note, " ") if line(note) else ""
    room = width - line(note).cell_len - bool(note)
    for longest in range(max(map(len, titles)), -1, -1):
        tabs = _tabs(keymap, titles, current, longest)
        if tabs.text.cell_len <= room:
            break
    return ClickableLine(spread(tabs.text, note, width), tabs.targets)


def room_beside_tabs(keymap: Keymap, titles: Sequence[str], width: int) -> int:
    """The widest note that leaves every tab's title whole."""
    return width - _tabs(keymap, titles, 0, width).text.cell_len - 2


def hint_bar(hints: Sequence[Sequence[tuple[Part, StrEnum]]], width: int) -> ClickableLine[StrEnum]:
    """As many of the hints as fit, and always the last."""
    shown = list(filter(None, hints))
    sizes = [sum(line(part).cell_len for part, _ in parts) + 2 for parts in shown]
    while sum(sizes) - 1 > width and len(shown) > 1:
        del shown[-2], sizes[-2]
    bar = _bar(shown, "  ")
    return ClickableLine(fit(bar.text, width), bar.targets)


def hint(
    keymap: Keymap, action: StrEnum, label: str, tabs: Sequence[TabKey]
) -> list[tuple[Part, StrEnum]]:
    """Where a hint shows several keys, as `[ ]` does, each takes its own click.

    An action with no key has no hint.
    """
    keys = keymap.hint_keys(action, tabs)
    parts = [((key, f"bold {styles.ACCENT}"), owner) for key, owner in keys]
    return [*parts, (f" {label}", action)] if parts else []


def notice_rows(text: str, style: str, width: int) -> list[Text]:
    return list(islice(wrap((text, style), width - 1, " "), _NOTICE_ROWS)) if text else []


def _tabs(
    keymap: Keymap, titles: Sequence[str], current: int, longest: int
) -> ClickableLine[StrEnum]:
    tabs: list[tuple[Part, StrEnum]] = []
    for number, (tab, title) in enumerate(zip(TabKey, titles, strict=False)):
        if not title:
            continue
        style, shown = f"bold reverse {styles.ACCENT}", title
        if number != current and len(title) > longest:
            shown = f"{title[: longest - 1]}…" if longest > 2 else ""
        words = f"{keymap.key(tab)} {shown}".strip() if keymap.is_bound(tab) else shown or title[0]
        tabs.append(((f" {words} ", style if number == current else ""), tab))
    return _bar([tabs], "")


def _bar(groups: Iterable[Iterable[tuple[Part, T]]], separator: Part) -> ClickableLine[T]:
    """The groups in a row, after a margin of one cell."""
    parts: list[Text] = []
    targets, x = [], 0
    for group in groups:
        parts.append(line(separator if parts else " "))
        x += parts[-1].cell_len
        for part, target in group:
            parts.append(line(part))
            targets.append((range(x, x + parts[-1].cell_len), target))
            x += parts[-1].cell_len
    return ClickableLine(line(*parts), targets)
