"""Finding a phrase in a view's panes, and stepping from match to match."""

from collections.abc import Sequence

from slowtui.store.base.threads import in_thread
from slowtui.tui.kit import styles
from slowtui.tui.kit.controls import PaneControls, set_phrase
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.keymap import Basic
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.view import Host, View


class Finding:
    def __init__(self, view: View[Host], controls: PaneControls) -> None:
        self._host, self._view, self._controls = view.host, view, controls

    def do_find(self) -> None:
        self._host.ask(InputRequest("Find", self._find, history="phrases"))
        self._host.spawn(self._view, "prepare finding", self._prepare)

    def do_find_next(self) -> None:
        self._step(1)

    def do_find_previous(self) -> None:
        self._step(-1)

    async def _prepare(self) -> None:
        for pane in self._controls.panes:
            await in_thread(pane.prepare_finding)

    def _find(self, phrase: str) -> None:
        set_phrase(self._controls.panes, phrase)
        if phrase.strip():
            self._step(1)

    def _step(self, direction: int) -> None:
        phrase, key = self._controls.active.phrase, self._host.keymap.key
        if not phrase:
            self._host.say(f"Press {key(Basic.FIND)} to find something first.")
        elif pane := step(self._controls.panes, self._controls.active, direction):
            self._view.active = pane
            place = f"{(pane.match or 0) + 1:,} of {pane.count_matches():,}"
            keys = f"{key(Basic.FIND_NEXT)} next, {key(Basic.FIND_PREVIOUS)} previous"
            self._host.say(f"“{phrase}”: {place} in this pane. {keys}, {key(Basic.BACK)} ends.")
        else:
            self._host.say(
                f"“{phrase}” is not on this screen. {key(Basic.SEARCH)} searches everywhere.",
                styles.WARNING,
            )


def open_at(view: View[Host], phrase: str) -> None:
    """Highlight a phrase in a view that has just been opened, and go to its first match."""
    panes = view.arrange()
    set_phrase(panes, phrase)
    view.active = step(panes, view.active or panes[0], 1) or view.active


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
