"""Every key, the filter language and the marks."""

from collections.abc import Iterator

from rich.text import Text

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.filters import EXAMPLES
from slowtui.store.reviews.blind import is_visible
from slowtui.tui import routes
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, Keymap, Move
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, facts, section
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.host import Browser
from slowtui.tui.screens.common.page import Page

_MARKS = {
    "3×2 5v": "3 agents, 2 rounds, 5 voters",
    "+2 −1 ~3": "Steps added, dropped and changed since the agent's previous round",
    "r0 by 1+3": "A step first seen in the proposals of agents 1 and 3, in round 0",
    "→B  ✓ ✗": "An agent changed its answer to B; the answer is right, or wrong",
    "★  ◆": "The recorded winner; marked",
    "▲ △": "Needed by the selected step, directly or not",
    "▼ ▽": "Needs the selected step, directly or not",
    "○": "A step with no lane left; those that need it name it after ←",
    "✗2 !1": "Damage; notes",
    "–  ·  ≥": "Unknown; not read yet; a total that lacks some calls",
    "12:00*": "A time stored without a zone, shown as written",
    "^[ <U+202E>": "A control code in the trace, made visible",
}
_BLIND = {
    "Hidden": "Labels, models, costs, tokens, times, sources, settings and stored JSON",
    "model P": "One of this run's models. The letters are drawn anew for each run",
    "[hidden]": "A label, or a value such as a cost, taken out of a text",
    "Still there": "What the models wrote, their raw prompts, and the number of agents and rounds",
}
_BLIND_EXAMPLES = {
    "database": "Each word is in the prompt's name or the status",
    "rating>=4": "Any of the fields below. Also tag:vague, has:note and -has:rating",
}


class HelpScreen(Page):
    def __init__(self, host: Browser, route: routes.Help) -> None:
        super().__init__(host)
        self._keys = Document("Keys")
        self._legend = Document("Filters and marks", side=True)

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        return ["help"]

    def arrange(self) -> list[Pane]:
        wide, legend = self.wide, _blind_legend if self.host.store.blind else _legend
        self._keys.show(
            lambda w: [*_keys(self.host.keymap, w), *(() if wide else legend(w))], version=wide
        )
        self._legend.show(legend)
        return [self._keys, self._legend] if wide else [self._keys]

    def hints(self) -> list[Hint]:
        return [
            (Basic.BACK, "back"),
            (Move.DOWN, "scroll"),
            (Basic.FIND, "find"),
            (Basic.QUIT, "quit"),
        ]

    def do_help(self) -> None:
        self.host.say(f"This is the help. {self.host.keymap.key(Basic.BACK)} goes back.")


def _keys(keymap: Keymap, width: int) -> Iterator[Text]:
    for title in sorted(keymap.groups, key=lambda title: title == "Move"):
        yield from _listed(title, {key.shown: key.help for key in keymap.groups[title]}, width)


def _legend(width: int) -> Iterator[Text]:
    yield from _listed("Filter", EXAMPLES, width)
    yield from _listed("Fields", {name: field.meaning for name, field in FIELDS.items()}, width)
    yield from _listed("Marks", _MARKS, width)


def _blind_legend(width: int) -> Iterator[Text]:
    fields = {name: field.meaning for name, field in FIELDS.items() if is_visible(field)}
    yield from _listed("Blind mode", _BLIND, width)
    yield from _listed("Filter", _BLIND_EXAMPLES, width)
    yield from _listed("Fields", fields, width)
    yield from _listed("Marks", _MARKS, width)


def _listed(title: str, entries: dict[str, str], width: int) -> Iterator[Text]:
    pairs = (((name.ljust(14), styles.ACCENT), meaning) for name, meaning in entries.items())
    return section(title, facts(pairs, width))
