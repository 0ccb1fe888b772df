"""A task, or a comparison of two, in words and as blocks. Screens and reports only draw them."""
