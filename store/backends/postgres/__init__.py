"""Traces in PostgreSQL, with a connection per operation."""
