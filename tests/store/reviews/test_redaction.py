import pytest

from slowtui.store.reviews.redaction import Redactor

MODELS = {"openai/o3": "model P", "o3": "model P", "o3-mini": "model Q"}


@pytest.mark.parametrize(
    ("label", "text", "shown"),
    [
        ("", "O3 beat o3-mini and openai/o3.", "model P beat model Q and model P."),
        ("", r'"line\no3" but not CO3 or o30', r'"line\nmodel P" but not CO3 or o30'),
        ("cheap-3x2", "Run cheap-3x2 ended.", "Run [hidden] ended."),
        ("budget", "Set a budget for the “budget” run.", "Set a budget for the “[hidden]” run."),
        ("2", "Step 2 of 12", "Step 2 of 12"),
    ],
)
def test_names_are_taken_out_of_a_text_and_ordinary_words_stay(label, text, shown):
    assert Redactor(MODELS, label).text(text) == shown


def test_values_that_tell_the_setup_are_taken_out_of_an_analysis():
    content = {"score": 7, "totalCost": 0.31, "runs": [{"setup": "budget", "o3": "fine"}]}
    assert Redactor(MODELS, "budget").value(content) == {
        "score": 7,
        "totalCost": "[hidden]",
        "runs": [{"setup": "[hidden]", "model P": "fine"}],
    }
