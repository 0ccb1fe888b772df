"""Reviews go by ids that are hashes of content, so the same value must always give the same id."""

import hashlib
import json

from hypothesis import example, given
from hypothesis import strategies as st

from slowtui.store.base.ids import content_id, content_key
from slowtui.store.base.jsontext import decode

TEXT = st.text(st.characters(exclude_categories=()))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=8,
)


@given(VALUES)
@example({"b": [1e-7, 1e22, float("nan")], "a": 2**70})
@example({"\uffff": "".join(map(chr, range(256))), "😀": "\u2028", "Z": None})
@example(["half \ud83d", decode("0.10000000000000000001"), {2: 0, 10: 0}])
def test_a_key_is_the_hash_of_the_text_that_python_writes(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
    assert content_key(value) == digest[:16]


def test_an_id_is_that_of_earlier_releases():
    assert (
        content_id("Süß?", [{"role": "user", "content": None}], 3)
        == "6be24fdb-6a08-017c-9ca4-f1778762f67c"
    )
