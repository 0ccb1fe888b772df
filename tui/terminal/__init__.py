"""The terminal itself: clipboard, pager, themes and encoding."""
