"""The questions about an experiment, each answered as a sheet of sentences and tables."""
