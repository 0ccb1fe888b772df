"""Pure statistics over the catalog's tables: numbers in, numbers out."""
