"""The user's own scores, settings and truths, joined to the tasks."""

import json

import pytest

from slowtui.store import open_store, query
from slowtui.store.backends.joined_file import JoinedFile
from slowtui.store.backends.source import Source
from slowtui.store.base.errors import StoreError
from slowtui.store.catalog import workers
from slowtui.store.output.delimited import csv_text
from slowtui.store.sources.collection import listed_tasks
from slowtui.store.sources.store import Store, read_joins
from slowtui.tui.app import SlowTui
from tests.builders import fair
from tests.driver import Driver
from tests.other_councils import save

RUNS = [fair("Fair", "solo"), fair("Fair", "pair"), fair("Picnic", "pair")]
A, B, C = (run.task["task_id"] for run in RUNS)


@pytest.fixture
def write(tmp_path):
    def write_(text, name="grades.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_


@pytest.fixture
def quality(cli, folder):
    """The field `grades.quality` of the three tasks, and what was said of the file."""

    def listed(path):
        found = cli("ls", folder(*RUNS), "--join", path, "--json")
        by_id = {row["task_id"]: row["grades.quality"] for row in found.json}
        return [by_id[task_id] for task_id in (A, B, C)], found.err

    return listed


def debate(path, replies, *truth):
    """Each question has one reply from each of its agents."""
    chats = {
        question: [
            [{"role": "user", "content": question}, {"role": "assistant", "content": text}]
            for text in texts
        ]
        for question, texts in replies.items()
    }
    return save(path, {question: [agents, *truth] for question, agents in chats.items()})


def test_a_column_is_a_filter_a_sort_a_group_a_metric_and_sql(cli, source, write):
    runs, grades = source(*RUNS), write(f"task_id,quality\n{A},2\n{B},8\n")
    asked = ["--sort", "grades.quality", "--reverse", "--filter", "grades.quality<9"]
    found = cli("ls", runs, *asked, "--join", grades, "--json").json
    assert [(row["task_id"], row["grades.quality"]) for row in found] == [(B, 8), (A, 2)]
    groups = cli("stats", runs, "--join", grades, "--by", "grades.quality").out
    assert "unknown grades.quality" in groups
    assert (
        "grades.quality" in cli("compare", runs, "--join", grades, "--metric", "grades.quality").out
    )
    sql = """SELECT avg("grades.quality") AS mean,
        (SELECT sum(number) FROM fields WHERE path = 'grades.quality') AS total FROM tasks"""
    assert query(runs, sql, join=grades) == [{"mean": 5, "total": 10}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"task_id,quality\n{A[:8]},1\n{C.upper()},0\n", [1, None, 0]),
        ("prompt,quality\nFair,3\n", [3, 3, None]),
        ("label,quality\npair,high\nsolo,007\n", ["007", "high", "high"]),
        (f"task_id;quality\n{A};1.234,5\n{B};1,234.5\n{C};1 234,5\n", [1234.5] * 3),
        (f"task_id,quality\n{A},TRUE\n{B},N/A\n{C},85%\n", [1, None, 0.85]),
        (f"\ufeffMy grades;\n;\nTask ID; Quality \n{A};7,5\n;\n{B};#DIV/0!\n", [7.5, None, None]),
        (csv_text(["task_id", "quality"], [{"task_id": A, "quality": "=1"}]), ["=1", None, None]),
    ],
)
def test_files_as_people_save_them(quality, write, text, expected):
    assert quality(write(text)) == (expected, "")


def test_json_lines(quality, write):
    rows = [{"task_id": A, "quality": 0.5}, {"task_id": B, "quality": None}]
    assert quality(write("\n".join(map(json.dumps, rows)), "grades.jsonl")) == (
        [0.5, None, None],
        "",
    )


def test_keys_that_repeat_or_match_nothing_are_named(quality, write):
    rows = f'{A},1\n{A[:8]},2\n{B},3\n{B},3\n1.23E+11,4\n,5\n{C},"1,234"\n'
    values, said = quality(write(f"task_id,quality\n{rows}"))
    said = " ".join(said.split())
    assert values == [None, 3, "1,234"]
    assert "1 key in task_id that no task has: “1.23e+11”. A spreadsheet has made an id" in said
    assert f"1 key repeated with different values, which stay unknown: “{A}”" in said
    assert f"1 key repeated with the same values: “{B}”" in said
    assert "1 row with no task_id" in said
    assert "“1,234” in quality is read as text" in said


def test_an_id_that_has_lost_its_zeros_still_matches(folder, write):
    [task] = listed_tasks(Store([Source.at(folder(fair()))]))
    task.task_id = f"00123456{A[8:]}"
    assert JoinedFile(write("task_id,quality\n123456,4\n")).values(task) == {"grades.quality": 4}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Config.csv", "label,seed\npair,1\n", "would hide those that start with “config.”"),
        ("grades.csv", "run,quality\n1,1\n", "needs one of the columns task_id"),
        ("grades.csv", "label,A b,a_b\npair,1,2\n", "two columns are both named “a_b”"),
    ],
)
def test_a_file_that_cannot_be_joined_is_refused(folder, write, name, text, cause):
    with pytest.raises(StoreError, match=cause):
        query(folder(*RUNS), "SELECT 1", join=write(text, name))


async def test_a_field_belongs_to_the_store_that_joined_it(folder, write):
    runs = folder(*RUNS)
    async with open_store(runs, join=[write("label,size\nsolo,1\n", "2026-setup.csv")]) as store:
        assert [row["2026-setup.size"] for row in await store.tasks("2026-setup.size=1")] == [1]
    with pytest.raises(StoreError, match="No joined file has"):
        query(runs, "SELECT 1", filter="2026-setup.size=1")


def test_a_cut_name_that_fits_two_prompts_is_refused(tmp_path, write):
    log = debate(tmp_path / "log.json", {"word " * 30 + end: ["7"] for end in "ab"})
    [name] = {row["prompt"] for row in query(log, "SELECT prompt FROM tasks")}
    with pytest.raises(StoreError, match="Give prompt_key"):
        query(log, "SELECT 1", join=write(f"prompt,truth\n{name},7\n"))


SCORES = """SELECT answer, truth, tasks.correct,
    (SELECT sum(correct) FROM proposals) AS proposals FROM tasks"""
REPLIES = {"What is 3 + 4?": ["The answer is 7.", "So it is 7.", "The answer is 8."]}


def test_a_truth_scores_a_debate_and_the_cache_follows_it(cli, tmp_path, write):
    log = debate(tmp_path / "logs/log.json", REPLIES)
    unscored = [{"answer": None, "truth": None, "correct": None, "proposals": None}]
    assert query(log, SCORES) == unscored
    key = write("prompt,truth\nWhat is 3 + 4?,7\n")
    assert query(log, SCORES, join=key) == [
        {"answer": "7", "truth": "7", "correct": 1, "proposals": 2}
    ]
    stored = debate(tmp_path / "stored/log.json", REPLIES, "7")
    assert cli("rounds", log, "--join", key, "--json").json == cli("rounds", stored, "--json").json
    key = write("prompt,truth\nWhat is 3 + 4?,8\n")
    assert query(log, SCORES, join=key) == [
        {"answer": "7", "truth": "8", "correct": 0, "proposals": 1}
    ]
    assert query(log, SCORES) == unscored
    assert query(stored, "SELECT truth FROM tasks", join=key) == [{"truth": "7"}]


def test_a_truth_scores_a_mapped_log(write):
    log = write("task,question,agent,round,text\n1,Sum?,a,0,The answer is 7.\n", "log.csv")
    found = query(log, SCORES, join=write("label,truth\nlog,7\n"))
    assert found == [{"answer": "7", "truth": "7", "correct": 1, "proposals": 1}]


def test_workers_score_by_the_truth_too(tmp_path, write, monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda reader, tasks: 1)
    debate(tmp_path / "logs/log.json", REPLIES)
    [row] = query(tmp_path / "logs", SCORES, join=write("label,truth\nlog,7\n"))
    assert row["correct"] == 1


def test_a_joined_file_among_the_logs_is_no_unread_log(cli, tmp_path, write):
    debate(tmp_path / "logs/log.json", REPLIES)
    grades = write('{"label": "log", "quality": 1}\n{"label": \n', "logs/grades.jsonl")
    said = cli("ls", tmp_path / "logs", "--join", grades).err
    assert said.startswith("grades.jsonl: Left out 1 row, such as line 2")
    assert "Not read" not in said


async def test_the_browser_offers_joined_fields_and_names_stray_keys(browse, write):
    grades = write(f"task_id,quality\n{A},superb\nstray,poor\n")
    async with browse(*RUNS, join=[grades], size=(160, 45)) as app:
        assert "1 key in task_id that no task has: “stray”" in app.text
        await app.press("c g r a d e s enter")
        assert "superb" in app.text
        assert app.app.store.arguments()[-2:] == ["--join", str(grades)]


async def test_blind_mode_hides_them(browse, write):
    grades = write(f"task_id,quality\n{A},superb\nstray,poor\n")
    async with browse(*RUNS, join=[grades], blind=True, size=(160, 45)) as app:
        assert [task.values.get("grades.quality") for task in app.app.index.tasks] == [None] * 3
        await app.press("c g r a d")
        assert "grades" not in app.text


def test_a_column_headed_question_is_the_prompt(quality, write):
    assert quality(write("Question,quality\nFair,3\nPicnic,5\n"))[0] == [3, 3, 5]


def test_a_column_typed_without_its_files_name_is_answered_with_the_field(cli, folder, write):
    words = ["ls", folder(*RUNS), "--join", write("label,My score\npair,1\n"), "--sort", "My score"]
    assert "Did you mean grades.my_score?" in cli(*words, code=2).err


def test_a_dot_that_may_part_thousands_is_refused_unless_another_settles_it(quality, write):
    with pytest.raises(StoreError, match=r"the dot in 1\.234 may be a decimal mark"):
        JoinedFile(write("label;quality\nsolo;1.234\npair;2,5\n"))
    assert quality(write("label;quality\nsolo;1.234\npair;2.5\n"))[0] == [1.234, 2.5, 2.5]


async def test_the_browser_gives_no_value_to_prompts_that_share_a_name(folder, write):
    one, other = fair("Fair", "solo"), fair("Picnic", "pair")
    other.prompt["name"] = "Fair"
    store = Store(
        [Source.at(folder(one, other))], joins=read_joins([write("prompt,quality\nFair,3\n")])
    )
    app = SlowTui(store)
    async with app.run_test() as pilot:
        screen = Driver(app, pilot)
        await screen.until("shared by several prompts")
        assert [task.values.get("grades.quality") for task in app.index.tasks] == [None, None]


def test_a_joined_truth_scores_the_tasks_of_every_report(cli, tmp_path, write):
    log = debate(tmp_path / "logs/log.json", REPLIES | {"What is 2 + 2?": ["The answer is 5."]})
    key = write("prompt,truth\nWhat is 3 + 4?,7\nWhat is 2 + 2?,4\n")
    ids = {row["prompt_name"]: row["task_id"] for row in cli("ls", log, "--json").json}
    right, wrong = ids["What is 3 + 4?"], ids["What is 2 + 2?"]
    assert "✓ correct" in cli("show", log, right, "--join", key).out
    cli("export", log, right, "--join", key, "-o", "task.md")
    assert "✓ correct" in (tmp_path / "task.md").read_text()
    cli("diff", log, right, wrong, "--join", key, "-o", "pair.md")
    assert "| correct | true | false |" in (tmp_path / "pair.md").read_text()

    store = Store([Source(log)], joins=read_joins([key]))  # as the browser exports
    store.export([(store.find_task(wrong), wrong)], tmp_path / "screen.md", "md")
    assert "✗ incorrect" in (tmp_path / "screen.md").read_text()
