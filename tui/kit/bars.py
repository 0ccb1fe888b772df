"""The lines above and below the panes."""

from collections.abc import Sequence
from itertools import accumulate, islice

from rich.text import Text

from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, fit, joined, line, spread, styled, wrap

_NOTICE_ROWS = 3


def title_bar(crumbs: Sequence[Part], status: Part, width: int) -> Text:
    """The earliest crumbs go first when the line is too short."""
    parts = [line(crumb) for crumb in crumbs if crumb]
    room = width - line(status).cell_len - 3

    def trail() -> Text:
        return joined([*parts[:-1], styled(parts[-1], "bold")], (" › ", "dim"))

    while len(parts) > 2 and trail().cell_len > room:
        del parts[0]
    return spread(line(" ", trail()), line(status, " "), width)


def tab_bar(names: Sequence[str], current: int, note: Part, width: int) -> Text:
    tabs = [
        (label, f"bold reverse {styles.ACCENT}" if number == current else "")
        for number, label in enumerate(_tab_labels(names))
    ]
    return spread(line(" ", *tabs), line(note, " "), width)


def room_beside_tabs(names: Sequence[str], width: int) -> int:
    """The widest note that leaves every tab in sight."""
    return width - sum(map(len, _tab_labels(names))) - 3


def tab_at(names: Sequence[str], x: int) -> int | None:
    ends = accumulate(map(len, _tab_labels(names)))
    return next((number for number, end in enumerate(ends) if x <= end), None)


def _tab_labels(names: Sequence[str]) -> list[str]:
    return [f" {number} {name} " for number, name in enumerate(names, 1)]


def hint_bar(hints: Sequence[tuple[str, str]], last: Sequence[tuple[str, str]], width: int) -> Text:
    """As many of `hints` as fit before `last`."""
    shown = [line((key, f"bold {styles.ACCENT}"), " ", label) for key, label in (*hints, *last)]
    while sum(hint.cell_len + 2 for hint in shown) - 1 > width and len(shown) > len(last):
        del shown[-len(last) - 1]
    return fit(line(" ", joined(shown, "  ")), width)


def notice_rows(text: str, style: str, width: int) -> list[Text]:
    return list(islice(wrap((text, style), width - 1, " "), _NOTICE_ROWS)) if text else []
