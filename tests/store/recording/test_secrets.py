import pytest
from pydantic import SecretStr

from slowtui.store import Recorder
from slowtui.store.recording.secrets import without_secrets

SECRET_NAMES = """
    api_key apiKey OPENAI_API_KEY api_key_2 api_key_openai x-api-key token hf_token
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
    assert without_secrets([{"key": "a81f0c77d2e94b6f9"}, {"key": "a"}], []) == [{}, {"key": "a"}]


def test_a_configuration_has_one_key_whoever_runs_it(tmp_path):
    recorder = Recorder(tmp_path / "runs")
    given = [{}, *({"api_key": key} for key in ("mine", "yours", "", None, SecretStr("pw")))]
    assert len({recorder.save_configuration({"label": "x"} | own) for own in given}) == 1


def test_labels_that_look_like_a_header_keep_configurations_apart(tmp_path):
    recorder = Recorder(tmp_path / "runs")
    first, second = (recorder.save_configuration({"label": f"Basic {x}"}) for x in "AB")
    assert first != second
    assert recorder.notices == []


def test_ordinary_settings_stay():
    settings = {
        "max_tokens": 9,
        "min_votes_to_pass": 2,
        "price_per_token": 0.1,
        "eos_token": "</s>",
        "api_key": "***",
        "roles": {"auth": "You review logins"},
        "system_prompt": "Say which token = which owner.",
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
        ("me:pw@proxy.example:8080", "me:***@proxy.example:8080"),
        ("https://h.example/v1?key=hunter2&alt=json", "https://h.example/v1?key=***&alt=json"),
        ("host=db password='p w' user=me", "host=db password='***' user=me"),
        (["--api-key", "pw", "--fast"], ["--api-key", "--fast"]),
        (["X-Api-Key: hunter2", "Accept: all"], ["X-Api-Key: ***", "Accept: all"]),
        ({"name": "X-Api-Key", "value": "pw"}, {"name": "X-Api-Key"}),
    ],
)
def test_credentials_inside_values_are_removed(given, left):
    assert without_secrets(given, []) == left
