"""Logs are found with their mappings, read as a stream, and followed as they change."""

import csv
import io
import json
import os
import pickle
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slowtui.store.backends import log_scan, mapped_log, run_files
from slowtui.store.backends.mapping_files import save_mapping
from slowtui.store.backends.source import Source, arguments_for
from slowtui.store.base import record_files
from slowtui.store.base.errors import StoreError, UnmappedError
from tests.driver import drive
from tests.other_councils import debate, save

MAPPING = 'question = "topic"\ntext = "turns.*.said"\nagent = ".speaker"\n'


def row(task, agent="ann", round_=0, **more):
    text = f"Süß,\n{agent} in round {round_}"
    return {"task": task, "question": f"Why {task}?", "agent": agent, "round": round_} | {
        "text": text,
        **more,
    }


def talk(topic):
    turns = [{"speaker": name, "said": "Yes.", "thought": "No."} for name in ("ann", "bob")]
    return {"topic": topic, "turns": turns}


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), records[0])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def write(path, text, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, newline="") as file:
        file.write(text)
    return path


def said(reader):
    """What was said in each task, by its title."""
    runs = reader.read(reader.keys())
    return [(run.head.title, [proposal.text for proposal in run.proposals]) for run in runs]


def stamps(reader):
    return reader.poll(reader.keys()).by_key


@pytest.fixture
def root(tmp_path):
    return tmp_path / "logs"


@pytest.fixture
def parsed(monkeypatch):
    """Each line of JSON, or whole file, as often as it is parsed."""
    texts = []
    for name in ("_json_line", "_json_file"):
        parse = getattr(record_files, name)
        monkeypatch.setattr(
            record_files, name, lambda text, *more, f=parse: texts.append(text) or f(text, *more)
        )
    return texts


def test_the_plain_layout_is_the_same_in_every_kind_of_file(cli, root):
    rows = [row(task, agent, truth="yes") for agent in ("ann", "bob") for task in ("a", "b")]
    files = {"l.jsonl": as_lines, "m.json": as_lines, "n.csv": as_csv, "o.json": json.dumps}
    found = [cli("ls", write(root / name, form(rows)), "--json") for name, form in files.items()]
    tasks = [[(task["task_id"], task["proposal_count"]) for task in each.json] for each in found]
    assert [count for _, count in tasks[0]] == [2, 2]
    assert tasks == [tasks[0]] * 4
    assert {each.err for each in found} == {""}


def test_a_mapping_is_taken_from_the_nearest_place(root, tmp_path):
    log = write(root / "march/talks.jsonl", as_lines([talk("Tea")]))
    places = [
        save_mapping([talk("Coffee")], MAPPING),
        root / "mapping.toml",
        root / "march/mapping.toml",
        root / "march/talks.mapping.toml",
    ]
    for number, place in enumerate(places):
        write(place, MAPPING.replace("said", "thought") if number % 2 else MAPPING)
        assert said(Source.at(root).reader()) == [("Tea", ["No." if number % 2 else "Yes."] * 2)]
    named = Source.at(log).with_mapping(write(tmp_path / "mine.toml", MAPPING))
    assert said(named.reader()) == [("Tea", ["Yes."] * 2)]
    assert arguments_for([named, named]) == [str(log)] * 2 + ["--mapping", str(named.mapping)]


def test_a_mapping_above_the_source_is_not_used(root):
    write(root / "mapping.toml", MAPPING)
    write(root / "march/talks.jsonl", as_lines([talk("Tea")]))
    assert Source.at(root / "march").reader().keys() == []


def test_a_log_with_no_mapping_is_named_with_what_to_run(cli, root):
    log = write(root / "my talks.jsonl", as_lines([talk("Tea")]))
    save_mapping([{"other": "shape"}], MAPPING)
    assert f"run `slowtui map '{log}'`" in cli("ls", root).err
    reader = Source.at(root).reader()
    assert (reader.keys(), reader.unmapped()) == ([], [log])
    with pytest.raises(UnmappedError, match="slowtui map") as raised:
        Source.at(log).reader()
    assert raised.value.path == log


def test_a_folders_mapping_leaves_alone_the_files_that_it_does_not_fit(cli, root):
    write(root / "mapping.toml", MAPPING)
    write(root / "talks.jsonl", as_lines([talk("Tea")]))
    write(root / "rows.csv", as_csv([row("a")]))
    save(root / "gsm.json", debate())
    write(root / "grades.csv", "task_id,agent,quality,comment\n1f,ann,3,Good\n")
    write(root / "grades.jsonl", as_lines([{"task_id": "1f", "quality": 3}] * 2))
    write(root / "prices.csv", "")
    listed = cli("ls", root, "--json")
    assert sorted(task["format"] for task in listed.json) == ["debate", "mapped", "mapped"]
    assert listed.err == ""


def test_a_table_of_speakers_and_messages_is_named(cli, root):
    write(root / "chat.csv", "debate,speaker,message\n1,ann,Yes.\n")
    assert "chat.csv: in no format that slowtui reads" in cli("ls", root).err


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ('txt = "turns.*.said"', "`txt` is not a rule"),
        ('text = "turns.*.says"', r"matches nothing.*turns\.\*\.said"),
        ("text = ", "not valid TOML"),
    ],
)
def test_a_faulty_mapping_is_named_with_its_fault(root, mapping, cause):
    log = write(root / "talks.jsonl", as_lines([talk("Tea")]))
    write(root / "talks.mapping.toml", mapping)
    with pytest.raises(StoreError, match=rf"talks\.mapping\.toml.*{cause}"):
        Source.at(log).reader().keys()


@pytest.mark.parametrize("source", ["", "table.csv"])
def test_a_mapping_that_fits_no_file_says_why(cli, root, source):
    write(root / "table.csv", "who,said\nann,Yes.\n")
    write(root / "mapping.toml", 'text = "says"')
    assert "matches nothing at “says”" in cli("ls", root / source, code=None).err


def test_a_named_mapping_opens_a_log_whatever_its_name(cli, root, tmp_path):
    write(root / "data/test.jsonl", as_lines([talk("Tea")]))
    mapping = write(tmp_path / "mine.toml", MAPPING)
    [task] = cli("ls", root, "--mapping", mapping, "--json").json
    assert task["prompt_name"] == "Tea"
    assert "there is no such mapping" in cli("ls", root, "--mapping", "none.toml", code=1).err


def test_a_rule_that_matches_nothing_is_noted_until_it_does(root):
    log = write(root / "talks.jsonl", as_lines(talk(str(number)) for number in range(40)))
    write(root / "mapping.toml", MAPPING + 'truth = "gold"')
    reader = Source.at(log).reader()
    for appended, notes in [([], 1), ([talk("Tea")], 1), ([talk("Ale") | {"gold": 1}], 0)]:
        write(log, as_lines(appended), "a")
        reader.keys()
        assert ["`truth`" in problem.message for problem in reader.problems()] == [True] * notes


def test_a_file_rule_applies_to_known_formats_and_the_plain_layout(root):
    write(root / "mapping.toml", 'file = "{set}_*"')
    save(root / "gsm_1.json", debate())
    write(root / "mmlu_1.jsonl", as_lines([row("a")]))
    reader = Source.at(root).reader()
    assert sorted(run.settings["set"] for run in reader.read(reader.keys())) == ["gsm", "mmlu"]


def test_bad_lines_are_named_and_the_rest_opens(cli, root):
    nameless = row("c") | {"task": None}
    log = write(root / "l.jsonl", f"{as_lines([row('a')])}oops\n{as_lines([nameless, row('b')])}")
    listed = cli("ls", log, "--json")
    assert len(listed.json) == 2
    assert "line 2: not valid JSON" in listed.err
    assert "line 3: it has no “task”" in cli("check", log, code=1).out


def test_a_half_written_last_line_is_damage_only_once_the_log_is_at_rest(cli, root):
    log = write(root / "l.jsonl", as_lines([row("a"), row("b")])[:-20])
    assert "may still be being written" in cli("check", log).out
    os.utime(log, (0, 0))
    assert "line 2: the JSON is cut off" in cli("check", log, code=1).out


def test_an_append_parses_only_what_is_new_and_changes_only_its_tasks(root, parsed):
    log = write(root / "l.jsonl", as_lines(row(f"q{number}") for number in range(100)))
    reader = Source.at(log).reader()
    before = stamps(reader)
    reader.take_changed()
    parsed.clear()
    write(log, as_lines([row("q50", "bob"), row("new")]), "a")
    after = stamps(reader)
    assert [json.loads(line)["task"] for line in parsed] == ["q50", "q50", "new"]
    grown = list(before)[50]
    assert [key for key in before if before[key] != after[key]] == [grown]
    assert (reader.take_changed(), len(after)) == ([grown], 101)


ROWS = st.builds(row, st.sampled_from("abc"), st.sampled_from(["ann", "bob"]), st.integers(0, 1))


@settings(deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    rows=st.lists(ROWS, min_size=1, max_size=12),
    kind=st.sampled_from([("l.csv", as_csv), ("l.jsonl", as_lines)]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    pieces=st.lists(st.integers(1, 150), max_size=25),
)
def test_a_log_followed_in_any_pieces_ends_as_if_it_were_read_at_once(rows, kind, encoding, pieces):
    name, form = kind
    data = form(rows).encode(encoding)
    with tempfile.TemporaryDirectory() as folder:
        reader = Source.at(folder).reader()
        for size in [*pieces, len(data)]:
            with open(Path(folder, name), "ab") as file:
                file.write(data[:size])
            data = data[size:]
            said(reader)
        fresh = Source.at(folder).reader()
        assert (said(reader), reader.problems()) == (said(fresh), [])
        assert reader.keys() == fresh.keys()
        assert sum(len(texts) for _, texts in said(reader)) == len(rows)


@pytest.mark.parametrize(("checked_in_full", "edit"), [(0, "Robert"), (0, ""), (10**9, "Bob")])
def test_a_rewritten_log_is_noticed(root, monkeypatch, checked_in_full, edit):
    monkeypatch.setattr(log_scan, "_CHECKED_IN_FULL", checked_in_full)
    rows = [row(f"q{number}", "bob") for number in range(200)]
    reader = Source.at(log := write(root / "l.jsonl", as_lines(rows))).reader()
    before = stamps(reader)
    rows[101]["text"] = rows[101]["text"].replace("bob", edit)
    write(log, as_lines([*rows, row("new")]))
    assert said(reader)[101] == ("Why q101?", [rows[101]["text"]])
    assert len(before.items() - stamps(reader).items()) == 1


def test_an_edit_that_a_spot_check_misses_is_found_by_the_next_start(cli, root, monkeypatch):
    monkeypatch.setattr(log_scan, "_CHECKED_IN_FULL", 0)
    rows = [row(f"q{number}") for number in range(200)]
    cli("ls", log := write(root / "l.jsonl", as_lines(rows)))
    write(log, as_lines([*rows, row("new")]).replace("Why q101?", "How q101?"))
    assert "How q101?" in [task["prompt_name"] for task in cli("ls", log, "--json").json]


def test_rows_are_listed_before_the_log_is_read_to_its_end(root, monkeypatch, parsed):
    monkeypatch.setattr(mapped_log, "_STEP_SECONDS", 0)
    log = write(root / "l.jsonl", as_lines(row(f"q{number}") for number in range(500)))
    reader = Source.at(log).reader()
    first = next(listing := reader.listing())[0]
    assert reader.read([first.key])[0].head.title == first.prompt_name == "Why q0?"
    assert len(parsed) < 100
    assert sum(map(len, listing)) == 499


def test_a_worker_reads_its_tasks_alone(root, parsed):
    log = write(root / "l.jsonl", as_lines(row(f"q{number}") for number in range(50)))
    reader = Source.at(log).reader()
    key = reader.keys()[30]
    parsed.clear()
    [run] = pickle.loads(pickle.dumps(reader.reopener()))().read([key])
    assert reader.is_read_alone(key)
    assert (run.head.title, run.stamp, len(parsed)) == ("Why q30?", stamps(reader)[key], 1)


def test_a_file_that_is_parsed_whole_is_one_job(root, monkeypatch):
    monkeypatch.setattr(run_files, "_BYTES_IN_MEMORY", 0)
    for name in "abcd":
        questions = (debate([name], asked=f"Question {number}") for number in range(30))
        save(root / f"{name}.json", {key: run[key] for run in questions for key in run})
    reader = Source.at(root).reader()
    jobs = [batch for batch in reader.batches(reader.keys()) if reader.is_read_alone(batch[0])]
    assert [len(job) for job in jobs] == [30, 30]


def test_a_start_from_the_cache_parses_no_file(cli, root, parsed):
    save(root / "gsm.json", debate())
    save(root / "talks.json", [talk("Tea")])
    write(root / "talks.mapping.toml", MAPPING)
    log = write(root / "l.jsonl", as_lines([row("a"), row("b")]) + "oops\n")
    first = cli("ls", root, "--json")
    parsed.clear()
    assert (cli("ls", root, "--json"), parsed) == (first, [])
    write(log, as_lines([row("b", "bob")]), "a")
    assert sum(task["proposal_count"] for task in cli("ls", root, "--json").json) == 1 + sum(
        task["proposal_count"] for task in first.json
    )
    assert {json.loads(line)["task"] for line in parsed} == {"b"}


def test_editing_a_mapping_renews_the_cache(cli, root):
    save(root / "talks.json", [talk("Tea")])
    write(root / "more.jsonl", as_lines([talk("Ale")]))
    for text, count in [(MAPPING, 2), (MAPPING.replace("*", "0"), 1)]:
        write(root / "mapping.toml", text)
        assert [task["proposal_count"] for task in cli("ls", root, "--json").json] == [count] * 2


def test_a_credential_in_a_title_stays_out_of_the_index(root):
    kept = {}

    class Cache:
        file_index, keep_file_index = kept.get, kept.__setitem__

        def keep_only_files(self, paths):
            pass

    write(root / "clean.jsonl", as_lines([row("a")]))
    write(root / "leak.jsonl", as_lines([row("a") | {"question": "Is ghp_" + "aB3" * 12}]))
    reader = Source.at(root).reader()
    reader.use_cache(Cache)
    assert len(reader.keys()) == 2
    assert [path for path, data in kept.items() if data] == ["clean.jsonl"]


async def test_the_browser_follows_a_log_and_its_mapping(root):
    log = write(root / "talks.jsonl", as_lines([talk("Tea")]))
    write(root / "mapping.toml", MAPPING)
    async with drive(log, size=(120, 30)) as app:
        write(log, as_lines([talk("Coffee")]), "a")
        await app.until("Coffee")
        write(root / "mapping.toml", MAPPING.replace('"topic"', '"turns.0.thought"'))
        await app.until(lambda: "Coffee" not in app.words and "No." in app.words)
