"""Each question about many runs, and the statistics that they share."""
