"""The keys that act on panes in the same way on every screen."""

from collections.abc import Sequence

from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.view import Host, View


class PaneControls:
    """A view's panes as they are now: moving between them, zooming one, and finding in them."""

    def __init__(self, host: Host, view: View[Host]) -> None:
        self._host, self._view = host, view
        self.panes = view.arrange()
        if view.active not in self.panes:
            view.active = self.panes[0]

    @property
    def active(self) -> Pane:
        return self._view.active or self.panes[0]

    @property
    def shown(self) -> list[Pane]:
        return [self.active] if self._view.zoomed else self.panes

    def retreat(self) -> bool:
        """Esc first ends a find, then a zoom."""
        if any(pane.phrase for pane in self.panes):
            set_phrase(self.panes, "")
        elif self._view.zoomed:
            self._view.zoomed = False
        else:
            return False
        return True

    def do_next_pane(self) -> None:
        self._turn(1)

    def do_previous_pane(self) -> None:
        self._turn(-1)

    def do_zoom(self) -> None:
        self._view.zoomed = not self._view.zoomed

    def do_find(self) -> None:
        self._host.ask(InputRequest("Find", self.find, history="phrases"))

    def do_find_next(self) -> None:
        self._step(1)

    def do_find_previous(self) -> None:
        self._step(-1)

    def find(self, phrase: str) -> None:
        set_phrase(self.panes, phrase)
        if phrase.strip():
            self._step(1)

    def _turn(self, direction: int) -> None:
        self._view.active = self.panes[
            (self.panes.index(self.active) + direction) % len(self.panes)
        ]

    def _step(self, direction: int) -> None:
        phrase, key = self.active.phrase, self._host.keymap.key
        if not phrase:
            self._host.say(f"Press {key(Basic.FIND)} to find something first.")
        elif pane := step(self.panes, self.active, direction):
            self._view.active = pane
            place = f"{(pane.match or 0) + 1:,} of {pane.count_matches():,}"
            keys = f"{key(Basic.FIND_NEXT)} next, {key(Basic.FIND_PREVIOUS)} previous"
            self._host.say(f"“{phrase}”: {place} in this pane. {keys}, {key(Basic.BACK)} ends.")
        else:
            self._host.say(
                f"“{phrase}” is not on this screen. {key(Basic.SEARCH)} searches everywhere.",
                styles.WARNING,
            )


def set_phrase(panes: Sequence[Pane], phrase: str) -> None:
    """Have the panes highlight a phrase. An empty one ends the find."""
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
