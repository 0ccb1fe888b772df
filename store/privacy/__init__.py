"""What must not be seen: credentials in what is passed on, and models in a blind review."""
