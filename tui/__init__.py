"""The browser and the command line."""
