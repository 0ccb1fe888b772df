"""The frame around a pane: a box where there is room, and only a rule above where there is not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from slowtui.tui.kit import styles
from slowtui.tui.kit.text import BLANK, Part, fit, line, styled

Title = Part | Callable[[int], Part]
"""A title with names in it is made to measure, from the room that there is."""

_AROUND_TITLE = 9  # the corners, and the rules and spaces beside the title and the label


@dataclass(frozen=True)
class Position:
    label: str = ""
    """What is out of sight."""
    start: float = 0
    end: float = 1
    """The part that is in sight, as shares of the whole."""
    cursor: str = ""


def more_text(*, above: bool, below: bool) -> str:
    """The label for text, whose rows are not counted until they are read."""
    arrows = ("↑" if above else "") + ("↓" if below else "")
    return f"more {arrows}" if arrows else ""


def margins(boxed: bool) -> tuple[int, int]:
    """The columns and rows that a frame takes, with the gutter for the cursor."""
    return (4, 2) if boxed else (2, 1)


def framed(
    rows: Sequence[Text],
    title: Title,
    position: Position,
    size: tuple[int, int],
    *,
    boxed: bool,
    active: bool,
) -> Iterator[Text]:
    """`rows` begin with their gutter."""
    width, height = size
    style = styles.ACCENT if active else "dim"
    inner = max(height - margins(boxed)[1], 0)
    thumb = range(0)
    if position.end - position.start < 1:
        length = max(round((position.end - position.start) * inner), 1)
        first = inner - length if position.end >= 1 else int(position.start * inner)
        thumb = range(first := min(first, inner - length), first + length)

    yield _top(title, position, width, "╭╮" if boxed else "──", style, active)
    side = "│" if boxed else ""
    for y in range(inner):
        edge = "┃" if y in thumb else side or " "
        row = rows[y] if y < len(rows) else BLANK
        yield line((side, style), fit(row, width - len(side) - 1), (edge, style))
    if boxed:
        yield line((f"╰{'─' * (width - 2)}╯", style))


def _top(
    title: Title, position: Position, width: int, corners: str, style: str, active: bool
) -> Text:
    def named(room: int) -> Text:
        return line(title(room) if callable(title) else title)

    label = " · ".join(filter(None, [position.label, position.cursor]))
    if named(width).cell_len + len(label) + _AROUND_TITLE > width:
        label = position.label  # the cursor can be seen anyway
    right = f" {label} ─" if label and width > len(label) + 18 else ""
    room = width - len(right) - 6
    name = styled(named(room), f"bold {style}" if active else "none")
    name = fit(name, min(name.cell_len, room))
    rule = "━" if active and corners == "──" else "─"
    rest = f" {'─' * (width - name.cell_len - len(right) - 5)}{right}{corners[1]}"
    return line(
        (f"{corners[0]}─ ".replace("─", rule), style), name, (rest.replace("─", rule), style)
    )
