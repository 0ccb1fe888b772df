"""Traces as JSON files in a runs folder."""
