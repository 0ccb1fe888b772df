"""The keys that act on panes in the same way on every screen."""

from collections.abc import Sequence

from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.view import Host, View


class PaneControls:
    """A view's panes as they are now: moving between them, and zooming one."""

    def __init__(self, view: View[Host]) -> None:
        self._view = view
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

    def _turn(self, direction: int) -> None:
        self._view.active = self.panes[
            (self.panes.index(self.active) + direction) % len(self.panes)
        ]


def set_phrase(panes: Sequence[Pane], phrase: str) -> None:
    """Have the panes highlight a phrase. An empty one ends the find."""
    for pane in panes:
        pane.phrase, pane.match = phrase.strip(), None
