"""Blocking access to folders and databases, behind the protocols in `protocol`."""
