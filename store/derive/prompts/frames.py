"""What frames a proposal in a prompt: its JSON value, a fence, an element or a line with its id.

An instruction must never be taken for part of a proposal, so a frame counts only if all the
prose that it adds is the proposal's own, or if it carries the proposal's id.
"""

import re
from bisect import bisect_left
from functools import cached_property

from slowtui.store.base.text import Span, unescape
from slowtui.store.base.values import leaves
from slowtui.store.derive.prompts.inline_json import Token, find_json
from slowtui.store.model.records import Proposal

_OPENING_TAG = re.compile(r"<([A-Za-z][\w:.-]*)[^<>]*>")
_FENCE_BEFORE = re.compile(r"(`{3,}|~{3,})[\w-]*\s*\Z")
_NEAR = 300  # characters in which a frame's opening is looked for
_MOST_LABEL_WORDS = 10


class Surroundings:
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
