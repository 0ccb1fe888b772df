import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.base.text import Matches, fold, visible


def test_control_codes_become_marks():
    assert (
        visible("a\x1b[2J\0\x9b\u202e\ud83d\tb\r\nc\r")
        == "a^[[2J^@<U+009B><U+202E><U+D83D>    b\nc^M"
    )


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("Die Straße, die STRASSE", "strasse", ["Straße", "STRASSE"]),
        ("ΟΔΟΣ οδος", "Οδος", ["ΟΔΟΣ", "οδος"]),
        ("ﬁn cafe\u0301 CAFÉ", "café", ["cafe\u0301", "CAFÉ"]),
        ("q\u0307 in Maß", "in", ["in"]),
        ("한국어 계획", "계획", ["계획"]),
        ("two\n  words", "two words", ["two\n  words"]),
        ("a.b a-b", "a.b", ["a.b"]),
        (r'"CAF\u00c9 \ud83d\ude00"', "café 😀", [r"CAF\u00c9 \ud83d\ude00"]),
        (r"C:\new", r"\new", [r"\new"]),
        ("anything", " ", []),
    ],
)
def test_a_phrase_is_found_in_any_script_case_or_spelling(text, phrase, found):
    matches = Matches(text, phrase, escapes=True)
    assert [text[slice(*matches[number])] for number in range(len(matches))] == found


@given(st.text(max_size=300), st.text(max_size=100))
def test_offsets_survive_any_text_before_the_match(before, after):
    matches = Matches(f"{before} NEEDLE {after}", "needle")
    assert (len(before) + 1, len(before) + 7) in [matches[n] for n in range(len(matches))]


TRICKY = st.sampled_from("aI ßẞİıΣé…ﬃ한ﾞ\u0301\u0307\u0323\u0345ᾳ\ud835\udc24")


@given(st.text(TRICKY | st.characters(), max_size=8))
def test_a_text_folds_alike_alone_and_within_a_long_one(text):
    assert fold(f"{'A' * 2000}{text} Z") == f"{'a' * 2000}{fold(text)} z"


def test_matches_far_into_a_long_text_are_where_the_phrase_is():
    text = ("Straße \\n plain words " * 900 + "plain " * 3000 + "caf\\u00e9 au lait ") * 3
    matches = Matches(text, "CAFÉ AU", escapes=True)
    assert [text[slice(*matches[n])] for n in range(len(matches))] == ["caf\\u00e9 au"] * 3
    plain = Matches(text, "plain")
    assert {text[slice(*plain[n])] for n in range(0, len(plain), 50)} == {"plain"}
