"""The list of tasks, with a preview of the one under the cursor."""
