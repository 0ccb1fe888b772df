"""Questions about many tasks. Each is one module here, and `question.py` says how to write one."""

QUESTIONS = (
    "compare",
    "rounds",
    "bias",
    "models",
    "stability",
    "stats",
    "agreement",
)
"""The names of those modules and of their commands, in the order of their tabs."""
