"""The prices that apply to one call, and the sum that gives its cost."""

from dataclasses import dataclass

from slowtui.store.pricing.tokens import Billed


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

    def cost(self, tokens: Billed) -> float:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        hour = write if self.cache_write_1h is None else self.cache_write_1h
        reasoning = self.output if self.reasoning is None else self.reasoning
        millionths = (
            tokens.fresh * self.input
            + tokens.cached * read
            + tokens.written_briefly * write
            + tokens.written_for_an_hour * hour
            + tokens.reasoning * reasoning
            + tokens.answer * self.output
        )
        return millionths / 1e6 + self.per_call
