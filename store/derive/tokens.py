"""What a call's token counts mean: their total, what is billed, and whether they add up."""

from slowtui.store.derive.prices import Billed
from slowtui.store.model.call import Tokens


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
    cached, written = tokens.cached or 0, tokens.written or 0
    if not tokens.input or tokens.output is None or cached + written > tokens.input:
        return None
    apart = (tokens.reasoning or 0) if has_reasoning_apart(tokens) else 0
    return Billed(tokens.input, cached, written, tokens.output + apart)


def inconsistency(tokens: Tokens) -> str | None:
    if tokens.input is None or tokens.output is None:
        return None
    if (tokens.cached or 0) + (tokens.written or 0) > tokens.input:
        return "cached and cache-write tokens exceed input, so it is not priced"
    if has_reasoning_apart(tokens):
        return None
    if tokens.total and tokens.total != tokens.input + tokens.output:
        return "total tokens are not input plus output"
    if (tokens.reasoning or 0) > tokens.output:
        return "reasoning tokens exceed output"
    return None
