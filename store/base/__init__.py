"""Plumbing that knows nothing of runs: errors, JSON text, ids, times, limits and threads."""
