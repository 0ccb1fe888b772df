"""Tab 2: who proposed what, and what changed."""
