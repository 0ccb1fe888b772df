"""What differs between two raw exchanges: the proposals that they hold, and then their words."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from slowtui.store.base.edited import Edited, Replacement
from slowtui.store.base.jsontext import Json
from slowtui.store.derive.exchanges import RunExchange
from slowtui.store.derive.prompts.inline_json import find_json, readable
from slowtui.store.derive.prompts.quotes import PromptQuotes, QuotedProposal, find_quoted
from slowtui.store.derive.word_diff import Piece, diff_lines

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
    """The id tells apart the proposals of two tasks, which have the same names."""
    return Replacement(quote.start, quote.end, f"▸ {quote.name} · {quote.proposal.id[:8]}")


def _side_json(side: RunExchange, quoted: PromptQuotes) -> Json:
    return {
        "task_id": side.run.task_id,
        "record_id": side.reply.id,
        "record": side.name,
        "place": str(side.place),
        "proposal_ids": [quote.proposal.id for quote in quoted.quotes],
        "missing_proposal_ids": [proposal.id for proposal in quoted.missing],
        "partial_proposal_ids": [proposal.id for proposal, _ in quoted.in_part],
    }


def _readable_diff(before: str | None, after: str | None) -> Pieces:
    """The diff, with JSON indented and unescaped, unless that is all that the texts differ in."""
    old, new = (text and readable(text, list(find_json(text))).text for text in (before, after))
    return _diff(before, after) if old == new else _diff(old, new)


def _diff(before: str | None, after: str | None) -> Pieces:
    if before is None or after is None:
        return None
    return list(diff_lines(before, after))
