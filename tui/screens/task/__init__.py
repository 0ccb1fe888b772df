"""The screen of one task, and its six tabs."""
