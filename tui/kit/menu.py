"""A short list of choices, shown over the screen."""

import re
from collections.abc import Sequence

from slowtui.store.base.text import fold
from slowtui.tui.kit import styles
from slowtui.tui.kit.row_list import RowList
from slowtui.tui.kit.table import Column, table
from slowtui.tui.kit.view import Choice

_COLUMNS: list[Column[Choice]] = [
    Column("", lambda choice: (choice.key, f"bold {styles.ACCENT}")),
    Column("", lambda choice: choice.label, min_width=20),
    Column("", lambda choice: (choice.note, "dim"), min_width=8, priority=1),
]


class Menu(RowList[Choice]):
    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__(title, fitted=True)
        self.choices = choices
        self.placeholder = "Nothing matches."
        self.narrow("")

    @property
    def natural_width(self) -> int:
        rows = table(_COLUMNS, self.choices, 89).lines(self.choices[:1])
        return max([len(str(self.title)) + 14, *(row.cell_len + 1 for row in rows)])

    def narrow(self, typed: str) -> None:
        words = fold(typed).split()
        kept = [c for c in self.choices if all(word in fold(c.label) for word in words)]
        if words:
            kept.sort(key=lambda choice: _distance(fold(choice.label), " ".join(words)))
            named = [choice for choice in self.choices if choice.name == " ".join(words)]
            begun = [choice for choice in self.choices if choice.name.startswith(" ".join(words))]
            kept = list(dict.fromkeys([*named, *kept, *begun]))
        made = (choice.for_typed(typed.strip()) for choice in self.choices if choice.for_typed)
        labels = {choice.label for choice in kept}
        more = [choice for choice in made if choice and choice.label not in labels]
        every = [*self.choices, *more]
        self.show(
            [*kept, *more], lambda width: table(_COLUMNS, every, min(width, 89)), subject=typed
        )

    def by_key(self, key: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.key == key), None)

    @property
    def has_keys(self) -> bool:
        return any(choice.key for choice in self.choices)


def _distance(label: str, typed: str) -> tuple[bool, ...]:
    """The very name comes first, then one that begins so, then one with a word that does."""
    return (
        label != typed,
        not label.startswith(typed),
        not re.search(rf"\b{re.escape(typed)}", label),
    )
