"""How deeply a run is read. A server need not send what nobody will look at."""

from enum import IntEnum


class Depth(IntEnum):
    """How much of a run is wanted. A backend may always give more."""

    OUTLINE = 1
    """Ids, labels, models, rounds, choices and times: all that `summarize` looks at."""
    USAGE = 2
    """It adds each call's tokens and times, but nothing that a model wrote."""
    STEPS = 3
    """It adds every documented field but the raw exchanges."""
    TEXT = 4
    """It adds unknown fields."""
    WHOLE = 5
