"""A run as something to read outside the browser, and figures in words."""
