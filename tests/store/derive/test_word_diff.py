from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.derive.word_diff import diff_words


def changes(before, after):
    return [tuple(piece) for piece in diff_words(before, after) if piece.change != "same"]


@given(st.text("ab1,. \n雪"), st.text("ab1,. \n雪"), st.sampled_from([1, 300]))
def test_the_pieces_make_up_both_texts(before, after, repeats):
    before, after = "".join([before] * repeats), "".join([after] * repeats)
    pieces = list(diff_words(before, after))
    assert "".join(text for change, text in pieces if change != "added") == before
    assert "".join(text for change, text in pieces if change != "dropped") == after


def test_a_number_changes_as_a_whole():
    assert changes("It is 120,000.", "It is 70,000.") == [
        ("dropped", "120,000"),
        ("added", "70,000"),
    ]


def test_one_word_is_found_in_a_long_text():
    text = " ".join(f"Sentence {number} stays." for number in range(2000))
    changed = text.replace("Sentence 1500 stays", "Sentence 1500 goes")
    assert changes(text, changed) == [("dropped", "stays"), ("added", "goes")]


def test_a_phrase_that_stayed_is_not_given_up_for_a_stray_word():
    before, after = "So the hall is booked", "booked or not, the hall is big"
    assert ("same", " the hall is ") in diff_words(before, after)


def test_one_word_is_found_where_a_model_repeats_itself():
    half = " ".join(["wait"] * 900)
    assert changes(f"{half} no {half}", f"{half} yes {half}") == [
        ("dropped", "no"),
        ("added", "yes"),
    ]
