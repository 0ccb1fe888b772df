"""Pure answers about one run. Nothing here reads a source or knows about a terminal."""
