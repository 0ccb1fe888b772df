"""The filter language, and its promise: what a column shows finds the rows that show it."""

import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.backends.source import Source
from slowtui.store.base.text import fold
from slowtui.store.catalog.fields import FIELDS, find_field
from slowtui.store.catalog.filters import FilterError, parse_filter
from slowtui.store.model.summary import summarize
from slowtui.store.sources.collection import read_tasks
from slowtui.store.sources.store import Store
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.text import line
from slowtui.tui.render.index import task_columns
from tests.builders import Run, fair, usage, write_json
from tests.strategies import texts

NOW = datetime(2026, 1, 20, 12, tzinfo=UTC)
STORED = ["task.seed", "task.a/b", "config.rounds", "analysis.outcome.score", "task.template"]
STORED += ["task.drift", "task.long", "task.plan quality", 'task.a:b="c"']
COLUMNS = [*FIELDS, *STORED]


def read(*sources, columns=COLUMNS):
    store = Store([Source.at(path) for path in sources])
    fields = [find_field(name) for name in columns]
    return [task.summary for task in read_tasks(store, fields=fields)]


def labels(query, tasks):
    return sorted(task.label for task in parse_filter(query, NOW).apply(tasks))


def typed(name, text):
    name, text = (word.replace('"', '""') for word in (name, text))
    return f'"{name}":"{text}"' if "." in name else f'{name}:"{text}"'


def cell(name, task, tasks):
    return line(task_columns(tasks, [find_field(name)])[name].cell(task)).plain.strip()


@pytest.fixture
def three(folder):
    """From 15, 16 and 17 January. Only the first two are complete."""
    cheap, dear = fair("Fair", "cheap", day=0), fair("Fête", "dear", day=1)
    dear.proposals[0]["llm_call_info"] = usage(input=8_189_900, output=200, day=1)
    dear.analyses[0]["content"] = {"outcome": {"score": 8.5, "sound": True}}
    cheap.analyses[0]["content"] = {"outcome": {"score": 7, "sound": False}}
    cheap.task |= {"seed": 1, "template": "v2", "a/b": "x"}
    dear.task |= {"seed": 12, "template": "v21"}
    cheap.task |= {"drift": 2e-05, "plan quality": 6}
    dear.task |= {"drift": 4e-05, "plan quality": 7, 'a:b="c"': "x", "long": 2**53 + 1}
    return read(folder(cheap, dear, Run("Gala", "young", day=2).propose(1, 0, "Pick a date")))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "cheap dear young"),
        ("FÊTE", "dear"),
        ("gala OR fair", "cheap young"),
        ("gala OR fair OR fête", "cheap dear young"),
        ("gala OR fair has:plan", "cheap"),
        ("has:plan gala OR fair", "cheap"),
        ("gala OR -label:dear", "cheap young"),
        ("OR gala", "young"),
        ("gala OR", "young"),
        ("gala OR label:", "young"),
        ('"OR"', ""),
        ("until:2026-01-16", "cheap dear"),
        ("since:2026-01-16 until:2026-01-16", "dear"),
        ('until:"2026-01-16 09:00"', "cheap dear"),
        ('until:"2026-01-16 08:59"', "cheap"),
        ("until:2026-01-16T09:00:00+01:00", "cheap"),
        ("until:4d", "cheap dear"),
        ("since:4d", "young"),
        ("day:2026-01-17", "young"),
        ("rounds>2", "cheap dear"),
        ("rounds = 1", "young"),
        ("rounds != 1", "cheap dear"),
        ("tokens>8.2m", ""),
        ("tokens=8.2m", "dear"),
        ("tokens>11,000", "dear"),
        ("council:2x3", "cheap dear"),
        ("task.seed:1", "cheap"),
        ("task.seed>1", "dear"),
        ("-task.seed=1", "dear young"),
        ("task.template:v2", "cheap"),
        ("task.template:v", "cheap dear"),
        ("task.template:v2*", "cheap dear"),
        ("task.template>1", ""),
        ("task.a/b:x", "cheap"),
        ("config.rounds=2", "cheap dear young"),
        ("analysis.outcome.score>7", "dear"),
        ("analysis.outcome.score<=7", "cheap"),
        ("analysis.outcome.score>75E-1", "dear"),
        ("task.drift<3e-05", "cheap"),
        ("task.drift=0.00002", "cheap"),
        ("task.drift>−1e+16", "cheap dear"),
        ("task.long>9007199254740992", "dear"),
        ('"task.plan quality">=7', "dear"),
        ('task."plan quality" < 7', "cheap"),
        ('-"task.plan quality":7', "cheap young"),
        ('"task.a:b=""c""":x', "dear"),
        ("duration>1m05s", "cheap dear"),
        ("duration>1h05m", ""),
        ("model:openai/o3", "cheap dear"),
        ("model:anthropic/*", "cheap dear young"),
        ("model:azure/o3", ""),
        ("model:a*", ""),
        ("OpenAI/o3", "cheap dear"),
        ("winner_model:openai/o3", "cheap dear"),
        ('winner_model:"unknown winner_model"', "young"),
        ("rating:unrated", "cheap dear young"),
    ],
)
def test_a_query_finds_its_tasks(three, query, expected):
    assert labels(query, three) == expected.split()


def test_a_stored_truth_is_one_or_zero_or_its_word(cli, three, tmp_path):
    for value, label in (("true", "dear"), ("1", "dear"), ("false", "cheap"), ("0", "cheap")):
        rows = cli("ls", tmp_path / "runs", "--json", "--filter", f"analysis.outcome.sound:{value}")
        assert [row["label"] for row in rows.json] == [label]


def test_a_wrong_path_is_answered_with_those_that_the_tasks_have(cli, three, tmp_path):
    result = cli("ls", tmp_path / "runs", "--filter", "analysis.outcome.scroe>7", code=2)
    assert "analysis.outcome.score" in result.err


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("until:soon", "takes an age"),
        ("until>3d", "with a colon"),
        ("label>3", "not a number"),
        ("cost>1,5", "Compare cost with a number"),
        ("has:wings", "has: takes"),
    ],
)
def test_a_mistake_is_named(query, message):
    with pytest.raises(FilterError, match=message):
        parse_filter(query, NOW)


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
@pytest.mark.parametrize("ending", ["", "Z", "+05:30"])
@pytest.mark.parametrize("hour", ["00:30", "23:30"])
def test_since_and_until_mean_the_day_that_a_row_shows(monkeypatch, zone, ending, hour):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    run = Run()
    run.task["created_at"] = f"2026-01-15T{hour}{ending}"
    task = summarize(run.read())
    day = FIELDS["day"].shown(task)
    assert labels(f"since:{day} until:{day}", [task]) == ["pair"]


def test_a_lower_bound_is_never_known_to_be_below_or_at_a_figure(folder):
    run = fair()
    del run.votes[0]["llm_call_info"]
    tasks = read(folder(run), columns=[])
    found = {sign: bool(labels(f"tokens{sign}9900", tasks)) for sign in ("<=", "=", ">=")}
    assert found == {"<=": False, "=": False, ">=": True}


@pytest.fixture
def varied(folder, tmp_path):
    """Tasks whose cells are easily taken for each other."""
    runs = [fair(name, label) for name, label in (("Fair", "a-1"), ("Fair 2", "a-12"))]
    runs += [fair('Say "when" now', "OR"), fair("Two\nlines", "✓ done"), fair("2*3", "done")]
    runs += [Run("", "", status=""), Run(status="failed", day=1), Run(status="LLM_Error", day=40)]
    runs += [Run(status="completed", day=2), fair(day=3), fair(day=4), fair(day=5), fair(day=6)]
    no_prompt, unvoted, partial, damaged, noted = runs[5], *runs[-4:]
    no_prompt.prompt = None
    del no_prompt.task["created_at"]
    unvoted.votes, unvoted.plan, unvoted.analyses = [], None, []
    del partial.votes[0]["llm_call_info"]
    partial.task |= {"created_at": "2026-01-15T09:00:00", "seed": 12, "template": "v21"}
    damaged.proposals[0]["timestamp"] = "noon"
    noted.votes[1]["voted_proposal_id"] = "nobody"
    noted.task |= {"seed": 1, "template": "v2", "a/b": -0.5}
    noted.task |= {"drift": 1e22, "long": 10**30, "plan quality": "so so", 'a:b="c"': 1}
    noted.analyses[0]["content"] = {"outcome": {"score": 1e-7}}

    def debate(answer):
        return [
            [[{"role": "user", "content": "?"}, {"role": "assistant", "content": answer}]],
            "#### 1",
        ]

    write_json(tmp_path / "gsm.json", {"One?": debate("{1}"), "Twelve?": debate("{12}")})
    return read(folder(*runs), tmp_path / "gsm.json")


@pytest.mark.parametrize("name", COLUMNS)
def test_what_a_column_shows_finds_exactly_those_rows(varied, name):
    cells = {task.task_id: cell(name, task, varied) for task in varied}
    for text in filter(None, set(cells.values())):
        found = parse_filter(typed(name, text), NOW).apply(varied)
        assert {task.task_id for task in found} == {i for i in cells if cells[i] == text}, text


def test_one_model_finds_every_council_that_it_sits_in(folder):
    alone = Run(label="alone").propose(2, 0, "Pick a date")
    assert labels("model:o3", read(folder(alone, fair()), columns=[])) == ["alone", "pair"]


@given(st.lists(texts, min_size=2, max_size=5))
def test_any_label_finds_its_own_rows_in_either_letter_case(names):
    tasks = [summarize(Run(label=name, day=day).read()) for day, name in enumerate(names)]
    for task in tasks:
        if text := cell("label", task, tasks):
            alike = [other for other in tasks if fold(cell("label", other, tasks)) == fold(text)]
            assert parse_filter(typed("label", text), NOW).apply(tasks) == alike


def test_a_name_that_was_cut_to_fit_finds_its_row():
    names = ["Plan the long summer fair, 2025", "Plan the long summer fair, 2026"]
    tasks = [summarize(Run(name, name[-4:]).read()) for name in names]
    assert labels(typed("prompt", Names(names).fit(names[1], 18).plain), tasks) == ["2026"]


@given(st.text(' "*:<=>-!.,$OR1dk') | st.text(), st.sampled_from(["", "until", *COLUMNS]))
def test_anything_that_is_typed_gives_rows_or_a_message(rest, key):
    tasks = [summarize(fair().read())]
    with suppress(FilterError):
        assert parse_filter(key + rest, NOW).apply(tasks) in ([], tasks)


@pytest.mark.parametrize("name", ["plan quality", "two\nlines", 'a "b": c'])
def test_any_path_that_sql_lists_can_be_typed(cli, folder, name):
    root = folder(*(fair(day=n).analyse({name: 70 + n}, start=80) for n in range(2)))
    [row] = cli("sql", root, "SELECT path FROM fields WHERE number = 71", "--json").json
    path = row["path"]
    listed = cli("ls", root, "--column", path, "--sort", path, "--json").json
    assert [row[path] for row in listed] == [70, 71]
    assert [row["group"] for row in cli("stats", root, "--by", path, "--json").json] == ["70", "71"]
    assert "70.5" in cli("compare", root, "--metric", path, "--json").out
    assert len(cli("ls", root, "--filter", typed(path, "71"), "--json").json) == 1


@pytest.mark.parametrize("by", ["configuration", "prompt", "winner_model", "tag", "id"])
def test_the_name_of_a_group_finds_its_tasks(cli, folder, by):
    other = Run(day=2)
    other.task["configuration_key"] = other.configuration["configuration_key"] = "a" * 16
    other.task["prompt_key"] = other.prompt["prompt_key"] = "b" * 16
    root = folder(fair(), fair(day=1), other)
    for row in cli("stats", root, "--by", by, "--json").json:
        found = cli("ls", root, "--filter", typed(by, row["group"]), "--json").json
        assert len(found) == row["tasks"]


def test_a_word_in_a_name_brings_in_no_task_whose_id_happens_to_start_with_it():
    other = summarize(Run(label="other").read())
    named = summarize(Run(f"Budget {other.task_id[:4]}", "named").read())
    assert labels(other.task_id[:4], [named, other]) == ["named"]
    assert labels(other.task_id[:5], [named, other]) == ["other"]
