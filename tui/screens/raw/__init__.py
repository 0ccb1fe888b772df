"""The raw view: what a model was sent and what it answered."""
