"""Blocks, and the forms that they are written in: Markdown, HTML and CSV."""
