"""The benchmark behind `make bench`. README.md has its method."""
