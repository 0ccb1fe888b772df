"""One screen a module. Screens load their own data and never import each other."""
