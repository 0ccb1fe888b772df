"""Which of a call's tokens are billed, the rates that apply to them, and the sum."""

from __future__ import annotations

from dataclasses import dataclass
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from slowtui.store.model.call import Tokens


class Billed(NamedTuple):
    """A call's input, and its tokens split by price so that each is counted once."""

    input: int
    """The sum of the next four. Some prices rise with it."""
    fresh: int
    cached: int
    written_briefly: int
    written_for_an_hour: int
    reasoning: int
    answer: int


KINDS = ("input", "cached", "written", "written for an hour", "reasoning", "output")
"""What people call the counts of `Billed` that follow its `input`."""


def total_tokens(tokens: Tokens) -> int | None:
    if tokens.total or tokens.input is None or tokens.output is None:
        return tokens.total or None
    return tokens.input + tokens.output or None


def has_reasoning_apart(tokens: Tokens) -> bool:
    """Some integrations leave reasoning out of the output count, which the total shows."""
    if not tokens.reasoning:
        return False
    return tokens.total == (tokens.input or 0) + (tokens.output or 0) + tokens.reasoning


def billed_tokens(tokens: Tokens) -> Billed | None:
    """None where the counts are absent or impossible."""
    if not tokens.input or tokens.output is None:
        return None
    cached, written, hour = tokens.cached or 0, tokens.written or 0, tokens.written_for_an_hour or 0
    fresh = tokens.input - cached - written
    if fresh < 0 or hour > written:
        return None
    reasoning, answer = tokens.reasoning or 0, tokens.output
    if reasoning and not has_reasoning_apart(tokens):
        reasoning = min(reasoning, tokens.output)
        answer -= reasoning
    return Billed(tokens.input, fresh, cached, written - hour, hour, reasoning, answer)


def inconsistency(tokens: Tokens) -> str | None:
    if tokens.input is None or tokens.output is None:
        return None
    if (tokens.cached or 0) + (tokens.written or 0) > tokens.input:
        return "cached and cache-write tokens exceed input, so it is not priced"
    if (tokens.written_for_an_hour or 0) > (tokens.written or 0):
        return "one-hour cache writes exceed all cache writes, so it is not priced"
    if has_reasoning_apart(tokens):
        return None
    if tokens.total and tokens.total != tokens.input + tokens.output:
        return "total tokens are not input plus output"
    if (tokens.reasoning or 0) > tokens.output:
        return "reasoning tokens exceed output"
    return None


@dataclass(frozen=True, slots=True)
class Rate:
    """Dollars a million tokens. Tokens with no price of their own cost what their like do.

    So cache reads and writes default to input, the one-hour cache to other writes, and
    reasoning to output.
    """

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None
    reasoning: float | None = None
    per_call: float = 0
    """Dollars for the call itself, whatever its size."""

    def prices(self) -> tuple[float, float, float, float, float, float]:
        """The price of each of the `KINDS` of token."""
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        hour = write if self.cache_write_1h is None else self.cache_write_1h
        reasoning = self.output if self.reasoning is None else self.reasoning
        return self.input, read, write, hour, reasoning, self.output

    def cost(self, tokens: Billed) -> float:
        millionths: float = sum(map(mul, tokens[1:], self.prices()))
        return millionths / 1e6 + self.per_call
