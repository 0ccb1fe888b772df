"""A large list or object is read in blocks, and gives what it would give whole."""

import json
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.base import json_items

ITEMS = st.recursive(
    st.integers() | st.text('é😀"\\]}, \n'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ü:,"), inner),
    max_leaves=6,
)


@given(
    value=st.lists(ITEMS, min_size=1) | st.dictionaries(st.text("ü:,"), ITEMS, min_size=1),
    indent=st.sampled_from([None, 1]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    block=st.integers(8, 40),
)
def test_each_place_holds_its_item_wherever_the_blocks_end(value, indent, encoding, block):
    text = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\r\n") + "\n"
    with tempfile.TemporaryDirectory() as folder, patch.object(json_items, "_BLOCK", block):
        Path(folder, "a.json").write_bytes(data := text.encode(encoding))
        read = list(json_items.read_items(Path(folder, "a.json")))
    items = [dict([pair]) for pair in value.items()] if text[0] == "{" else [[v] for v in value]
    at_places = [text[0] + data[start:end].decode() + text[-2] for _, (start, end, _) in read]
    assert [item for item, _ in read] == list(map(json.loads, at_places)) == items


@pytest.mark.parametrize(
    "data",
    [
        *(b"", b"12", b"[1, 2", b"[1, 2,]", b"[1 2]", b"[1, 2}", b"[1, 2]" + b" " * 20 + b"[3]"),
        *(b'{"a": 1, "a": 2}', b"{1: 2}", b'{"a" 1}', b'["caf\xe9"]', "[1]".encode("utf-16")),
    ],
)
def test_anything_irregular_is_left_to_be_read_whole(tmp_path, monkeypatch, data):
    monkeypatch.setattr(json_items, "_BLOCK", 8)
    (tmp_path / "a.json").write_bytes(data)
    with pytest.raises(json_items.IrregularError):
        list(json_items.read_items(tmp_path / "a.json"))
