"""Sums over calls, and how one model fared in one run."""

from typing import NamedTuple

from slowtui.store.base.jsontext import Json


class Totals(NamedTuple):
    """A figure is None where no call reported it. Totals of different runs can be added up."""

    calls: int | None = 0
    """None where the format records no calls."""
    tokens: int | None = None
    cost: float | None = None
    summed_seconds: float | None = None
    wall_seconds: float | None = None
    input: int | None = None
    output: int | None = None
    reasoning: int | None = None
    cached: int | None = None
    written: int | None = None
    # How many calls are missing from each of the figures above.
    unreported: int = 0
    unpriced: int = 0
    untimed: int = 0
    without_input: int = 0
    without_output: int = 0
    without_reasoning: int = 0
    without_cached: int = 0
    without_written: int = 0
    reasoning_apart: int = 0
    """How many calls reported their reasoning outside their output."""

    def as_json(self) -> Json:
        return {
            "calls": self.calls,
            "total_tokens": self.tokens,
            "unreported_calls": self.unreported,
            "cost_usd": self.cost,
            "unpriced_calls": self.unpriced,
            "duration_seconds": self.wall_seconds,
            "summed_seconds": self.summed_seconds,
        }


class ModelResult(NamedTuple):
    """A model's wins and votes, beside what to expect of it. The counts add up over runs."""

    model: str
    seats: int = 0
    """Its candidates in a vote that was decided."""
    wins: float = 0
    """A tie is one win, shared among those who tied."""
    ties: int = 0
    expected_wins: float = 0
    """What an even draw among the candidates would give it."""
    votes: int = 0
    same_model_votes: float = 0
    compared_votes: int = 0
    """The votes that it cast beside a voter of another model. The next two count only these."""
    compared_same_model_votes: float = 0
    expected_same_model_votes: float = 0
    """What it would have given the same model, had it voted as those other voters did."""
