"""The base of the three Textual widgets: ready-made lines, repainted only where they changed."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Lines(Widget):
    """A frame with nothing new in it sends no bytes, which is what keeps SSH quiet."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Text] = ()

    def show(self, rows: Sequence[Text]) -> None:
        before, self.rows = self.rows, rows
        for y, (old, new) in enumerate(zip_longest(before, rows)):
            if old != new:
                self.refresh(Region(0, y, self.size.width, 1))

    def show_fitted(self, rows: Sequence[Text]) -> None:
        """Show the rows, and take exactly the height that the rows need."""
        if len(rows) != len(self.rows):
            self.styles.height = len(rows)
        self.show(rows)

    def render_line(self, y: int) -> Strip:
        strip = Strip(self.rows[y].render(self.app.console) if y < len(self.rows) else ())
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)
