"""Looking for a proposal in a raw prompt: its passages, their order, and what frames them.

No writer's markup is assumed. A prompt may hold a text as it was written, or inside JSON.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from json.encoder import encode_basestring, encode_basestring_ascii

from slowtui.store.base.jsontext import leaves
from slowtui.store.base.text import Span, unescape
from slowtui.store.derive.prompts.inline_json import Token, find_json
from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.records import Proposal, Vote

SHORTEST_PASSAGE = 12  # characters; a shorter text may be in a prompt by chance
_MOST_PASSAGES_TRIED = 8
_OPENING_TAG = re.compile(r"<([A-Za-z][\w:.-]*)[^<>]*>")
_FENCE_BEFORE = re.compile(r"(`{3,}|~{3,})[\w-]*\s*\Z")
_NEAR = 300  # characters in which a frame's opening is looked for
_MOST_LABEL_WORDS = 10

Occurrences = tuple[int, int]
"""Where something first stands in a prompt, and where it last does."""


def passages(proposal: Proposal) -> list[str]:
    """The lines of a proposal that are long enough to recognise, in the order written."""
    texts = [proposal.text, *(step.text for step in proposal.steps)]
    return [line for text in texts for line in long_lines(text)]


def long_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if len(line) >= SHORTEST_PASSAGE]


def spellings(text: str) -> list[str]:
    """A text as written, and as JSON writes it."""
    escaped = encode_basestring_ascii(text)[1:-1]
    if escaped == text:
        return [text]
    return list(dict.fromkeys([text, encode_basestring(text)[1:-1], escaped]))


def order_shown(election: Election, vote: Vote) -> Sequence[Candidate] | None:
    """The candidates in the order that a voter saw them. It is unknown unless all are found."""
    if election.shown_in_order:
        return election.candidates
    prompt, candidates = vote.exchanges[0].prompt, election.candidates
    if not prompt:
        return None
    by_id = [_occurrences(prompt, [candidate.id]) for candidate in candidates]
    return _in_order(candidates, by_id) or _in_order(candidates, _by_text(prompt, candidates))


def _by_text(prompt: str, candidates: Sequence[Candidate]) -> Iterator[Occurrences | None]:
    """Agents copy each other, so a candidate is known by a passage that no other one has."""
    held = [set(passages(c.proposal)) if c.proposal else set() for c in candidates]
    holders = Counter(passage for own in held for passage in own)
    for own in held:
        longest_first = sorted((p for p in own if holders[p] == 1), key=lambda p: (-len(p), p))
        tried = longest_first[:_MOST_PASSAGES_TRIED]
        yield _occurrences(prompt, [form for passage in tried for form in spellings(passage)])


def _occurrences(prompt: str, texts: Sequence[str]) -> Occurrences | None:
    """The occurrences of the first of the texts that is in the prompt."""
    for text in texts:
        if (first := prompt.find(text)) >= 0:
            return first, prompt.rfind(text)
    return None


def _in_order(
    candidates: Sequence[Candidate], found: Iterable[Occurrences | None]
) -> list[Candidate] | None:
    """A prompt that lists the candidates twice, in two orders, leaves the order open."""
    places = {c: place for c, place in zip(candidates, found, strict=True) if place}
    if len({first for first, _ in places.values()}) < len(candidates):
        return None
    by_first = sorted(candidates, key=lambda candidate: places[candidate][0])
    by_last = sorted(candidates, key=lambda candidate: places[candidate][1])
    return by_first if by_first == by_last else None


class Frames:
    """What frames a proposal in a raw prompt: a JSON value, a fence, an element or a label.

    An instruction must never be taken for part of a proposal, so a frame counts only if all the
    prose that it adds is the proposal's own, or if it carries the proposal's id.
    """

    def __init__(self, prompt: str) -> None:
        self._prompt = prompt

    def widen(self, proposal: Proposal, span: Span, limits: Span) -> Span:
        """The span with its frames, as far as they lie within the limits."""

        def within(wider: Span | None) -> Span:
            return wider if wider and _holds(limits, wider) and _holds(wider, span) else span

        parts = [proposal.stored, *(section.value for section in proposal.describe())]
        own = {leaf for _, leaf in leaves(parts, "") if isinstance(leaf, str)}
        own.update(text for step in proposal.steps for text in (step.title, step.description))
        for value in self._values_around(span):
            if within(value) != value or not self._adds_only(own, span, value):
                break
            span = value
        span = within(self._fenced(span))
        named_at = self._prompt.rfind(proposal.id, max(span[0] - _NEAR, limits[0]), span[0])
        if named_at >= 0:
            span = within(self.element_named_at(named_at) or self._labelled(named_at, span))
        return span

    def element_named_at(self, position: int) -> Span | None:
        """The element, of whatever name, whose opening tag holds this position."""
        prompt = self._prompt
        opening = _OPENING_TAG.match(prompt, prompt.rfind("<", max(position - _NEAR, 0), position))
        if not opening or not opening.start() < position < opening.end():
            return None
        following = re.compile(rf"<(/?){re.escape(opening[1])}(?:\s[^<>]*)?>")
        closing = following.search(prompt, opening.end())
        return (opening.start(), closing.end()) if closing and closing[1] else None

    @cached_property
    def _tokens(self) -> list[Token]:
        whole = (each.tokens for each in find_json(self._prompt) if each.tokens[-1].kind == "close")
        return [token for tokens in whole for token in tokens]

    @cached_property
    def _values(self) -> list[Span]:
        """The lists and objects, each before those that hold it."""
        values, opened = [], []
        for token in self._tokens:
            if token.kind == "open":
                opened.append(token.start)
            elif token.kind == "close" and opened:
                values.append((opened.pop(), token.end))
        return values

    def _values_around(self, span: Span) -> list[Span]:
        return [value for value in self._values if _holds(value, span)]

    def _adds_only(self, own: set[str], span: Span, value: Span) -> bool:
        """Whether each string with several words that the value adds to the span is in `own`."""
        first, last = (bisect_left(self._tokens, (edge,)) for edge in value)
        for start, end, kind in self._tokens[first:last]:
            if kind == "string" and not span[0] <= start + 1 <= end - 1 <= span[1]:
                text = unescape(self._prompt[start + 1 : end - 1])
                if text not in own and (" " in text or not text.isascii()):
                    return False
        return True

    def _fenced(self, span: Span) -> Span | None:
        opening = _FENCE_BEFORE.search(self._prompt, max(span[0] - 40, 0), span[0])
        closing = opening and re.compile(rf"\s*{opening[1]}").match(self._prompt, span[1])
        return (opening.start(), closing.end()) if opening and closing else None

    def _labelled(self, named_at: int, span: Span) -> Span | None:
        """The span widened to the line with the id, if that is a label and not a sentence."""
        start = self._prompt.rfind("\n", 0, named_at) + 1
        label = self._prompt[start : span[0]]
        is_short = len(re.findall(r"[^\W\d]{2,}\s", label)) <= _MOST_LABEL_WORDS
        is_sentence = re.search(r"[^\W\d][.!?]\s|[。{}]", label)
        return (start, span[1]) if is_short and len(label) < _NEAR and not is_sentence else None


def _holds(outer: Span, inner: Span) -> bool:
    (outer_start, outer_end), (start, end) = outer, inner
    return outer_start <= start and end <= outer_end
