"""The toolkit: window, key dispatch, panes, menus and tables. It knows nothing of runs."""
