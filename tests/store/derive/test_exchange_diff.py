"""Two exchanges compared."""

from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.derive.exchanges import exchanges_of
from slowtui.store.derive.prompts.exchange_diff import ExchangeDiff
from tests.builders import fair
from tests.strategies import texts

prompts = st.lists(st.sampled_from(["a\n", "b c\n", "\n", "d"]) | texts, max_size=25).map("".join)


def compared(write_one, write_other):
    run = fair()
    for proposal, write in zip(run.proposals[-2:], (write_one, write_other), strict=True):
        proposal["raw_llm_prompt_text"] = write(run.proposals[0])
    return ExchangeDiff(*exchanges_of(run.read())[4:6])


def changes(pieces):
    return [(change, text.strip()) for change, text in pieces if change != "same"]


@given(prompts, prompts)
def test_the_pieces_make_up_both_texts(before, after):
    pieces = compared(lambda _: before, lambda _: after).prompt
    assert "".join(text for change, text in pieces if change != "added") == before
    assert "".join(text for change, text in pieces if change != "dropped") == after


def test_two_words_are_found_among_many_repeated_lines():
    def prompt(word):
        body = "".join(f'{{\n"step": {n},\n"done": false\n}}\n' for n in range(10_000))
        return lambda _: f"Be {word}.\n{body}Stay {word}."

    found = changes(compared(prompt("brief"), prompt("bold")).prompt)
    assert found == [("dropped", "brief"), ("added", "bold")] * 2


def test_a_change_within_a_proposal_is_never_folded_away():
    def prompt(note):
        return lambda p: f'<p id="{p["proposal_id"]}">{p["raw_llm_response_text"]} {note}</p>'

    diff = compared(prompt("good"), prompt("poor"))
    assert changes(diff.readable_prompt) == [("dropped", "good"), ("added", "poor")]


def test_json_that_differs_only_in_its_escapes_is_not_called_the_same():
    assert changes(compared(lambda _: '{"a": "é"}', lambda _: '{"a": "\\u00e9"}').readable_prompt)
