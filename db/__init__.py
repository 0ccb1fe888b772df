"""The PostgreSQL schema and an example settings file, shipped as package data."""
