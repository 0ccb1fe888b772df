"""A raw prompt, a response or a stored record, in whichever form has been chosen."""

from __future__ import annotations

import re
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from rich.text import Text

from slowtui.store.base.edited import Edited, Replacement
from slowtui.store.base.text import Matches, plural
from slowtui.store.derive.prompts.inline_json import InlineJson, Token, find_json, readable
from slowtui.store.derive.prompts.quotes import PromptQuotes, QuotedProposal
from slowtui.tui.kit import styles
from slowtui.tui.kit.document import Document
from slowtui.tui.kit.pane import Pane
from slowtui.tui.kit.prose import parse_ahead, prose
from slowtui.tui.kit.raw_text import RawText
from slowtui.tui.kit.text import Part, fit, joined, line, styled
from slowtui.tui.render.names import agent_style

_QUICK = 150_000  # characters; more would keep a key waiting
_QUICK_AS_MARKDOWN = 10_000
_JSON_STYLES = {"key": styles.KEY, "string": styles.STRING, "constant": styles.CONSTANT}
_HEADING = re.compile(r"^#{1,6} .{1,200}$", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ ,\r]*(?:\n|\Z)")
_MOST_INDENT = 80


class Form(StrEnum):
    STORED = "as stored"
    JSON = "JSON indented"
    MARKDOWN = "Markdown"
    """Its JSON is indented too. A text that is mostly JSON is only indented."""


class Side:
    """One of the raw view's texts, with a pane for it as typed and another for it as Markdown."""

    def __init__(self, name: str, *, on_the_right: bool = False) -> None:
        self.name = name
        self.parsed = ParsedText("")
        self.text = ExchangeText(side=on_the_right)
        self._markdown = Document(side=on_the_right)
        self.is_formatting = False
        """Whether the text stands in for its Markdown, until `format` has run."""

    def owns(self, pane: Pane | None) -> bool:
        return pane in (self.text, self._markdown)

    def pane(self, form: Form, *, folded: bool) -> Pane:
        parsed, held = self.parsed, len(self.parsed.quoted.quotes)
        self.text.show_parsed(parsed, indented=form is not Form.STORED, folded=folded)
        pane: Pane = self.text
        if form is Form.MARKDOWN and parsed.is_mostly_json and not (folded and held):
            form = Form.JSON
        shown = self.text.text
        is_slow = len(shown) > _QUICK_AS_MARKDOWN and shown != parsed.as_markdown
        self.is_formatting = form is Form.MARKDOWN and is_slow
        if form is Form.MARKDOWN and parsed.text and not is_slow:
            self._markdown.show(partial(prose, shown), subject=parsed, version=shown)
            pane = self._markdown
        notes = [plural(held, "proposal") if held else "", "" if form is Form.STORED else form]
        if self.is_formatting or (form is not Form.STORED and parsed.readable is None):
            notes[-1] = "formatting…"
        pane.title = joined([self.name[0].upper() + self.name[1:], *((n, "dim") for n in notes)])
        return pane

    def format(self) -> None:
        """It may run in a thread."""
        self.parsed.parse_markdown(self.text.text)


class ParsedText:
    """A stored text, and the JSON and proposals that have been found in it.

    Until those are ready it is shown plain, so a long text opens as fast as a short one.
    """

    def __init__(self, text: str, find_quoted: Callable[[], PromptQuotes] = PromptQuotes) -> None:
        self.text, self._find_quoted = text, find_quoted
        self.ready = False
        self.json: list[InlineJson] = []
        self.tokens: list[Token] = []
        self.is_mostly_json = False
        self.quoted = PromptQuotes()
        self.readable: Edited | None = None
        """The text with its JSON indented, once that has been asked for."""
        self.as_markdown = ""
        """The form of it whose Markdown was last parsed."""
        self._preparing = threading.Lock()

    def prepare(self, *, indent: bool) -> None:
        """It may run in a thread. If one is at it already, this waits for that."""
        with self._preparing:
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

    def prepare_ahead(self, *, as_markdown: bool) -> None:
        """Do what the next key may ask for, unless that is much."""
        self.prepare_if_quick(indent=True)
        is_wanted = as_markdown or len(self.text) <= _QUICK_AS_MARKDOWN
        if is_wanted and self.readable and not self.is_mostly_json:
            self.parse_markdown(self.readable.text)

    def parse_markdown(self, shown: str) -> None:
        parse_ahead(shown)
        self.as_markdown = shown


class Fold(NamedTuple):
    quote: QuotedProposal
    start: int
    end: int
    """Where its line stands in what is shown."""


class ExchangeText(RawText):
    """A pane that colours a text's JSON, and may indent that and fold its proposals.

    What is shown is the stored text edited twice: first for the JSON, and then for the folds.
    """

    def __init__(self, title: Part = "", *, side: bool = False) -> None:
        super().__init__(title, side=side)
        self.parsed = ParsedText("")
        self._form = False, False
        self._readable = self._folded = Edited("")
        self._folds: list[Fold] = []
        self._opened: set[QuotedProposal] = set()
        self._cursor: QuotedProposal | None = None
        self._opened_for = ""

    def show_parsed(self, parsed: ParsedText, *, indented: bool, folded: bool) -> None:
        if parsed is not self.parsed:
            self.parsed, self._form, self._folds = parsed, (False, False), []
            self._readable = self._folded = Edited(parsed.text)
            self._subject, self._cursor, self.hanging = None, None, False
            self.show(parsed.text)
        form = indented and parsed.readable is not None, folded and parsed.ready
        if form != self._form:
            if form[1] != self._form[1]:
                self._opened, self._opened_for = set(), ""
            self._form, self.hanging = form, form[0]
            self._compose()

    def toggle_fold(self) -> bool:
        """The fold under the cursor, or else the one being read. Returns whether there is one."""
        place = self._to_stored(self._top)
        around = (fold for fold in self._folds if fold.quote.start <= place < fold.quote.end)
        if fold := self._selected() or next(around, None):
            self._cursor = fold.quote
            self._opened ^= {fold.quote}
            self._compose()
            if fold.quote in self._opened:
                self.move(max(self._row_of(self._selected() or fold) - self.height // 2, 0))
        return fold is not None

    def rows(self, active: bool) -> list[Text]:
        rows = super().rows(active)
        if fold := self._selected():
            y = self._row_of(fold)
            marked = line(("▌", styles.ACCENT if active else "dim"), fit(rows[y][1:], self.width))
            rows[y] = styled(marked, styles.cursor(active=active))
        return rows

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def click(self, x: int, y: int) -> bool:
        for fold in self._in_sight():
            if self._row_of(fold) == y:
                self._cursor = fold.quote
                return True
        return False

    def count_matches(self) -> int:
        """A fold that holds the phrase opens, so that finding misses nothing."""
        if self._folds and self.phrase != self._opened_for:
            self._opened_for, stored = self.phrase, self.parsed.text
            for quote, _, _ in self._folds:
                if Matches(stored[quote.start : quote.end], self.phrase, escapes=True):
                    self._opened.add(quote)
            self._compose()
        return super().count_matches()

    def _step(self, direction: int) -> None:
        """The cursor visits the folds that are in sight, and then the text scrolls."""
        folds, selected = self._in_sight(), self._selected()
        number = folds.index(selected) + direction if selected else -1
        if 0 <= number < len(folds):
            self._cursor = folds[number].quote
        else:
            self._cursor = selected.quote if selected else None
            self.move(direction)

    def _row_of(self, fold: Fold) -> int:
        return bisect_right(self._starts(self._top, self.height), fold.start) - 1

    def _in_sight(self) -> list[Fold]:
        bottom = self._bottom() if self._folds else 0
        return [fold for fold in self._folds if self._top <= fold.start < bottom]

    def _selected(self) -> Fold | None:
        """When the cursor's own fold has scrolled away, the nearest in sight stands in."""
        wanted = self._cursor.start if self._cursor else 0
        return min(self._in_sight(), key=lambda fold: abs(fold.quote.start - wanted), default=None)

    def _compose(self) -> None:
        """Make the shown text anew, with the same place at the top."""
        (indented, folded), parsed = self._form, self.parsed
        place = self._to_stored(self._top)
        self._readable = (indented and parsed.readable) or Edited(parsed.text)
        edits, self._folds, growth = [], [], 0
        for quote in parsed.quoted.quotes if folded else ():
            edit, title = self._fold(quote)
            start = edit.start + growth + edit.replacement.index(title)
            self._folds.append(Fold(quote, start, start + len(title)))
            growth += len(edit.replacement) - (edit.end - edit.start)
            edits.append(edit)
        self._folded = Edited(self._readable.text, edits)
        titles = (fold.start for fold in self._folds if fold.quote.start == place)
        self._replace_text(self._folded.text, next(titles, self._to_shown(place)))

    def _fold(self, quote: QuotedProposal) -> tuple[Replacement, str]:
        """The edit that gives a proposal a line of its own, and that line."""
        text, is_open = self._readable.text, quote in self._opened
        start, end = self._readable.forward(quote.start), self._readable.forward(quote.end)
        size = _size(self.parsed.text[quote.start : quote.end])
        title = f"{'▾' if is_open else '▸'} {quote.name} · {size}"
        starts_a_line = not text[max(start - _MOST_INDENT, 0) : start].rpartition("\n")[2].strip()
        before = "" if starts_a_line else "\n"
        after = "" if not is_open and _REST_OF_LINE.match(text, end) else "\n"
        return Replacement(start, start if is_open else end, f"{before}{title}{after}"), title

    def _styles(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        folds = [fold for fold in self._folds if fold.start < end and start < fold.end]
        for quote, first, last in folds:
            yield first, last, f"bold {agent_style(quote.proposal.agent)}"
        if not folds:
            if _HEADING.match(self.text, start):
                yield start, end, "bold"
            yield from self._json_styles(self._to_stored(start), self._to_stored(end))
        yield from super()._styles(start, end)

    def _json_styles(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """The styles of the tokens in a stretch of the stored text."""
        tokens = self.parsed.tokens
        number = bisect_right(tokens, start, key=lambda token: token.end)
        while number < len(tokens) and (token := tokens[number]).start <= end:
            style = _JSON_STYLES.get(token.kind, "dim")
            yield self._to_shown(token.start), self._to_shown(token.end), style
            number += 1

    def _to_stored(self, offset: int) -> int:
        return self._readable.back(self._folded.back(offset))

    def _to_shown(self, offset: int) -> int:
        return self._folded.forward(self._readable.forward(offset))


def _size(text: str) -> str:
    size = len(text.encode(errors="replace"))
    return f"{size} B" if size < 1000 else f"{round(size / 1000):,} KB"
