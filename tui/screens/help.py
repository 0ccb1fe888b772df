"""The notation of the screen below, every key, and the filter language."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from rich.text import Text

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.filters import EXAMPLES
from slowtui.store.sources.async_store import AsyncStore
from slowtui.tui import routes
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.keymap import Basic, Keymap, Move, TabKey
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.text import Part, facts, section
from slowtui.tui.kit.view import Hint
from slowtui.tui.screens.common.page import Browser, Page

_EVERYWHERE = {
    "↑3 ↓12 more": "Rows beyond the pane's edges. ← and → stand for columns, which scroll too",
    "front…2rounds": "A name is shortened where it is like the others. A figure never is",
    "–": "Unknown, which is not zero",
    "^[ <U+202E>": "A control code in the trace, made visible",
}
_BLIND = {
    "Hidden": "Labels, models, costs, tokens, times, sources, settings and stored JSON",
    "model P": "One of this task's models. The letters are drawn anew for each task",
    "[hidden]": "A label, or a value such as a cost, taken out of a text",
    "Still there": "What the models wrote, their raw prompts, and the"
    " number of agents, rounds and ballots",
}
_BLIND_EXAMPLES = {
    "database": "Each word is in the prompt's name or the status",
    "rating>=4": "Any of the fields below. Also tag:vague, has:note and -has:rating",
    "says:/I agree/": "Some proposal, as blind mode shows it, holds the phrase or the /pattern/",
}


class HelpScreen(Page):
    def __init__(self, host: Browser, route: routes.Help) -> None:
        super().__init__(host)
        self._legend, self._tab_titles = route
        self._keys = Document("Legend and keys")
        self._filters = Document("Filters and fields", side=True)

    def side_width(self, columns: int) -> int:
        return columns // 2

    def crumbs(self) -> list[Part]:
        return ["help"]

    def arrange(self) -> list[Pane]:
        wide, filters = self.wide, partial(_filters, self.host.store)
        self._keys.show(
            lambda width: chain(
                _listed("On this screen", self._legend, width),
                _listed("On every screen", _EVERYWHERE, width),
                _keys(self.host.keymap, self._tab_titles, width),
                () if wide else filters(width),
            ),
            version=wide,
        )
        self._filters.show(filters)
        return [self._keys, self._filters] if wide else [self._keys]

    def hints(self) -> list[Hint]:
        return [
            (Basic.BACK, "back"),
            (Move.DOWN, "scroll"),
            (Basic.FIND, "find"),
            (Basic.QUIT, "quit"),
        ]

    def do_help(self) -> None:
        self.host.say(f"This is the help. {self.host.keymap.key(Basic.BACK)} goes back.")


def _keys(keymap: Keymap, tab_titles: Sequence[str], width: int) -> Iterator[Text]:
    for title in sorted(keymap.groups, key=lambda title: title == "Move"):
        entries: dict[str, str] = {}
        for binding in keymap.groups[title]:
            if isinstance(binding.action, TabKey):
                entries |= _tabs(keymap, tab_titles)
            elif binding.keys or binding.action is not Basic.COMMANDS:
                entries[binding.shown or keymap.key(binding.action)] = binding.help
        yield from _listed(title, entries, width)


def _tabs(keymap: Keymap, titles: Sequence[str]) -> dict[str, str]:
    """The tabs of the screen below by name or, if it has none, all their keys in one entry."""
    if titles:
        named = zip(TabKey, titles, strict=False)
        return {keymap.key(tab): f"{title} tab" for tab, title in named if title}
    keys = "".join(key for key, _ in keymap.hint_keys(TabKey.TAB_1, list(TabKey)))
    return {keys: "A tab of a task or an experiment"} if keys else {}


def _filters(store: AsyncStore, width: int) -> Iterator[Text]:
    fields = {
        name: f"{field.meaning} (also {field.long_name})" if field.long_name else field.meaning
        for name, field in FIELDS.items()
        if store.shows(field)
    }
    yield from _listed("Blind mode", _BLIND if store.is_blind else {}, width)
    yield from _listed("Filter", _BLIND_EXAMPLES if store.is_blind else EXAMPLES, width)
    yield from _listed("Fields", fields, width)


def _listed(title: str, entries: dict[str, str], width: int) -> Iterator[Text]:
    pairs = (((name.ljust(14), styles.ACCENT), meaning) for name, meaning in entries.items())
    return section(title, facts(pairs, width))
