"""Guessing a mapping for a log in an unknown layout, for the user to check."""
