"""Finding a phrase in a view: in the active pane first, and then on through the others."""

from collections.abc import Sequence

from slowtui.tui.kit.pane import Pane


def set_phrase(panes: Sequence[Pane], phrase: str) -> None:
    for pane in panes:
        pane.phrase, pane.match = phrase.strip(), None


def step(panes: Sequence[Pane], active: Pane, direction: int) -> Pane | None:
    """Go to the next or previous match. Returns the pane that it is in."""
    if count := active.count_matches():
        if active.match is None or active.match >= count:
            number = active.nearest_match() - (direction < 0)
        else:
            number = active.match + direction
        if 0 <= number < count:
            return _reveal(active, number)
    active.match = None
    start = panes.index(active)
    for offset in range(1, len(panes) + 1):
        pane = panes[(start + direction * offset) % len(panes)]
        if pane.phrase and (count := pane.count_matches()):
            return _reveal(pane, 0 if direction > 0 else count - 1)
    return None


def _reveal(pane: Pane, number: int) -> Pane:
    pane.match = number
    pane.reveal_match(number)
    return pane
