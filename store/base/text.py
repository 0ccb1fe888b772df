"""Trace text made safe to show, and found whatever its script or letter case."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter

Span = tuple[int, int]

ASCII = bytes(range(128))
_LONG, _FEW = 600, 30  # characters
_PIECE_LENGTH = 8_000
_PIECE = re.compile(rf"(?s).{{1,{_PIECE_LENGTH}}}[^ ]*")
"""A cut before a space parts no escape, and no letter from its accents."""
_BIDI = (0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_UNPRINTABLE = (*range(0x80, 0xA0), 0x2028, 0x2029, 0xFEFF, *range(0xD800, 0xE000), *_BIDI)
_MARKS = {code: f"^{chr(code ^ 0x40)}" for code in (*range(0x20), 0x7F)} | {0x09: "    "}
_MARKS |= {code: f"<U+{code:04X}>" for code in _UNPRINTABLE}
_MARKS_BUT_NEWLINE = _MARKS | {0x0A: "\n"}


def visible(text: str) -> str:
    """Control codes, bidi overrides and lone surrogates become marks, as in `less`."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_MARKS_BUT_NEWLINE)


def one_line(text: str) -> str:
    """As `visible`, with line breaks as marks too."""
    return text if text.isprintable() else visible(text).replace("\n", " ↵ ")


def encodable(text: str) -> str:
    """The text itself, but for lone surrogates, which no encoding can carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def fold(text: str) -> str:
    """A form in which letter case and composed or compatibility spellings do not differ."""
    if text.isascii():
        return text.lower()
    if len(text) < _LONG:
        return _fold_all(text)
    # Most long texts are ASCII but for a few characters, which are quicker folded one by one.
    data = text.encode(errors="surrogatepass")
    if len(data) - len(text) > len(text) // 20:
        return _fold_all(text)
    others = set(data.translate(None, ASCII).decode(errors="surrogatepass"))
    if len(others) > _FEW or any(map(_begins_with_a_mark, others)):
        return _fold_all(text)
    folded = data.lower().decode(errors="surrogatepass")
    for other in others:
        folded = folded.replace(other, _fold_all(other))
    return folded


def _begins_with_a_mark(character: str) -> bool:
    """Accents that follow one another are put in order, so they cannot be folded apart."""
    return unicodedata.combining(unicodedata.normalize("NFKD", character)[0]) != 0


def _fold_all(text: str) -> str:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    # Turkish has a dotted and a dotless i in each case.
    return folded.replace("\u0307", "").replace("ı", "i")


ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\[nrt\"/\\]"
)


def unescape(text: str) -> str:
    """The text with JSON's escapes decoded, so that an escaped `é` in a raw response is found."""
    return ESCAPE.sub(lambda found: _character(found[0]), text)


@lru_cache(4096)
def _character(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


@lru_cache(64)
def _pattern_of(phrase: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, fold(phrase).split())) or "(?!)")


class FoldedText:
    """A text as finding sees it, and the way back from its offsets to the text's own.

    Folding changes lengths. An offset is mapped back only when asked for, through the piece that
    holds it and then the chunk, so that a long text is never gone through character by character.
    """

    def __init__(self, text: str, *, escapes: bool) -> None:
        self._escapes = escapes
        self._pieces = _PIECE.findall(text) if len(text) > _PIECE_LENGTH else [text]
        self._folded = list(map(self._fold, self._pieces))
        self.text = "".join(self._folded)
        self._places = _places(self._folded, self._pieces) if len(self._pieces) > 1 else [(0, 0)]
        self._chunks: dict[int, list[Span]] = {}

    def unit_at(self, offset: int) -> Span:
        """The character, or escape, that a folded offset came from."""
        number = bisect_right(self._places, offset, key=itemgetter(0)) - 1
        piece, (folded_start, start) = self._pieces[number], self._places[number]
        first, last = self._unit_in(piece, number, offset - folded_start)
        return start + first, start + last

    def _unit_in(self, piece: str, number: int, offset: int) -> Span:
        # Only the dot above folds to nothing, so without it an equal length means that none moved.
        is_unmoved = len(piece) == len(self._folded[number]) and "\u0307" not in piece
        if is_unmoved and not (self._escapes and "\\" in piece):
            return offset, offset + 1
        unit = f"(?s:{ESCAPE.pattern}|.)" if self._escapes else "(?s:.)"
        if number not in self._chunks:
            chunks = re.findall(unit + "{1,64}", piece)
            self._chunks[number] = _places(map(self._fold, chunks), chunks)
        places = self._chunks[number]
        reached, start = places[bisect_right(places, offset, key=itemgetter(0)) - 1]
        for found in re.compile(unit).finditer(piece, start):
            reached += len(self._fold(found[0]))
            if reached > offset:
                return found.span()
        return len(piece), len(piece)

    def _fold(self, piece: str) -> str:
        return fold(unescape(piece) if self._escapes and "\\" in piece else piece)


def _places(folded: Iterable[str], own: Iterable[str]) -> list[Span]:
    """Where each of some texts starts, when they are joined: folded, and as they are."""
    starts = (accumulate(map(len, texts), initial=0) for texts in (folded, own))
    return list(zip(*starts, strict=True))


def folded_forms(text: str, *, escapes: bool) -> list[FoldedText]:
    """The text as it is and, if wanted, with its escapes decoded. It is most of a find's work."""
    forms = (False, True) if escapes and "\\" in text else (False,)
    return [FoldedText(text, escapes=decoded) for decoded in forms]


class Matches:
    """Where a phrase occurs in a text, as offsets into the text as it was given.

    Any white space in the phrase matches any other.
    """

    def __init__(self, text: str | list[FoldedText], phrase: str, *, escapes: bool = False) -> None:
        """In place of a text, it takes its `folded_forms`. The one with the most matches counts."""
        pattern = _pattern_of(phrase)
        self._mapped: dict[int, Span] = {}
        self._folded, *others = (
            folded_forms(text, escapes=escapes) if isinstance(text, str) else text
        )
        self._spans = list(map(re.Match.span, pattern.finditer(self._folded.text)))
        for other in others:
            if len(pattern.findall(other.text)) > len(self._spans):
                self._folded = other
                self._spans = list(map(re.Match.span, pattern.finditer(other.text)))

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, number: int) -> Span:
        if number not in self._mapped:  # every row in sight asks for the same few
            start, end = self._spans[number]
            self._mapped[number] = self._folded.unit_at(start)[0], self._folded.unit_at(end - 1)[1]
        return self._mapped[number]

    def within(self, start: int, end: int) -> Iterator[tuple[int, Span]]:
        """The numbered matches that overlap a stretch of the text."""
        for number in range(self.first_after(start), len(self)):
            span = self[number]
            if span[0] >= end:
                return
            yield number, span

    def first_after(self, offset: int) -> int:
        return bisect_right(range(len(self)), offset, key=lambda number: self[number][1])


def as_name(heading: str) -> str:
    """A heading as a filter or a query can name it: `Task ID` is `task_id`."""
    return "_".join(re.findall(r"[\w.\[\]-]+", heading.lower())) or "_"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{count:,.10g} {noun if count == 1 else nouns or noun + 's'}"


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters of two texts, or items of two lists, are the same from the start."""
    differing = (number for number, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
