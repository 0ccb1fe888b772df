"""Questions about many runs: their summaries, the cache, filters, groups and search."""
