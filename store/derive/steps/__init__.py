"""Plans as steps: their dependencies, and which steps of two plans are the same."""
