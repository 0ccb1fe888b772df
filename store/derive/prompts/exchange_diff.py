"""What differs between two raw exchanges: the proposals that they hold, and then their words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from slowtui.store.base.edited import Edited, Replacement
from slowtui.store.base.jsontext import Json
from slowtui.store.base.text import common_start
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.derive.prompts.inline_json import find_json, readable
from slowtui.store.derive.prompts.quotes import PromptQuotes, QuotedProposal, find_quoted
from slowtui.store.derive.word_diff import Piece, diff_words

_DEEPEST = 8  # rounds of lining up within what is already lined up

Pieces = list[Piece] | None
"""None where either text was not recorded."""


@dataclass(frozen=True, eq=False)
class ExchangeDiff:
    """`prompt` and `response` are exact. Each part is worked out when it is first asked for."""

    before: RunExchange
    after: RunExchange

    @cached_property
    def quoted(self) -> tuple[PromptQuotes, PromptQuotes]:
        return find_quoted(self.before), find_quoted(self.after)

    @cached_property
    def prompt(self) -> Pieces:
        return _diff(self.before.exchange.prompt, self.after.exchange.prompt)

    @cached_property
    def response(self) -> Pieces:
        return _diff(self.before.exchange.response, self.after.exchange.response)

    @cached_property
    def readable_prompt(self) -> Pieces:
        """The diff, with each proposal as one line unless the prompts word it differently."""
        prompts = self.before.exchange.prompt, self.after.exchange.prompt
        if prompts[0] is None or prompts[1] is None:
            return None
        sides = [(prompts[0], self.quoted[0].quotes), (prompts[1], self.quoted[1].quotes)]
        wordings = {
            (quote.proposal.id, text[quote.start : quote.end])
            for text, quotes in sides
            for quote in quotes
        }
        ways = Counter(proposal_id for proposal_id, _ in wordings)
        before, after = (
            Edited(text, (_fold(quote) for quote in quotes if ways[quote.proposal.id] == 1)).text
            for text, quotes in sides
        )
        return _readable_diff(before, after)

    @cached_property
    def readable_response(self) -> Pieces:
        return _readable_diff(self.before.exchange.response, self.after.exchange.response)

    def as_json(self) -> Json:
        return {
            "before": _side_json(self.before, self.quoted[0]),
            "after": _side_json(self.after, self.quoted[1]),
            "prompt": self.prompt and [piece._asdict() for piece in self.prompt],
            "response": self.response and [piece._asdict() for piece in self.response],
        }


def _fold(quote: QuotedProposal) -> Replacement:
    """The id tells apart the proposals of two runs, which have the same names."""
    return Replacement(quote.start, quote.end, f"▸ {quote.name} · {quote.proposal.id[:8]}")


def _side_json(side: RunExchange, quoted: PromptQuotes) -> Json:
    return {
        "task_id": side.run.task_id,
        "record_id": side.reply.id,
        "record": side.name,
        "place": str(side.place),
        "proposal_ids": [quote.proposal.id for quote in quoted.quotes],
        "missing_proposal_ids": [proposal.id for proposal in quoted.missing],
    }


def _readable_diff(before: str | None, after: str | None) -> Pieces:
    """The diff, with JSON indented and unescaped, unless that is all that the texts differ in."""
    old, new = (text and readable(text, list(find_json(text))).text for text in (before, after))
    return _diff(before, after) if old == new else _diff(old, new)


def _diff(before: str | None, after: str | None) -> Pieces:
    if before is None or after is None:
        return None
    pieces = _diff_lines(before.splitlines(keepends=True), after.splitlines(keepends=True), 0)
    alike = groupby((piece for piece in pieces if piece.text), lambda piece: piece.change)
    return [Piece(change, "".join(piece.text for piece in run)) for change, run in alike]


def _diff_lines(old: list[str], new: list[str], depth: int) -> Iterator[Piece]:
    """Patience diff: lines that occur once in each text line the two up, and words do the rest.

    difflib alone is quadratic in the many lines that a prompt repeats.
    """
    head = common_start(old, new)
    tail = common_start(old[head:][::-1], new[head:][::-1])
    yield Piece("same", "".join(old[:head]))
    ending = Piece("same", "".join(old[len(old) - tail :]))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if depth < _DEEPEST and (anchors := _anchors(old, new)):
        old_at = new_at = 0
        for in_old, in_new in anchors:
            if (in_old, in_new) != (old_at, new_at):
                yield from _diff_lines(old[old_at:in_old], new[new_at:in_new], depth + 1)
            yield Piece("same", old[in_old])
            old_at, new_at = in_old + 1, in_new + 1
        yield from _diff_lines(old[old_at:], new[new_at:], depth + 1)
    elif old and new:
        yield from diff_words("".join(old), "".join(new))
    else:
        yield from (Piece("dropped", "".join(old)), Piece("added", "".join(new)))
    yield ending


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The positions of the most lines that are unique in both texts, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    position = {text: number for number, text in enumerate(new) if in_new[text] == 1}
    ends: list[tuple[int, int]] = []  # the last pair of the best run of each length
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for number, text in enumerate(old):
        if in_old[text] == 1 and text in position:
            pair = number, position[text]
            length = bisect_left(ends, pair[1], key=lambda end: end[1])
            previous[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
    anchors, last = [], ends[-1] if ends else None
    while last:
        anchors.append(last)
        last = previous[last]
    return anchors[::-1]
