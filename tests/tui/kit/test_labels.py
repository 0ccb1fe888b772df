"""A long label keeps the settings that vary from one label to the next."""

from hypothesis import given
from hypothesis import strategies as st

from slowtui.tui.kit.labels import Labels

PERSONAS = {3: "shy+bold+terse", 5: "shy+bold+formal+dreamy+terse", 7: "wry+shy+formal+bold+calm"}
SWEEP = [
    f"sums/sums_{model}_persona_{personas}_agents{agents}_rounds3"
    for model in ("alder-7B", "birch-14B")
    for agents, personas in PERSONAS.items()
]


def shortened(labels, width):
    among = Labels(labels)
    return [among.shorten(label, width).plain for label in labels]


def test_the_model_and_the_number_of_agents_stay():
    assert shortened(SWEEP, 20)[:3] == [f"…alder-7B…agents{agents}…" for agents in PERSONAS]


def test_labels_stay_distinct_at_any_useful_width():
    for width in range(12, 70):
        assert len(set(shortened(SWEEP, width))) == len(SWEEP), shortened(SWEEP, width)


def test_labels_of_the_same_words_are_told_apart_by_their_order():
    labels = ["proposers_alder_voters_birch", "proposers_birch_voters_alder"]
    assert shortened(labels, 16) == ["proposers_alder…", "proposers_birch…"]


@given(st.lists(st.text("ab1_+ 界é", max_size=30), min_size=1, max_size=6), st.integers(1, 20))
def test_it_takes_exactly_its_width(labels, width):
    assert {Labels(labels).fit(label, width).cell_len for label in labels} == {width}
