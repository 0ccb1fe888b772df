"""What has to be worked out before a raw text can be coloured, indented and folded."""

from collections.abc import Callable

from slowtui.store.base.edited import Edited
from slowtui.store.derive.prompts.inline_json import Found, Token, find_json, readable
from slowtui.store.derive.prompts.quotes import Quoted

_QUICK = 150_000  # characters; more would keep a key waiting


class Reading:
    """Until it is ready, the text is shown plain. So opening one takes no longer for its size."""

    def __init__(self, text: str, find_quoted: Callable[[], Quoted] = Quoted) -> None:
        self.text, self._find_quoted = text, find_quoted
        self.ready = False
        self.json: list[Found] = []
        self.tokens: list[Token] = []
        self.is_mostly_json = False
        self.quoted = Quoted()
        self.readable: Edited | None = None
        """The text with its JSON indented, once that has been asked for."""

    def prepare(self, *, indent: bool) -> None:
        """It may run in a thread."""
        if not self.ready:
            self.json = list(find_json(self.text))
            self.tokens = [token for found in self.json for token in found.tokens]
            size = sum(found.tokens[-1].end - found.tokens[0].start for found in self.json)
            self.is_mostly_json = size > len(self.text) / 2
            self.quoted = self._find_quoted()
            self.ready = True
        if indent and self.readable is None:
            self.readable = readable(self.text, self.json)

    def prepare_if_quick(self, *, indent: bool) -> None:
        if len(self.text) <= _QUICK:
            self.prepare(indent=indent)
