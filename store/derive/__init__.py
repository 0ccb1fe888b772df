"""Pure answers about traces. Nothing here reads a source or knows about a terminal."""
