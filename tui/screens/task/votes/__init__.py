"""Tab 3: why it won."""
