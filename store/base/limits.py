"""Sizes past which input is refused as damage. Each is far above real use."""

MAX_FILE_BYTES = 128 * 2**20
MAX_NESTING = 100
MAX_STEPS = 1_000
MAX_RECORDS = 2_000  # of each kind, in one task
MAX_TOKENS = 10**12  # in one call
MAX_SECONDS = 10**9  # of one call
