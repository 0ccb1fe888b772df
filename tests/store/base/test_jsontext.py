import json
from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.base import jsontext
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.limits import MAX_NESTING
from tests.strategies import json_values


@given(json_values(nan=True))
def test_what_is_written_reads_back_the_same(value):
    assert json.dumps(json.loads(jsontext.encode(value))) == json.dumps(value)


@given(json_values(nan=True), st.booleans())
def test_both_decoders_read_the_same_value(value, escaped):
    data = json.dumps(value, ensure_ascii=escaped).encode(errors="surrogatepass")
    assert repr(jsontext.decode(data)) == repr(json.loads(data))
    assert repr(jsontext.decode(BOM_UTF8 + data)) == repr(json.loads(data))


@pytest.mark.parametrize("start", [b"", BOM_UTF8])
def test_a_long_number_keeps_its_digits_wherever_it_stands(start):
    text = '[0.5, {"a": 0.1000000000000000000001, "b": [1e400, 2.25]}]'
    assert jsontext.dumps(jsontext.decode(start + text.encode())) == text


@pytest.mark.parametrize("number", ["1", "1.5", "1e400"])
def test_the_limit_on_nesting_is_the_same_around_a_long_number(number):
    deepest = "[" * MAX_NESTING + number + "]" * MAX_NESTING
    assert b"".join(jsontext.encode(jsontext.decode(deepest)).split()).decode() == deepest
    with pytest.raises(RefusedError, match="nested deeper"):
        jsontext.decode(f"[{deepest}]")
