"""Runs, comparisons and sheets as something to read outside the browser, and figures in words.

`run`, `comparison` and `experiment` each make one list of `blocks`. `markdown` and `html` draw
such a list, and so does `tui/render/report.py` for the terminal.
"""
