"""SQL over the catalog: its public tables, and running a query on a private copy of them."""
