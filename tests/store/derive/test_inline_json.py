"""JSON is found and made readable wherever it sits, and nothing else changes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.derive.prompts.inline_json import find_json, readable
from tests.strategies import json_values


def made_readable(text):
    return readable(text, list(find_json(text)))


def test_json_after_a_sentence_is_indented_and_unescaped():
    text = 'So: {"a":"\\u5009\\n\\"x\\"","b":[],"c":[1]} Done.'
    assert made_readable(text).text == (
        'So: \n{\n  "a": "倉\n    "x"",\n  "b": [],\n  "c": [\n    1\n  ]\n} Done.'
    )


def test_numbers_and_repeated_keys_stay_as_written():
    numbers = ["1.10", "1e400", "-0", "1E+2", "0.10000000000000000001", "9" * 5_000, "NaN"]
    text = "{" + ",".join(f'"n":{number}' for number in numbers) + "}"
    rows = made_readable(text).text.split("\n")[1:-1]
    assert [row.strip(" ,") for row in rows] == [f'"n": {number}' for number in numbers]


def test_a_response_that_was_cut_off_is_indented_as_far_as_it_goes():
    assert made_readable('{"a": [{"b": "caf\\u00e9 au').text.endswith('\n      "b": "café au')


def test_json_within_a_string_is_unescaped_too():
    text = json.dumps({"content": "See " + json.dumps({"title": "倉庫"})})
    assert '\n      "title": "倉庫"\n' in made_readable(text).text


@pytest.mark.parametrize(
    "text",
    [
        "As in [1] and\n[2], for x in [0, 1].",
        'row["name"] \\times {x} \\frac{1}{2}',
        'Answer as {"score": <number>, "why": <text>}.',
    ],
)
def test_what_only_looks_like_json_is_left_alone(text):
    assert made_readable(text).text == text


@given(json_values(nan=True), st.sampled_from([None, 1]))
def test_only_white_space_and_escapes_change(value, indent):
    text = json.dumps({"a": value}, indent=indent)
    edited = made_readable(f"Before {text} after")
    [found] = find_json(f"Before {text} after")
    for start, end, kind in found.tokens:
        stored = f"Before {text} after"[start:end]
        if kind == "constant" or "\\" not in stored:
            assert edited.text.startswith(stored, edited.forward(start))
            assert edited.back(edited.forward(start)) == start
    assert edited.text.endswith("} after")
