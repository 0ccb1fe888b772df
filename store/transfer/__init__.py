"""Whole-source work: copy, export, migrate and check. Blocking, a task at a time."""
