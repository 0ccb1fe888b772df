"""The user's own ratings, tags and notes, and the blind mode in which to give them."""
