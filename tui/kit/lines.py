"""The base of the Textual widgets: ready-made lines, repainted only where they changed."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from slowtui.tui.kit.text import BLANK


class _Row(Strip):
    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        """An undivided `Strip` would cache itself, and so make work for the garbage collector."""
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class Lines(Widget):
    """A frame with nothing new in it sends no bytes, which is what keeps SSH quiet."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Text] = ()
        self._colours = Style()

    def show(self, rows: Sequence[Text]) -> None:
        pairs, width = enumerate(zip_longest(self.rows, rows)), self.size.width
        self.rows = rows
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._colours = self.rich_style  # Textual works it out anew each time that it is asked
        return [_Row(strip, strip.cell_length) for strip in super().render_lines(crop)]

    def render_line(self, y: int) -> Strip:
        row = self.rows[y] if y < len(self.rows) else BLANK
        return self._strip(row).adjust_cell_length(self.size.width, self._colours)

    def _strip(self, row: Text) -> Strip:
        return Strip(Segment.apply_style(row.render(self.app.console), self._colours))
