"""Reading, recording and moving traces."""
