"""Having the user's own command score each task, and keeping its results for `--join`."""
