"""A file of results that cannot be read is named, and a file of anything else is not."""

import json
from contextlib import nullcontext

import pytest

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import UnmappedError
from tests.builders import fair, write_folder
from tests.other_councils import debate, save

REPLY = json.dumps({"id": 1, "model_response": "18"})
VARIANT = json.dumps({"Why?": {"chats": [[{"role": "user", "content": "Why?"}]]}})


@pytest.fixture
def root(tmp_path):
    save(tmp_path / "results/gsm.json", debate())
    return tmp_path / "results"


def left_out(root):
    reader = Source.at(root).reader()
    reader.keys()
    return [str(problem) for problem in reader.problems()]


def note_on(path):
    advice = f"If it is a council's log, run `slowtui map {path}`"
    return f"{path.name}: in no format that slowtui reads. {advice}"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("out.json", "", "the file is empty"),
        ("out.jsonl", "", "the file is empty"),
        ("out.json", '{"What is', "the JSON is cut off"),
        ("out.json", "\0" * 100, "not JSON"),
        ("out.json", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("out.json", VARIANT, "like multi-agent debate, but a variant"),
        ("out.json", '[{"exampleId": 1, "global_memory": []}]', "like MALLM, but a variant"),
        ("out.json", '{"transcript": [{"text": "No."}]}', "in no format that slowtui reads"),
        ("out.json", f"[{REPLY}]", "in no format that slowtui reads"),
        ("out.jsonl", f"{REPLY}\n{REPLY}\n", "in no format that slowtui reads"),
        ("out.jsonl", f"{json.dumps(debate())}\n" * 2, "run `slowtui map "),
    ],
)
def test_results_are_named_even_when_alone_in_their_folder(root, name, content, cause):
    (root / "crashed").mkdir()
    (root / "crashed" / name).write_text(content)
    [problem] = left_out(root)
    assert problem.startswith(f"crashed/{name}: ")
    assert cause in problem


@pytest.mark.parametrize(
    "content", ['[{"q": "6 × 3", "a": 18}]', '{"a": 1}\n{"a": 2}', '{"How many?": [18]}', "[]"]
)
def test_records_of_any_kind_are_named_only_beside_runs(root, content):
    (root / "web").mkdir()
    for name in ("other.json", "web/other.json"):
        (root / name).write_text(content)
    assert left_out(root) == [note_on(root / "other.json")]


def test_results_in_a_runs_folder_are_named(tmp_path):
    runs = write_folder(tmp_path / "runs", fair())
    (runs / "baseline.jsonl").write_text(REPLY)
    assert left_out(runs) == [note_on(runs / "baseline.jsonl")]


def test_a_link_to_a_file_that_has_gone_is_named(root):
    (root / "large.json").symlink_to("/no/such/disk/large.json")
    assert left_out(root) == ["large.json: a link to a file that does not exist"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", '{"authors": [{"name": "A"}], "dependencies": {"response": "1.0"}}'),
        ("package-lock.json", '{"packages": {"responses": {}}}'),
        ("tsconfig.app.json", '{\n  // paths\n  "references": [{"path": "."}]\n}'),
        ("settings.json", ""),
        ("data/gsm8k/test.jsonl", '{"question": "How many?", "answer": "#### 18"}'),
        ("args.json", '{"model": "acme/ash", "prompt": "Think.", "temperatures": [0.5, 1]}'),
    ],
)
def test_settings_and_a_tools_own_files_are_passed_over(root, name, content):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(content)
    assert left_out(root) == []


def test_a_command_names_the_file_and_still_answers(cli, root):
    (root / "variant.json").write_text(VARIANT)
    listed = cli("ls", root, "--json")
    assert len(listed.json) == 1
    assert "variant.json: like multi-agent debate" in listed.err


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_variant_with_no_readable_task_is_offered_a_draft(tmp_path, is_folder):
    chats = [[{"role": "assistant", "content": {"text": "Four."}}]] * 2
    path = tmp_path / "logs" / "variant.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"2 + 2?": [chats, "4"], "1 + 3?": [chats, "4"]}))
    reader = Source.at(path.parent if is_folder else path).reader()
    with nullcontext() if is_folder else pytest.raises(UnmappedError):
        assert reader.keys() == []
    assert reader.unmapped() == [path]
