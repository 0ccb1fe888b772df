"""`slowtui score`, with small Python programs as the judges."""

import csv
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.builders import Run, fair
from tests.experiments import debates, failed

KEY = "sk-" + "Zq7Kx2Lm9Pw4Rt8Vb3Nc6Hd1"
READS = "import sys, json, os, time; text = sys.stdin.read(); open('calls', 'a').write('x')\n"


def judge(program):
    return ["--", sys.executable, "-c", READS + program]


def calls():
    return len(Path("calls").read_text()) if Path("calls").exists() else 0


def rows(name="grades.csv"):
    with open(name, newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def three(folder):
    return folder(*(fair(name, day=day) for day, name in enumerate(("Shed", "Barn", "Mill"))))


def test_the_keys_of_a_json_object_become_columns(cli, source):
    shed = fair("Shed")
    printed = '{"quality": 7, "safe": True, "why": "=short, \\n sound", "task_id": 1}'
    cli("score", source(shed), "-o", "grades.csv", *judge(f"print(json.dumps({printed}))"))
    [row] = rows()
    assert row.pop("scorer")
    assert row == {
        "task_id": shed.id,
        "quality": "7",
        "safe": "true",
        "why": "'=short, \n sound",
        "task_id_2": "1",
    }


@pytest.mark.parametrize(
    ("printed", "columns"),
    [("8", {"value": 8}), ("Good.", {"value": "Good."}), ('```json\n{"a": 1}\n```', {"a": 1})],
)
def test_other_output_is_the_value(cli, folder, printed, columns):
    cli("score", folder(fair()), "-o", "grades.jsonl", *judge(f"print({printed!r})"))
    row = json.loads(Path("grades.jsonl").read_text())
    assert {name: row[name] for name in row if name not in ("task_id", "scorer")} == columns


def test_a_key_that_only_a_later_task_has_gets_a_column(cli, three):
    cli("score", three, "-o", "grades.csv", *judge("print(json.dumps({text[2:6]: 1}))"))
    assert [(row["Mill"], row["Shed"]) for row in rows()] == [("1", ""), ("", ""), ("", "1")]


@pytest.mark.parametrize("options", [[], ["--unblinded", "--unmasked"]])
def test_the_judge_is_blind_and_sees_no_credential_unless_told(cli, folder, options):
    made = fair(label="zebra-3x2")
    made.votes[0]["justification"] = f"Use {KEY} for it."
    cli("score", folder(made), "-o", "g.jsonl", *options, *judge("print(text)"))
    seen = json.loads(Path("g.jsonl").read_text())["value"]
    assert "Book the hall" in seen
    told = [word in seen for word in ("zebra", "sonnet", KEY, "agreed** early")]
    assert told == [bool(options)] * 4


def test_arguments_reach_the_command_as_typed(cli, folder):
    words = ["$(touch x); *", "--db", "--demo", "--", "-o"]
    cli("score", folder(fair()), "-o", "g.jsonl", *judge("print(json.dumps(sys.argv[1:]))"), *words)
    assert json.loads(Path("g.jsonl").read_text())["value"] == words


def test_it_goes_on_where_it_stopped_and_pays_for_nothing_twice(cli, three):
    words = ["score", three, "-o", "grades.csv"]
    assert "1 not tried" in cli(*words, "--limit", 2, *judge("print(1)")).err
    assert "Scored 1 task into grades.csv; 2 scored earlier." in cli(*words, *judge("print(1)")).err
    cli(*words, *judge("print(1)"))
    assert (calls(), len(rows())) == (3, 3)


@pytest.mark.parametrize(
    ("failing", "cause"),
    [
        ("print(0); sys.exit('no credit')", "exited with 1: no credit"),
        ("sys.exit()", "printed nothing"),
        ("time.sleep(60)", "took over 5 s"),
        ("print('x' * 2**21)", "printed over 1 MB"),
    ],
)
def test_a_failure_is_named_is_no_score_and_is_tried_again(cli, three, failing, cause):
    program = f"if 'Barn' in text and not os.path.exists('mended'): {failing}\nprint(5)"
    words = ["score", three, "-o", "grades.csv", "--timeout", 5, *judge(program)]
    said = cli(*words, code=1).err
    assert f"Failed {fair('Barn', day=1).id[:8]}: the command {cause}" in said
    assert [row["value"] for row in rows()] == ["5", "5"]
    Path("mended").touch()
    cli(*words)
    assert (calls(), len(rows())) == (4, 3)


def test_two_commands_never_share_a_file_and_other_files_are_left_alone(cli, three):
    cli("score", three, "-o", "grades.csv", "--limit", 1, *judge("print(1)"))
    Path("mine.csv").write_text("task_id,quality\nabc,4")
    for name, words in (
        ("grades.csv", judge("print(2)")),
        ("grades.csv", ["--unblinded", *judge("print(1)")]),
        ("mine.csv", judge("print(1)")),
    ):
        before = Path(name).read_text()
        assert "Choose another file" in cli("score", three, "-o", name, *words, code=1).err
        assert Path(name).read_text() == before
    assert calls() == 1


def test_a_row_that_a_kill_cut_off_is_scored_again(cli, three):
    words = ["score", three, "-o", "grades.csv", *judge("print(10)")]
    cli(*words)
    whole = Path("grades.csv").read_text()
    Path("grades.csv").write_text(whole[: whole.rindex(",10,") + 2])
    cli(*words)
    assert (calls(), Path("grades.csv").read_text()) == (4, whole)


def test_jobs_run_at_once(cli, three):
    waits_for_all = "while os.path.getsize('calls') < 3: time.sleep(0.01)\nprint(1)"
    cli("score", three, "-o", "grades.csv", "--jobs", 3, "--timeout", 60, *judge(waits_for_all))
    assert len(rows()) == 3


def test_an_unfinished_task_waits_and_a_source_is_never_written(cli, folder):
    runs = folder(Run("Shed"))
    assert "1 unfinished" in cli("score", runs, "-o", "g.csv", *judge("print(1)")).err
    assert "change the source" in cli("score", runs, "-o", runs / "g.csv", "--", "x", code=1).err
    assert calls() == 0


def test_a_command_that_does_not_exist_is_said_once(cli, three):
    said = cli("score", three, "-o", "grades.csv", "--", "no-such-judge", code=1).err
    assert said.count("Cannot run no-such-judge") == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_what_was_scored_survives_being_stopped(cli, three, stop):
    program = "while 'Barn' in text and not os.path.exists('go'): time.sleep(0.01)\nprint(1)"
    words = ["score", str(three), "-o", "grades.csv", *judge(program)]
    main = "import signal; signal.signal(2, signal.default_int_handler)\n"
    main += "from slowtui.tui.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", main, *words], stderr=subprocess.PIPE) as running:
        while calls() < 2 and running.poll() is None:
            time.sleep(0.01)
        assert "Another `slowtui score`" in cli(*words, code=1).err
        running.send_signal(stop)
        told = running.communicate()[1].decode()
    assert "Traceback" not in told
    if stop == signal.SIGINT:
        assert "Saved so far: 1 score. The same command resumes" in told
    assert len(rows()) == 1
    Path("go").touch()
    cli(*words)
    assert (calls(), len(rows())) == (4, 3)


def test_a_judge_of_the_plan_sees_nothing_of_the_council(cli, folder):
    made = fair()
    made.votes[0]["justification"] = "It is the thriftiest."
    words = "score", folder(made, failed("Gala", "short")), "-o", "g.jsonl"
    told = cli(*words, "--outcome-only", "--limit", "1", *judge("print(text)")).err
    assert "1 with no outcome to score" in told
    seen = json.loads(Path("g.jsonl").read_text())["value"]
    assert [line for line in seen.splitlines() if line.startswith("## ")] == [
        "## Prompt",
        "## Plan",
    ]
    assert "Book the hall" in seen
    assert "thriftiest" not in seen
    assert "did not give" in cli(*words, *judge("print(text)"), code=1).err


def test_a_judge_of_the_answer_is_not_told_the_truth(cli, tmp_path):
    source = debates(tmp_path, agents=3, eggs=[0])
    cli("score", source, "-o", "g.jsonl", "--outcome-only", *judge("print(text)"))
    seen = json.loads(Path("g.jsonl").read_text())["value"]
    assert seen.endswith("## Final answer\n\n9")
    assert "18" not in seen
