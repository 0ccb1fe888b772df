"""The screens that are open, one above the other."""

from collections.abc import Callable
from importlib import import_module

from slowtui.tui import routes
from slowtui.tui.screens.common.page import Browser, Page


class Stack:
    def __init__(self, host: Browser, on_close: Callable[[Page], None]) -> None:
        self.screens: list[Page] = []
        self._host, self._on_close = host, on_close

    def __len__(self) -> int:
        return len(self.screens)

    def __getitem__(self, position: int) -> Page:
        return self.screens[position]

    def top(self) -> Page:
        return self.screens[-1]

    def open(self, route: routes.Route) -> None:
        module, _, name = routes.SCREENS[type(route)].partition(":")
        screen_class = getattr(import_module(f"slowtui.tui.screens.{module}"), name)
        self.screens.append(screen_class(self._host, route))

    def close_top(self) -> None:
        """The first screen stays."""
        if len(self.screens) > 1:
            left = self.screens.pop()
            self._on_close(left)
            self.top().resume(left)

    def close_all(self) -> None:
        while self.screens:
            self._on_close(self.screens.pop())

    def follow_crumb(self, number: int) -> None:
        """Go to what the title bar's crumb names. Crumb 0 is the heading, before the screen's."""
        *beneath, top = self.screens
        if number == 0:
            self._close_down_to(self.screens[0])
        elif top.tab_titles():
            top.turn_to_tab(0)
        elif number < len(top.crumbs()):
            crumb = top.crumbs()[number - 1]
            naming = [screen for screen in beneath if crumb in screen.crumbs()]
            self._close_down_to((naming or beneath or [top])[-1])

    def _close_down_to(self, screen: Page) -> None:
        while self.top() is not screen:
            self.close_top()
