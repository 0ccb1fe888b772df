"""One widget a module. Widgets are handed records, never the store."""
