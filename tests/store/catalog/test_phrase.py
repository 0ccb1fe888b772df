"""A pattern is searched for only in tasks that have the words which its matches are sure of."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slowtui.store.base.patterns import PatternError
from slowtui.store.base.text import fold
from slowtui.store.catalog import search
from slowtui.store.catalog.phrase import Phrase
from tests.builders import fair

PIECES = [
    *"ab" * 4,
    *"()[]{}|?*+.^- ",
    *("(?:", "(?!", "(?<=", "(?x)", "(*ACCEPT)", "[^", "[[:alpha:]]", "{0}", "{,2}", "{e<=1}"),
    *("\\", r"\b", r"\w", r"\x62", r"\p{L}", r"\[", r"\|", r"\1"),
]


@pytest.mark.parametrize(
    ("pattern", "needles"),
    [
        ("/I (dis)?agree/", ["agree"]),
        (r"/\bColou?r\b/", ["colo"]),
        (r"/step \d{1,2}[a-z]* fails/", ["fails"]),
        ("/zeppelin|air(ship|plane)s/", ["zeppelin", "air"]),
        (r"/zeppelin|\d+/", []),
        ("/(?:zeppelin){e<=1}/", []),
        ("/(?x) zeppelin # or an airship/", []),
        ("/[^]zeppelin[]/", []),
    ],
)
def test_the_letters_that_a_pattern_is_sure_of(pattern, needles):
    assert [needle.letters for needle in Phrase.of(pattern).needles] == needles


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=7),
    st.lists(st.text("aAb []|{}", min_size=1, max_size=5), min_size=10, max_size=10),
)
def test_no_text_that_fits_a_pattern_is_ruled_out(pieces, texts):
    try:
        phrase = Phrase.of(f"/{''.join(pieces)}/")
    except PatternError:
        return
    for text in texts:
        if phrase.first_in(text, escapes=False):
            assert phrase.word in fold(text)
            assert phrase.may_be_among(fold(text))
            assert phrase.may_be_in_raw(text)


def test_a_pattern_reads_only_the_tasks_that_have_one_of_its_alternatives(cli, folder, monkeypatch):
    wanted = [fair(day=1).vote(4, None, "A Zeppelin."), fair(day=2).vote(4, None, "Two airships.")]
    root, read, find_hits = folder(*wanted, fair(day=3)), [], search.find_hits
    monkeypatch.setattr(
        search, "find_hits", lambda *given, raw: read.append(given) or find_hits(*given, raw=raw)
    )
    hits = cli("search", root, "/zeppelins?|airships?/", "--json").json
    assert [hit["excerpt"] for hit in hits] == ["Two airships.", "A Zeppelin."]
    assert len(read) == 2
