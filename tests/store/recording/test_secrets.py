import pytest

from slowtui.store.recording.secrets import without_secrets

SECRET_NAMES = """
    api_key apiKey OPENAI_API_KEY api_key_2 api_key_openai x-api-key key keys token hf_token
    accessToken password db_password_prod client_secret aws_secret_access_key aws_access_key_id
    Authorization credentials
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_secret_setting_is_removed_and_named(name):
    assert without_secrets({"a": [{name: "hunter2"}]}, removed := []) == {"a": [{}]}
    assert removed == [f"a[0].{name}"]


def test_a_vague_name_goes_only_if_its_value_looks_like_a_credential():
    settings = {"acme_key": "a81f0c77d2e94b6f9", "answer_key": "B", "think_token": "<think>"}
    assert list(without_secrets(settings, [])) == ["answer_key", "think_token"]


def test_ordinary_settings_stay():
    settings = {
        "max_tokens": 9,
        "min_votes_to_pass": 2,
        "price_per_token": 0.1,
        "eos_token": "</s>",
        "tokenizer": "bpe",
        "api_key_env": "OPENAI_API_KEY",
        "prompt_key": "78fb801c7469ef86",
        "signature": "question -> answer",
        "stop": [["pass", "fail"], ["key", "value"]],
        "system": "Sort with sorted(xs, key=len), say pass=yes to the Bearer responsible. Who?",
        "page": "https://h.example:8080/@me?q=a",
    }
    assert without_secrets(settings, removed := []) == settings
    assert removed == []


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ("postgresql://me:p@ss/w@db.example:5432/x", "postgresql://db.example:5432/x"),
        ("https://me:1234/ss@h.example/v1", "https://h.example/v1"),
        ("me:pw@proxy.example:8080", "proxy.example:8080"),
        ("https://h.example/v1?key=pw&alt=json", "https://h.example/v1?alt=json"),
        ("host=db password='p w' user=me", "host=db user=me"),
        ("host=db password = p&w#1", "host=db"),
        ("serve --api-key pw --fast", "serve --fast"),
        ('{"model": "o3", "api_key": "pw"}', '{"model": "o3"}'),
        (["--api-key", "pw", "--fast"], ["--api-key", "--fast"]),
        (["Authorization: Basic cHc=", "X-Api-Key: pw", "Accept: all"], ["", "", "Accept: all"]),
        ({"name": "X-Api-Key", "value": "pw"}, {"name": "X-Api-Key"}),
    ],
)
def test_credentials_inside_values_are_removed(given, left):
    assert without_secrets(given, []) == left
