"""The browser, driven by keys and read as text."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events

from slowtui.store.backends.source import Source
from slowtui.store.model.place import Place
from slowtui.store.sources.store import Store, read_joins
from slowtui.tui import routes
from slowtui.tui.app import SlowTui
from slowtui.tui.config import read_config
from slowtui.tui.kit.lines import Lines

PATIENCE = 15  # seconds: less than the clock's own redraw, which would hide a missing one


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        widgets = [widget for widget in self.app.screen.query(Lines) if widget.region.area]
        rows = {w.region.y + y: w.render_line(y) for w in widgets for y in range(w.size.height)}
        return [row.text.rstrip() for row in rows.values()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def words(self):
        """The text with its layout taken out, for phrases that may wrap."""
        return " ".join(self.text.replace("┃", " ").replace("│", " ").split())

    @property
    def cursor(self):
        """The first selected row."""
        return next(line for line in self.lines if "▌" in line)

    def send(self, keys):
        """All at once, as they arrive over a slow link. A word that names no key is typed."""
        for word in keys.split():
            named = "+" in word[1:] or word in _NAMED
            for key in [word] if named else word:
                character = " " if key == "space" else None if named else key
                self.app.post_message(events.Key(key, character))

    async def press(self, keys):
        self.send(keys)
        await self.settle()

    def place(self, text, row=None):
        """The cell where the text first stands, on the screen or in one row of it."""
        lines = self.lines
        rows = range(len(lines)) if row is None else [row % len(lines)]
        y = next((y for y in rows if text in lines[y]), None)
        assert y is not None, f"no {text!r} in:\n{self.text}"
        return cell_len(lines[y].partition(text)[0]), y

    def point(self, kind, place, button=1):
        self.app.post_message(kind(None, *place, 0, 0, button, False, False, False))

    async def click(self, text, row=None, times=1):
        place = self.place(text, row)
        for _ in range(times):
            self.point(events.MouseDown, place)
            self.point(events.MouseUp, place)
        await self.settle()

    async def drag(self, start, end):
        self.point(events.MouseDown, start)
        self.point(events.MouseMove, end)
        self.point(events.MouseUp, end)
        await self.settle()

    async def wheel(self, place, turns):
        for _ in range(abs(turns)):
            self.point(events.MouseScrollDown if turns > 0 else events.MouseScrollUp, place, 0)
        await self.settle()

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(lambda: self.app.idle)
        await self.pilot.pause(0)

    async def until(self, condition):
        """Wait for a phrase to show, or a function to hold."""
        holds = condition if callable(condition) else lambda: condition in self.words
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert self.app.is_running, "the app has ended"
            assert time.monotonic() < deadline, f"never saw {condition!r} in:\n{self.text}"
            await asyncio.sleep(0.005)


_NAMED = {"enter", "escape", "backspace", "tab", "space", "up", "down", "left", "right"}
_NAMED |= {"home", "end", "pageup", "pagedown"}


@asynccontextmanager
async def drive(
    path,
    keys="",
    size=(80, 24),
    task=None,
    place="task",
    prices=None,
    reviews=None,
    join=(),
    **options,
):
    paths = path if isinstance(path, list) else [path]
    sources = [Source.at(each) if each else Source() for each in paths]
    store = Store(sources, prices, reviews, read_joins(join))
    options["config"] = read_config()
    app = SlowTui(store, task and routes.Task(store.find_task(task), Place.parse(place)), **options)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        await driver.press(keys)
        yield driver
