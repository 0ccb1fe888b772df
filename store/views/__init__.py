"""A run, or a comparison of two, as blocks."""
