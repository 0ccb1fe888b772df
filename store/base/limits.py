"""Sizes past which input is refused as damage. Each is far above real use."""

MAX_FILE_BYTES = 128 * 2**20  # also of a database row, and of a line of a log
MAX_WHOLE_LOG_BYTES = 2**30  # of a JSON file of runs. Lines and rows are read as a stream
MAX_NESTING = 100
MAX_STEPS = 1_000
MAX_RECORDS = 2_000  # of each kind, in one task
MAX_TOKENS = 10**12  # in one call
MAX_SECONDS = 10**9  # of one call
