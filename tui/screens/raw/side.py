"""A prompt, a response or a stored record, in whichever form has been chosen."""

from enum import StrEnum
from functools import partial

from slowtui.store.base.text import plural
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import prose
from slowtui.tui.kit.text import joined
from slowtui.tui.screens.raw.pane import ExchangeText
from slowtui.tui.screens.raw.reading import Reading


class Form(StrEnum):
    STORED = "as stored"
    JSON = "JSON indented"
    MARKDOWN = "Markdown"
    """Its JSON is indented too. A text that is mostly JSON is only indented."""


class Side:
    def __init__(self, name: str, *, on_the_right: bool = False) -> None:
        self.name = name
        self.reading = Reading("")
        self.text = ExchangeText(side=on_the_right)
        self._markdown = Document(side=on_the_right)

    def owns(self, pane: Pane | None) -> bool:
        return pane in (self.text, self._markdown)

    def pane(self, form: Form, *, folded: bool) -> Pane:
        reading, held = self.reading, len(self.reading.quoted.quotes)
        self.text.show_reading(reading, indented=form is not Form.STORED, folded=folded)
        pane: Pane = self.text
        if form is Form.MARKDOWN and reading.is_mostly_json and not (folded and held):
            form = Form.JSON
        if form is Form.MARKDOWN and reading.text:
            shown = self.text.text
            self._markdown.show(partial(prose, shown), subject=reading, version=shown)
            pane = self._markdown
        notes = [plural(held, "proposal") if held else "", "" if form is Form.STORED else form]
        if form is not Form.STORED and reading.readable is None:
            notes[-1] = "formatting…"
        pane.title = joined([self.name[0].upper() + self.name[1:], *((n, "dim") for n in notes)])
        return pane
