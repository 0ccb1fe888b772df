import json

import pytest

from slowtui.store.backends.source import Source


@pytest.fixture
def open_log(tmp_path):
    """Save a log with a mapping beside it, and give its reader. Text is saved as it is."""

    def open_(log, mapping=None, name="log.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(log, str):
            lines = log if name.endswith(".jsonl") else [log]
            log = "".join(json.dumps(line) + "\n" for line in lines)
        path.write_text(log)
        if mapping is not None:
            path.with_suffix(".mapping.toml").write_text(mapping)
        return Source.at(path).reader()

    return open_


@pytest.fixture
def runs_of(open_log):
    def runs(*args, **options):
        reader = open_log(*args, **options)
        return reader.read(sorted(reader.keys()))

    return runs
