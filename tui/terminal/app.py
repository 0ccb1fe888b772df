"""A Textual app that behaves in any terminal. It knows nothing of screens or runs."""

import asyncio
import signal
import traceback
from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text
from textual.app import App, SuspendNotSupported
from textual.filter import LineFilter
from textual.reactive import Reactive
from textual.worker import WorkerFailed

from slowtui.store.base.errors import StoreError
from slowtui.store.base.text import visible
from slowtui.tui.terminal import keyboard, pager, themes
from slowtui.tui.terminal.driver import Driver

T = TypeVar("T")


class TerminalApp(App[T]):
    ENABLE_COMMAND_PALETTE = False
    ansi_theme_dark = Reactive(themes.DARK_SHADES, init=False)
    ansi_theme_light = Reactive(themes.LIGHT_SHADES, init=False)

    def __init__(self, theme_names: Sequence[str]) -> None:
        """It starts in the first of the themes."""
        # Unless it is told so now, Textual answers NO_COLOR with greys.
        ansi_color = True if list(theme_names) == [themes.TERMINAL.name] else None
        super().__init__(Driver, ansi_color=ansi_color)
        keyboard.report_alt_keys()
        self.animation_level = "none"
        self._theme_names = theme_names
        self._reverse_cursor = themes.ReverseCursor()
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.theme = theme_names[0]

    def on_mount(self) -> None:
        # Textual repaints after its own `suspend`, but not after Ctrl+Z and `fg`.
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 143)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [self._reverse_cursor, *filters] if self.native_ansi_color else filters

    def next_theme(self) -> bool:
        """Returns whether there was another."""
        names = self._theme_names
        self.theme = names[(names.index(self.theme) + 1) % len(names)]
        return len(names) > 1

    def write_escape(self, sequence: str) -> None:
        """A terminal that does not know the sequence may print it, so the screen is repainted."""
        if self._driver and sequence:
            self._driver.write(sequence)
            self.refresh()

    def page(self, text: str) -> str | None:
        """Returns what went wrong."""
        try:
            with self.suspend():
                return pager.page(text)
        except SuspendNotSupported:
            return "This terminal cannot be handed to a pager."

    def edit(self, text: str, suffix: str) -> str:
        """The text as the user's editor leaves it. Raises StoreError if that fails."""
        try:
            with self.suspend():
                text, failure = pager.edit(text, suffix)
        except SuspendNotSupported:
            failure = "This terminal cannot be handed to an editor."
        if failure:
            raise StoreError(failure)
        return text

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, a database password among them."""
        error = (
            self._exception.error if isinstance(self._exception, WorkerFailed) else self._exception
        )
        self._exit_renderables.append(Text(visible("".join(traceback.format_exception(error)))))
        self._close_messages_no_wait()
