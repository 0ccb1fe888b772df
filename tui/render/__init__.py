"""Pure functions from records to styled lines, shared by the browser and the commands."""
