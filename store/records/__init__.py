"""What a trace is made of.

Only `models`, `trace` and `parse` import pydantic, so that the index can paint without it.
"""
