"""The keys that act on panes in the same way on every screen."""

from slowtui.tui.kit import finding, styles
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prompt import Question
from slowtui.tui.kit.view import Host, View


class PaneControls:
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
            finding.set_phrase(self.panes, "")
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
        self._host.ask(Question("Find", self.find, history="phrases"))

    def do_find_next(self) -> None:
        self._step(1)

    def do_find_previous(self) -> None:
        self._step(-1)

    def find(self, phrase: str) -> None:
        finding.set_phrase(self.panes, phrase)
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
        elif pane := finding.step(self.panes, self.active, direction):
            self._view.active = pane
            place = f"{(pane.match or 0) + 1:,} of {pane.count_matches():,}"
            keys = f"{key(Basic.FIND_NEXT)} next, {key(Basic.FIND_PREVIOUS)} previous"
            self._host.say(f"“{phrase}”: {place} in this pane. {keys}, {key(Basic.BACK)} ends.")
        else:
            self._host.say(
                f"“{phrase}” is not on this screen. {key(Basic.SEARCH)} searches everywhere.",
                styles.WARNING,
            )
