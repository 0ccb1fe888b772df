"""Paths, and what a mapping is told about its mistakes."""

import pickle

import pytest

from slowtui.store.formats.mapped.mapping import parse_mapping
from slowtui.store.formats.mapped.paths import LogPath, MappingError, escape
from slowtui.store.formats.mapped.unmatched import UnmatchedRules
from slowtui.store.formats.run_file import RunFile
from slowtui.store.transfer.drafting import read_log

TASK = {
    "agent_ann_final": "a",
    "agent_bo_b_final": "b",
    "round1": {"pro": "c", "con": "d", "judge": "e"},
    "round10": {"pro": "f"},
    "chat": [{"role": "user", "said": "g"}, {"role": "assistant", "said": "h", "kept": True}],
    "gpt-4.1": "i",
    "cell": '{"inner": ["j"]}',
}


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("chat.0.said", "g"),
        ("chat.-1.said", "h"),
        ("chat.2.said", ""),
        ("chat.*.said", "gh"),
        ("round*.pro", "cf"),
        ("round{n:[1-9]}.pro", "c"),
        ("round1.{agent:con|p*}", "cd"),
        ("chat.*[role=assistant].said", "h"),
        ("chat.*[role=user|assistant][kept=true].said", "h"),
        (r"gpt-4\.1", "i"),
        ("cell.inner.*", "j"),
        ("agent_ann_final.*", ""),
    ],
)
def test_a_path_finds_its_values_in_the_order_of_the_file(path, values):
    assert "".join(found.value for found in LogPath.parse(path).find(TASK, {})) == values


def test_a_captured_name_matches_only_that_value_later():
    path = LogPath.parse("agent_{name}_final")
    assert [found.captures["name"] for found in path.find(TASK, {})] == ["ann", "bo_b"]
    assert [found.value for found in path.find(TASK, {"name": "bo_b"})] == ["b"]


def test_any_key_can_be_spelt():
    key = r"a.b*{c}[d=e]\|"
    assert [f.value for f in LogPath.parse(escape(key)).find({key: 1, "a": 2}, {})] == [1]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('text = "a"\nqestion = "b"', "`qestion` is not a rule. Did you mean `question`?"),
        ('agent = "a"', "has no rule `text`"),
        ("", "has no rule `text`"),
        ("text = 3", "`text` takes a text in quotes"),
        ('text = "a.{agent"', "in `text`, a { has no partner"),
        ('text = "a[0].b"', "An index is written a.0"),
        ('text = "a..b"', "a key is missing"),
        ('text = "a"\ntruth = ".b"', "in `truth`, “.b” starts with a dot"),
        ('text = "a"\nsplit = ": "', "in `split`, nothing is captured"),
        ('answer_pattern = "("', "is no regular expression"),
        ('answer_pattern = "\\d"', "single quotes"),
        ('version = 2\ntext = "a"\nnew_rule = "b"', "needs a newer slowtui"),
    ],
)
def test_a_mistake_is_named_with_its_file(text, complaint):
    with pytest.raises(MappingError) as refusal:
        parse_mapping(text, "my.toml")
    assert str(refusal.value).startswith("my.toml")
    assert complaint in str(refusal.value)


def test_the_digest_follows_the_rules_and_not_their_layout():
    mapping = parse_mapping('text = "a.{agent}"\nanswer_pattern = "x"', "m")
    same = parse_mapping('# mine\nversion = 1\nanswer_pattern = "x"\ntext = "a.{agent}"', "m")
    other = parse_mapping('text = "a.{agent}"\nanswer_pattern = "y"', "m")
    assert mapping.digest == same.digest != other.digest
    assert pickle.loads(pickle.dumps(mapping)).answer_pattern.search("x")


def unmatched(mapping, *records):
    check = UnmatchedRules(parse_mapping(mapping, "m"))
    for number, record in enumerate(records):
        check.see(record, (number,))
    return check.messages(RunFile("log.jsonl", "/log.jsonl", ""))


def test_a_path_that_matches_nothing_gets_the_nearest_ones():
    mapping = 'text = ["chat.*.said", "rond1.*"]\nagent = ".rol"'
    text, agent = unmatched(mapping, TASK)
    assert text.startswith("`text` in m matches nothing at “rond1.*”. The nearest paths: round1")
    assert agent.startswith("`agent` in m matches nothing at “.rol”. The nearest paths: .role,")


def test_a_rule_that_only_a_late_task_has_is_no_mistake():
    assert unmatched('text = "a"\ntruth = "b"', *[{"a": "x"}] * 50, {"a": "x", "b": None}) == []


def test_with_no_tasks_the_other_rules_are_not_blamed():
    [message] = unmatched('tasks = "*.result.*"\ntext = "a"', {"results": [{"a": "x"}]})
    assert "`tasks`" in message
    assert "*.results.*" in message


def test_a_split_and_a_file_name_that_do_not_fit_are_named():
    split, file = unmatched('text = "a"\nsplit = "{agent}: "\nfile = "{x}.csv"', {"a": "Hello"})
    assert (split[:7], file[:6]) == ("`split`", "`file`")


def test_an_evaluator_that_found_nothing_correct_is_doubted():
    mapping, failed = 'text = "a"\ncorrect = "ok"', [{"a": "x", "ok": 0}] * 30
    assert "false wherever it is stored" in unmatched(mapping, *failed)[0]
    assert unmatched(mapping, *failed, {"a": "x", "ok": 1.0}) == []


def test_a_plain_log_that_opens_with_a_row_of_settings_is_given_no_draft(open_log, tmp_path):
    said = [{"task": "q", "agent": name, "text": "It is four, I think."} for name in ("ann", "bo")]
    reader = open_log([{"seed": 1}, *said], name="log.jsonl")
    assert len(reader.keys()) == 1
    assert "needs no mapping" in read_log(tmp_path / "log.jsonl").draft()
