"""Names shortened in a terminal's cells, with their styles kept."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.short_names import ShortNames
from slowtui.store.base.text import one_line
from slowtui.tui.kit.pane import share
from slowtui.tui.kit.text import Part, clip, fit, line


class Names:
    """Names that have to be told apart. They are first looked at when one does not fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = ShortNames((one_line(clip(name)) for name in names), cell_len)
        self._short: dict[tuple[str, int], str] = {}

    def fit(self, name: Part, width: int) -> Text:
        """Exactly `width` cells, with … for what is left out."""
        return fit(self.shorten(name, width), width)

    def shorten(self, name: Part, width: int) -> Text:
        """The name in at most `width` cells."""
        text = line(clip(name) if isinstance(name, str) else name)
        if text.cell_len <= width:
            return text
        plain, parts, shown = text.plain, [], 0
        if (plain, width) not in self._short:
            self._short[plain, width] = self._names.shorten(plain, width)
        for piece in self._short[plain, width].split("…"):
            start = plain.find(piece, shown)
            shown = start + len(piece)
            parts.append(text[start:shown])
        short = line(*[each for part in parts for each in ("…", part)][1:])
        return short if short.cell_len <= width else fit(short, width)


def side_by_side(names: Sequence[tuple[Part, Names]], width: int) -> list[Text]:
    """Names of several kinds, each with the others of its kind, in `width` cells together."""
    sizes = share(max(width, 0), [(line(name).cell_len, 1) for name, _ in names])
    return [among.shorten(name, size) for (name, among), size in zip(names, sizes, strict=True)]
