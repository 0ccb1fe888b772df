"""The open sources as one `Store`, and keeping it current."""
