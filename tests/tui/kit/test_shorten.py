"""Names are shortened where they are alike."""

from hypothesis import given
from hypothesis import strategies as st

from slowtui.tui.kit.shorten import Names

LABELS = [
    "frontier-3agents-2rounds-t0.7",
    "frontier-3agents-4rounds-t0.7",
    "frontier-3agents-4rounds-t0.9",
    "mixed-5agents-3rounds-t0.7",
]


def shortened(names, width):
    return [Names(names).fit(name, width).plain.rstrip() for name in names]


def test_what_tells_names_apart_stays():
    for width in range(12, 30):
        assert len(set(shortened(LABELS, width))) == len(LABELS), shortened(LABELS, width)


def test_a_name_that_is_like_no_other_loses_its_end():
    assert shortened(["Break up the monolith", "Ship it"], 12) == ["Break up th…", "Ship it"]


def test_a_difference_deep_within_one_word_is_kept():
    one, other = shortened(["a" * 40 + "x" + "b" * 40, "a" * 40 + "y" + "b" * 40], 12)
    assert "x" in one
    assert "y" in other


@given(st.lists(st.text("ab1-_+ …界é", max_size=30), min_size=1, max_size=6), st.integers(1, 20))
def test_it_takes_exactly_its_width(names, width):
    assert {Names(names).fit(name, width).cell_len for name in names} == {width}


def test_a_name_loses_only_its_end_when_that_keeps_the_difference():
    names = ["Migrate billing from MySQL to PostgreSQL", "Migrate billing to event sourcing"]
    assert shortened(names, 26) == ["Migrate billing from MySQ…", "Migrate billing to event…"]
    assert shortened(names, 18) == ["Migrate…from MySQ…", "Migrate…to event…"]


def test_a_name_that_is_the_start_of_another_is_told_from_it():
    assert shortened(["experiments/runs", "experiments/runs-v2"], 12) == [
        "experim…runs",
        "experimen…v2",
    ]


def test_thousands_of_names_that_differ_in_a_number_stay_distinct():
    names = [f"sweep-of-temperature-seed-{seed}-final" for seed in range(3000)]
    among = Names(names)
    assert len({among.fit(name, 14).plain for name in names}) == len(names)


def test_names_that_fit_are_not_compared_at_all():
    others = iter(LABELS)
    Names(others).fit("short", 10)
    assert list(others) == LABELS


PERSONAS = {3: "shy+bold+terse", 5: "shy+bold+formal+dreamy+terse", 7: "wry+shy+formal+bold+calm"}
SWEEP = [
    f"sums/sums_{model}_persona_{personas}_agents{agents}_rounds3"
    for model in ("alder-7B", "birch-14B")
    for agents, personas in PERSONAS.items()
]


def test_the_model_and_the_number_of_agents_stay():
    assert shortened(SWEEP, 20)[:3] == [f"…alder-7B…agents{agents}…" for agents in PERSONAS]


def test_labels_stay_distinct_at_any_useful_width():
    for width in range(12, 70):
        assert len(set(shortened(SWEEP, width))) == len(SWEEP), shortened(SWEEP, width)


def test_labels_of_the_same_words_are_told_apart_by_their_order():
    labels = ["proposers_alder_voters_birch", "proposers_birch_voters_alder"]
    assert shortened(labels, 16) == ["proposers_alder…", "proposers_birch…"]


def test_a_model_keeps_its_start_rather_than_its_version():
    models = "Mistral-7B-Instruct-v0.3", "Llama-3.2-3B"
    labels = [f"sums_{model}_persona_shy_agents{n}_rounds3" for model in models for n in (3, 5)]
    assert shortened(labels, 20)[0] == "…Mistral-7B…agents3…"
