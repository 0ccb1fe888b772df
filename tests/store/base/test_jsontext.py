import json

import pytest
from hypothesis import given

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.limits import MAX_NESTING
from tests.strategies import json_values


@given(json_values(nan=True))
def test_what_is_written_reads_back_the_same(value):
    assert json.dumps(json.loads(jsontext.encode(value))) == json.dumps(value)


@pytest.mark.parametrize("number", ["1", "1e400"])
def test_the_limit_on_nesting_is_the_same_around_a_long_number(number):
    deepest = "[" * MAX_NESTING + number + "]" * MAX_NESTING
    assert b"".join(jsontext.encode(jsontext.decode(deepest)).split()).decode() == deepest
    with pytest.raises(RefusedError, match="nested deeper"):
        jsontext.decode(f"[{deepest}]")
