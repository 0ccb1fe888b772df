"""One idea followed through the council."""
