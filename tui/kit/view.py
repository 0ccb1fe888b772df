"""What a screen is, and what it may ask of the app that hosts it.

A screen holds state and declares its panes from it. `arrange` is called before every key and
every frame, so nothing has to be kept in step by hand.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from enum import StrEnum
from typing import Generic, NamedTuple, Protocol, TypeVar

from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.keymap import Keymap, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Legend, Part

Hint = tuple[StrEnum, str]
"""An action, and what it does here."""


class Choice(NamedTuple):
    """One line of a menu."""

    label: str
    run: Callable[[], None]
    key: str = ""
    note: str = ""
    name: str = ""
    """Typed in full, it puts this choice first, whatever the label says."""
    for_typed: Callable[[str], Choice | None] | None = None
    """Makes a further choice of whatever has been typed, if that can be one."""


class Host(Protocol):
    keymap: Keymap

    @property
    def columns(self) -> int: ...

    @property
    def rows(self) -> int: ...

    @property
    def heading(self) -> str:
        """What stands first in the title bar."""

    def say(self, text: str, style: str = "") -> None:
        """Show a message above the footer until the next key."""

    def ask(self, request: InputRequest) -> None: ...

    def choose(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None: ...

    def pick(self, title: str, choices: Sequence[Choice], selected: int = 0) -> None:
        """As `choose`, for a long list: every letter narrows it, even one that would move."""

    def expect_menu(self, *, is_due: bool) -> None:
        """While a menu is due, what is typed waits for it."""

    def copy(self, name: str, text: str) -> None:
        """Send text to the clipboard, and say so by its name."""

    def follow_crumb(self, number: int) -> None:
        """The heading is crumb 0."""

    def redraw(self, delay: float = 0) -> None: ...

    def spawn(self, owner: object, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """Run in the background, in place of the owner's earlier work of that name."""

    def hold_frame(self, owner: object, name: str) -> None:
        """Draw nothing for a moment while that work runs. If it is quick, no "Reading…" flashes."""


H_co = TypeVar("H_co", bound=Host, covariant=True)


class View(ABC, Generic[H_co]):
    """Panes that are shown together, with their hints: a screen, or one of its tabs."""

    wide_from = 120
    """The width from which side panes stand beside the others."""

    def __init__(self, host: H_co) -> None:
        self.host = host
        self.active: Pane | None = None
        self.zoomed = False

    @property
    def wide(self) -> bool:
        return self.host.columns >= self.wide_from

    def side_width(self, columns: int) -> int:
        """By default the other panes keep at least the room that they have at 80 columns."""
        return min(columns * 2 // 5, columns - 82)

    @abstractmethod
    def arrange(self) -> list[Pane]:
        """Bring the panes up to date, and return them in the order that Tab visits them."""

    @abstractmethod
    def hints(self) -> list[Hint]:
        """The most useful first: the footer shows as many as fit."""

    def legend(self) -> Legend:
        """The help begins with it."""
        return {}

    def retreat(self) -> bool:
        """Undo one step within this view, if there is one. Otherwise Esc leaves it."""
        return False


class Screen(View[H_co]):
    """A view that fills the window. It has a title bar, and may have tabs."""

    def is_ready_for(self, action: StrEnum | None) -> bool:
        """If it is not, the key waits, and so do those after it. None is for an unbound key."""
        return True

    @property
    def front(self) -> View[H_co]:
        """The view whose panes are shown: the screen itself, or one of its tabs."""
        return self

    @abstractmethod
    def crumbs(self) -> list[Part]: ...

    def status(self) -> Part:
        return ""

    def delegates(self) -> Sequence[object]:
        """Objects that do actions on this screen's behalf."""
        return ()

    def tab_titles(self) -> Sequence[str]:
        """Up to nine. An empty title leaves that tab out, and the others keep their keys."""
        return ()

    def current_tab(self) -> int:
        """The position of the tab in front among `tab_titles`."""
        return 0

    def tab_note(self, room: int) -> Part:
        """What stands beside the tabs. If it is wider than `room`, their titles are cut."""
        return ""

    def tab_keys(self) -> list[TabKey]:
        """The keys of the tabs that are offered."""
        return [key for key, title in zip(TabKey, self.tab_titles(), strict=False) if title]

    def turn_to_tab(self, number: int) -> None:
        """Show the tab at that position among `tab_titles`."""
