"""What stored bytes mean. Each format turns its own records into runs."""
