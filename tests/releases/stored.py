"""Where the releases' data is, and how today's answers are held against theirs."""

import json
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.name for path in HERE.glob("[0-9]*"))
SOURCES = ("runs", "prod.toml", "bundle")


def read_json(path):
    return json.loads(Path(path).read_text("utf-8"))


def with_keys_of(then, now):
    """Today's rows, less the keys that they have gained. A key that they have lost is an error."""
    return [{key: new[key] for key in old} for old, new in zip(then, now, strict=True)]
