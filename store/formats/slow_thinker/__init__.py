"""Slow Thinker's records, and the rules for what its reference leaves open."""
