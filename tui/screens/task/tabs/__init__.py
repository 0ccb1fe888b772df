"""One module for each member of `Tab`, under its name. Each lists its views in `VIEWS`."""
