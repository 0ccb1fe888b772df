import pytest

from slowtui.store.privacy.redaction import Redactor

COUNCIL = [
    *("anthropic/claude-sonnet-4-5-20250929", "gemini-2.5-pro", "deepseek-r1:7b", "openai/o3"),
    *("meta-llama/Llama-3.3-70B-Instruct", "demo/alder", "command-r-plus"),
    "us.amazon.nova-pro-v1:0",
]


@pytest.mark.parametrize(
    "name",
    [
        *COUNCIL,
        *("claude-sonnet-4-5", "Claude Sonnet 4.5", "Claude 4.5 Sonnet", "Sonnet 4.5", "Sonnet"),
        *("claude", "Claude", "CLAUDE", "Anthropic", "Gemini 2.5 Pro", "Google's Gemini", "gemini"),
        *("google/gemini-2.5-pro", "DeepSeek R1", "deepseek-r1", "DeepSeek", "o3", "O3", "o3-mini"),
        *("Llama", "Llama 3.3 70B", "llama3.3", "Meta Llama 3", "Alder", "Nova Pro", "nova-pro"),
        *("command-r", "Command R"),
    ],
)
def test_any_spelling_of_a_member_of_the_council_is_hidden_whole(name):
    assert Redactor(COUNCIL).text(f"So {name} won.") == "So [hidden] won."


@pytest.mark.parametrize(
    "name",
    ["GPT-4o", "gpt-4.1-mini", "GPT\u20115", "ChatGPT", "OpenAI", "Qwen2.5-7B-Instruct", "Llama 2"],
)
def test_a_name_that_can_only_be_a_models_is_hidden_in_every_run(name):
    assert Redactor().text(f"So {name} won.") == "So [hidden] won."


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("I'm Claude, made by Anthropic.", "I'm [hidden], made by [hidden]."),
        ("As Gemini, I agree.", "As [hidden], I agree."),
        (
            "I am a language model, trained by Google.",
            "I am a language model, trained by [hidden].",
        ),
        ("I was created by Alibaba Cloud.", "I was created by [hidden]."),
        ("Meta's model is terse.", "[hidden]'s model is terse."),
        (r'"line\nGPT-4"', r'"line\n[hidden]"'),
    ],
)
def test_a_model_cannot_introduce_itself_or_its_maker(text, shown):
    assert Redactor(["my-deployment"]).text(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "Claude Shannon worked at Bell Labs, and Jeff Dean at Google.",
        "Feed each llama 2 kg, then write a sonnet. We grok it.",
        "A meta-analysis of the anthropic principle, with a pro and a con.",
        "Command the team to plant an alder. Use CO3, not o30.",
        "Let x = phi-1, and recall Opus 9. A tool made by Microsoft.",
    ],
)
def test_ordinary_words_and_peoples_names_stay(text):
    assert Redactor(COUNCIL).text(text) == text


def test_a_gap_does_not_tell_which_well_known_models_took_part():
    text = "Check the prices of OpenAI, Claude, Gemini and Llama."
    assert Redactor(["o3"]).text(text) == Redactor(COUNCIL).text(text)


def test_what_the_prompt_is_about_stays_unless_a_model_says_that_it_is_that():
    redactor = Redactor(COUNCIL, prompt="Are llamas cheaper to run than GPT-4?")
    assert redactor.text("Llama feed beats GPT-4.") == "Llama feed beats GPT-4."
    assert redactor.text("I am GPT-4, not Llama-3.3.") == "I am [hidden], not [hidden]."


@pytest.mark.parametrize(
    ("label", "text", "shown"),
    [
        ("cheap-3x2", "Run cheap-3x2 ended.", "Run [hidden] ended."),
        ("budget", "Set a budget for the “budget” run.", "Set a budget for the “[hidden]” run."),
        ("2", "Step 2 of 12", "Step 2 of 12"),
        ("claude", "Ask claude.", "Ask [hidden]."),
        ("gsm/gsm_VibeThinker-1.5B_agents3", "VibeThinker says 4.", "[hidden] says 4."),
        ("gsm_Mistral-7B-Instruct-v0.3_agents3", "Mistral 7B says 4.", "[hidden] says 4."),
        ("gsm_Llama-3.2-3B_persona_zen", "Llama, in a zen persona", "[hidden], in a zen persona"),
    ],
)
def test_a_label_and_the_model_that_it_names_are_hidden(label, text, shown):
    assert Redactor(label=label).text(text) == shown


def test_an_agents_id_gives_way_to_its_number_but_a_word_does_not():
    agents = {"Mistral planner 3": "agent 3", "Critic": "agent 1", "2": "agent 2"}
    text = "Mistral planner 3 met a critic 2 times, and Mistral won."
    assert Redactor(agents=agents).text(text) == "agent 3 met a critic 2 times, and [hidden] won."


def test_values_that_tell_the_setup_are_taken_out_of_an_analysis():
    content = {"score": 7, "totalCost": 0.31, "error": "429", "runs": [{"setup": "budget"}]}
    assert Redactor(label="budget").value(content) == {
        "score": 7,
        "totalCost": "[hidden]",
        "error": "[hidden]",
        "runs": [{"setup": "[hidden]"}],
    }


def test_figures_by_model_do_not_tell_how_many_models_there_were():
    wins = ({"o3": 3}, {"o3": 1, "gemini-2.5-pro": 2})
    assert [Redactor(COUNCIL).value(each) for each in wins] == [{"[hidden]": "[hidden]"}] * 2
